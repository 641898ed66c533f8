"""The route that follows a drag, and the pins and beliefs that travel in a link."""

import asyncio
import importlib
import pickle
from urllib.parse import urlencode, urlsplit

import numpy as np
import pytest
from starlette.requests import Request

from pages.controls.uploads import Upload
from pages.shell import common, exports, room, routes, worker_process, workers
from pages.shell.replay import OpenedLink
from pages.shell.store import Store
from sparsecore.views.course import TOPICS
from sparsecore.views.host import Host, NothingToShow
from tests.links import charts_of, drawn, move, press, sent_charts, view_of
from tests.pages.test_travelling import LINKS


def request_for(route, link="", *charts):
    query = urlencode([("route", route), ("link", link), *(("chart", each) for each in charts)])
    return Request({"type": "http", "query_string": query.encode(), "headers": []})


def asking(*draft):
    return routes._frame(request_for(*draft))


def frame(*draft):
    return asyncio.run(asking(*draft))


@pytest.fixture(scope="module", autouse=True)
def _workers_end():
    yield
    routes.workers.stop()


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 100)
    empty = Store(10**8)
    for module in routes, workers, common:
        monkeypatch.setattr(module, "store", empty)


@pytest.mark.parametrize("link", LINKS)
def test_a_link_read_without_streamlit_means_what_it_does_on_the_page(link):
    address = urlsplit(link)
    assert OpenedLink.of(address.path.strip("/"), address.query, Host()).state.sections[-1][1] == LINKS[link]


@pytest.mark.quick
def test_a_draft_is_the_pages_figure_and_bad_values_give_way_to_defaults(follow):
    def draft(link):
        return worker_process.drafts("gallery", link, ["belief:card"])["card"]

    assert draft("horseshoe.d=2.345") == drawn(view_of(follow("/gallery?horseshoe.d=2.345")).charts["card"])
    for link in (
        "horseshoe.d=nan",
        "horseshoe.d=1e9",
        "prior=Magic&seed=-1",
        "seed=" + "9" * 400,
        "belief=horseshoe.d:1e9",
    ):
        assert draft(link) == draft("") != draft("horseshoe.d=2.345")


@pytest.mark.quick
def test_the_route_refuses_what_it_does_not_offer_and_has_no_uploads():
    assert frame("gallery", "", "belief:card").status_code == 200
    for route, link in ("learning", ""), ("../app", ""), ("gallery", "x" * 30_000):
        assert frame(route, link, "belief:card").status_code == 400
    assert frame("gallery", "").status_code == 400
    assert frame("gallery", "", "nothing:card").status_code == 204
    assert frame("network", "graph=Upload+your+own", "recovery:graph_picture").status_code == 204
    assert frame("network", "nodes=600", "recovery:graph_picture").status_code == 204


def test_a_draft_is_computed_once_for_a_class_and_dropped_if_every_worker_is_busy():
    async def at_once(links):
        return await asyncio.gather(*(asking("gallery", each, "belief:card") for each in links))

    same = asyncio.run(at_once(["y=2&horseshoe.d=2&answers=a", "horseshoe.d=2&y=2&answers=b"] * 5))
    assert len({each.body for each in same if each.status_code == 200}) == 1 == len({each.status_code for each in same})
    statuses = [each.status_code for each in asyncio.run(at_once([f"y={n}" for n in range(6)] + ["y=2&horseshoe.d=2"]))]
    assert (statuses[0], *statuses[-2:]) == (200, 503, 200)


def test_any_page_starts_the_workers_and_each_then_draws_one_that_follows_a_drag():
    routes.workers.stop()
    routes._warm_up(request_for("learning"))
    assert [each._is_ready for each in routes.workers._all] == [False] * workers.N_WORKERS
    routes._warm_up(request_for("gallery", "", "belief:card"))
    drafts = {each.result() for each in [*routes.workers._coming.values()]}
    assert [each._is_ready for each in routes.workers._all] == [True] * workers.N_WORKERS
    assert drafts == {frame("gallery", "", "belief:card").body}


@pytest.mark.parametrize(
    ("cores", "is_shared", "expected"), [(1, False, 0), (2, False, 0), (3, False, 1), (8, False, 2), (2, True, 2)]
)
def test_at_launch_workers_take_only_the_cores_that_a_first_page_leaves(monkeypatch, cores, is_shared, expected):
    monkeypatch.setattr(workers, "workers", pool := workers.Workers())
    for name, value in {"N_WORKERS": 2, "_N_CORES": cores, "_COMPILE": "pass"}.items():
        monkeypatch.setattr(workers, name, value)
    monkeypatch.setattr(room, "IS_SHARED", is_shared)

    async def launched():
        async with workers.running(None):
            return len(pool._all)

    assert asyncio.run(launched()) == expected


def test_slow_work_gives_up_and_a_worker_that_does_not_is_replaced(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", -1)
    assert frame("signal", "view=Run+many", "results:many").status_code == 204
    monkeypatch.setattr(workers, "PATIENCE", 100)
    monkeypatch.setattr(workers, "_GRACE", -99.99)
    assert frame("signal", "view=Run+many", "results:many").status_code == 204
    monkeypatch.setattr(workers, "_GRACE", 4)
    assert frame("gallery", "", "belief:card").status_code == 200


def test_work_on_dense_groups_can_be_stopped_often():
    groups = ";".join(f"{first}-{first + 49}" for first in range(1, 20))
    host, ticks = Host(), []

    def tick():
        ticks.append(None)
        if len(ticks) > 40:  # more than all the trials of a rate
            raise NothingToShow

    host.ticker = lambda label: tick
    page = OpenedLink.of("structure", urlencode({"groups": groups, "compared": "Markov field"}), host)
    with pytest.raises(NothingToShow):
        page.charts("draws", {"draws"})


def test_the_store_keeps_within_its_bound_and_drops_what_was_used_longest_ago():
    store = Store(3_100_000)
    for key in "abc":
        store.put(key, bytes(10**6))
    store.get("a")
    store.put("d", bytes(10**6))
    assert [store.get(key) is not None for key in "abcd"] == [True, False, True, True]
    store.put(large_key := bytes(2 * 10**6), b"small")
    assert [store.get(key) is not None for key in (*"acd", large_key)] == [False, False, True, True]


def test_a_room_computes_a_page_once_and_each_visitor_can_still_export_it(follow, monkeypatch):
    monkeypatch.setattr(room, "IS_SHARED", True)
    first = sent_charts(follow("/section4?b=2"))
    with monkeypatch.context() as patch:
        patch.delattr("sparsecore.views.section4.studies.Results.of_all")
        patch.setattr(common, "workers", None)
        second = follow("/section4?b=2")
    assert sent_charts(second) == first != []
    assert not view_of(second).charts  # which would be a copy for each visitor
    second.session_state["downloads"], offered = True, []
    monkeypatch.setattr(exports, "_downloads", lambda state: offered.append(state.view.charts["profiles"].table))
    second.run()
    assert offered[0].equals(OpenedLink.of("section4", "b=2", Host()).view().charts["profiles"].table)


def shown(app):
    tables = [each.value.to_csv() for each in [*app.table, *app.dataframe]]
    return sent_charts(app), tables, [each.value for each in [*app.markdown, *app.caption, *app.warning, *app.error]]


@pytest.mark.parametrize("route", [each.route for each in TOPICS if each.follows_drag])
def test_a_page_that_a_worker_computed_is_the_page_that_one_gets_alone(follow, monkeypatch, route):
    alone = shown(follow(f"/{route}"))
    # The worker's caches hold the page's drafts by then, as they do after a drag.
    assert frame(route, "", "{section}:{key}".format(**alone[0][0])).status_code == 200
    monkeypatch.setattr(room, "IS_SHARED", True)
    assert shown(follow(f"/{route}")) == alone
    assert max(len(pickle.dumps(key)) for key in common.store._kept) < 2**18


def test_a_room_leaves_a_quick_section_to_a_worker_and_computes_a_slow_one_itself(follow, monkeypatch):
    monkeypatch.setattr(room, "IS_SHARED", True)
    with monkeypatch.context() as patch:
        patch.delattr("sparsecore.views.section4.studies.Results.of_all")
        assert sent_charts(follow("/section4?b=2"))
    monkeypatch.setattr(workers, "PATIENCE", -1)
    app = follow("/signal?view=Run+many&runs=5")
    assert app.session_state["page_state"].is_slow
    assert "many" in [each["key"] for each in sent_charts(app)]


@pytest.mark.parametrize(
    ("route", "query", "key", "column", "within"),
    [
        ("network", "", "graph_picture", "estimate", 0.2),
        ("structure", "", "sizes", "prior probability", 0.1),
        ("section4", "", "profiles", "amount removed", 0.002),
        ("denoising", "of=A+signal", "signal_tree", "estimate", 0.03),
    ],
)
def test_a_draft_is_near_the_finished_picture_and_never_stands_in_for_it(route, query, key, column, within):
    def numbers(host):
        return OpenedLink.of(route, query, host).view(until=[key]).charts[key].table[column].to_numpy(float)

    host, finished = Host(), numbers(Host())
    host.dragged = {key}
    assert 0 < np.linalg.norm(numbers(host) - finished) < within * np.linalg.norm(finished)
    host.dragged = ()
    assert numbers(host).tolist() == finished.tolist()


def test_a_draft_of_the_denoised_images_scores_as_the_finished_ones_do():
    def scores(host):
        return OpenedLink.of("denoising", "", host).view().numbers

    host = Host()
    host.dragged = {"pictures"}
    draft, host.dragged = scores(host), ()
    finished = scores(host)
    assert draft != finished
    assert [draft[f"psnr.{each}"] for each in ("SCP", "SS")] == pytest.approx(
        [finished[f"psnr.{each}"] for each in ("SCP", "SS")], abs=0.1
    )


def test_a_coarse_draft_of_the_contours_is_never_the_pages_result():
    host, module = Host(), importlib.import_module("sparsecore.views.section4")
    host.dragged = {"explain_away"}
    coarse = module.view(module.Settings(), host, until="explain_away").charts["explain_away"].figure.data[0]["z"]
    host.dragged = ()
    fine = module.view(module.Settings(), host).charts["explain_away"].figure.data[0]["z"]
    assert coarse[1:-1, 1:-1] == pytest.approx(fine[3:-2:4, 3:-2:4], abs=2e-3)


def test_a_pin_keeps_all_that_was_on_screen_and_travels(follow):
    app = follow("/gallery?overlay=Student's+t&horseshoe.d=2")
    before = view_of(app).charts["card"].figure.data
    move(press(app, "Pin"), "horseshoe.d", 3)
    app = follow("/gallery", **{key: value for key, value in app.query_params.items() if key != "overlay"})
    traces = view_of(app).charts["card"].figure.data
    pinned_traces = [each["y"].tolist() for each in traces if each.get("legendgroup") == "pin 0"][:-1]
    assert pinned_traces == [each["y"].tolist() for each in before if each["name"] != "no shrinkage"]
    assert "d = 2" in traces[-1]["name"]
    again = follow(f"/gallery?{urlencode(app.query_params, doseq=True)}")
    assert not again.warning
    assert drawn(view_of(again).charts["card"]) == drawn(view_of(app).charts["card"])
    assert "pin" not in press(app, "Clear pins").query_params


def test_a_pinned_contour_gets_a_chart_of_its_own(follow):
    app = follow("/section4?b=2&pin=?")
    live, pinned = (view_of(app).charts[key].figure for key in ("explain_away", "explain_away_pin1"))
    alone = view_of(follow("/section4")).charts["explain_away"].figure
    assert pinned.data[0]["z"].tolist() == alone.data[0]["z"].tolist()
    assert pinned.layout["coloraxis"] == live.layout["coloraxis"]
    assert "profiles_pin1" not in charts_of(app)


def test_a_pins_curves_are_in_range_and_in_the_csv(follow):
    chart = view_of(follow("/section4?pin=%3Fb%3D4")).charts["profiles"]
    highest = view_of(follow("/section4?b=4")).charts["profiles"].table["amount removed"].max()
    assert chart.table["amount removed"].max() == pytest.approx(highest)
    assert chart.figure.layout["yaxis"]["range"][1] >= highest


@pytest.mark.parametrize(
    ("link", "key"),
    [
        ("/discover?scores=Upload+your+own", "scores_file"),
        ("/denoising?of=A+signal&signal=Upload+your+own", "signal_file"),
        ("/network?graph=Upload+your+own", "graph_file"),
    ],
)
def test_nothing_that_is_made_from_an_upload_is_shared(follow, monkeypatch, link, key):
    numbers = np.random.default_rng(0).normal(size=(2, 80)).cumsum(axis=1)
    rows = {
        "scores_file": ["gene,z", *(f"g{at},{z}" for at, z in enumerate(numbers[0]))],
        "signal_file": ["v", *map(str, numbers[1])],
        "graph_file": ["source,target", *(f"n{at},n{at + 1}" for at in range(60))],
    }
    monkeypatch.setattr(room, "IS_SHARED", True)
    app = follow(link)
    app.session_state[f"kept:{key}"] = Upload.of("private.csv", "\n".join(rows[key]).encode())
    for name in "store", "workers":
        monkeypatch.setattr(common, name, None)  # so that any use of it is an error
    assert sent_charts(app.run())
    assert not app.exception
