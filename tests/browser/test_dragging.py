import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import Visitor

RANGE = "key => document.querySelector(`.st-key-${key} .live-plot`).layout.yaxis.range"


def at(box, across, down=0.5):
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def drag_until_a_draft(page, key, box, across, down=0.5):
    """A slow machine may give up on a draft, and then on the rest of that drag, so this tries again."""
    for attempt in range(20):
        page.mouse.up()
        page.mouse.move(*at(box, across - 0.1 - 0.005 * attempt, down))
        page.mouse.down()
        page.mouse.move(*at(box, across, down), steps=3)
        for _ in range(30):
            page.wait_for_timeout(100)
            if page.locator(f".st-key-{key} .drafting").count():
                return
    raise AssertionError("no draft was drawn")


def test_a_drag_draws_on_still_axes_and_release_gives_the_links_picture(visitor, address):
    page = visitor.page
    page.goto(f"{address}/section4")
    visitor.figure("profiles")
    box = page.get_by_role("slider", name="Shape of the tail").bounding_box()
    # A cold worker can take several tries, and each of those lets go and so changes the axes.
    drag_until_a_draft(page, "profiles", box, 0.3)
    page.mouse.up()
    expect(page.locator(".drafting, .behind")).to_have_count(0)
    before = page.evaluate(RANGE, "profiles")
    drag_until_a_draft(page, "profiles", box, 0.8)
    assert page.evaluate(RANGE, "profiles") == before
    page.mouse.up()
    typed = page.get_by_role("spinbutton", name="Shape of the tail").input_value()
    expect(page).to_have_url(re.compile(f"b={typed}$"))
    expect(page.locator(".drafting, .behind")).to_have_count(0)
    shown = visitor.figure("profiles"), visitor.figure("explain_away")
    page.reload()
    assert (visitor.figure("profiles"), visitor.figure("explain_away")) == shown


def test_the_dot_on_the_contours_can_be_dragged(visitor, address):
    page = visitor.page
    page.goto(f"{address}/section4?picture=Explaining+away")
    visitor.figure("explain_away")
    box = page.locator(".st-key-explain_away .live-plot .nsewdrag").nth(1).bounding_box()
    drag_until_a_draft(page, "explain_away", box, 0.7, 0.4)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"kappa1=0\.(69|7)"))
    expect(page).to_have_url(re.compile(r"kappa2=0\.(59|6)"))
    visitor.sees(re.compile(r"line, κ₂ = 0\.(59|6)"))


@pytest.mark.slow
def test_any_value_can_be_typed_and_one_out_of_range_is_not_taken(visitor, address):
    page = visitor.page
    page.goto(f"{address}/gallery")
    box = page.get_by_role("spinbutton", name="Scale, d")
    with visitor.changing("card"):
        box.fill("1.2345")
        box.press("Enter")
    expect(page).to_have_url(re.compile(r"horseshoe\.d=1\.2345"))
    expect(page.get_by_role("slider", name="Scale, d")).to_have_attribute("aria-valuetext", "1.2345")
    box.fill("99")
    box.blur()
    expect(box).to_have_value("1.2345")


@pytest.mark.slow
def test_play_moves_a_slider_and_leaves_no_draft(visitor, address):
    page = visitor.page
    page.goto(f"{address}/gallery")
    before = visitor.figure("card")
    page.get_by_role("button", name="Play Scale, d").click()
    expect(page.get_by_role("button", name="Play Scale, d")).to_have_text("▶")
    expect(page.locator(".drafting, .behind")).to_have_count(0)
    assert visitor.figure("card") == before


@pytest.mark.slow
def test_steps_play_in_the_browser_alone(visitor, address):
    page = visitor.page
    page.goto(f"{address}/signal?view=EP+step+by+step")
    visitor.figure("steps")
    page.context.set_offline(True)
    page.get_by_role("button", name="Step", exact=True).click()
    visitor.sees("iteration = 2")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.get_by_role("slider", name="Step shown")).to_have_attribute("aria-valuetext", re.compile("= [5-9]"))


@pytest.mark.slow
def test_a_finger_moves_a_slider_on_a_phone(browser, address):
    with browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True) as phone:
        visitor = Visitor(page := phone.new_page())
        page.goto(address)
        with visitor.changing("home"):
            page.get_by_role("slider", name="Drag me").tap()
        expect(page).to_have_url(re.compile("shown=7"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.slow
def test_a_handle_on_the_curve_moves_the_other_pictures(visitor, address):
    page = visitor.page
    page.goto(f"{address}/gallery?prior=Generalised+beta&handles=true")
    visitor.figure("shaped")
    ring = page.locator(".st-key-shaped .live-grip").nth(1).bounding_box()
    with visitor.changing("card"):
        page.mouse.move(*at(ring, 0.5))
        page.mouse.down()
        page.mouse.move(*at(ring, 0.5, 0.7), steps=3)
        page.mouse.up()
    expect(page).to_have_url(re.compile(r"estimate3=1\.\d"))


@pytest.mark.slow
def test_the_ring_on_the_map_moves_both_shapes(visitor, address):
    page = visitor.page
    page.goto(f"{address}/section4?picture=Map")
    visitor.figure("plane")
    with visitor.changing("profiles"):
        page.mouse.click(*at(page.locator(".st-key-plane .nsewdrag").bounding_box(), 0.77, 0.82))
    expect(page).to_have_url(re.compile(r"a=0\.2"))
    expect(page).to_have_url(re.compile(r"b=2(\.0|&|$)"))


@pytest.mark.slow
def test_a_slider_that_was_crossed_is_followed_with_no_server(visitor, address):
    page = visitor.page
    page.goto(f"{address}/gallery")
    visitor.figure("card")
    box = page.get_by_role("slider", name="Scale, d").bounding_box()
    with page.expect_response(re.compile(r"frame.*horseshoe\.d%3D0\.1(&|$)"), timeout=60_000):  # by working ahead
        drag_until_a_draft(page, "card", box, 0.8)
        expect(answer := page.locator(".st-key-page_answer > *").first).to_have_css("opacity", "0")
        page.mouse.up()
    expect(page.locator(".drafting, .behind")).to_have_count(0)
    expect(answer).to_have_css("opacity", "1")
    page.route("**/live/frame*", lambda route: None)  # never answered
    drag_until_a_draft(page, "card", box, 0.12)
