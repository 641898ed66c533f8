"""Each way of starting the app serves a cold deep link, inside the frame."""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# .ci/run sets this to the commands it has installed from a wheel and from a git URL.
INSTALLED = os.environ.get("SPARSECORE_INSTALLED", "").split()


def check_cold_deep_link(visitor, url):
    visitor.page.goto(f"{url}/section4?y_max=20")
    visitor.sees("0.10 off one of 20")
    with visitor.changing("joint"):
        visitor.nudge("Scale, d")
    visitor.go("Home")
    assert "truth" in visitor.figure("home")


def test_streamlit_run(visitor, serve):
    with serve([sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"], ROOT) as url:
        check_cold_deep_link(visitor, url)


@pytest.mark.parametrize("command", INSTALLED or [None])
def test_installed_outside_the_checkout(visitor, serve, tmp_path, missing, command):
    if command is None:
        missing("needs installed copies, which .ci/run builds")
    with serve([command, "--port"], tmp_path) as url:
        check_cold_deep_link(visitor, url)
