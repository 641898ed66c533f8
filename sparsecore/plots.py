"""Plotly figures for a notebook. Importing ``sparsecore`` alone does not load them."""

import plotly.graph_objects as go
from sklearn.utils.validation import check_is_fitted

from sparsecore.experiments.own_data import Model
from sparsecore.figures.fit import rankings
from sparsecore.figures.frame import GREY
from sparsecore.priors.base import Prior
from sparsecore.priors.registry import CARDS

__all__ = ["fit"]


def fit(model: Model) -> go.Figure:
    """Draw a fitted model's likeliest groups and variables, as the app's Your data page does.

    Parameters
    ----------
    model : SparseRegressor or SparseClassifier
        A fitted model. Columns without names are called x0, x1 and so on.

    Returns
    -------
    plotly.graph_objects.Figure
        The twelve leading groups with their probabilities, and the twelve leading variables with their coefficients
        and 95% intervals. Under a continuous prior, the groups are ranked by ``group_effect_``.

    Raises
    ------
    ValueError
        If the model is not one of those, or is not fitted.
    """
    if not isinstance(model, Model):
        raise ValueError(f"Give a fitted SparseRegressor or SparseClassifier, not {type(model).__name__}.")
    check_is_fitted(model, "coef_")
    return rankings(model, _colour_of(model.prior_)).to_plotly()


def _colour_of(prior: Prior) -> str:
    """The colour of the most specific card that describes it."""
    cards = [
        card
        for card in CARDS.values()
        if card.prior is type(prior) and all(getattr(prior, name) == value for name, value in card.fixed.items())
    ]
    return max(cards, key=lambda card: len(card.fixed)).colour if cards else GREY
