"""Regression tasks in batches, and what each says about w ~ N(0, diag(variances)). Arrays are (variables, tasks).

With w integrated out, y ~ N(0, C) where C = σ²I + X diag(variances) Xᵀ. Let r = XᵀC⁻¹y, which is the gradient of this
log marginal likelihood in the prior mean of w, and let q = diag(XᵀC⁻¹X). Then

    E[w_i | y] = variances_i · r_i,      ∂ log N(y; 0, C) / ∂ variances_i = (r_i² − q_i) / 2.

q_i is the expectation of r_i² under the model. So a variance should grow when the *observed* r² is above the
*expected* q, and both learners compare those two. For the noise, ‖C⁻¹y‖² and the trace of C⁻¹ play the same parts.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats

# A batch this small stays in the processor's cache, which keeps the time linear in the number of tasks.
_CELLS_AT_ONCE, _FEWEST_AT_ONCE, _DESIGN_CELLS_AT_ONCE = 2**15, 32, 2**21


class PriorDraw(NamedTuple):
    """Coefficients drawn from their prior, and a source for the noise with which to simulate their data."""

    coef: Floats
    rng: np.random.Generator


@dataclass(frozen=True, eq=False)
class Solved:
    """What the marginal likelihood gives for one batch. The posterior mean is variances · gradient."""

    gradient: Floats  # r = XᵀC⁻¹y
    precision: Floats  # q, the diagonal of XᵀC⁻¹X
    log_likelihoods: Floats  # per task, up to a constant
    noise_observed: float = 0.0  # ‖C⁻¹y‖², summed over the tasks
    noise_expected: float = 0.0  # the trace of C⁻¹, likewise
    draw_gradient: Floats | None = None  # XᵀC⁻¹(y − X·draw.coef − fresh noise)


@dataclass(frozen=True, eq=False)
class Direct:
    """Tasks that observe each variable once."""

    y: Floats

    def __len__(self) -> int:
        return self.y.shape[1]

    def solve(self, variances: Floats, noise: float, draw: PriorDraw | None = None) -> Solved:
        precision = 1 / (variances + noise)
        gradient = self.y * precision
        log_likelihoods = (np.log(precision) - gradient * self.y).sum(axis=0) / 2
        of_noise = float(np.vdot(gradient, gradient)), float(precision.sum())
        if draw is None:
            return Solved(gradient, precision, log_likelihoods, *of_noise)
        simulated = draw.coef + np.sqrt(noise) * draw.rng.standard_normal(gradient.shape)
        return Solved(gradient, precision, log_likelihoods, *of_noise, gradient - simulated * precision)


@dataclass(frozen=True, eq=False)
class Designed:
    """Tasks with at most as many rows as variables. Rows of zeros pad the shorter ones."""

    X: Floats  # (tasks or 1, rows, variables)
    y: Floats  # (tasks, rows)
    spare_rows: Floats  # how many rows of pure noise were rotated out of each task, less its padding
    spare_squares: Floats  # the sum of those rows' squared responses

    def __len__(self) -> int:
        return len(self.y)

    def solve(self, variances: Floats, noise: float, draw: PriorDraw | None = None) -> Solved:
        X, identity = self.X, np.eye(self.y.shape[1])
        factor = np.linalg.cholesky((X * variances.T[:, None]) @ X.transpose(0, 2, 1) + noise * identity)
        whiten = np.linalg.inv(factor)
        white_X, white_y = whiten @ X, np.matvec(whiten, self.y)
        gradient, log_det = np.vecmat(white_y, white_X).T, 2 * np.log(np.diagonal(factor, axis1=1, axis2=2)).sum(1)
        draw_gradient = None
        if draw is not None:
            simulated = np.matvec(X, draw.coef.T) + np.sqrt(noise) * draw.rng.standard_normal(self.y.shape)
            draw_gradient = gradient - np.vecmat(np.matvec(whiten, simulated), white_X).T
        deviance = log_det + np.vecdot(white_y, white_y) + self.spare_rows * np.log(noise) + self.spare_squares / noise
        return Solved(
            gradient,
            precision=np.einsum("kni,kni->ik", white_X, white_X),
            log_likelihoods=-deviance / 2,
            noise_observed=float(np.sum(np.vecmat(white_y, whiten) ** 2)) + self.spare_squares.sum() / noise**2,
            noise_expected=float(np.sum(whiten**2)) + self.spare_rows.sum() / noise,
            draw_gradient=draw_gradient,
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
    def mean_square(self) -> float:
        return float(np.mean(np.concatenate(self.responses) ** 2))

    @cached_property
    def information(self) -> Floats:
        """The squared length of each column, averaged over the tasks."""
        if self.designs is None:
            return np.ones(self.n_variables)
        return sum((np.einsum("ni,ni->i", X, X) for X in self.designs), np.zeros(self.n_variables)) / len(self.designs)

    def common_part(self) -> tuple[Floats, float]:
        """The coefficients that all the tasks have in common, by least squares, and an intercept if they need one."""
        if self.designs is None:
            return np.mean(self.responses, axis=0), 0.0
        is_shared = len(self.designs) == 1
        X, y = np.vstack(self.designs), np.mean(self.responses, axis=0) if is_shared else np.concatenate(self.responses)
        # The shortest solution avoids so faint a column, unless the others cannot do its work.
        faint = 1e-5 * (np.abs(X).max() or 1.0)
        solution = np.linalg.lstsq(np.column_stack([X, np.full(len(X), faint)]), y)[0]
        return solution[:-1], float(faint * solution[-1])

    def without(self, coef: Floats, intercept: float) -> Tasks:
        if self.designs is None or len(self.designs) == 1:
            fitted = coef if self.designs is None else self.designs[0] @ coef
            return replace(self, responses=np.subtract(self.responses, fitted + intercept))
        pairs = zip(self.responses, self.designs, strict=True)
        return replace(self, responses=[y - X @ coef - intercept for y, X in pairs])

    def noiseless_variances(self) -> Floats:
        """What each variable's variance would be if there were no noise."""
        if self.designs is None:
            return np.mean(np.square(self.responses), axis=0)
        share = self.mean_square * self.n_rows / len(self) / self.n_variables
        return np.divide(share, self.information, out=np.zeros(self.n_variables), where=self.information > 0)

    def identify_noise(self) -> bool:
        """Whether no variances of the variables can stand in for the noise in every task's covariance.

        If some can, only the signal's heavy tails tell the two apart.
        """
        if self.designs is None:
            return False
        if any(len(X) > self.n_variables for X in self.designs):
            return True
        # Regress the identity on the matrices x_i x_iᵀ of the columns. A perfect fit would explain all n_rows.
        unit = np.sqrt(np.where(self.information > 0, self.information, 1))
        overlap, n_rows = sum(((X / unit).T @ (X / unit)) ** 2 for X in self.designs), sum(map(len, self.designs))
        target = np.where(self.information > 0, len(self.designs), 0)
        return bool(target @ np.linalg.lstsq(overlap, target)[0] < 0.999 * n_rows)

    def batches(self, n_groups: int) -> list[Batch]:
        size = max(_CELLS_AT_ONCE // max(n_groups, self.n_variables), _FEWEST_AT_ONCE)
        if self.designs is None:
            Y = np.asarray(self.responses)
            return [Direct(Y[first : first + size].T.copy()) for first in range(0, len(self), size)]
        designs, responses, spare = self._rotated
        size = max(min(size, _DESIGN_CELLS_AT_ONCE // designs[0].size), 1)
        spare_rows = np.array([len(y) for y in self.responses]) - responses.shape[1]
        return [
            Designed(designs[part] if len(designs) > 1 else designs, responses[part], spare_rows[part], spare[part])
            for part in (slice(first, first + size) for first in range(0, len(self), size))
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
