"""Least squares with a norm over groups that may overlap: minimise ½‖y − Xβ‖² + penalty · Ω(β).

Ω is the sum of the groups' norms, or the latent group Lasso's norm (Jacob, Obozinski and Vert, 2009). The solver is
accelerated proximal gradient, known as FISTA. From a point b that momentum has carried ahead, it steps to

    β = prox(b + Xᵀ(y − Xb) / L),   where prox(t) minimises ½‖β − t‖² + (penalty / L) · Ω(β).

The curvature L is found by backtracking. ``norm_sweeps`` computes the proximal point.
"""

import warnings
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from sparsecore.arrays import Callback, Floats
from sparsecore.baselines.inputs import checked_data, checked_penalty, weighted_groups
from sparsecore.groups import Groups, Segments
from sparsecore.groups.incidence import nest

_SWEEPS_PER_STEP = 4
_TOL, _MAX_ITER = 1e-8, 20_000


class GroupNorm:
    """Σ w_g ‖β_g‖ or, if ``latent``, the smallest Σ w_g ‖v_g‖ over parts v_g that add up to β."""

    def __init__(self, members: Segments, weights: Floats, *, latent: bool) -> None:
        # Smallest first, which makes one sweep exact on a tree.
        order = np.argsort(members.sizes, kind="stable")
        self._items = members.items[np.argsort(members.sizes[members.owner], kind="stable")]
        self._ends, self._weights = np.append(0, np.cumsum(members.sizes[order])), weights[order].astype(float)
        self._latent, self._state = latent, np.zeros(len(members) if latent else len(members.items))

    def proximal_point(
        self, target: Floats, penalty: float, step: float, sweeps: int, tol: float
    ) -> tuple[Floats, float]:
        """The β that minimises ½‖β − target‖² + step · penalty · Ω(β), and how far the last sweep moved it.

        The sweeps start from where the last call left off.
        """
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
    tick: Callback = lambda: None,
) -> Iterator[tuple[Floats, bool]]:
    """The minimiser at each penalty, started from the last, and whether it converged. Products keep X's precision."""
    coef, fitted = np.zeros(X.shape[1]), np.zeros(len(y))
    curvature = float(np.einsum("ij,ij->j", X, X).max()) or 1.0
    for penalty in penalties:
        ahead, fitted_ahead, momentum, converged = coef, fitted, 1.0, False
        for _ in range(max_iter):
            tick()
            negative_gradient = ((y - fitted_ahead).astype(X.dtype) @ X).astype(float)
            curvature *= 0.9
            while True:
                target = ahead + negative_gradient / curvature
                tolerance = tol * float(np.abs(target).max())
                new, last_sweep = norm.proximal_point(target, penalty, 1 / curvature, _SWEEPS_PER_STEP, tolerance)
                move = new - ahead
                fitted_move = (X @ move.astype(X.dtype)).astype(float)
                # Backtrack until the quadratic with this curvature lies above the squared error.
                if fitted_move @ fitted_move <= curvature * (move @ move):
                    break
                curvature *= 2
            # Momentum starts afresh whenever it points uphill.
            last = 1.0 if move @ (new - coef) < 0 else momentum
            momentum = (1 + np.sqrt(1 + 4 * last**2)) / 2
            extrapolation, new_fitted = (last - 1) / momentum, fitted_ahead + fitted_move
            ahead, fitted_ahead = new + extrapolation * (new - coef), new_fitted + extrapolation * (new_fitted - fitted)
            coef, fitted = new, new_fitted
            if converged := max(np.abs(move).max(), last_sweep) <= tolerance:
                break
        fitted = (X @ coef.astype(X.dtype)).astype(float)
        yield coef, converged


def overlapping_group_lasso(
    X: ArrayLike | None, y: ArrayLike, groups: Groups, penalty: float, *, weights: ArrayLike | None = None
) -> Floats:
    """The β that minimises ½‖y − Xβ‖² + penalty · Σ w_g ‖β_g‖.

    This norm switches whole groups off, so the zeros of β are a union of groups.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features), or None
        The design. None is the identity, which makes the result the norm's proximal point at y.
    y : array-like of shape (n_samples,)
        The response. No intercept is fitted, so centre it first.
    groups : Groups, or what `Groups` takes
        The groups, which may overlap. A variable in no group gets one of its own, of weight 1.
    penalty : float
        A positive number. A larger one gives a sparser β.
    weights : array-like of shape (n_groups,), optional
        The positive weights w_g, by default the square root of each group's size. An infinite one switches a group off.

    Returns
    -------
    ndarray of shape (n_features,)
        The minimiser β.

    Raises
    ------
    ValueError
        If the shapes disagree, a value is missing, or the penalty or a weight is not positive.

    Warns
    -----
    ConvergenceWarning
        If the solver stops before it converges.

    Examples
    --------
    >>> from sparsecore.baselines import overlapping_group_lasso
    >>> coef = overlapping_group_lasso(None, [9.0, 1.0, 0.3], [[0, 1], [1, 2]], penalty=1.0)
    >>> (coef != 0).tolist()  # the second group is off, and takes the shared variable with it
    [True, False, False]
    """
    return _minimiser(X, y, groups, penalty, weights, latent=False)


def latent_group_lasso(
    X: ArrayLike | None, y: ArrayLike, groups: Groups, penalty: float, *, weights: ArrayLike | None = None
) -> Floats:
    """The β = Σ v_g that minimises ½‖y − Xβ‖² + penalty · Σ w_g ‖v_g‖, where each part v_g is zero outside its group.

    This norm switches whole groups on, so the non-zeros of β are a union of groups.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features), or None
        The design. None is the identity, which makes the result the norm's proximal point at y.
    y : array-like of shape (n_samples,)
        The response. No intercept is fitted, so centre it first.
    groups : Groups, or what `Groups` takes
        The groups, which may overlap. A variable in no group gets one of its own, of weight 1.
    penalty : float
        A positive number. A larger one gives a sparser β.
    weights : array-like of shape (n_groups,), optional
        The positive weights w_g, by default the square root of each group's size. An infinite one switches a group off.

    Returns
    -------
    ndarray of shape (n_features,)
        The minimiser β.

    Raises
    ------
    ValueError
        If the shapes disagree, a value is missing, or the penalty or a weight is not positive.

    Warns
    -----
    ConvergenceWarning
        If the solver stops before it converges.

    Examples
    --------
    >>> from sparsecore.baselines import latent_group_lasso
    >>> coef = latent_group_lasso(None, [9.0, 1.0, 0.3], [[0, 1], [1, 2]], penalty=1.0)
    >>> (coef != 0).tolist()  # the first group is on, and brings the shared variable with it
    [True, True, False]
    """
    return _minimiser(X, y, groups, penalty, weights, latent=True)


def tree_l2(
    X: ArrayLike | None, y: ArrayLike, groups: Groups, penalty: float, *, weights: ArrayLike | None = None
) -> Floats:
    """The `overlapping_group_lasso` for groups that nest, each a node of a tree with all its descendants.

    A variable can then be non-zero only if its ancestors are (Jenatton and others, 2011).

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features), or None
        The design. None is the identity, which makes the result the norm's proximal point at y.
    y : array-like of shape (n_samples,)
        The response. No intercept is fitted, so centre it first.
    groups : Groups, or what `Groups` takes
        Any two must be disjoint, or one inside the other. A variable in no group gets one of its own, of weight 1.
    penalty : float
        A positive number. A larger one gives a sparser β.
    weights : array-like of shape (n_groups,), optional
        The positive weights w_g, by default the square root of each group's size. An infinite one switches a group off.

    Returns
    -------
    ndarray of shape (n_features,)
        The minimiser β.

    Raises
    ------
    ValueError
        If the shapes disagree, a value is missing, or the penalty or a weight is not positive. Also if two groups
        partly overlap.

    Warns
    -----
    ConvergenceWarning
        If the solver stops before it converges.

    Examples
    --------
    >>> from sparsecore.baselines import tree_l2
    >>> coef = tree_l2(None, [4.0, 3.0, 0.5], [[0, 1, 2], [1], [2]], penalty=1.0)
    >>> (coef != 0).tolist()
    [True, True, False]
    """
    groups = Groups(groups)
    nest(groups.members, groups.names)
    return _minimiser(X, y, groups, penalty, weights, latent=False)


def _minimiser(
    X: ArrayLike | None, y: ArrayLike, groups: Groups, penalty: float, weights: ArrayLike | None, *, latent: bool
) -> Floats:
    design, response, matched = checked_data(X, y, groups)
    norm = GroupNorm(*weighted_groups(matched, len(Groups(groups)), weights), latent=latent)
    penalty = checked_penalty(penalty)
    if design is None:
        tolerance = _TOL * np.abs(response).max()
        coef, last_sweep = norm.proximal_point(response, penalty, 1.0, _MAX_ITER, tolerance)
        converged = last_sweep <= tolerance
    else:
        [(coef, converged)] = penalty_path(design, response, norm, [penalty], _TOL, _MAX_ITER)
    if not converged:
        warnings.warn(f"The group Lasso did not converge in {_MAX_ITER:,} steps.", ConvergenceWarning, stacklevel=3)
    return coef
