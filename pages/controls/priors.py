"""Controls that choose priors and baselines, and sliders built from the ranges of their hyperparameters."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from pages.controls import linked
from sparsecore.experiments.tuning import Method
from sparsecore.priors.base import Card, Parameter
from sparsecore.views.hyperparameters import stops
from sparsecore.views.wording import title_of

_FOLLOWING = "following"


def slider(parameter: Parameter, key: str | None = None) -> float:
    label, key, meaning = title_of(parameter), key or parameter.name, parameter.meaning
    low, high, start = parameter.low, parameter.high, parameter.start
    if parameter.domain == "{1, 2, …}":
        return linked.slider(label, int(low), int(high), int(start), key=key, help=meaning)
    if parameter.is_rate or high > 50 * low:
        return linked.ladder(label, key, stops(parameter), start, meaning)
    return linked.slider(label, low, high, start, 0.05, key=key, help=meaning)


def sliders(parameters: Iterable[Parameter], prefix: str = "") -> dict[str, float]:
    return {each.name: slider(each, prefix + each.name) for each in parameters}


def choose_sweep(parameters: Iterable[Parameter], key: str) -> Parameter | None:
    options = {"Nothing": None} | {title_of(each): each for each in parameters}
    meaning = "Computes a dozen frames, which then scrub and play in the browser."
    return linked.choice("Sweep", key, options, help=meaning)


def following_slider(parameter: Parameter, key: str, start: float) -> float:
    """A slider that tracks ``start`` as the problem changes, until the user moves it."""
    moved = st.session_state.setdefault(_FOLLOWING, {})
    if key not in moved and (linked := st.query_params.get(key)) is not None:
        try:
            moved[key] = float(np.clip(parameter.checked(linked), parameter.low, parameter.high))
        except ValueError:
            del st.query_params[key]
    if key in moved:
        st.query_params[key] = f"{moved[key]:.6g}"
    value = moved.get(key, start)

    # The option nearest each exact value gives way to it, so no two print alike.
    options = {f"{each:.3g}": each for each in [*stops(parameter), start, value]}
    widget = f"{key}:widget"
    st.session_state[widget] = value

    def note_move() -> None:
        moved[key] = st.session_state[widget]

    label, values, meaning = title_of(parameter), sorted(options.values()), parameter.meaning
    st.select_slider(label, values, format_func="{:.3g}".format, key=widget, help=meaning, on_change=note_move)
    return value


def follow_again(prefix: str) -> None:
    """Forget the moves made on the following sliders whose keys start with ``prefix``."""
    moved = st.session_state.get(_FOLLOWING, {})
    for key in [key for key in moved if key.startswith(prefix)]:
        del moved[key]
        st.query_params.pop(key, None)


def cards(label: str, key: str, options: Iterable[Card], start: Sequence[Card] = (), most: int = 8) -> list[Card]:
    """Several priors, in the order of the options."""
    by_title, default = {card.title: card for card in options}, [card.title for card in start]
    chosen = linked.multiselect(label, list(by_title), default, key=key, max_selections=most, select_all=False)
    return [card for title, card in by_title.items() if title in chosen]


def methods(label: str, key: str, options: Iterable[Method], start: Sequence[Method]) -> tuple[Any, ...]:
    """Several priors or baselines by their short names, in the order of the options."""
    by_name = {each.short: each for each in options}
    meaning = ", ".join(f"{name}: {each.title.lower()}" for name, each in by_name.items() if name != each.title)
    default = [each.short for each in start if each.short in by_name]
    chosen = linked.pills(label, list(by_name), selection_mode="multi", default=default, key=key, help=meaning)
    return tuple(each for name, each in by_name.items() if name in chosen)
