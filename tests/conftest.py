import base64
import json
import os
from pathlib import Path

import numpy as np
import orjson
import plotly.graph_objects as go
import pytest
from plotly.io.json import to_json_plotly
from streamlit.testing.v1 import local_script_runner
from threadpoolctl import threadpool_limits

from sparsecore.plots.figure import Figure
from tests.links import open_link


@pytest.fixture(scope="session")
def missing():
    """Skip for want of something on a user's machine; in CI, its absence is a failure."""
    return lambda reason: (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("SPARSECORE_DATA")
    if not folder or not Path(folder, "networks").is_dir():
        pytest.skip("needs the real data: set SPARSECORE_DATA (see docs/development.md)")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def _one_blas_thread():
    # The matrices here are small, and threads only get in each other's way.
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def _wait_without_polling(monkeypatch):
    """AppTest looks at its script every millisecond, which takes Python's lock from the page each time."""
    poll = local_script_runner.require_widgets_deltas

    def wait(runner, timeout):
        runner._script_thread.join(timeout)
        poll(runner, 1)

    monkeypatch.setattr(local_script_runner, "require_widgets_deltas", wait)


@pytest.fixture
def follow():
    return open_link


def as_drawn(value):
    """A figure's JSON with its binary arrays written out, and without what is empty."""
    if isinstance(value, dict) and "bdata" in value:
        shape = [int(side) for side in value.get("shape", "-1").split(",")]
        array = np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"]).reshape(shape)
        return np.where(np.isfinite(array), array, None).tolist()
    if isinstance(value, dict):
        return {key: drawn for key, each in value.items() if (drawn := as_drawn(each)) not in ({}, [])}
    return [as_drawn(each) for each in value] if isinstance(value, list) else value


def properties(value, path=""):
    if isinstance(value, dict):
        return {found for key, each in value.items() for found in properties(each, f"{path}.{key}")}
    if isinstance(value, list | tuple) and value and isinstance(value[0], dict):
        return {found for each in value for found in properties(each, path + each.get("type", ""))}
    return {(path, type(value))}


@pytest.fixture(scope="session", autouse=True)
def _figures_are_sent_as_plotly_would_build_them():
    """The browser ignores a misspelt property, so any test's figure that brings a new one is built and compared."""
    describe, seen = Figure.described, set()

    def checked(figure):
        sent = describe(figure)
        if (used := properties({"data": figure.data, "layout": figure.layout})) - seen:
            built = json.loads(to_json_plotly(go.Figure(figure.data, figure.layout).to_dict()))
            del built["layout"]["template"]
            assert as_drawn(json.loads(orjson.dumps({key: sent[key] for key in built}))) == as_drawn(built)
            seen.update(used)
        return sent

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Figure, "described", checked)
        yield
