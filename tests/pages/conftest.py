from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from streamlit.testing.v1 import AppTest, local_script_runner

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _wait_without_polling(monkeypatch):
    """AppTest looks at its script every millisecond, which takes Python's lock from the page each time."""
    poll = local_script_runner.require_widgets_deltas

    def wait(runner, timeout):
        runner._script_thread.join(timeout)
        poll(runner, 1)

    monkeypatch.setattr(local_script_runner, "require_widgets_deltas", wait)


@pytest.fixture
def visit():
    """Run one page's script with a link's parameters, and fail on any exception."""

    def run(page, **parameters):
        app = AppTest.from_file(ROOT / "pages" / f"{page}.py", default_timeout=120)
        app.query_params.update(parameters)
        app.run()
        assert not app.exception
        return app

    return run


@pytest.fixture
def finished():
    def check(app, n_charts):
        assert len(app.get("plotly_chart")) == n_charts
        assert not app.error
        assert not any("nan" in caption.value.replace(",", " ").replace(".", " ").split() for caption in app.caption)
        assert not any(table.value.isin(["nan", "inf"]).any(axis=None) for table in app.table)

    return check


@pytest.fixture
def follow():
    """Open a link in the whole app, frame and all."""

    def run(link):
        address = urlsplit(link)
        app = AppTest.from_file(ROOT / "tests" / "pages" / "whole_app.py", default_timeout=120)
        app.session_state["route"] = address.path.strip("./")
        for key, values in parse_qs(address.query, keep_blank_values=True).items():
            app.query_params[key] = values if len(values) > 1 else values[0]
        app.run()
        assert not app.exception
        return app

    return run
