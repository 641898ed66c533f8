"""Every page and every lesson's step, on a projector and on a phone."""

from string import ascii_letters

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from pages.shell.lesson import BUILT_IN, Bookmark
from sparsecore.io.lessons import read_lessons
from sparsecore.views.course import LIVE_ROUTES, TOPICS

PROJECTOR, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}
LESSONS = read_lessons(BUILT_IN, LIVE_ROUTES).content
PAGES = [
    *(each.route for each in TOPICS if each.has_controls),
    "section4?picture=Explaining+away",
    "section4?picture=Shrinking+together",
    "section4?picture=All+three",
    "section4?picture=Map",
    "gallery?handles=true",
    "denoising?of=A+signal",
    "denoising?added=Grainy&quality=Fast",
    "discover?scores=Simulated+gene+sets",
    "discover?scores=Simulated+samples",
    "signal?view=EP+step+by+step",
]
# A sentence for each thing that is out of place, so that a failure says what it is.
FAULTS = """controls => {
    const all = selector => [...document.querySelectorAll(selector)].filter(each => each.offsetHeight);
    const isOnScreen = each => {
        const { top, bottom, left, right } = each.getBoundingClientRect();
        return top >= 0 && bottom <= innerHeight + 1 && left >= -1 && right <= innerWidth + 1;
    };
    const faults = [], pictures = all(".st-key-page_picture :is(.live-plot, table)");
    const sliders = all(".st-key-page_side [type=range]").filter(each => !each.closest("details:not([open])"));
    sliders.sort((one, other) => one.getBoundingClientRect().top - other.getBoundingClientRect().top);
    const wanted = { question: all("h1"), answer: all(".st-key-page_answer p"), picture: pictures };
    for (const [name, found] of Object.entries(wanted)) {
        if (!found.length || !found.every(isOnScreen)) faults.push(`the ${name} is not in sight`);
    }
    const needed = innerWidth < 700 ? sliders.slice(0, 1) : all(controls);
    if (!needed.every(isOnScreen)) faults.push("a control is not in sight");
    for (const plot of pictures.filter(each => each.matches(".live-plot"))) {
        const frame = plot.getBoundingClientRect();
        const { width, height } = plot._fullLayout ?? {};
        if (!(Math.abs(height - frame.height) + Math.abs(width - frame.width) < 2)) faults.push("not drawn to fit");
        for (const part of plot.querySelectorAll(".legend, .g-xtitle text, .annotation-text")) {
            const { left, right, bottom, width } = part.getBoundingClientRect();
            const isCut = left < frame.left - 2 || right > frame.right + 2 || bottom > frame.bottom + 3;
            if (width && isCut) faults.push(`cut off: ${part.textContent}`);
        }
    }
    const boxes = all("[data-testid=stMain], [data-testid=stTable] > *");
    return boxes.some(each => each.scrollWidth > each.clientWidth + 1) ? [...faults, "off to the side"] : faults;
}"""
# What the app draws itself, and the colours that it sets on Streamlit's own elements.
OUR_OWN = ".live-chart, .live-slider, .st-key-page_head, .st-key-page_reading, .st-key-toolbar, .st-key-ways"


def faults_at(page, size, controls):
    """Pictures take a few frames to fit a new size."""
    page.set_viewport_size(size)
    for _ in range(40):
        page.wait_for_timeout(150)
        if not (faults := page.evaluate(FAULTS, controls)):
            break
    return faults


def assert_fits(visitor, controls):
    visitor.page.wait_for_selector(".st-key-page_picture .main-svg")
    visitor.settle()
    assert (faults_at(visitor.page, PROJECTOR, controls), faults_at(visitor.page, PHONE, controls)) == ([], [])


def serious_findings(page):
    found = Axe().run(page, context=OUR_OWN).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]


@pytest.mark.parametrize(
    "link", [each if each == "section4" else pytest.param(each, marks=pytest.mark.slow) for each in PAGES]
)
def test_a_pages_first_screen_has_its_question_answer_picture_and_controls(visitor, address, link):
    page = visitor.page
    page.goto(f"{address}/{link}")
    assert_fits(visitor, ".st-key-page_controls :is(.live-slider, [data-testid=stSelectbox])")
    expect(page.locator("h1")).to_contain_text("?")
    page.set_viewport_size(PROJECTOR)
    assert serious_findings(page) == []
    assert link == "scoreboard" or not {"SCP", "GCP", "MRF", "SS", "CCR"} & set(
        page.inner_text(".st-key-page_grid").split()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "link", ["", "section4", "your-data", "lessons", "gallery?lesson=why-shrink&step=3&answers=--a"]
)
def test_the_dark_theme_has_no_serious_findings(visitor, address, link):
    visitor.page.emulate_media(color_scheme="dark")
    visitor.page.goto(f"{address}/{link}")
    visitor.settle()
    assert serious_findings(visitor.page) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "number"), [(key, n) for key, each in LESSONS.items() for n in range(1, len(each.steps) + 1)]
)
def test_a_lessons_step_fits_with_present_on(visitor, address, key, number):
    step = LESSONS[key].steps[number - 1]
    right = "-" * (number - 1) + ascii_letters[list(step.choices).index(step.answer)]
    visitor.page.goto(address + Bookmark(key, LESSONS[key], number, right).link(number, True)[1:])
    visitor.sees("as you predicted")
    assert_fits(visitor, ".st-key-page_step > *")
    expect(visitor.page.locator(".st-key-page_step > *")).to_have_count(len(step.show))
