"""Pareto smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry, 2024).

A generalised Pareto distribution is fitted to the largest weights, which are then replaced by its quantiles. Its
shape k tells how heavy their tail is: past about 0.7, no practical number of draws gives a reliable mean. The fit is
Zhang and Stephens's (2009), a posterior mean over a grid of θ = −k / scale.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import boxcox, softmax

from sparsecore.arrays import Floats

_FEWEST_IN_TAIL = 5


class Smoothed(NamedTuple):
    weights: Floats  # they sum to 1
    pareto_k: float
    were_even: bool  # before smoothing, which flattens the clusters of weights that a few supports give

    @property
    def is_reliable(self) -> bool:
        """Nearly even weights are safe whatever the shape of their tail, and very uneven ones never are."""
        n_draws, n_effective = len(self.weights), 1 / (self.weights @ self.weights)
        has_light_tail = self.pareto_k < min(1 - 1 / np.log10(n_draws), 0.7)
        return bool(self.were_even or (has_light_tail and n_effective > n_draws / 20))


def smoothed(log_weights: Floats) -> Smoothed:
    weights, order = np.exp(log_weights - log_weights.max()), np.argsort(log_weights)
    were_even = bool(weights.mean() ** 2 > np.mean(weights**2) / 2)
    n_tail = int(np.ceil(min(len(weights) / 5, 3 * np.sqrt(len(weights)))))
    cut = weights[order[-n_tail - 1]]
    tail = order[weights[order] > max(cut * (1 + 1e-9), 1e-100)]
    if len(tail) < _FEWEST_IN_TAIL:
        return Smoothed(weights / weights.sum(), np.inf, were_even)

    excess, n = weights[tail] - cut, len(tail)
    n_grid = 30 + int(np.sqrt(n))
    theta = 1 / excess[-1] + (1 - np.sqrt(n_grid / (np.arange(n_grid) + 0.5))) / (3 * excess[int(n / 4 + 0.5) - 1])
    shapes = np.log1p(-theta[:, None] * excess).mean(axis=1)
    best = softmax(n * (np.log(-theta / shapes) - shapes - 1)) @ theta
    shape = np.log1p(-best * excess).mean()
    k = float((n * shape + 5) / (n + 10))  # pulled towards ½, as by ten more draws
    weights[tail] = np.minimum(cut - shape / best * boxcox(n / (n - 0.5 - np.arange(n)), k), 1)
    return Smoothed(weights / weights.sum(), k, were_even)
