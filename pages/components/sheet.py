"""What the page being drawn has shown: the frame reads it for lessons, downloads and the script."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NoReturn

import plotly.graph_objects as go
import streamlit as st

from sparsecore.experiments.scripts import Script


@dataclass
class Sheet:
    hidden: bool = False
    large: bool = False
    unfolded: bool = False
    facts: dict[str, float] = field(default_factory=dict)
    figures: dict[str, tuple[str, go.Figure]] = field(default_factory=dict)
    script: Callable[[], Script] | None = None
    left_behind: list[str] = field(default_factory=list)  # what a link cannot carry
    before_stop: Callable[[], None] = lambda: None


def sheet() -> Sheet:
    return st.session_state.setdefault("sheet", Sheet())


def record(name: str, values: float | Mapping[str, float]) -> None:
    """Numbers that a lesson may test or quote. Their names appear in lesson files, so they are public."""
    named = {f"{name}.{key}": each for key, each in values.items()} if isinstance(values, Mapping) else {name: values}
    sheet().facts |= {key.replace(" ", "_"): float(value) for key, value in named.items()}


def offer(script: Callable[[], Script]) -> None:
    sheet().script = script


def stop(advice: str = "") -> NoReturn:
    """End the page early. Streamlit draws nothing after its own stop, so the frame has its say first."""
    if advice:
        st.info(advice)
    sheet().before_stop()
    st.stop()  # noqa: TID251
