"""The time from releasing a control to the first and the last repaint of a chart in Chromium, for docs/results.md."""

import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from plotly.io import from_json
from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))
from tests.browser.conftest import Visitor, serving  # noqa: E402

# A route, and the label of the slider to move; None steps the seed.
CONTROLS = {
    "": None,
    "gallery": "",
    "structure": "I expect",
    "section4": "Shape of the tail",
    "explaining-away": "Observation",
    "signal": "Measurements",
    "design": "Measurements so far",
    "network": "Measurements",
    "background": "Measurements",
    "learning": None,
    "denoising": "Added noise",
    "your-data": None,
}
MOVES = 7
WATCH = """() => {
    document.addEventListener("pointerup", () => { window.released = performance.now(); window.first = 0 }, true);
    new MutationObserver(changes => {
        if (changes.some(each => each.target.closest?.(".main-svg")))
            requestAnimationFrame(() => setTimeout(() => {
                window.painted = performance.now();
                window.first ||= window.painted;
            }));
    }).observe(document.body, {subtree: true, childList: true, attributes: true});
}"""
STORED_PAGE = """
import pickle
import streamlit as st

st.set_page_config(layout="wide")
st.title("Stored")
stored = st.cache_resource(lambda: pickle.load(open("stored.pickle", "rb")))()
for index, figure in enumerate(stored[st.sidebar.slider("Shape of the tail", 0, 20) % 2]):
    st.plotly_chart(figure, key=f"chart{index}", height=figure.layout.height)
"""


def latency(browser, url, label):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    visitor, times = Visitor(page), []
    page.goto(url)
    page.wait_for_selector(".js-plotly-plot .main-svg")
    visitor.settle()
    page.evaluate(WATCH)
    for _ in range(MOVES):
        page.wait_for_timeout(700)
        if label is None:
            page.get_by_test_id("stNumberInputStepUp").first.click()
        else:
            slider = page.get_by_test_id("stSlider").filter(has_text=label).first
            thumb = slider.get_by_test_id("stSliderThumbValue").locator("..").bounding_box()
            x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
            page.mouse.move(x, y)
            page.mouse.down()
            page.mouse.move(x + 13, y, steps=2)
            page.mouse.up()
        page.wait_for_timeout(1500)
        visitor.settle()
        page.wait_for_function("performance.now() - window.painted > 500")
        times.append(page.evaluate("[window.first - window.released, window.painted - window.released]"))
    page.close()
    first, last = np.median([each for each in times if each[1] > 0], axis=0) / 1000
    return f"first {first:.2f} s, last {last:.2f} s"


def section4_figures(b):
    app = AppTest.from_file(ROOT / "pages" / "section4.py", default_timeout=60)
    app.query_params["b"] = b
    return [from_json(each.proto.spec) for each in app.run().get("plotly_chart")]


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        with serving([sys.executable, "-m", "sparsecore", "--port"], folder) as address:
            for route, label in CONTROLS.items():
                if route in sys.argv or len(sys.argv) == 1:
                    print(f"/{route}: {latency(browser, f'{address}/{route}', label)}", flush=True)
        Path(folder, "stored.pickle").write_bytes(pickle.dumps([section4_figures(b) for b in ("0.55", "0.6")]))
        Path(folder, "stored.py").write_text(STORED_PAGE, "utf-8")
        shutil.copytree(ROOT / ".streamlit", Path(folder, ".streamlit"))
        with serving([sys.executable, "-m", "streamlit", "run", "stored.py", "--server.port"], folder) as address:
            print(f"Section 4 from stored arrays: {latency(browser, address, 'Shape of the tail')}")
