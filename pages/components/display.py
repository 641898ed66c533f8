"""Charts, tables and formulas, shown the same way on every page."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from sparsecore.priors.base import Card
from sparsecore.shrinkage.marginal import Estimate

_TOOLS = {"displaylogo": False, "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d"]}


def chart(figure: go.Figure, alt: str, key: str | None, place: Any = st, **selection: Any) -> None:
    place.plotly_chart(figure, key=key, alt=alt, config=_TOOLS, height=figure.layout.height, **selection)


def numbers(rows: Mapping[str, Mapping[str, str]], heading: str) -> None:
    """A small table of our own text. It is read as Markdown, so users' names go in ``st.dataframe``."""
    st.table(pd.DataFrame.from_dict(dict(rows), orient="index").rename_axis(heading))


def with_error(estimate: Estimate, digits: int = 3) -> str:
    """A sampled number is followed by two standard errors."""
    return f"{estimate.value:z.{digits}f}" + (
        f" ± {max(2 * estimate.error, 10**-digits):.{digits}f}" if estimate.error else ""
    )


def formulas(cards: Iterable[Card]) -> None:
    for card in cards:
        st.markdown(f"**{card.title}.** {card.story}")
        st.latex(card.formula)
