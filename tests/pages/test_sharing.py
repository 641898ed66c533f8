import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from pages.shell import memory, room
from sparsecore.catalogue.ranges import NOISE_VAR
from sparsecore.experiments.properties import Study
from sparsecore.experiments.search import minimise
from tests.links import move


@pytest.mark.quick
def test_heavy_runs_take_turns_and_a_failed_one_frees_its_turn(monkeypatch):
    monkeypatch.setattr(room, "IS_SHARED", True)
    order, is_waiting = [], threading.Event()

    def second():
        with room.visit():
            is_waiting.set()
            room.take_turn()
            order.append("second")

    def first():
        with room.visit():
            room.take_turn()
            thread.start()
            is_waiting.wait()
            thread.join(0.2)
            order.append("first")
            raise KeyboardInterrupt

    thread = threading.Thread(target=second)
    with pytest.raises(KeyboardInterrupt):
        first()
    thread.join()
    assert order == ["first", "second"]


@pytest.mark.quick
def test_a_link_cannot_hold_the_machine(follow, monkeypatch):
    for name, value in {"IS_SHARED": True, "_HEAVY_WORK": 0, "MOST_SECONDS": 0}.items():
        monkeypatch.setattr(room, name, value)
    app = follow("/signal?view=Run+many&runs=200&scheme=Tuned+on+ten+extra+runs")
    assert "A shared app stops a job" in app.error[0].value
    assert not room._turn.locked()


@pytest.mark.quick
def test_results_that_are_no_longer_shown_are_bounded_in_bytes(monkeypatch):
    def page():
        import numpy as np
        import streamlit as st

        from pages.shell.memory import cache, release

        with release():
            cache("pictures", 100).fetch(st.slider("Which", 0, 9), lambda: {"pixels": [np.zeros(2**17)]})

    monkeypatch.setattr(memory, "SPARE_BYTES", 2.5 * 2**20)
    app = AppTest.from_function(page).run()
    for value in range(1, 8):
        app.slider[0].set_value(value).run()
    assert list(app.session_state["caches"]["pictures"]) == [5, 6, 7]
    assert memory.size_of([np.zeros(1000)] * 500) == pytest.approx(4e6, rel=0.01)


def test_a_session_does_not_keep_the_work_of_its_past_runs(follow):
    def n_alive():
        """Of the page's globals, and of the studies that hold its solvers' arrays."""
        gc.collect()
        objects = gc.get_objects()
        n_pages = sum(type(each) is dict and "PICTURES" in each and "layout" in each for each in objects)
        return {"pages": n_pages, "studies": sum(type(each) is Study for each in objects)}

    def count_meanwhile(*_, **__):
        during.update(n_alive())

    before, during = n_alive(), {}
    with patch("pages.shell.showing.draw_chart", count_meanwhile):
        app = follow("/section4")
    assert all(during[kind] > before[kind] for kind in before)
    for b in 0.6, 0.7, 0.8:
        move(app, "b", b)
    assert all(count <= before[kind] for kind, count in n_alive().items())


@pytest.mark.quick
def test_a_cache_forgets_the_result_that_was_used_longest_ago():
    def page():
        from pages.shell.memory import cache

        for key in "a", "b", "a", "c":
            cache("letters", 2).fetch(key, str.upper, key)

    state = AppTest.from_function(page).run().session_state
    assert list(state["caches"]["letters"]) == ["a", "c"]
    assert list(state["cache_uses"].sizes) == [("letters", "a"), ("letters", "c")]


@pytest.mark.quick
def test_seats_come_back_from_runs_that_fail_turn_heavy_or_hang(monkeypatch):
    for name, value in {"IS_SHARED": True, "_SEATS": 1, "_LONGEST_SITTING": np.inf}.items():
        monkeypatch.setattr(room, name, value)
    entered = threading.Event()

    def latecomer():
        with room.visit():
            entered.set()

    with suppress(KeyError), room.visit():
        raise KeyError
    assert room._n_seated() == 0
    with room.visit():
        room.take_turn()
        assert room._n_seated() == 0
    with room.visit():
        threading.Thread(target=latecomer, daemon=True).start()
        assert not entered.wait(0.2)
        monkeypatch.setattr(room, "_LONGEST_SITTING", 0)
        assert entered.wait(60)


@pytest.mark.quick
def test_a_heavy_run_waits_for_a_quick_one_but_not_for_ever(monkeypatch):
    for name, value in {"IS_SHARED": True, "_LONGEST_PAUSE": np.inf, "_SPELL": np.inf}.items():
        monkeypatch.setattr(room, name, value)
    went_on = threading.Event()

    def heavy(pauses):
        with room.visit():
            room.take_turn()
            for room._LONGEST_PAUSE in pauses:
                room.give_way()
        went_on.set()

    with room.visit():
        threading.Thread(target=heavy, args=[[np.inf]], daemon=True).start()
        assert not went_on.wait(0.2)
    assert went_on.wait(60)
    went_on.clear()
    with room.visit():
        # After one full pause it is owed a spell, in which it does not wait again.
        threading.Thread(target=heavy, args=[[0, np.inf]], daemon=True).start()
        assert went_on.wait(60)


@pytest.mark.quick
def test_one_visitors_search_does_not_wait_for_anothers():
    both_searching = threading.Barrier(2, timeout=60)

    def search(best):
        met = cache(both_searching.wait)
        return minimise(lambda values: np.log(values["noise_var"] / best) ** 2, [NOISE_VAR], 30, met)["noise_var"]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(search, [0.3, 2.0])) == pytest.approx([0.3, 2.0], rel=0.02)
