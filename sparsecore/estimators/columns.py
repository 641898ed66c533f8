"""Turn a validated X into the dense, centred and scaled columns that the methods take."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from sparsecore.arrays import Floats, Mask
from sparsecore.limits import MAX_DENSE_CELLS, check_limit

# What scikit-learn's validation should let through. Single precision is kept until its rounding has been judged.
ACCEPTED: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}
# The relative spread that arithmetic can leave in a constant: some hundreds of roundings, or a few in single precision.
_DOUBLE_ROUNDING, _SINGLE_ROUNDING = 1e-13, 4e-7


class Standardised(NamedTuple):
    values: Floats
    centre: Floats
    scale: Floats


def dense(X: Any) -> Floats:
    if not issparse(X):
        return X
    check_limit(X.shape[0] * X.shape[1], MAX_DENSE_CELLS, "A sparse X is made dense, and this one", "cells")
    return X.toarray()


def is_constant(values: Floats) -> Mask:
    """Whether each column varies by no more than rounding."""
    low, high = values.min(axis=0), values.max(axis=0)
    rounding = _SINGLE_ROUNDING if values.dtype == np.float32 else _DOUBLE_ROUNDING
    return high - low <= rounding * np.maximum(np.abs(low), np.abs(high))


def standardised(values: Floats, *, centre: bool, scale: bool) -> Standardised:
    """Centring turns a constant column into exact zeros, so that its rounding is not scaled up into a signal."""
    means, sizes = np.zeros(values.shape[1]), np.ones(values.shape[1])
    if not centre and not scale:
        return Standardised(np.ascontiguousarray(values, dtype=np.float64), means, sizes)
    if centre:
        means = values.mean(axis=0, dtype=np.float64)
    columns = np.subtract(values, means, order="C")
    if centre:
        columns[:, is_constant(values)] = 0
    if scale:
        sizes = np.sqrt(np.einsum("ij,ij->j", columns, columns) / len(columns))
        sizes = np.where(sizes > 0, sizes, 1.0)
        columns /= sizes
    return Standardised(columns, means, sizes)
