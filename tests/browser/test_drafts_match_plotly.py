"""A draft is painted by our own code, so each kind is compared with Plotly's drawing of the same figure."""

import io

import numpy as np
import pytest
from PIL import Image
from plotly.offline import get_plotlyjs
from scipy.ndimage import maximum_filter, minimum_filter

from pages.shell.components import joined
from pages.shell.pins import Pins
from pages.shell.replay import OpenedLink
from sparsecore.plots.frame import enlarged
from sparsecore.views.host import Host

SCRIPTS = ("plotting.js", "panels.js", "marks.js", "draft.js", "player.js", "chart.js")
SHOW = """async figure => {
    document.body.replaceChildren();
    window.chart = new Chart(document.body);
    chart.show({figure});
    // It draws once its observers report that it is in sight.
    while (!chart.plot._fullLayout) await new Promise(requestAnimationFrame);
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
}"""
# The further annotation makes it paint the titles too.
DRAFT = """async figure => {
    figure.layout.annotations.push({text: "", x: 0, y: 0});
    drag.isMoving = true;
    await chart.showDraft(figure);
    drag.isMoving = false;
    return chart.root.classList.contains("drafting");
}"""


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_context(viewport={"width": 920, "height": 620}) as context:
        page = context.new_page()
        page.set_content(f"<style>{joined('live.css')} body {{ font-family: sans-serif }}</style>")
        page.add_script_tag(content=get_plotlyjs())
        page.add_script_tag(content=f"const drag = {{}}, plotlyLoaded = true; {joined(*SCRIPTS)}")
        yield page


def figure_of(link, section, key, *, dragged=False):
    route, _, query = link.partition("?")
    host = Host()
    host.dragged = {key} if dragged else ()
    chart = OpenedLink.of(route, query, host).charts(section, {key})[key]
    return Pins.of(route, query, host).applied(chart, section, host)[0].figure


def share_that_differs(page, shown, drafted):
    """Of the pixels that are inked, those whose colour is not within a pixel of there in the other picture."""

    def seen():
        return np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), dtype=int)

    def strays(one, other):
        low, high = minimum_filter(other, (3, 3, 1)), maximum_filter(other, (3, 3, 1))
        return (np.abs(one - one.clip(low, high)) > 60).any(axis=2)

    page.evaluate(SHOW, shown.described())
    by_plotly = seen()
    assert page.evaluate(DRAFT, drafted.described())
    ours = seen()
    return (strays(ours, by_plotly) | strays(by_plotly, ours)).sum() / (by_plotly.min(axis=2) < 235).sum()


@pytest.mark.parametrize(
    ("link", "section", "key"),
    [
        ("gallery?prior=Spike+and+slab&overlay=Horseshoe", "belief", "card"),
        ("geometry", "planes", "planes"),
        ("structure", "draws", "draws"),
        ("structure?groups=1,2;2,3;3,1;3,4;4,5;5,6", "draws", "draws"),
        ("explaining-away?pin=%3Frest%3D2", "probabilities", "probabilities"),
        ("section4", "panels", "explain_away"),
        ("section4", "panels", "joint"),
        ("signal", "results", "estimates"),
        ("signal", "results", "variables"),
        ("network", "recovery", "graph_picture"),
        ("denoising?of=A+signal", "estimate", "signal_tree"),
    ],
)
def test_a_draft_of_a_figure_looks_like_the_figure(page, link, section, key):
    figure = figure_of(link, section, key)
    assert share_that_differs(page, figure, figure) < 0.01


def test_so_do_images_and_the_presenters_large_type(page):
    figure = enlarged(figure_of("denoising", "comparison", "pictures"))
    assert share_that_differs(page, figure, figure) < 0.01


def test_the_comparison_tells_two_settings_apart(page):
    one, other = (figure_of(link, "panels", "profiles") for link in ("section4", "section4?b=0.7"))
    assert share_that_differs(page, one, other) > 0.1


def test_a_figure_that_cannot_be_painted_is_drawn_by_plotly_on_the_same_axes(page):
    one, other = (figure_of(f"denoising?wavelet=Symlet+4&sigma={each}", "gains", "gains") for each in (25, 30))
    page.evaluate(SHOW, one.described())
    assert not page.evaluate(DRAFT, other.described())
    assert page.evaluate("chart.plot.data[0].text") == other.data[0]["text"] != one.data[0]["text"]
    assert page.evaluate("chart.plot.layout.xaxis.range") == pytest.approx(one.layout["xaxis"]["range"])


@pytest.mark.parametrize(
    ("link", "section", "key", "is_off"),
    [
        ("section4?b=4", "panels", "profiles", True),
        ("section4?b=0.3", "panels", "profiles", False),
        ("gallery?y=4", "one_observation", "bayes", False),  # its pole is past the top on any axes
    ],
)
def test_a_chart_says_when_the_held_axes_hide_a_curve(page, link, section, key, is_off):
    page.evaluate(SHOW, figure_of(link.partition("?")[0], section, key).described())
    assert page.evaluate(DRAFT, figure_of(link, section, key, dragged=True).described())
    assert page.locator(".outgrown").count() == is_off


def test_a_colour_scale_widens_once_and_only_when_it_has_to(page):
    def highest_after(link):
        is_painted = page.evaluate(DRAFT, figure_of(link, "panels", "explain_away", dragged=True).described())
        return is_painted, page.evaluate("chart.plot.layout.coloraxis.cmax")

    page.evaluate(SHOW, figure_of("section4", "panels", "explain_away").described())
    assert highest_after("section4?kappa1=0.5") == (True, 0.75)
    assert highest_after("section4?b=3") == (False, 1)
    assert highest_after("section4?b=5") == (True, 1)
