"""Quadrature nodes in log z: fine where the mass is, sparse along the power-law tails."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from sparsecore.arrays import Floats, Indices

WINDOW = (0.01, 0.99)  # the range of κ that pictures show, and that improper densities are normalised on
_LINEAR_STEP = 0.4  # in widths of the MRF's Gaussian kernel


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
        count, density = (
            width / step * np.arcsinh((t - centre) / width),
            1 / (step * np.hypot(1, (t - centre) / width)),
        )
        if reach:
            x = np.exp(np.minimum(t - np.log(kernel * reach), 5))
            count = count + reach / _LINEAR_STEP * np.tanh(x)
            density = density + reach / _LINEAR_STEP * x / np.cosh(x) ** 2
        return count, density

    first, last = np.arcsinh((np.array([low, high]) - centre) / width)
    table = centre + width * np.sinh(np.linspace(first, last, 2000))
    counts = position(table)[0]
    wanted = np.arange(2 * np.ceil(counts[0]), 2 * np.floor(counts[-1]) + 1) / 2
    points = np.interp(wanted, counts, table)
    for _ in range(3):
        count, density = position(points)
        points = points - (count - wanted) / density
    return Grid(points[1::2], -np.log(position(points[1::2])[1]), points[:-1:2], points[2::2])
