"""A Plotly figure that can be sent to a browser without being built."""

from __future__ import annotations

import base64
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go
import plotly.io


class Deferred(go.Figure):
    """Plotly checks and copies every property of a new figure, which takes longer than most pages compute.

    This waits until something other than ``to_dict`` is asked for, and is an ordinary figure from then on. So the
    description must already be as plotly.js reads it: no named colour scale, and no ``line_width`` shorthand.
    """

    @classmethod
    def of(cls, traces: list[dict[str, Any]], layout: dict[str, Any]) -> Deferred:
        figure = cls.__new__(cls)
        figure.__dict__["_waiting"] = {"data": traces, "layout": layout}
        return figure

    def __getattr__(self, name: str) -> Any:
        if "_waiting" not in vars(self):
            raise AttributeError(name)
        super().__init__(**self.__dict__.pop("_waiting"))
        return getattr(self, name)

    def to_dict(self) -> dict[str, Any]:
        if "_waiting" not in vars(self):
            return super().to_dict()
        described = _for_the_wire(self._waiting)
        described["layout"]["template"] = _template(plotly.io.templates.default)
        return described


def height_of(figure: go.Figure) -> int:
    return vars(figure)["_waiting"]["layout"]["height"] if "_waiting" in vars(figure) else figure.layout.height


@cache
def _template(name: str) -> dict[str, Any]:
    return plotly.io.templates[name].to_plotly_json()


def _for_the_wire(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_the_wire(each) for key, each in value.items() if each is not None}
    if isinstance(value, list | tuple):
        return [_for_the_wire(each) for each in value]
    if not isinstance(value, np.ndarray | np.generic):
        return value
    if value.dtype.kind != "f" or value.ndim == 0 or value.size == 0:
        return value.tolist()
    typed = {"dtype": f"f{value.itemsize}", "bdata": base64.b64encode(value.tobytes()).decode()}
    return typed | ({"shape": ", ".join(map(str, value.shape))} if value.ndim > 1 else {})
