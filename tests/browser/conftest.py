import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect, sync_playwright

from sparsecore import SparseRegressor
from sparsecore.views.course import TOPICS

expect.set_options(timeout=60_000)
FIGURE = (
    """key => JSON.stringify(document.querySelector(`.st-key-${key} .live-chart`)?.chart.drawn?.[0].data ?? null)"""
)


@contextmanager
def serving(command, folder, port=None, **environment):
    """Run a command that serves on this port, or on a free one that is appended to it, and yield its address."""
    if port is None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [*command, port]
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true", **environment}
    with subprocess.Popen([*map(str, command)], cwd=folder, env=environment) as process:
        try:
            deadline = time.monotonic() + 90
            while True:
                try:
                    socket.create_connection(("127.0.0.1", port)).close()
                    break
                except OSError:
                    assert process.poll() is None
                    assert time.monotonic() < deadline
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            # A compiler that was left running would slow whatever is measured next.
            with suppress(psutil.Error):
                for child in psutil.Process(process.pid).children():
                    child.kill()
            process.kill()


class Visitor:
    def __init__(self, page):
        self.page, self.hosts = page, set()
        page.set_default_timeout(60_000)
        page.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))

    def settle(self):
        self.page.wait_for_selector("[data-testid=stApp][data-test-script-state=notRunning] h1", state="attached")
        expect(self.page.get_by_test_id("stException")).to_have_count(0)

    def figure(self, key):
        self.settle()
        self._look_at(key)
        self.settle()
        return self.page.evaluate(FIGURE, key)

    @contextmanager
    def changing(self, key):
        """Fail unless the figure's data are different after the block."""
        before = self.figure(key)
        yield
        self._look_at(key, before)
        self.settle()

    def wait_for_figure(self, key, expected):
        self.page.wait_for_function(f"([key, expected]) => ({FIGURE})(key) === expected", arg=[key, expected])
        self.settle()

    def _look_at(self, key, other_than="null"):
        """A chart is drawn only while it is in sight."""
        self.page.wait_for_function(
            f"""([key, before]) => {{
                document.querySelector(`.st-key-${{key}}`)?.scrollIntoView({{block: "nearest"}});
                return ![before, "null"].includes(({FIGURE})(key));
            }}""",
            arg=[key, other_than],
        )

    def go(self, title):
        """To another page, through the navigation."""
        [topic] = [each for each in TOPICS if each.title == title]
        if topic.part:
            self.page.get_by_test_id("stTopNavSection").filter(has_text=topic.part).click()
        menu = self.page.get_by_test_id("stTopNavPopover" if topic.part else "stHeader")
        menu.get_by_text(title, exact=True).filter(visible=True).first.click()

    def unfold(self, title="More settings"):
        self.settle()
        self.page.locator("summary").filter(has_text=title).click()

    def download(self, button):
        with self.page.expect_download() as download:
            button.click()
        return download.value.path().read_bytes()

    def nudge(self, label):
        self.page.get_by_role("slider", name=label).press("ArrowRight")

    def choose(self, label, option):
        """A list shuts if its box scrolls or is redrawn as it opens, so it is opened again as a user would."""
        for patience in (3_000, 6_000, 12_000, 30_000):
            self.settle()
            self.page.get_by_role("combobox", name=label).click()
            with suppress(BrowserTimeout):
                return self.page.get_by_role("option", name=option, exact=True).click(timeout=patience)
            self.page.keyboard.press("Escape")
        pytest.fail(f"{label} never offered {option}")

    def upload(self, name, content, index=0):
        self.page.locator("input[type=file]").nth(index).set_input_files(
            {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        )

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()


@pytest.fixture(scope="session")
def browser(missing):
    names = [os.environ.get("SPARSECORE_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    program = next((found for name in names if name and (found := shutil.which(name))), None)
    if program is None:
        missing("needs Chromium on PATH, or its location in SPARSECORE_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture(scope="session")
def serve():
    return serving


@pytest.fixture(scope="session")
def address(browser, tmp_path_factory):
    # This leaves the compiled sampler in numba's cache. Compiling it in the server would outlast a page's timeout.
    SparseRegressor(method="gibbs", random_state=0).fit([[0.0], [1.0], [2.0]], [0.0, 1.0, 3.0])
    with serving([sys.executable, "-m", "sparsecore", "--port"], tmp_path_factory.mktemp("elsewhere")) as url:
        yield url


@pytest.fixture
def visitor(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    guest = Visitor(context.new_page())
    yield guest
    context.close()
    assert guest.hosts <= {"127.0.0.1", "class.localhost", None}  # the name that the proxy is tested under
