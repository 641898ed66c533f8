import re

import pytest
from playwright.sync_api import expect

from sparsecore.experiments.structures import PRESETS


def type_groups(page, text):
    page.get_by_role("textbox", name="Groups").fill(text)
    page.get_by_role("textbox", name="Groups").press("Control+Enter")


@pytest.mark.slow
def test_gallery_follows_a_slider_and_a_relative(visitor, address):
    visitor.page.goto(f"{address}/gallery")
    with visitor.changing("card"):
        visitor.nudge("Scale, d")
    with visitor.changing("bayes"):
        visitor.nudge("Observation, y")
    with visitor.changing("factor_graph"):
        visitor.page.get_by_role("button", name="Group horseshoe").click()


def test_clicking_variables_edits_the_structure_and_it_travels(visitor, address):
    page = visitor.page
    page.goto(f"{address}/structure")
    with visitor.changing("draws"):
        type_groups(page, "1-3; 3-5; 5-7")
    page.get_by_role("button", name="Clear selection").click()
    visitor.sees("Nothing is selected")
    expect(page).to_have_url(re.compile("selection=none"))
    page.goto(page.url)
    visitor.sees("Nothing is selected")
    visitor.settle()
    expect(page.get_by_text("could not be used")).to_have_count(0)
    for variable, cover in [(0, "has 1 group (g1)"), (6, "has 2 groups (g1, g3)")]:
        visitor.figure("picker")
        box = page.locator(".st-key-picker .point").nth(variable).bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator(".st-key-picker .hovertext")).to_have_text(str(variable + 1))
        page.mouse.down()
        page.mouse.up()
        visitor.sees(cover)
    expect(page).not_to_have_url(re.compile("selection=none"))
    with visitor.changing("factor_graph"):
        page.get_by_role("button", name="Make it a new group").click()
    expect(page.get_by_role("textbox", name="Groups")).to_have_value("1-3; 3-5; 5-7; 1, 7")

    visitor.go("Explaining away")
    visitor.sees("Can one group explain another away?")
    expect(page).to_have_url(re.compile(r"explaining-away.*groups=1-3"))
    with visitor.changing("probabilities"):
        visitor.nudge("Observation y₁")
    shown = visitor.figure("probabilities")
    page.goto(page.url)
    assert visitor.figure("probabilities") == shown


def test_a_typo_keeps_the_structure_and_an_upload_replaces_it(visitor, address):
    page = visitor.page
    page.goto(f"{address}/structure")
    before = visitor.figure("draws")
    type_groups(page, "1-1o")
    visitor.sees("is not a number, a range")
    assert visitor.figure("draws") == before
    page.get_by_text("Upload, size and layout").click()
    with visitor.changing("draws"):
        visitor.upload("sets.gmt", b"<b>wnt</b>\tna\ta\tb\nnotch\tna\tb\tc\n")
    visitor.sees("has 2 groups (<b>wnt</b>, notch)")

    visitor.upload("large.gmt", b"small\tna\tx\ty\nlarge\tna\t" + "\t".join(f"v{i}" for i in range(200)).encode())
    visitor.sees("pick fewer or smaller ones")
    visitor.go("Home")
    visitor.figure("home")
    visitor.go("Group structures")
    visitor.figure("draws")
    with visitor.changing("draws"):
        visitor.choose("Use only these groups", "small (2)")
    visitor.sees("has 1 group (small)")


@pytest.mark.parametrize("name", ["Grid patches", "Graph edges"])
@pytest.mark.slow
def test_presets_draw(visitor, address, name):
    visitor.page.goto(f"{address}/structure")
    with visitor.changing("draws"):
        visitor.choose("Structure", name)
    expect(visitor.page.get_by_role("textbox", name="Groups")).to_have_value(PRESETS[name].text)
    with visitor.changing("draws"):
        type_groups(visitor.page, "1-20; 19-40")
    expect(visitor.page).not_to_have_url(re.compile("columns|variables"))
