"""The baselines in one form, so that one search tunes them all.

Each gives a path of estimates from sparse to dense, as its penalty falls or its budget rises. Tuning follows the
path on several cases at once, and takes the point with the lowest mean loss.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Callback, Floats
from sparsecore.baselines.coding import block_bits, budget_path
from sparsecore.baselines.group_lasso import GroupNorm, penalty_path
from sparsecore.baselines.lasso import lasso_along
from sparsecore.groups import Segments

# Penalties are shares of max |Xᵀy|, at which every estimate is zero.
_PENALTY_SHARES = np.geomspace(1, 1e-5, 41)[1:]
_BUDGETS_PER_ROW = np.geomspace(0.05, 10, 70)
_TOL, _MAX_ITER = 1e-5, 1000
_SINGLE_PRECISION_FROM = 200_000  # entries of X
_NOTICEABLE = 0.002


@dataclass(frozen=True, eq=False)
class Case:
    """Data to fit, with groups that cover every column, and the loss by which an estimate is judged."""

    X: Floats
    y: Floats
    blocks: Segments
    loss: Callable[[Floats], float]


class Weighting(NamedTuple):
    """A group's weight is its size to ``size_power``.

    Inside the norm, each variable is divided by the number of its groups to ``degree_power``.
    """

    size_power: float = 0.0
    degree_power: float = 0.0


@dataclass(frozen=True)
class Baseline:
    """``path`` takes a case, some strengths and one of ``weightings``."""

    title: str
    short: str
    colour: str
    story: str
    path: Callable[[Case, Floats, Weighting, Callback], Iterator[Floats]]
    strength: str = "penalty_share"
    weightings: tuple[Weighting, ...] = (Weighting(),)

    @property
    def strengths(self) -> Floats:
        return _PENALTY_SHARES if self.strength == "penalty_share" else _BUDGETS_PER_ROW

    def fit(self, case: Case, values: dict[str, float], tick: Callback = lambda: None) -> Floats:
        """The estimate at tuned values, by way of some easier ones."""
        position = int(np.abs(np.log(self.strengths / values[self.strength])).argmin())
        along = np.append(self.strengths[position % 3 : position : 3], values[self.strength])
        weighting = Weighting(*(values.get(name, 0.0) for name in Weighting._fields))
        return list(self.path(case, along, weighting, tick))[-1]

    def tuned(self, cases: Sequence[Case], tick: Callback = lambda: None) -> tuple[dict[str, float], Floats]:
        """The values with the lowest mean loss, and the first case's estimate at them."""
        first = cases[0]
        # A weighting by size alone changes nothing when all the groups are of one size.
        sized = np.ptp(first.blocks.sizes) > 0
        patience, tried = 5 if self.strength == "penalty_share" else 10, []
        for weighting in dict.fromkeys(each if sized else each._replace(size_power=0.0) for each in self.weightings):
            named = weighting._asdict() if len(self.weightings) > 1 else {}
            best, last, waited = np.inf, np.inf, 0
            paths = zip(*(self.path(case, self.strengths, weighting, tick) for case in cases), strict=True)
            for strength, coefs in zip(self.strengths.tolist(), paths, strict=True):
                loss = float(np.mean([case.loss(coef) for case, coef in zip(cases, coefs, strict=True)]))
                tried.append((loss, {self.strength: strength} | named, coefs[0]))
                # The path is left once it explains the data, and has moved several times without getting better.
                explains = np.sum((first.y - first.X @ coefs[0]) ** 2) < first.y @ first.y / 2
                if loss < (1 - _NOTICEABLE) * best:
                    waited = 0
                elif explains and loss != last:
                    waited += 1
                best, last = min(best, loss), loss
                if waited == patience:
                    break
        _, values, coef = min(tried, key=itemgetter(0))
        return values, coef


def _lasso(case: Case, shares: Floats, _: Weighting, tick: Callback) -> Iterator[Floats]:
    return lasso_along(case.X, case.y, shares * np.abs(case.y @ case.X).max() / len(case.y), tick)


def _group_lasso(case: Case, shares: Floats, weighting: Weighting, tick: Callback, *, latent: bool) -> Iterator[Floats]:
    column_scales = np.bincount(case.blocks.items) ** weighting.degree_power
    X = np.multiply(case.X, column_scales, dtype=np.float32 if case.X.size > _SINGLE_PRECISION_FROM else float)
    weights = case.blocks.sizes**weighting.size_power
    # Scaled so that the path starts from zero whatever the weights are.
    norm = GroupNorm(case.blocks, weights * np.max(np.sqrt(case.blocks.sizes) / weights), latent=latent)
    penalties = shares * np.abs(case.y @ case.X).max()
    return (coef * column_scales for coef, _ in penalty_path(X, case.y, norm, penalties, _TOL, _MAX_ITER, tick))


def _ccr(case: Case, per_row: Floats, _: Weighting, tick: Callback) -> Iterator[Floats]:
    return budget_path(case.X, case.y, case.blocks, per_row * len(case.y) + block_bits(case.blocks), tick)


LASSO = Baseline("Lasso", "Lasso", "#E69F00", "Penalises Σ |βᵢ|, and ignores the groups.", _lasso)
OVERLAPPING = Baseline(
    "Overlapping group Lasso", "GLasso", "#A86B52",
    "Penalises the sum of the groups' norms, so it switches groups off, and a variable needs all its groups on. "
    "On nested groups it is tree-ℓ2.",
    partial(_group_lasso, latent=False), weightings=(Weighting(0.5, 0), Weighting(0, 1.15), Weighting(-0.5, 1)),
)  # fmt: skip
LATENT = Baseline(
    "Latent group Lasso", "Latent GLasso", "#8A9A1B",
    "Splits β into a part per group and penalises their norms, so the support is a union of groups.",
    partial(_group_lasso, latent=True), weightings=(Weighting(0.1), Weighting(0.25), Weighting(0.4)),
)  # fmt: skip
CCR = Baseline(
    "Coding complexity", "CCR", "#17A2B8",
    "Adds whole groups one at a time, each the one that lowers the error most for the bits needed to name it.",
    _ccr, "budget_per_row",
)  # fmt: skip
BASELINES = (LASSO, OVERLAPPING, LATENT, CCR)
