"""Coding complexity regularisation (CCR), by the greedy search of Huang, Zhang and Metaxas (2011).

A support that is a union of blocks costs its size, plus log2(number of blocks) for each block used. Each step adds
the block with the largest ratio of (fall in squared error) / (added cost), and refits by least squares.

With r the residual, and Z a block's columns less their projection on the support, the fall is rᵀZ (ZᵀZ)⁻¹ Zᵀr. Both
Zᵀr and the Gram matrix ZᵀZ are updated as columns are added, so no block is ever refitted from the start.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from sparsecore.arrays import Callback, Floats, Indices
from sparsecore.baselines.inputs import checked_data, checked_penalty, weighted_groups
from sparsecore.groups import Groups, Segments

_NEGLIGIBLE = 1e-10  # of a column's squared length


class _GrowingFit:
    """Least squares on a support that only grows, kept as a QR factorisation, and what each block would add."""

    def __init__(self, X: Floats, y: Floats, blocks: Segments) -> None:
        self.X, self.y, self.n_blocks = X, y, len(blocks)
        self.columns: list[int] = []
        self.basis, self.triangle = np.empty((min(X.shape), len(y))), np.zeros((min(X.shape),) * 2)
        self.lengths = np.sqrt(np.einsum("ij,ij->j", X, X, dtype=float))
        self.lengths[self.lengths == 0] = 1
        self.correlations = y @ X / self.lengths  # of each unit column with the residual
        # Blocks of one size are solved together: which they are, their members, and their Gram matrices.
        self.batches: list[tuple[Indices, Indices, Floats]] = []
        unit = np.divide(X.T, self.lengths[:, None], order="C")
        for size in np.unique(blocks.sizes):
            which = np.flatnonzero(blocks.sizes == size)
            members = blocks.items[blocks.starts[which, None] + np.arange(size)]
            pieces = (unit[part] for part in np.array_split(members, 1 + members.size * len(y) // 2**18))
            gram = np.concatenate([each @ each.transpose(0, 2, 1) for each in pieces])
            self.batches.append((which, members, gram + _NEGLIGIBLE * np.eye(size)))
        self.unit = unit

    def error_falls(self) -> Floats:
        """How far each block would lower the squared error, after refitting."""
        error_falls = np.empty(self.n_blocks)
        for which, members, gram in self.batches:
            own = self.correlations[members]
            error_falls[which] = np.einsum("bk,bk->b", own, np.linalg.solve(gram, own[..., None])[..., 0])
        return error_falls

    def add(self, columns: Indices) -> None:
        """Extend the factorisation by Gram–Schmidt, skipping any column that the support already spans."""
        first = len(self.columns)
        for column in columns.tolist():
            count, remainder = len(self.columns), self.unit[column]
            projection = self.basis[:count] @ remainder
            remainder = remainder - projection @ self.basis[:count]
            if remainder @ remainder > _NEGLIGIBLE and count < len(self.basis):
                self.triangle[: count + 1, count] = *projection, np.sqrt(remainder @ remainder)
                self.basis[count] = remainder / self.triangle[count, count]
                self.columns.append(column)
        added = self.basis[first : len(self.columns)]
        overlaps = self.unit @ added.T
        self.correlations -= overlaps @ (added @ self.y)
        for _, members, gram in self.batches:
            gram -= overlaps[members] @ overlaps[members].transpose(0, 2, 1)

    def coef(self) -> Floats:
        count, coef = len(self.columns), np.zeros(self.X.shape[1])
        coef[self.columns] = solve_triangular(self.triangle[:count, :count], self.basis[:count] @ self.y)
        return coef / self.lengths


def block_bits(blocks: Segments) -> float:
    return float(np.log2(len(blocks)))


def budget_path(
    X: Floats, y: Floats, blocks: Segments, budgets: Iterable[float], tick: Callback = lambda: None
) -> Iterator[Floats]:
    """The fit at each of some rising budgets."""
    fit, on, spent = _GrowingFit(X, y, blocks), np.zeros(X.shape[1], bool), 0.0

    def next_block() -> tuple[Indices, float]:
        n_new, error_falls = blocks.reduce(np.add, (~on[blocks.items]).astype(float)), fit.error_falls()
        costs = np.maximum(n_new, 1) + block_bits(blocks)
        best = int(np.argmax(np.where(n_new > 0, error_falls / costs, -1)))
        useful = n_new[best] > 0 and error_falls[best] > _NEGLIGIBLE * (y @ y) and len(fit.columns) < len(y)
        return blocks[best][~on[blocks[best]]], costs[best] if useful else np.inf

    new, cost = next_block()
    for budget in budgets:
        while spent + cost <= budget:
            tick()
            fit.add(new)
            on[new], spent = True, spent + cost
            new, cost = next_block()
        yield fit.coef()


def ccr(X: ArrayLike, y: ArrayLike, groups: Groups, budget: float) -> Floats:
    """Least squares on a union of groups, grown by the group that lowers the error most for its cost.

    This is coding complexity regularisation (Huang, Zhang and Metaxas, 2011). A support costs its size, plus
    log2(number of groups) for each group that it uses.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The design.
    y : array-like of shape (n_samples,)
        The response. No intercept is fitted, so centre it first.
    groups : Groups, or what `Groups` takes
        The groups, which may overlap. A variable in no group gets one of its own.
    budget : float
        The search stops before the support's cost would pass this positive number.

    Returns
    -------
    ndarray of shape (n_features,)
        The least-squares coefficients on the chosen support, and zero elsewhere.

    Raises
    ------
    ValueError
        If X is None, the shapes disagree, a value is missing, or the budget is not positive.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsecore.baselines import ccr
    >>> ccr(np.eye(4), [3.0, 2.0, 0.5, 0.1], [[0, 1], [2, 3]], budget=3).tolist()
    [3.0, 2.0, 0.0, 0.0]
    """
    design, response, matched = checked_data(X, y, groups)
    if design is None:
        raise ValueError("CCR needs a design matrix X.")
    blocks, _ = weighted_groups(matched, 0, None)
    return next(budget_path(design, response, blocks, [checked_penalty(budget, "budget")]))
