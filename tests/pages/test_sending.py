"""Pages send their figures without Plotly's checks, so tests/conftest.py makes them."""

import copy
import pickle

import numpy as np
import plotly.graph_objects as go
import pytest

from sparsecore.figures.deferred import height_of
from sparsecore.figures.frame import Panels
from sparsecore.figures.traces import line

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
        panels.figure()


@pytest.mark.parametrize("passed", [lambda each: each, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_change_to_a_figure_is_sent(passed):
    changed = passed(figure()).update_layout(height=300)
    assert isinstance(changed, go.Figure)
    assert (height_of(figure()), height_of(changed), changed.to_dict()["layout"]["height"]) == (200, 300, 300)
    assert not hasattr(figure(), "nothing")
