"""The app never loses or changes what a visitor chose."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 5)), columns=[*"abcd", "outcome"])
TABLE["outcome"] += 2 * TABLE.a + TABLE.b
CSV, GROUPS = TABLE.to_csv(index=False).encode(), b"first\tna\ta\tb\nsecond\tna\tc\td\n"


def test_uploads_in_any_order_a_wrong_file_and_reset_keep_the_prior_the_target_and_the_fit(visitor, address):
    page = visitor.page
    page.goto(f"{address}/your-data?data=Upload+your+own")
    visitor.upload("table.csv", CSV)
    visitor.choose("Predict", "outcome")
    visitor.sees("press Fit")
    visitor.settle()
    visitor.upload("groups.gmt", GROUPS, 1)
    visitor.sees("groups.gmt: read as 2 groups")
    visitor.settle()
    page.get_by_role("button", name="Fit", exact=True).click()
    answer = page.locator(".st-key-page_answer")
    expect(answer).to_contain_text("1 group: first")
    expect(answer).to_be_in_viewport()
    expect(page.get_by_text("Header line")).to_be_hidden()

    for name, content, index in ("groups.gmt", GROUPS, 1), ("table.csv", CSV, 0):
        visitor.upload("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(40), index)
        visitor.sees("photo.png cannot be used")
        visitor.settle()
        visitor.upload(name, content, index)
        expect(answer).to_contain_text("1 group: first")
        visitor.settle()
    visitor.nudge("False discovery rate")
    expect(page).to_have_url(re.compile("fdr="))
    visitor.settle()
    page.get_by_role("button", name="Reset", exact=True).click()
    expect(page).not_to_have_url(re.compile("fdr="))
    expect(answer).to_contain_text("1 group: first")
    expect(page.get_by_role("combobox", name="Prior")).to_have_value("Set cover")


def test_in_a_lesson_back_keeps_the_answer_and_the_whole_page_keeps_the_values(visitor, address):
    page = visitor.page
    page.goto(f"{address}/gallery?prior=Spike+and+slab&lesson=why-shrink&step=2&present=true")
    page.get_by_role("button", name="About half").click()
    visitor.sees("where you predicted “About half”")
    page.get_by_role("link", name="Next →").click()
    visitor.sees("3 of ")
    page.get_by_role("link", name="← Back").click()
    visitor.sees("where you predicted “About half”")
    with visitor.changing("bayes"):
        visitor.nudge("Observation, y")
    moved = visitor.figure("bayes")
    page.get_by_role("link", name="Whole page").click()
    expect(page.locator("h1")).to_contain_text("do to an observation?")
    expect(page).to_have_url(re.compile("present=true"))
    assert visitor.figure("bayes") == moved


def test_copied_goes_when_the_link_changes(visitor, address):
    page = visitor.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{address}/gallery")
    visitor.figure("card")
    page.get_by_role("button", name="Share", exact=True).click()
    visitor.sees("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    with visitor.changing("card"):
        visitor.nudge("Scale, d")
    expect(page.get_by_text("Copied")).to_have_count(0)


def test_the_keyboard_alone_reads_a_term_changes_the_picture_and_moves_a_slider(visitor, address):
    page = visitor.page

    def tab_to(element):
        for _ in range(60):
            page.keyboard.press("Tab")
            if element.evaluate("each => each === document.activeElement"):
                return
        pytest.fail(f"Tab never reached {element}")

    page.goto(f"{address}/section4")
    visitor.figure("profiles")
    tab_to(page.get_by_role("link", name="Continuous set cover").or_(page.locator("a[href='#term']")).first)
    expect(page.get_by_role("tooltip")).to_contain_text("groups switch on")
    page.keyboard.press("Escape")
    expect(page.get_by_role("tooltip")).to_be_hidden()
    tab_to(page.get_by_role("slider", name="Shape of the tail"))
    with visitor.changing("profiles"):
        page.keyboard.press("ArrowRight")
