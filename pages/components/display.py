"""Charts, tables and formulas, shown the same way on every page."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.components.sheet import sheet
from sparsecore.experiments.recovery import Recovery
from sparsecore.experiments.tuning import Method
from sparsecore.figures.deferred import height_of
from sparsecore.figures.frame import enlarge
from sparsecore.priors.base import Card
from sparsecore.shrinkage.marginal import Estimate

_TOOLS = {
    "displaylogo": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
}


def chart(figure: go.Figure, alt: str, key: str | None, place: Any = st, **selection: Any) -> None:
    """A chart with no key is a passing view of work in progress, and is not offered for download."""
    page = sheet()
    if page.hidden:
        place.empty()
        return
    if page.large:
        enlarge(figure)
    if key:
        page.figures[key] = alt, figure
    place.plotly_chart(figure, key=key, alt=alt, config=_TOOLS, height=height_of(figure), **selection)


def numbers(rows: Mapping[str, Mapping[str, str]], heading: str, key: str | None = None) -> None:
    """A small table of our own text. It is read as Markdown, so users' names go in ``st.dataframe``."""
    (st.container(key=key) if key else st).table(
        pd.DataFrame.from_dict(dict(rows), orient="index").rename_axis(heading)
    )


def with_error(estimate: Estimate, digits: int = 3) -> str:
    """A sampled number is followed by two standard errors."""
    return f"{estimate.value:z.{digits}f}" + (
        f" ± {max(2 * estimate.error, 10**-digits):.{digits}f}" if estimate.error else ""
    )


def formulas(methods: Iterable[Method]) -> None:
    for each in methods:
        st.markdown(f"**{each.title}.** {each.story}")
        if isinstance(each, Card):
            st.latex(each.formula)


def methods_explained(methods: Iterable[Method]) -> None:
    with st.expander("The methods, and their formulas"):
        formulas(methods)


def warn_if_stuck(fits: Mapping[str, Recovery]) -> None:
    place = st.empty()
    if stuck := [name for name, fit in fits.items() if not fit.converged]:
        place.warning(f"The fit did not converge for {' and '.join(stuck)}, so that answer is only its last iterate.")
