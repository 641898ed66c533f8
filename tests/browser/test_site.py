import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pages.shell.lesson import BUILT_IN
from pages.site import building
from pages.site.exhibits import PAGES, of_prior
from sparsecore.catalogue import CARDS
from sparsecore.cli import main
from sparsecore.io.lessons import read_lessons
from sparsecore.views.course import LIVE_ROUTES
from sparsecore.views.host import Host
from tests.links import view_of

OWN = Path(__file__).parents[1] / "release/1c90182/lessons"
SHOWN = "index => JSON.stringify(document.querySelectorAll('.live-chart')[index].chart.description.figure)"
RESULT = """step => JSON.stringify([...step.querySelectorAll(".live-chart")].map(each => each.chart.description.figure))
    + step.querySelector(".stage").innerText"""
LESSONS = read_lessons(BUILT_IN, LIVE_ROUTES).content


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Every exhibit at two stops of its first slider, one prior, and a lecturer's lesson."""
    pages = {title: [replace(each, sliders={next(iter(each.sliders)): 2}) for each in PAGES[title]] for title in PAGES}
    folder, every_file = tmp_path_factory.mktemp("site"), building.site_files

    def fewer(lessons, **options):
        assert lessons.keys() > LESSONS.keys()
        lesson = replace(lessons["noise"], title="Noise </script><b>& more")
        return every_file({"noise": lesson}, pages, [CARDS["horseshoe"]], **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "site_files", fewer)
        assert main(["export", str(folder), "--lessons", str(OWN)]) == 0
    return folder


def test_the_site_works_from_files_on_a_phone_with_the_apps_numbers(site, browser, follow):
    with browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True, offline=True) as phone:
        page, requests, errors = phone.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        for file, slider, link, index, key in [
            ("index", "Drag me", "/?shown=120", 0, "home"),
            ("prior-horseshoe", "Scale, d", "/gallery?horseshoe.d=5", 0, "card"),
            ("geometry", "Least-squares β₁", "/geometry?ls1=-3.5", 0, "planes"),
            ("explaining-away", "Observation y₁", "/explaining-away?y1.196e=6", 1, "probabilities"),
            ("shrinkage", "Shape of the tail", "/section4?b=5", 0, "profiles"),
            ("recovery", "Measurements", "/signal?rows=200", 0, "estimates"),
            ("denoising", "Added noise", "/denoising?image=Coins&sigma=100", 0, "pictures"),
        ]:
            page.goto((site / f"{file}.html").as_uri())
            page.get_by_role("slider", name=slider).first.press("Home" if "=-" in link else "End")
            expect(page.get_by_text("On offer:").first).to_contain_text(link.rpartition("=")[2])
            expect(page.locator(".main-svg").first).to_be_attached()
            assert json.loads(page.evaluate(SHOWN, index)) == view_of(follow(link)).charts[key].figure.described()
            assert page.evaluate("document.documentElement.scrollWidth") <= 390

        page.get_by_role("link", name="Lessons").click()
        page.get_by_role("link", name="1. Noise </script><b>& more").click()
        expect(page.locator(".result")).to_be_hidden()
        page.locator(".choices button").first.click()
        page.locator(".live-chart").first.scroll_into_view_if_needed()
        expect(page.locator(".main-svg").first).to_be_visible()
    assert not errors
    assert all(each.startswith(("file:", "data:", "blob:")) for each in requests)


def test_export_leaves_someone_elses_pages_alone(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine", "utf-8")
    assert main(["export", str(tmp_path)]) == 2
    assert "did not write" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text("utf-8") == "mine"


@pytest.mark.slow
def test_a_figure_downloads_as_one_file_that_plays(visitor, address, tmp_path):
    page = visitor.page
    page.goto(f"{address}/signal?view=EP+step+by+step")
    visitor.figure("steps")
    page.get_by_text("Link and downloads").click()
    (tmp_path / "steps.html").write_bytes(visitor.download(page.get_by_role("button", name="HTML")))
    page.goto((tmp_path / "steps.html").as_uri())
    page.get_by_role("button", name="Step").click()
    visitor.sees("iteration = 2")
    expect(page.locator(".main-svg").first).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("key", LESSONS)
def test_a_built_in_lesson_works_in_the_site(browser, tmp_path, key):
    for name, content in building.site_files({key: LESSONS[key]}, pages={}, cards=()).items():
        (tmp_path / name).write_bytes(content)
    with browser.new_context(viewport={"width": 390, "height": 800}, offline=True) as phone:
        page, errors = phone.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(next(tmp_path.glob("lesson*")).as_uri())
        for number, (step, section) in enumerate(
            zip(LESSONS[key].steps, page.locator(".lesson-step").all(), strict=True)
        ):
            is_right = number % 2 == 0
            section.locator(f"[data-is-right={str(is_right).lower()}]").first.click()
            expect(section.locator(".verdict")).to_contain_text("✓" if is_right else "✗")
            section.locator(".stage").scroll_into_view_if_needed()
            expect(section.locator(".stage :is(.main-svg, table)").first).to_be_visible()
            assert not re.search(r"\{\{|\$|\bring\b", section.inner_text())
            controls = section.locator(".controls :is(input, select)")
            assert controls.count() or not re.search(r"\b(Drag|Lower|Raise|Scale|Slide|Switch) ", step.explanation)
            for control in controls.all():
                before = section.evaluate(RESULT)
                control.press("End")
                if section.evaluate(RESULT) == before:
                    control.press("Home")
                assert section.evaluate(RESULT) != before, f"step {number + 1}"
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        expect(page.get_by_role("link", name="Next:")).to_be_visible()
    assert not errors


@pytest.mark.parametrize("card", CARDS.values(), ids=list(CARDS))
def test_a_priors_page_shows_that_prior(card):
    assert of_prior(card)[0].opened(Host()).controls["prior"][1] == card.title
