"""How closely the charts follow a drag in Chromium, and how soon they finish after it, for docs/results.md.

Takes the names of the cases to run, by default all. A picture counts once it is painted, if it differs from the last.
The hand crosses three fifths of a slider in two seconds. It then waits for the app to work ahead, and crosses it again
three times. With ``--beside COMMIT``, it times only first crossings, in that commit's app and in this one by turns.
"""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.benchmarks.baseline import ROOT, checked_out
from tests.browser.conftest import Visitor, serving

# A route, and the slider to drag or None to step the seed.
CASES = {
    "home": ("", "shown"),
    "gallery": ("gallery", "horseshoe-d"),
    "geometry": ("geometry", "rho"),
    "structure": ("structure", "k-"),
    "explaining-away": ("explaining-away", "y1-"),
    "profiles": ("section4", "b"),
    "contours": ("section4?picture=Explaining+away", "b"),
    "all-three": ("section4?picture=All+three", "b"),
    "gallery-handle": ("gallery?prior=Generalised+beta&handles=true", "estimate3"),
    "profiles-handle": ("section4?handles=true", "estimate3"),
    "map": ("section4?picture=Map", "b"),
    "signal": ("signal", "rows"),
    "computation": ("computation", "alike"),
    "design": ("design", "measured"),
    "network": ("network", "measurements"),
    "background": ("background", "sums"),
    "denoising": ("denoising", "sigma"),
    "signal-tree": ("denoising?of=A+signal", "signal_noise"),
    "your-scores": ("discover", "fdr"),
    "learning": ("learning", None),
    "your-data": ("your-data", "fdr"),
}
# Section 4 on structures that it has to sample.
LOOPS = {"five-variables": "1-3;3-5;5,1", "thirty-genes": "1-18;13-30"}
DRAGS, SECONDS, AHEAD, ROUNDS = 4, 2.0, 5.0, 3
APP = [sys.executable, "-m", "sparsecore", "--port"]
# This slider has only 30 values on the way, so at the usual pace it could not show 30 pictures a second.
QUICK_HAND = {"measured": 0.6}
WATCH = """() => {
    const charts = document.querySelector(".live-chart").chart.constructor.prototype;
    const [react, showDraft] = [Plotly.react, charts.showDraft];
    const oncePainted = note => requestAnimationFrame(() => setTimeout(() => note(performance.now())));
    for (const name of ["change", "pointerup"])
        document.addEventListener(name, () => { window.released = performance.now() }, true);
    Plotly.react = async (...figure) => {
        await react(...figure);
        oncePainted(time => (window.painted = time));
    };
    charts.showDraft = async function (figure) {
        await showDraft.call(this, figure);
        oncePainted(() => painted_by.set(this, [...(painted_by.get(this) ?? []), figure]));
    };
}"""
# The hand is moved from inside the page, since driving a mouse from Python would take time from the same two cores.
DRAG = """async ([range, to, milliseconds]) => {
    window.painted_by = new Map();
    const [from, began] = [Number(range.value), performance.now()];
    const end = Number(range.min) + to * (range.max - range.min);
    while (performance.now() - began < milliseconds) {
        range.value = from + (end - from) * (performance.now() - began) / milliseconds;
        range.dispatchEvent(new Event("input", {bubbles: true}));
        await new Promise(resolve => setTimeout(resolve, 16));
    }
    range.dispatchEvent(new Event("change", {bubbles: true}));
    window.in_time = [...painted_by.values()];
}"""
COUNT = """() => {
    const changes = pictures => pictures.filter((each, at) => each !== pictures[at - 1]).length;
    return Math.max(0, ...in_time.map(figures => changes(figures.map(each => JSON.stringify(each)))));
}"""


def measure(browser, url, key, drags=DRAGS):
    """The pictures a second of each drag, and the seconds from its release to the finished page."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    visitor, rates, finishes = Visitor(page), [], []
    page.goto(url)
    page.wait_for_selector(".js-plotly-plot .main-svg")
    visitor.settle()
    if key is None and not page.get_by_test_id("stNumberInputStepUp").first.is_visible():
        visitor.unfold()
    page.evaluate(WATCH)
    if key:
        track = page.locator(f"[class*=st-key-{key}] .live-slider [type=range]").first.element_handle()
        track.evaluate("range => { range.value = Number(range.min) + 0.2 * (range.max - range.min) }")
    for turn in range(drags):
        page.wait_for_timeout(1000 * AHEAD if key and turn == 1 else 400)
        if key is None:
            page.get_by_test_id("stNumberInputStepUp").first.click()
        else:
            seconds = QUICK_HAND.get(key, SECONDS) if turn else SECONDS
            page.evaluate(DRAG, [track, 0.8 if turn % 2 == 0 else 0.2, 1000 * seconds])
        page.wait_for_timeout(400)
        visitor.settle()
        page.wait_for_function("performance.now() - window.painted > 300 && window.painted > window.released")
        finishes.append(page.evaluate("window.painted - window.released") / 1000)
        if key:
            rates.append(page.evaluate(COUNT) / seconds)
    page.close()
    return rates, finishes


def measure_loops(browser, url):
    """From a new value to the first picture, and to the end of the whole page."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    visitor, firsts, ends = Visitor(page), [], []
    page.goto(url)
    visitor.figure("profiles")
    page.evaluate(WATCH)
    for value in "0.6", "0.7", "0.8":
        page.evaluate("window.painted = null")
        page.get_by_role("spinbutton", name="Shape of the tail").fill(value)
        page.keyboard.press("Enter")
        first = page.wait_for_function("window.painted && window.painted - window.released", polling=50)
        firsts.append(first.json_value() / 1000)
        visitor.settle()
        ends.append(page.evaluate("performance.now() - window.released") / 1000)
    page.close()
    return f"first picture after {np.median(firsts):.2f} s; finished after {np.median(ends):.1f} s"


def measure_new_install(browser):
    """With nothing compiled, and while the app's compiler is at work."""
    with tempfile.TemporaryDirectory() as folder, serving(APP, folder, NUMBA_CACHE_DIR=folder) as address:
        page, began = browser.new_page(viewport={"width": 1280, "height": 720}), time.monotonic()
        page.goto(f"{address}/your-data")
        page.wait_for_selector(".js-plotly-plot .main-svg", timeout=120_000)
        Visitor(page).settle()
        seconds = time.monotonic() - began
        page.close()
    return seconds


@contextmanager
def started(browser, *sources):
    """The address of an app for each folder of source."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        addresses = [stack.enter_context(serving(APP, folder, PYTHONPATH=str(each))) for each in sources]
        with browser.new_page() as page:
            for address in addresses:
                page.goto(address)
                page.wait_for_timeout(8000)  # for the workers, which a first page starts
        yield addresses


def compare_first_crossings(browser, names, commit):
    """Each round has new apps, which have kept no pictures. A median leaves out the round that compiles."""
    rates = {name: ([], []) for name in names if name in CASES and CASES[name][1]}
    with checked_out(commit) as earlier:
        for _ in range(ROUNDS):
            with started(browser, earlier, ROOT) as addresses:
                for name, of_apps in rates.items():
                    route, key = CASES[name]
                    for address, found in zip(addresses, of_apps, strict=True):
                        found.extend(measure(browser, f"{address}/{route}", key, drags=1)[0])
    for name, (before, now) in rates.items():
        print(f"{name}: {np.median(now):.0f} {now} against {np.median(before):.0f} {before}")


def report(browser, names):
    if "new-install" in names:
        seconds = [f"{measure_new_install(browser):.1f}" for _ in range(3)]
        print(f"new-install: Your data is drawn after {', '.join(seconds)} s", flush=True)
    with started(browser, ROOT) as [address]:
        for name in names:
            if name in CASES:
                rates, finishes = measure(browser, f"{address}/{CASES[name][0]}", CASES[name][1])
                live = rates and f"{rates[0]:.0f} pictures a second at first, and then {np.median(rates[1:]):.0f}; "
                print(f"{name}: {live or ''}finished {np.median(finishes):.2f} s after release", flush=True)
            elif name in LOOPS:
                print(f"{name}: {measure_loops(browser, f'{address}/section4?groups={LOOPS[name]}')}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["new-install", *CASES, *LOOPS])
    parser.add_argument("--beside", metavar="COMMIT")
    asked = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        if asked.beside:
            compare_first_crossings(browser, asked.names, asked.beside)
        else:
            report(browser, asked.names)
