"""Regression tasks in batches, and what each says about w ~ N(0, diag(variances)). Arrays are (variables, tasks)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparsecore.arrays import Floats

# A batch this small stays in the processor's cache, which keeps the time linear in the number of tasks.
_CELLS_AT_ONCE, _FEWEST_AT_ONCE, _DESIGN_CELLS_AT_ONCE = 2**15, 32, 2**21


@dataclass(frozen=True, eq=False)
class Solved:
    """With C = σ²I + X diag(variances) Xᵀ. The posterior mean is variances · pull."""

    pull: Floats  # XᵀC⁻¹y
    precision: Floats  # the diagonal of XᵀC⁻¹X
    log_likelihoods: Floats  # per task, up to a constant
    noise_pull: float = 0.0  # ‖C⁻¹y‖², summed over the tasks
    noise_precision: float = 0.0  # the trace of C⁻¹, likewise
    pull_towards_draw: Floats | None = None  # XᵀC⁻¹(y − X·draw − fresh noise)


@dataclass(frozen=True, eq=False)
class Direct:
    """Tasks that observe each variable once."""

    y: Floats

    def __len__(self) -> int:
        return self.y.shape[1]

    def solve(self, variances: Floats, noise: float, draw: tuple[Floats, np.random.Generator] | None = None) -> Solved:
        precision = 1 / (variances + noise)
        pull = self.y * precision
        log_likelihoods = (np.log(precision) - pull * self.y).sum(axis=0) / 2
        if draw is None:
            return Solved(pull, precision, log_likelihoods)
        seen = draw[0] + np.sqrt(noise) * draw[1].standard_normal(pull.shape)
        return Solved(pull, precision, log_likelihoods, pull_towards_draw=pull - seen * precision)


@dataclass(frozen=True, eq=False)
class Designed:
    """Tasks with at most as many rows as variables. Rows of zeros pad the shorter ones."""

    X: Floats  # (tasks or 1, rows, variables)
    y: Floats  # (tasks, rows)
    spare_rows: Floats  # rotated out of X, less the padding
    spare_squares: Floats

    def __len__(self) -> int:
        return len(self.y)

    def solve(self, variances: Floats, noise: float, draw: tuple[Floats, np.random.Generator] | None = None) -> Solved:
        X, identity = self.X, np.eye(self.y.shape[1])
        factor = np.linalg.cholesky((X * variances.T[:, None]) @ X.transpose(0, 2, 1) + noise * identity)
        whiten = np.linalg.inv(factor)
        white_X, white_y = whiten @ X, np.matvec(whiten, self.y)
        pull, log_det = np.vecmat(white_y, white_X).T, 2 * np.log(np.diagonal(factor, axis1=1, axis2=2)).sum(1)
        towards = None
        if draw is not None:
            seen = np.matvec(X, draw[0].T) + np.sqrt(noise) * draw[1].standard_normal(self.y.shape)
            towards = pull - np.vecmat(np.matvec(whiten, seen), white_X).T
        return Solved(
            pull,
            np.einsum("kni,kni->ik", white_X, white_X),
            -(log_det + np.vecdot(white_y, white_y) + self.spare_rows * np.log(noise) + self.spare_squares / noise) / 2,
            float(np.sum(np.vecmat(white_y, whiten) ** 2)) + self.spare_squares.sum() / noise**2,
            float(np.sum(whiten**2)) + self.spare_rows.sum() / noise,
            towards,
        )


Batch = Direct | Designed


@dataclass(frozen=True, eq=False)
class Tasks:
    """``designs`` is None for the identity, one matrix that all tasks share, or one per task."""

    responses: Floats | Sequence[Floats]
    designs: Sequence[Floats] | None = None

    def __len__(self) -> int:
        return len(self.responses)

    @property
    def n_variables(self) -> int:
        return len(self.responses[0]) if self.designs is None else self.designs[0].shape[1]

    @cached_property
    def n_rows(self) -> int:
        return sum(map(len, self.responses))

    @cached_property
    def power(self) -> float:
        return float(np.mean(np.concatenate(self.responses) ** 2))

    @cached_property
    def information(self) -> Floats:
        """The squared length of each column, averaged over the tasks."""
        if self.designs is None:
            return np.ones(self.n_variables)
        return sum((np.einsum("ni,ni->i", X, X) for X in self.designs), np.zeros(self.n_variables)) / len(self.designs)

    def ample_variances(self) -> Floats:
        """What each variable's variance would be if there were no noise."""
        if self.designs is None:
            return np.mean(np.square(self.responses), axis=0)
        share = self.power * self.n_rows / len(self) / self.n_variables
        return np.divide(share, self.information, out=np.zeros(self.n_variables), where=self.information > 0)

    def identify_noise(self) -> bool:
        """Whether no variances of the variables can stand in for the noise in every task's covariance."""
        if self.designs is None:
            return False
        if any(len(X) > self.n_variables for X in self.designs):
            return True
        unit = np.sqrt(np.where(self.information > 0, self.information, 1))
        overlap, n_rows = sum(((X / unit).T @ (X / unit)) ** 2 for X in self.designs), sum(map(len, self.designs))
        target = len(self.designs) * (self.information > 0)
        return bool(target @ np.linalg.lstsq(overlap, target)[0] < 0.999 * n_rows)

    def batches(self, n_groups: int) -> list[Batch]:
        size = max(_CELLS_AT_ONCE // max(n_groups, self.n_variables), _FEWEST_AT_ONCE)
        if self.designs is None:
            Y = np.asarray(self.responses)
            return [Direct(Y[first : first + size].T.copy()) for first in range(0, len(self), size)]
        designs, responses, spare = self._rotated
        size = max(min(size, _DESIGN_CELLS_AT_ONCE // designs[0].size), 1)
        parts = [slice(first, first + size) for first in range(0, len(self), size)]
        return [
            Designed(
                designs[part] if len(designs) > 1 else designs,
                responses[part],
                np.array([len(y) for y in self.responses[part]]) - responses.shape[1],
                spare[part],
            )
            for part in parts
        ]

    @cached_property
    def _rotated(self) -> tuple[Floats, Floats, Floats]:
        """Each design's triangular factor, the responses in its basis, and the squares left outside it."""
        assert self.designs is not None
        n_rows = min(max(map(len, self.designs)), self.n_variables)
        designs = np.zeros((len(self.designs), n_rows, self.n_variables))
        responses, spare = np.zeros((len(self), n_rows)), np.zeros(len(self))
        for index, X in enumerate(self.designs):
            basis, triangle = np.linalg.qr(X)
            own = slice(index, index + 1) if len(self.designs) > 1 else slice(None)
            Y = np.asarray(self.responses[own])
            designs[index, : len(triangle)], responses[own, : len(triangle)] = triangle, Y @ basis
            spare[own] = np.sum((Y - Y @ basis @ basis.T) ** 2, axis=1)
        return designs, responses, spare
