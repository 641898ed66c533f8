"""The route that follows a drag, and the pins and beliefs that travel in a link."""

import asyncio
import importlib
import time
from urllib.parse import urlencode, urlsplit

import numpy as np
import pytest
from starlette.requests import Request

from pages.shell import room, routes
from pages.shell.replay import OpenedLink
from sparsecore.views.host import Host, NothingToShow
from tests.links import charts_of, drawn, move, press, view_of
from tests.pages.test_travelling import LINKS


def frame(route, link="", *charts):
    query = urlencode([("route", route), ("link", link), *(("chart", each) for each in charts)])
    return asyncio.run(routes._frame(Request({"type": "http", "query_string": query.encode(), "headers": []})))


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    monkeypatch.setattr(routes, "_PATIENCE", 1e6)


@pytest.mark.parametrize("link", LINKS)
def test_a_link_read_without_streamlit_means_what_it_does_on_the_page(link):
    address = urlsplit(link)
    assert OpenedLink.of(address.path.strip("/"), address.query, Host()).state.sections[-1][1] == LINKS[link]


@pytest.mark.quick
def test_a_draft_is_the_pages_figure_and_bad_values_give_way_to_defaults(follow):
    def draft(link):
        return routes.drafts("gallery", link, ["belief:card"])["card"]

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


@pytest.mark.quick
def test_drafts_are_dropped_when_the_machine_is_busy_or_the_work_is_slow(monkeypatch):
    with routes._computing:
        assert frame("gallery", "", "belief:card").status_code == 503
    monkeypatch.setattr(room, "IS_SHARED", True)
    with room.visit():
        assert frame("gallery", "", "belief:card").status_code == 503
    monkeypatch.setattr(routes, "_PATIENCE", -1)
    assert frame("signal", "view=Run+many", "results:many").status_code == 204


def test_a_lone_visitors_run_ends_the_draft_that_was_on_its_way(monkeypatch):
    monkeypatch.setattr(routes._host, "began", time.monotonic() - 1)
    routes._host.progress()
    with room.visit(), pytest.raises(NothingToShow):
        routes._host.progress()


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
