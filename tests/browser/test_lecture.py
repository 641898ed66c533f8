import io
import re
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from sparsecore.experiments.many_tasks import toy
from sparsecore.io import read_image


def test_a_lesson_hides_its_result_and_a_presenter_sees_only_its_controls(visitor, address):
    page = visitor.page
    page.goto(f"{address}/lessons?present=true")
    page.get_by_role("link", name="4. Explaining away").click()
    visitor.sees("Predict:")
    visitor.settle()
    expect(page.locator(".js-plotly-plot")).to_have_count(0)
    expect(page.get_by_text("These probabilities are exact")).to_be_hidden()
    page.get_by_role("button", name="About even").click()
    visitor.sees("as you predicted")
    visitor.figure("probabilities")
    expect(page.get_by_role("slider", name="Observation y₂")).to_be_visible()
    expect(page.get_by_role("combobox", name="Structure")).to_be_hidden()
    page.get_by_role("link", name="Next →").click()
    visitor.sees("2 of 4")
    expect(page).to_have_url(re.compile(r"y1\.196e=4.*present=true"))


@pytest.mark.slow
def test_a_link_made_by_hand_opens_the_same_picture_and_each_figure_downloads(visitor, browser, address):
    page = visitor.page
    page.goto(f"{address}/signal")
    visitor.unfold()
    with visitor.changing("estimates"):
        visitor.choose("Structure", "Overlapping chain")
    with visitor.changing("estimates"):
        visitor.nudge("Measurements")
    with visitor.changing("estimates"):
        page.get_by_role("button", name="New draw").click()
    other = type(visitor)(browser.new_page())
    other.page.goto(page.url)
    assert other.figure("estimates") == visitor.figure("estimates")
    expect(other.page.get_by_test_id("stAlert")).to_have_count(0)
    other.page.close()

    page.get_by_text("Link and downloads").click()
    svg, png, csv = (
        visitor.download(page.locator(".st-key-save_estimates").get_by_role("button", name=each))
        for each in ("SVG", "PNG", "CSV")
    )
    assert svg.startswith(b"<svg")
    assert b"coefficient" in svg
    assert read_image(io.BytesIO(png)).shape[1] > 1500
    assert pd.read_csv(io.BytesIO(csv))["variable"].max() == 22
    before_reset = visitor.figure("estimates")
    with visitor.changing("estimates"):
        page.get_by_role("button", name="Reset", exact=True).click()
    expect(page).to_have_url(re.compile(r"/signal\?groups=[^&]+$"))
    page.go_back()
    visitor.wait_for_figure("estimates", before_reset)


@pytest.mark.slow
def test_a_shared_app_keeps_an_upload_to_its_visitor(visitor, browser, serve, tmp_path, data):
    table = pd.DataFrame(toy("One group", 500, 0).Y, columns=["=a", "<b>b</b>", *"cdefghij"])
    with serve([sys.executable, "-m", "sparsecore", "--share", "--port"], tmp_path) as shared:
        link = f"{shared}/learning?example=Your+table"
        visitor.page.goto(link)
        visitor.sees("20MB")
        visitor.upload("tasks.csv", table.to_csv(sep=";", decimal=",").encode("utf-16"))
        visitor.sees("=a + <b>b</b> + c + d + e leads")
        assert b"\n'=a + " in visitor.download(visitor.page.get_by_text("Download the groups"))
        visitor.page.get_by_text("Link and downloads").click()
        visitor.sees("A link cannot carry an uploaded file")

        other = type(visitor)(browser.new_page())
        other.page.goto(link)
        other.sees("Upload a table with a row per task")
        other.page.goto(f"{shared}/background?scene=Your+video&finders=SS&sums=600")
        other.upload("shop.avi", (data / "video/shop.avi").read_bytes())
        assert "heatmap" in other.figure("scenes")
        other.page.close()


def test_the_notice_on_a_mangled_link_clears_the_header(visitor, address):
    visitor.page.goto(f"{address}/glossary?typo=1")
    visitor.sees("could not be used")
    header = visitor.page.get_by_test_id("stHeader").bounding_box()
    assert visitor.page.get_by_test_id("stAlertContainer").bounding_box()["y"] >= header["y"] + header["height"]
