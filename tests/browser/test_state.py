"""What a visitor has set survives other pages, the Back button, a double click and Stop."""

import numpy as np
import pytest
from playwright.sync_api import expect

from sparsecore.io.images import encode_image


def title(visitor, text):
    expect(visitor.page.locator("h1")).to_contain_text(text)
    visitor.settle()


@pytest.mark.slow
def test_a_structure_survives_other_pages_a_reload_a_preset_and_a_double_click(visitor, address):
    page = visitor.page
    typed = page.get_by_label("Groups", exact=True)
    page.goto(f"{address}/structure?groups=1-3;3-5;5-7")
    title(visitor, "What does each prior expect")
    visitor.go("Glossary")
    page.wait_for_url(lambda link: "glossary" in link and "groups=" in link)
    page.reload()
    visitor.settle()
    visitor.go("Group structures")
    expect(typed).to_have_value("1-3; 3-5; 5-7")
    visitor.figure("picker")
    page.get_by_role("button", name="Remove this group").dblclick(delay=120)
    expect(typed).to_have_value("g2: 3-5; g3: 5-7")
    visitor.settle()
    page.get_by_role("button", name="Undo").click()
    expect(typed).to_have_value("1-3; 3-5; 5-7")
    visitor.choose("Structure", "Nested")
    expect(typed).to_have_value("1-16; 1-12; 1-8; 1-4")
    visitor.choose("Structure", "Your own")
    expect(typed).to_have_value("1-3; 3-5; 5-7")


def test_each_action_is_one_step_back(visitor, address):
    page = visitor.page
    page.goto(f"{address}/gallery")
    opening = visitor.figure("card")
    with visitor.changing("card"):
        visitor.choose("Prior", "Spike and slab")
    chosen = visitor.figure("card")
    with visitor.changing("card"):
        visitor.nudge("Slab")
    nudged = visitor.figure("card")
    visitor.go("Glossary")
    expect(page.locator(".st-key-card")).to_have_count(0)
    visitor.settle()
    for expected in nudged, chosen, opening:
        page.go_back()
        visitor.wait_for_figure("card", expected)


def test_options_belong_to_their_upload(visitor, address):
    page, rng = visitor.page, np.random.default_rng(0)
    sigma = page.get_by_role("spinbutton", name="Noise level, σ")
    page.goto(f"{address}/denoising?image=Upload+your+own")
    visitor.upload("one.png", encode_image(rng.integers(100, 140, (64, 64), dtype=np.uint8), "one.png"))
    visitor.sees("Download")
    visitor.settle()
    sigma.fill("80")
    sigma.press("Enter")
    visitor.sees("σ = 80")
    visitor.go("Glossary")
    expect(sigma).to_have_count(0)
    visitor.settle()
    page.go_back()
    expect(sigma).to_have_value("80")
    visitor.sees("Still using one.png")
    visitor.upload("two.png", encode_image(rng.integers(100, 110, (64, 64), dtype=np.uint8), "two.png"))
    expect(sigma).to_have_value("")
    expect(page.get_by_text("σ = 80")).to_have_count(0)


def test_a_doubtful_header_is_one_click_away_and_an_error_is_in_view(visitor, address):
    page = visitor.page
    page.goto(f"{address}/network?graph=Upload+your+own")
    visitor.upload("trees.csv", b"tree,neighbour\nash,elm\nelm,oak\noak,fir\nfir,ash")
    visitor.sees("Read as 6 nodes and 5 edges")
    visitor.settle()
    page.get_by_role("button", name="It is a header").click()
    visitor.sees("ead as 4 nodes and 4 edges")
    page.goto(f"{address}/background?scene=Your+video")
    visitor.upload("film.avi", b"not a film")
    expect(page.get_by_text("film.avi cannot be used")).to_be_in_viewport()


@pytest.mark.slow
def test_after_stop_the_finished_runs_stay_and_the_rest_is_on_offer(visitor, address):
    page, go_on = visitor.page, visitor.page.get_by_role("button", name="go on")
    # These runs would take many minutes, so they cannot end before Stop is pressed.
    methods = "&".join(f"methods={each}" for each in ("GCP", "MRF", "GLasso", "SS"))
    page.goto(f"{address}/signal?view=Run+many&runs=200&scheme=Learned+from+the+data&{methods}")
    page.wait_for_function("document.querySelector('.live-chart')?.chart.description")
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(go_on).to_be_visible()
    expect(page.get_by_test_id("stProgress")).to_be_hidden()
    visitor.sees("finished run")
