"""Choose the methods for a regression. EP and AMP are quick, but each can be trusted only on some designs.

The tests of a design compare it with a matrix of independent entries. There the largest eigenvalue of the
correlation matrix is near (1 + √(p/n))², by the law of Marchenko and Pastur, and the largest of all the correlations
is near √(4 log p / n).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sparsecore.inference.regression import Regression

METHODS = ("auto", "ep", "amp", "gibbs", "exact")
# A sweep of the sampler costs the cube of the smaller side of X, or of the number of variables on if that is less.
MOST_SAMPLED_SIDE, _MOST_ON, _MOST_ON_IF_CORRELATED = 250, 100, 400
# So few rows leave the hyperparameters uncertain, and EP, which takes one value of each, is then overconfident.
_FEW_ROWS = 100
_WIDEST_FOR_AMP = 15  # columns per row
_SCREENED_COLUMNS, _SCREENED_ROWS, _BLOCK = 2000, 256, 512
_STANDARD_ERRORS = 6
_STRONG = 0.5  # a column that is the sum of three others has a correlation of 0.58 with each


class Stage(NamedTuple):
    """One method in a sequence. The next runs only if this one does not settle, or if this one only prepares."""

    method: str
    max_iter: float = np.inf
    only_prepares: bool = False
    most_on: float = np.inf  # past this many variables on, the sampler gives way to the next method
    is_last_resort: bool = False  # the design does not suit it


def choose_stages(
    method: str,
    shape: tuple[int, ...],
    *,
    learns: bool,
    needs_ep: bool,
    is_correlated: Callable[[], bool],
    is_independent: Callable[[], bool],
) -> tuple[Stage, ...]:
    """The methods to run for a binary prior, in order.

    ``learns`` says that some hyperparameter is not given, and ``needs_ep`` that one of those is beyond the sampler,
    so that EP must find it first. The two tests of the design take time, so they are called only if they matter.
    """
    n_rows, n_columns = shape
    sampling = (Stage("ep", 300, only_prepares=True), Stage("gibbs")) if needs_ep else (Stage("gibbs"),)
    if method != "auto":
        return sampling if method == "gibbs" else (Stage(method),)
    if min(shape) > MOST_SAMPLED_SIDE:
        if n_columns <= _WIDEST_FOR_AMP * n_rows and is_independent():
            return Stage("amp", 600), Stage("ep")
        if is_correlated():
            return *sampling[:-1], Stage("gibbs", most_on=_MOST_ON_IF_CORRELATED), Stage("ep", is_last_resort=True)
        return Stage("ep"), Stage("gibbs", most_on=_MOST_ON)
    if (learns and not needs_ep and n_rows <= _FEW_ROWS) or is_correlated():
        return sampling
    return Stage("ep", 300), Stage("gibbs")


def strongly_correlated(problem: Regression) -> bool:
    """Whether the columns share far more than independent ones would by chance.

    EP can then settle on one of several explanations and look converged.
    """
    X, optional = problem.data.X, np.flatnonzero(problem.optional)
    n_rows, lengths = len(X), np.sqrt(problem.column_power * len(X))
    if len(optional) < 2:
        return False
    # The columns that go most with y are compared with all the others, since it is their copies that matter.
    relevance = np.abs(problem.data.y @ X / lengths)[optional]
    chosen = optional[np.argsort(-relevance)[:_SCREENED_COLUMNS]]
    unit, limit = problem.unit_columns, max(_STRONG, _largest_by_chance(n_rows, len(optional)))
    for block in np.array_split(chosen, -(-len(chosen) // _BLOCK)):
        correlations = unit[:, block].T @ unit / n_rows
        correlations[np.arange(len(block)), block], correlations[:, problem.always_on] = 0, 0
        if np.abs(correlations).max() > limit:
            return True
    sample = unit[:, optional[:: -(-len(optional) // _SCREENED_COLUMNS)]]
    largest = np.linalg.eigvalsh(sample.T @ sample if sample.shape[1] <= n_rows else sample @ sample.T)[-1] / n_rows
    return bool(largest > 2 * (1 + np.sqrt(sample.shape[1] / n_rows)) ** 2)


def independent_entries(problem: Regression) -> bool:
    """Whether X passes for independent noise about zero, as AMP assumes. Some rows stand for all in correlations."""
    unit = problem.unit_columns[:, : -1 if problem.probit else None]  # a probit's last column may be its intercept
    n_rows, n_columns = unit.shape
    offset = n_rows * np.mean(np.square(np.ones(n_rows, np.float32) @ unit / n_rows))
    uneven = np.std(np.einsum("ij,ij->i", unit, unit)) / n_columns
    if offset > 1 + _STANDARD_ERRORS * np.sqrt(2 / n_columns) or uneven > 2 * np.sqrt(2 / n_columns):
        return False

    # A fixed seed: the same data must always get the same method.
    sample = unit[np.random.default_rng(0).permutation(n_rows)[:_SCREENED_ROWS]]
    sample -= sample.mean(axis=0)
    lengths, n_free = np.linalg.norm(sample, axis=0), len(sample) - 1
    if not lengths.all():
        return False
    sample /= lengths
    total_square = np.sum(np.square(sample @ sample.T), dtype=float) - n_columns
    if total_square * n_free / n_columns - (n_columns - 1) > 2 * _STANDARD_ERRORS:
        return False
    for start in range(0, n_columns, _BLOCK):
        correlations = sample[:, start : start + _BLOCK].T @ sample[:, start:]
        np.fill_diagonal(correlations, 0)
        if max(correlations.max(), -correlations.min()) > _largest_by_chance(n_free, n_columns):
            return False
    return True


def _largest_by_chance(n_rows: int, n_columns: int) -> float:
    return float(np.tanh(np.sqrt((4 * np.log(n_columns) + 12) / n_rows)))
