"""Quadrature nodes in t = log z: fine where the mass is, sparse along the power-law tails.

The nodes are t = centre + width · sinh(s) at evenly spaced s, and each weighs dt/ds. That is the trapezoid rule
after a change of variable (Takahasi and Mori, 1974), which reaches t = ±200 with a few hundred nodes. An even grid
would not do: with a tail exponent of 0.1, one that stops at ±40 is still wrong by 0.03.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from sparsecore.arrays import Floats, Indices

WINDOW = (0.01, 0.99)  # the range of κ that pictures show, and that improper densities are normalised on
# The rule converges geometrically for smooth factors, but only as step² across the kink of a max.
SMOOTH_STEP, KINKED_STEP = 0.1, 0.02
_LINEAR_STEP = 0.4  # in widths of a Gaussian kernel in z


@dataclass(frozen=True, eq=False)
class Grid:
    """Ascending nodes with the cell around each. Pinned nodes are only evaluated at, and have empty cells."""

    nodes: Floats
    log_weights: Floats
    lower: Floats
    upper: Floats

    @cached_property
    def z(self) -> Floats:
        return np.exp(np.minimum(self.nodes, 300))

    @cached_property
    def kappa(self) -> Floats:
        return expit(-self.nodes)

    @cached_property
    def log_kappa(self) -> Floats:
        return -np.logaddexp(0, self.nodes)

    def pinned(self, points: Sequence[Floats]) -> Grid:
        """This grid with further nodes, of no weight, at which a density can be read or a variance held."""
        extra = np.setdiff1d(np.concatenate([np.empty(0), *points]), self.nodes)
        at = np.searchsorted(self.nodes, extra)
        nodes, lower, upper = (np.insert(each, at, extra) for each in (self.nodes, self.lower, self.upper))
        return Grid(nodes, np.insert(self.log_weights, at, -np.inf), lower, upper)

    def index(self, points: Floats) -> Indices:
        return np.searchsorted(self.nodes, points)

    def atoms(self, points: Floats) -> Floats:
        """One row per pinned point, with all its mass there."""
        return np.where(self.nodes == np.asarray(points)[..., None], 0.0, -np.inf)

    def log_share_within(self, low: float, high: float) -> Floats:
        """How much of each cell lies from ``low`` to ``high``. A pinned node is either in or out."""
        inside, width = np.minimum(self.upper, high) - np.maximum(self.lower, low), self.upper - self.lower
        with np.errstate(divide="ignore"):
            return np.log(np.where(width > 0, np.maximum(inside, 0) / np.maximum(width, 1e-300), inside == 0))

    def log_likelihood(self, y: Floats | float) -> Floats:
        """log N(y; 0, 1 + z) up to a constant, with the nodes on a new last axis."""
        return 0.5 * (self.log_kappa - np.square(y)[..., None] * self.kappa)


def log_jacobian(kappa: Floats) -> Floats:
    """log |dκ / d log z|."""
    return np.log(kappa) + np.log1p(-kappa)


def stretched_grid(
    step: float,
    low: float,
    high: float,
    *,
    centre: float = 1.0,
    width: float = 5.0,
    kernel: float = 1.0,
    reach: float = 0.0,
) -> Grid:
    """A trapezoid rule in a smooth stretching of log z.

    Spacing is ``step`` within ``width`` of the centre and grows in proportion beyond. No such grid
    resolves a Gaussian in z itself, so nodes are added at even spacing in z as far as about ``reach``
    widths of ``kernel``.
    """

    def position(t: Floats) -> tuple[Floats, Floats]:
        """How many nodes lie between the centre and t, and its derivative."""
        count = width / step * np.arcsinh((t - centre) / width)
        density = 1 / (step * np.hypot(1, (t - centre) / width))
        if reach:
            x = np.exp(np.minimum(t - np.log(kernel * reach), 5))
            count = count + reach / _LINEAR_STEP * np.tanh(x)
            density = density + reach / _LINEAR_STEP * x / np.cosh(x) ** 2
        return count, density

    # Nodes and cell edges alternate, at whole and half counts. A table inverts the count, and Newton's steps polish it.
    first, last = np.arcsinh((np.array([low, high]) - centre) / width)
    table = centre + width * np.sinh(np.linspace(first, last, 2000))
    counts = position(table)[0]
    wanted = np.arange(2 * np.ceil(counts[0]), 2 * np.floor(counts[-1]) + 1) / 2
    points = np.interp(wanted, counts, table)
    for _ in range(3):
        count, density = position(points)
        points = points - (count - wanted) / density
    return Grid(points[1::2], -np.log(position(points[1::2])[1]), points[:-1:2], points[2::2])
