import re

import numpy as np
import pytest
import skimage.data
from playwright.sync_api import expect

from sparsecore.experiments.denoising import add_noise, psnr
from sparsecore.io import read_image
from sparsecore.io.images import encode_image


@pytest.mark.slow
def test_home_redraws_and_leads_on(visitor, address):
    visitor.page.goto(address)
    with visitor.changing("home"):
        visitor.page.get_by_test_id("stNumberInputStepUp").click()
    visitor.page.get_by_text("Joint densities →").click()
    visitor.sees("Do variables 1 and 2 shrink together?")


@pytest.mark.slow
def test_section4_follows_a_slider_and_the_toggle(visitor, address):
    page = visitor.page
    page.goto(f"{address}/section4")
    with visitor.changing("profiles"):
        visitor.nudge("Shape of the tail, b")
    expect(page).to_have_url(re.compile(r"b=0\.54"))
    visitor.unfold()
    with visitor.changing("explain_away"):
        page.get_by_text("Show only the change").click()


@pytest.mark.slow
def test_network_follows_a_slider_and_a_hyperparameter(visitor, address):
    visitor.page.goto(f"{address}/network")
    with visitor.changing("graph_picture"):
        visitor.nudge("Measurements")
    visitor.unfold()
    with visitor.changing("iterations"):
        visitor.nudge("Slab variance")
    expect(visitor.page).to_have_url(re.compile(r"fit\.slab_var=1\.1"))


def test_bad_graph_uploads_leave_the_page_usable_and_names_stay_text(visitor, address):
    visitor.page.goto(f"{address}/network?graph=Upload+your+own")
    markup = "![x](/x.png) **bold** :smile: www.example.invalid"
    for content, message in [
        (b"\n", "The file is empty."),
        (b"1 1\n", "no edges"),
        (f"a,b\n{markup},\n".encode(), "**bold**"),
    ]:
        visitor.upload("graph.csv", content)
        visitor.sees(message)
    expect(visitor.page.get_by_test_id("stAlert").locator("img, a, strong")).to_have_text(["graph.csv"])
    visitor.upload("ring.csv", "".join(f"<b>{i}</b>,<b>{(i + 1) % 20}</b>\n" for i in range(20)).encode())
    assert "&lt;b&gt;7&lt;/b&gt;" in visitor.figure("graph_picture")
    visitor.go("Home")
    visitor.figure("home")
    visitor.go("Network recovery")
    visitor.sees("Still using ring.csv")


@pytest.mark.slow
def test_denoising_follows_a_slider_and_zooms_together(visitor, address):
    page = visitor.page
    page.goto(f"{address}/denoising")
    with visitor.changing("pictures"):
        visitor.nudge("Added noise")
    box = page.locator(".st-key-pictures .live-plot .nsewdrag").nth(2).bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 110, box["y"] + 110, steps=5)
    page.mouse.up()
    layout = "document.querySelector('.st-key-pictures .js-plotly-plot')._fullLayout"
    page.wait_for_function(f"{layout}.xaxis3.range[0] > 50")
    first, last = page.evaluate(f"['', '8'].map(n => [...{layout}['xaxis' + n].range, ...{layout}['yaxis' + n].range])")
    assert first == pytest.approx(last)
    assert first[1] - first[0] < 256


@pytest.mark.slow
def test_an_uploaded_photo_comes_back_whole_and_cleaner(visitor, address):
    clean = np.tile(skimage.data.coffee()[100:230], (1, 2, 1))
    noisy = add_noise(clean, 15, 0).clip(0, 255).astype(np.uint8)
    visitor.page.goto(f"{address}/denoising?image=Upload+your+own")
    visitor.upload("notes.png", b"not a picture")
    visitor.sees("not a PNG, JPEG or TIFF")
    visitor.upload("photo.png", encode_image(noisy, "photo.png"))
    visitor.sees("The noise is white")
    visitor.figure("wipe")
    visitor.page.get_by_text("Denoise the whole image").click()
    with visitor.page.expect_download() as download:
        visitor.page.get_by_text("Download the denoised image").click()
    assert psnr(clean, read_image(download.value.path())) > psnr(clean, noisy) + 3
