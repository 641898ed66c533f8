"""The factors of the continuous priors, as operations on a grid."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.interpolate import CubicSpline

from sparsecore.arrays import Floats
from sparsecore.shrinkage.grid import Grid
from sparsecore.shrinkage.logspace import log_matmul, log_total

_HERMITE_NODES, _HERMITE_WEIGHTS = hermegauss(20)


@dataclass(frozen=True, eq=False)
class Extreme:
    """``output`` is the largest of the inputs, or the smallest. Cumulative sums make this linear in the grid."""

    inputs: tuple[int, ...]
    output: int
    smallest: bool = False

    @property
    def nodes(self) -> tuple[int, ...]:
        return (*self.inputs, self.output)

    def send(self, incoming: Mapping[int, Floats], receivers: Sequence[int]) -> list[Floats]:
        order = np.s_[..., :: -1 if self.smallest else 1]
        with np.errstate(divide="ignore", invalid="ignore"):
            mass = {node: incoming[node][order] for node in incoming.keys() - {self.output}}
            below = {node: np.logaddexp.accumulate(each, axis=-1) for node, each in mass.items()}
            hazard = cache(lambda node: -np.log1p(-np.fmin(np.exp(mass[node] - below[node]), 1)))
            messages = []
            for receiver in receivers:
                others = [node for node in self.inputs if node != receiver]
                if not others:
                    messages.append(incoming[self.output])
                    continue
                all_below = sum(below[node] for node in others)
                message = mass[others[0]]
                if len(others) > 1:
                    # Differencing all_below would lose the far tail, which a large observation can revive.
                    message = all_below + np.log(-np.expm1(-sum(map(hazard, others))))
                if receiver != self.output:
                    potential = incoming[self.output][order]
                    above = np.logaddexp.accumulate((message + potential)[..., :0:-1], axis=-1)[..., ::-1]
                    message = all_below + potential
                    message[..., :-1] = np.logaddexp(message[..., :-1], above)
                messages.append(message[order])
        return messages


@dataclass(frozen=True, eq=False)
class SpringKernel:
    """exp(-strength (z - z')²) on a grid that resolves it up to z = ``resolved``."""

    grid: Grid
    strength: float
    resolved: float

    def _log_rows(self, sources: Floats, receivers: Floats) -> Floats:
        return -self.strength * (sources[..., None] - receivers) ** 2

    @cached_property
    def _log_matrix(self) -> Floats:
        return self._log_rows(self.grid.z, self.grid.z[self.grid.z <= self.resolved])

    def apply(self, log_mass: Floats) -> Floats:
        if not np.isfinite(log_mass[..., np.isfinite(self.grid.log_weights)]).all():
            pin = self.grid.z[log_mass.argmax(axis=-1)]
            return log_mass.max(axis=-1, keepdims=True) + self._log_rows(pin, self.grid.z)
        return np.concatenate([log_matmul(log_mass, self._log_matrix), self._by_hermite(log_mass)], axis=-1)

    def _by_hermite(self, log_mass: Floats) -> Floats:
        """Past ``resolved`` the kernel is narrower than the grid, but the density is smooth across it."""
        grid, width = self.grid, (2 * self.strength) ** -0.5
        known = np.isfinite(grid.log_weights) & (grid.z > self.resolved / 3)
        per_z = log_mass[..., known] - grid.log_weights[known] - grid.nodes[known]
        far = grid.z > self.resolved
        points = grid.nodes[far, None] + np.log1p(width * _HERMITE_NODES / grid.z[far, None])
        return log_total(CubicSpline(grid.nodes[known], per_z, axis=-1)(points) + np.log(width * _HERMITE_WEIGHTS))


@dataclass(frozen=True, eq=False)
class Pair:
    """A symmetric kernel between two nodes."""

    nodes: tuple[int, ...]
    apply: Callable[[Floats], Floats]

    def send(self, incoming: Mapping[int, Floats], receivers: Sequence[int]) -> list[Floats]:
        return [self.apply(incoming[sum(self.nodes) - receiver]) for receiver in receivers]
