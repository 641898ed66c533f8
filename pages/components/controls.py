"""Controls built from parameter ranges. Their keys, labels and defaults appear in links, so they are public."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from pages.components.sheet import sheet
from sparsecore.experiments.tuning import Method
from sparsecore.priors.base import Card, Parameter

LINKED: dict[str, Any] = {"bind": "query-params"}
LARGEST_SEED = 999_999
_FOLLOWING = "following"
Chosen = TypeVar("Chosen", bound=Method)


def _title(parameter: Parameter) -> str:
    return f"{parameter.label}, {parameter.symbol}"


def stops(parameter: Parameter) -> list[float]:
    """Round values across the range: evenly spread in the log, and denser among the larger rates."""
    values = np.outer(10.0 ** np.arange(-6, 9), [1, 1.5, 2, 3, 4, 5, 7] if parameter.high < 1e6 else [1]).ravel()
    if parameter.is_rate:
        values = np.concatenate([values, np.arange(0.1, 1, 0.05), [0.99]])
    ends = [parameter.low, parameter.start, parameter.high]
    return sorted({float(f"{value:.4g}") for value in [*values, *ends] if parameter.low <= value <= parameter.high})


def ladder(label: str, key: str, options: Sequence[float], start: float, meaning: str | None = None) -> float:
    return st.select_slider(label, options, start, format_func="{:g}".format, key=key, help=meaning, **LINKED)


def slider(parameter: Parameter, key: str | None = None) -> float:
    key = key or parameter.name
    if parameter.domain == "{1, 2, …}":
        low, high, start = int(parameter.low), int(parameter.high), int(parameter.start)
        return st.slider(_title(parameter), low, high, start, key=key, help=parameter.meaning, **LINKED)
    if parameter.is_rate or parameter.high > 50 * parameter.low:
        return ladder(_title(parameter), key, stops(parameter), parameter.start, parameter.meaning)
    limits = (parameter.low, parameter.high, parameter.start, 0.05)
    return st.slider(_title(parameter), *limits, key=key, help=parameter.meaning, **LINKED)


def card_sliders(card: Card, prefix: str = "", skip: Sequence[str] = ()) -> dict[str, float]:
    return {
        each.name: slider(each, f"{prefix}{card.key}.{each.name}") for each in card.parameters if each.name not in skip
    }


def sweep_values(parameter: Parameter) -> list[float]:
    """About a dozen of the stops, from end to end."""
    options = [each for each in stops(parameter) if parameter.domain != "{1, 2, …}" or each == int(each)]
    return [options[each] for each in np.unique(np.linspace(0, len(options) - 1, 13).round().astype(int))]


def choose_sweep(parameters: Sequence[Parameter], key: str) -> Parameter | None:
    options = {"Nothing": None} | {_title(each): each for each in parameters}
    meaning = "Computes a dozen frames, which then scrub and play in the browser."
    return options[st.selectbox("Sweep", list(options), key=key, help=meaning, **LINKED)]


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
    st.select_slider(
        _title(parameter),
        sorted(options.values()),
        format_func="{:.3g}".format,
        key=widget,
        help=parameter.meaning,
        on_change=lambda: moved.update({key: st.session_state[widget]}),
    )
    return value


def follow_again(prefix: str) -> None:
    """Forget the moves made on the following sliders whose keys start with ``prefix``."""
    moved = st.session_state.get(_FOLLOWING, {})
    for key in [key for key in moved if key.startswith(prefix)]:
        del moved[key]
        st.query_params.pop(key, None)


def cards(label: str, key: str, options: Iterable[Card], start: Sequence[str] = (), most: int = 8) -> list[Card]:
    """Several priors, in the registry's order."""
    by_title = {card.title: card for card in options}
    default = [card.title for card in by_title.values() if card.key in start]
    chosen = st.multiselect(label, list(by_title), default, key=key, max_selections=most, select_all=False, **LINKED)
    return [card for title, card in by_title.items() if title in chosen]


def methods(label: str, key: str, options: Iterable[Chosen], start: Sequence[str]) -> list[Chosen]:
    """Several priors or baselines by their short names, in the order of the options."""
    by_name = {each.short: each for each in options}
    meaning = ", ".join(f"{name}: {each.title.lower()}" for name, each in by_name.items() if name != each.title)
    chosen = st.pills(label, list(by_name), selection_mode="multi", default=start, key=key, help=meaning, **LINKED)
    return [each for name, each in by_name.items() if name in chosen]


def folded(label: str) -> Any:
    return st.expander(label, expanded=sheet().unfolded)


def view(options: Iterable[str], key: str) -> str:
    names = list(options)
    return st.segmented_control(
        "View", names, default=names[0], required=True, key=key, label_visibility="collapsed", **LINKED
    )


def noise_sd() -> float:
    return ladder("Noise, σ", "noise", [0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10], 1)


def seed() -> int:
    return st.number_input(
        "Seed", 0, LARGEST_SEED, 0, key="seed", help="Another seed is another random draw.", **LINKED
    )
