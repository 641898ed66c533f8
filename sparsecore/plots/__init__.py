"""Plotly figures for a notebook. Importing ``sparsecore`` alone does not load them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
from sklearn.utils.validation import check_is_fitted

from sparsecore.arrays import Seed, spawnable
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.discovery.result import Discovery
from sparsecore.experiments.own_data import Model
from sparsecore.experiments.properties import LEAST_REACH, Profiles, Study
from sparsecore.groups import Matching
from sparsecore.groups.matching import covering
from sparsecore.plots import rankings, shrinkage
from sparsecore.plots.frame import GREY
from sparsecore.plots.modules import overview, score_fit
from sparsecore.priors.base import Prior
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.propriety import bounded_if_needed
from sparsecore.priors.variances.grid import WINDOW
from sparsecore.shrinkage.sampling import FOR_PICTURES
from sparsecore.shrinkage.solvers import solver_for

__all__ = ["discovery", "explain_away", "fit", "joint_density", "profiles"]


def fit(model: Model, *, fdr: float = 0.1) -> go.Figure:
    """Draw a fitted model's likeliest groups and variables, as the app's Your data page does.

    Parameters
    ----------
    model : SparseRegressor or SparseClassifier
        A fitted model. Columns without names are called x0, x1 and so on.
    fdr : float, default 0.1
        The false discovery rate to allow. Groups that it does not select are grey.

    Returns
    -------
    plotly.graph_objects.Figure
        The twelve leading groups with their probabilities, and the twelve leading variables with their
        standardised coefficients and 95% intervals. Under a continuous prior, the groups are ranked by
        ``group_effect_``.

    Raises
    ------
    ValueError
        If the model is not one of those, or is not fitted.
    """
    if not isinstance(model, Model):
        raise ValueError(f"Give a fitted SparseRegressor or SparseClassifier, not {type(model).__name__}.")
    check_is_fitted(model, "coef_")
    return rankings.rankings(model, _card_of(model.prior_).colour, fdr).to_plotly()


def discovery(found: Discovery, *, fdr: float = 0.1, scores: bool = False, module: int = 1) -> go.Figure:
    """Draw what `sparsecore.discover` found, as the app's Your scores page does.

    Parameters
    ----------
    found : Discovery
        The result.
    fdr : float, default 0.1
        The false discovery rate to allow in the selection.
    scores : bool, default False
        Whether to draw instead the scores' histogram, under the fitted null and alternative.
    module : int, default 1
        For a graph, which module to draw, counting from 1 for the largest.

    Returns
    -------
    plotly.graph_objects.Figure
        For a graph, one module with its names. For sets, the leading ones beside their
        over-representation p-values.

    Raises
    ------
    ValueError
        If ``found`` is not such a result, the histogram is asked of hits, or there is no such module.
    """
    if not isinstance(found, Discovery):
        raise ValueError(f"Give the result of discover, not {type(found).__name__}.")
    if scores and found.kind == "hit":
        raise ValueError("Hits have no histogram; their two rates are in found.weights.")
    if module != 1 and module not in range(1, (n_modules := len(found.modules(fdr))) + 1):
        raise ValueError(f"There is no module {module!r}; at this false discovery rate there are {n_modules}.")
    return (score_fit(found) if scores else overview(found, fdr, module)).to_plotly()


def profiles(
    *priors: Prior,
    variables: Sequence[int] = (0, 1),
    others: float = 1.0,
    y_max: float = 10.0,
    slab_var: float = 4.0,
    random_state: Seed = 0,
) -> go.Figure:
    """How much of an observation each prior removes, as on the Section 4 page.

    Parameters
    ----------
    *priors : Prior
        Each structured prior gets a panel. An independent one is drawn in all of them, or in a panel of its own.
    variables : sequence of int, default (0, 1)
        The positions of the one or two variables to draw.
    others : float, default 1.0
        The observation of every other variable.
    y_max : float, default 10.0
        The largest observation, up to 1,000.
    slab_var : float, default 4.0
        The slab's variance, for binary priors.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed, for priors that have to be sampled.

    Returns
    -------
    plotly.graph_objects.Figure
        y − E[β | y] against y, at unit noise.
    """
    if not (0 < y_max <= 1000 and np.isfinite(others) and slab_var > 0):
        raise ValueError("y_max must be above 0 and up to 1,000, others finite, and slab_var positive.")
    found = {}
    for card, prior in _cards(priors).items():
        matching = _matching(prior, variables, (1, 2))
        prior = bounded_if_needed(prior, matching.incidence, observed=True)
        solver = solver_for(prior, matching, spawnable(random_state), slab_var=slab_var, effort=FOR_PICTURES)
        held = np.full(matching.incidence.n_variables, float(others))
        marginals = tuple(solver.marginal(each, held, max(y_max, LEAST_REACH)) for each in variables)
        found[card] = Profiles(marginals, getattr(prior, "bound", None))
    return shrinkage.profiles(found, _names(variables), y_max).to_plotly()


def explain_away(*priors: Prior, variables: Sequence[int] = (0, 1, 2), random_state: Seed = 0) -> go.Figure:
    """Contours of E[κ₃ | κ₁, κ₂], as on the Section 4 page. They tilt where one group explains another away.

    Parameters
    ----------
    *priors : Prior
        Continuous priors. Each gets a panel.
    variables : sequence of int, default (0, 1, 2)
        The positions of the variables across, up, and in colour.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed, for priors that have to be sampled.

    Returns
    -------
    plotly.graph_objects.Figure
        The panels, on one colour scale.
    """
    found = {card: each.explain_away() for card, each in _studies(priors, variables, 3, random_state).items()}
    return shrinkage.explain_away(found, _names(variables), None).to_plotly()


def joint_density(*priors: Prior, variables: Sequence[int] = (0, 1), random_state: Seed = 0) -> go.Figure:
    """Contours of the log density of two shrinkage factors before any data, as on the Section 4 page.

    Parameters
    ----------
    *priors : Prior
        Continuous priors. Each gets a panel.
    variables : sequence of int, default (0, 1)
        The positions of the variables across and up.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed, for priors that have to be sampled.

    Returns
    -------
    plotly.graph_objects.Figure
        The panels, on one colour scale.
    """
    found = {card: each.joint_density() for card, each in _studies(priors, variables, 2, random_state).items()}
    return shrinkage.joint_density(found, _names(variables)).to_plotly()


def _names(variables: Sequence[int]) -> list[str]:
    """Pictures count from 1, as the paper does."""
    return [str(each + 1) for each in variables]


def _matching(prior: Prior, variables: Sequence[int], counts: tuple[int, ...]) -> Matching:
    if len(set(variables)) != len(variables) or len(variables) not in counts or min(variables) < 0:
        raise ValueError(f"variables must be {' or '.join(map(str, counts))} different positions, not {variables!r}.")
    matching = covering(prior.structure, 0 if prior.structure else max(variables) + 1)
    if max(variables) >= (size := matching.incidence.n_variables):
        raise ValueError(f"{type(prior).__name__} has {size} variables, so it has none at position {max(variables)}.")
    return matching


def _studies(priors: Sequence[Prior], variables: Sequence[int], count: int, seed: Seed) -> dict[Card, Study]:
    studies = {}
    for card, prior in _cards(priors).items():
        if not (isinstance(prior, ContinuousPrior) and prior.has_kappa):
            raise ValueError(f"κ has no density under {type(prior).__name__}; use a prior such as ContinuousSetCover.")
        incidence = _matching(prior, variables, (count,)).incidence
        prior.check_pins(incidence, variables, np.array(WINDOW))
        studies[card] = Study(prior, incidence, tuple(variables), seed, FOR_PICTURES)
    return studies


def _cards(priors: Sequence[Prior]) -> dict[Card, Prior]:
    """Priors of one kind are numbered."""
    if not priors or not all(isinstance(each, Prior) for each in priors):
        raise ValueError("Give one or more priors, such as ContinuousSetCover(groups), as separate arguments.")
    cards = [*map(_card_of, priors)]
    titles = [card.title for card in cards]
    numbered = (
        replace(card, title=f"{card.title} {n}") if titles.count(card.title) > 1 else card
        for n, card in enumerate(cards, 1)
    )
    return dict(zip(numbered, priors, strict=True))


def _card_of(prior: Prior) -> Card:
    """The most specific card that describes it, or a plain one for a prior from outside the package."""
    name = type(prior).__name__
    cards = [
        card
        for card in CARDS.values()
        if card.prior is type(prior) and all(getattr(prior, key) == value for key, value in card.fixed.items())
    ]
    return max(cards, key=lambda card: len(card.fixed), default=Card(name, name, name, type(prior), GREY, "", "", ()))
