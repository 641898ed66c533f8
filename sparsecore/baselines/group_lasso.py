"""Least squares with a norm over groups that may overlap, by accelerated proximal gradient."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from sparsecore.arrays import Floats, Tick
from sparsecore.baselines.inputs import checked_data, checked_penalty, weighted_groups
from sparsecore.groups import Groups, Segments
from sparsecore.groups.hierarchy import nest

_SWEEPS_PER_STEP = 4
_TOL, _MAX_ITER = 1e-8, 20_000


class GroupNorm:
    """Σ w_g ‖β_g‖ or, if ``latent``, the least Σ w_g ‖v_g‖ over parts v_g that add up to β."""

    def __init__(self, members: Segments, weights: Floats, *, latent: bool) -> None:
        # Smallest first, which makes one sweep exact on a tree.
        order = np.argsort(members.sizes, kind="stable")
        self._items = members.items[np.argsort(members.sizes[members.owner], kind="stable")]
        self._ends, self._weights = np.append(0, np.cumsum(members.sizes[order])), weights[order].astype(float)
        self._latent, self._state = latent, np.zeros(len(members) if latent else len(members.items))

    def nearest(self, target: Floats, penalty: float, step: float, sweeps: int, tol: float) -> tuple[Floats, float]:
        """The proximal point, from where the last call left off, and how far the last sweep moved it."""
        from sparsecore.baselines.norm_sweeps import sweep_latent, sweep_overlapping  # numba takes a second to load

        sweep = sweep_latent if self._latent else sweep_overlapping
        return sweep(target, self._items, self._ends, penalty * self._weights, self._state, step, sweeps, tol)


def penalty_path(
    X: Floats,
    y: Floats,
    norm: GroupNorm,
    penalties: Iterable[float],
    tol: float,
    max_iter: int,
    tick: Tick = lambda: None,
) -> Iterator[tuple[Floats, bool]]:
    """The minimiser at each penalty, started from the last, and whether it converged. Products keep X's precision."""
    coef, fitted = np.zeros(X.shape[1]), np.zeros(len(y))
    curvature = float(np.einsum("ij,ij->j", X, X).max()) or 1.0
    for penalty in penalties:
        ahead, fitted_ahead, momentum, converged = coef, fitted, 1.0, False
        for _ in range(max_iter):
            tick()
            descent = ((y - fitted_ahead).astype(X.dtype) @ X).astype(float)
            curvature *= 0.9
            while True:
                target = ahead + descent / curvature
                close = tol * float(np.abs(target).max())
                new, unsettled = norm.nearest(target, penalty, 1 / curvature, _SWEEPS_PER_STEP, close)
                move = new - ahead
                effect = (X @ move.astype(X.dtype)).astype(float)
                if effect @ effect <= curvature * (move @ move):
                    break
                curvature *= 2
            # Momentum starts afresh whenever it points uphill.
            last = 1.0 if move @ (new - coef) < 0 else momentum
            momentum = (1 + np.sqrt(1 + 4 * last**2)) / 2
            carry, new_fitted = (last - 1) / momentum, fitted_ahead + effect
            ahead, fitted_ahead = new + carry * (new - coef), new_fitted + carry * (new_fitted - fitted)
            coef, fitted = new, new_fitted
            if converged := max(np.abs(move).max(), unsettled) <= close:
                break
        fitted = (X @ coef.astype(X.dtype)).astype(float)
        yield coef, converged


def overlapping_group_lasso(
    X: ArrayLike | None, y: ArrayLike, groups: Groups, penalty: float, *, weights: ArrayLike | None = None
) -> Floats:
    """The β that minimises ½‖y − Xβ‖² + penalty · Σ w_g ‖β_g‖. Its zeros are a union of groups.

    ``X=None`` is the identity. ``weights`` default to √|g|, and a variable in no group gets its own, of weight 1.
    """
    return _minimiser(X, y, groups, penalty, weights, latent=False)


def latent_group_lasso(
    X: ArrayLike | None, y: ArrayLike, groups: Groups, penalty: float, *, weights: ArrayLike | None = None
) -> Floats:
    """As ``overlapping_group_lasso``, but β = Σ v_g and the norms are of the v_g, so its support is a union of groups.

    An infinite weight switches a group off.
    """
    return _minimiser(X, y, groups, penalty, weights, latent=True)


def tree_l2(
    X: ArrayLike | None, y: ArrayLike, groups: Groups, penalty: float, *, weights: ArrayLike | None = None
) -> Floats:
    """``overlapping_group_lasso`` for groups that nest, each a node with its descendants. Others are refused."""
    groups = Groups(groups)
    nest(groups.members, groups.names)
    return _minimiser(X, y, groups, penalty, weights, latent=False)


def _minimiser(
    X: ArrayLike | None, y: ArrayLike, groups: Groups, penalty: float, weights: ArrayLike | None, *, latent: bool
) -> Floats:
    design, response, matched = checked_data(X, y, groups)
    norm, penalty = (
        GroupNorm(*weighted_groups(matched, len(Groups(groups)), weights), latent=latent),
        checked_penalty(penalty),
    )
    if design is None:
        close = _TOL * np.abs(response).max()
        coef, unsettled = norm.nearest(response, penalty, 1.0, _MAX_ITER, close)
        converged = unsettled <= close
    else:
        [(coef, converged)] = penalty_path(design, response, norm, [penalty], _TOL, _MAX_ITER)
    if not converged:
        warnings.warn(f"The group Lasso did not converge in {_MAX_ITER:,} steps.", ConvergenceWarning, stacklevel=3)
    return coef
