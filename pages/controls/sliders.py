"""Sliders that charts can follow. The link holds each value that differs from its start."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from pages.shell import layout
from pages.shell.components import mount
from pages.shell.state import page_state
from pages.shell.surface import link_reader, st
from sparsecore.views.sliders import Slider


def _remembered() -> dict[str, float]:
    """Values that come back with their sliders, after a visit to another page or another prior."""
    return st.session_state.setdefault("remembered", {})


def put(slider: Slider, value: float) -> None:
    if value == slider.start:
        forget(slider.key.__eq__)
    else:
        _remembered()[slider.key], st.query_params[slider.key] = value, f"{value:.12g}"


def forget(is_meant: Callable[[str], bool]) -> None:
    """Send these sliders, by key, back to their starts."""
    for key in list(filter(is_meant, _remembered())):
        del _remembered()[key]
        st.query_params.pop(key, None)


def _last_move(key: str) -> dict[str, Any]:
    move = (st.session_state.get(key) or {}).get("moved")
    return move if isinstance(move, dict) else {}


def _take_move(slider: Slider) -> None:
    if (value := slider.checked(_last_move(slider.key).get("value"))) is not None:
        put(slider, value)


def _value(slider: Slider) -> float:
    key = slider.key
    given: object = st.query_params.get(key)
    # A slider that was there a moment ago, and is no longer in the link, has been sent back by the browser's history.
    if given is None and key not in page_state().earlier_sliders:
        given = _remembered().get(key)
    if (value := slider.checked(given)) is None:
        _remembered().pop(key, None)
        st.query_params.pop(key, None)
        return slider.start
    _remembered()[key] = value
    if key not in st.query_params:
        put(slider, value)
    return value


def draw(slider: Slider) -> Any:
    """Returns its value, which is an int if it is whole."""
    value, state = _value(slider), page_state()
    state.sliders[slider.key] = slider, value
    if not link_reader():
        now = {"value": value, "stamp": _last_move(slider.key).get("stamp")}
        data = asdict(slider) | now | {"is_live": state.follows_drag}
        with layout.of_control(slider.key):
            mount("slider", slider.key, data, on_moved_change=partial(_take_move, slider))
    return value


def number(label: str, key: str, low: float, high: float, start: float, meaning: str = "") -> float:
    return draw(Slider(key, label, low, high, start, meaning=meaning))


def whole(label: str, key: str, low: int, high: int, start: int, meaning: str = "") -> int:
    return draw(Slider(key, label, low, high, start, True, 0 if high > 50 * low > 0 and high > 100 else None, meaning))


def magnitude(label: str, key: str, low: float, high: float, start: float, meaning: str = "") -> float:
    """For a range of several orders of magnitude, which may begin at 0."""
    return draw(Slider(key, label, low, high, start, knee=0 if low else high / 100, meaning=meaning))


def noise_sd() -> float:
    return magnitude("Noise, σ", "noise", 0.01, 10, 1)


def drop_undrawn() -> None:
    """After a run, take out of the link the sliders that it no longer drew."""
    for key in page_state().earlier_sliders - page_state().sliders.keys():
        st.query_params.pop(key, None)
