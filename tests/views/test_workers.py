import threading

import pytest

from sparsecore.views.workers import Workers


def test_jobs_run_at_once_and_only_the_caller_ticks_for_the_host():
    tickers, all_here, has_ticked = set(), threading.Barrier(3, timeout=60), threading.Event()

    def hosts_tick():
        tickers.add(threading.get_ident())
        has_ticked.set()

    def job():
        all_here.wait()
        has_ticked.wait(60)
        workers.tick()
        return "done"

    workers = Workers(hosts_tick)
    assert workers.run(dict.fromkeys("abc", job)) == dict.fromkeys("abc", "done")
    assert tickers == {threading.get_ident()}


def fail():
    raise ValueError("enough")


@pytest.mark.parametrize(("hosts_tick", "other_job"), [(fail, int), (int, fail)])
def test_an_error_of_the_host_or_of_a_job_ends_the_rest(hosts_tick, other_job):
    workers = Workers(hosts_tick)

    def endless():
        while True:
            workers.tick()

    with pytest.raises(ValueError, match="enough"):
        workers.run({"endless": endless, "other": other_job})
    assert workers.run({}) == {}
