"""Pages send their figures without Plotly's checks, so tests/conftest.py makes them."""

import numpy as np
import pytest

from sparsecore.plots.figure import animated
from sparsecore.plots.frame import Panels
from sparsecore.plots.traces import line

pytestmark = pytest.mark.quick


def figure():
    panels = Panels(["One", "Two"], {"title": "x"}, {}, height=200)
    panels.colour_bar("z", "RdBu_r", np.float64(0), 1, tickvals=np.arange(2))
    panels.add(0, line([1, 2, np.nan], [3, 4, 5], "</script>", "#000000", text=np.array(["a", "b", "c"])))
    panels.add(1, {"type": "heatmap", "z": np.arange(6.0).reshape(2, 3).T, "coloraxis": "coloraxis"})
    return panels.figure()


def test_shorthand_that_a_browser_would_ignore_fails_any_test():
    panels = Panels([""], {}, {}, height=200)
    panels.add(0, {"type": "bar", "y": [1], "marker_color": "red"})
    with pytest.raises(AssertionError):
        panels.figure().described()


def test_a_figure_is_sent_as_plotly_reads_it():
    assert figure().described()["data"][1]["z"]["shape"] == "3, 2"
    assert figure().to_plotly().data[0].name == "</script>"


def test_frames_share_the_last_ones_axes():
    def growing(length):
        panels = Panels([""], {}, {}, height=200)
        panels.add(0, line(np.arange(length), np.arange(length), "", "#000000"))
        return panels.figure()

    frames = animated({length: growing(length) for length in (2, 50)}, "n").frames
    assert frames["n = 2"].layout["xaxis"]["range"] == frames["n = 50"].layout["xaxis"]["range"]
    assert frames["n = 2"].layout["xaxis"]["range"][1] >= 49
