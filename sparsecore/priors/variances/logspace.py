"""Sums and products of arrays that are stored as logs, several times quicker than SciPy's on these shapes."""

import numpy as np

from sparsecore.arrays import Floats

_UNDERFLOW, _SMALLEST_LOG = 1e-280, -690.0


def _peak(logs: Floats, axis: int) -> Floats:
    return np.maximum(logs.max(axis=axis, keepdims=True), -1e300)


def softplus(x: Floats) -> Floats:
    """log(1 + e^x) from operations that NumPy vectorises, in the precision it is given."""
    return np.maximum(x, 0) + np.log(1 + np.exp(-np.abs(x)))


def exp_or_zero(logs: Floats) -> Floats:
    """Exponentials that underflow are slow to take, and slower to multiply, so they are left out."""
    return np.exp(logs, out=np.zeros_like(logs), where=~(logs < _SMALLEST_LOG))


def log_sum_exp(log_mass: Floats) -> Floats:
    """log Σ exp along the last axis."""
    peak = _peak(log_mass, -1)
    with np.errstate(divide="ignore"):
        return peak[..., 0] + np.log(exp_or_zero(log_mass - peak).sum(axis=-1))


def weighted_mean(log_mass: Floats, values: Floats) -> Floats:
    """The mean of ``values`` along the last axis, under unnormalised log weights."""
    mass = exp_or_zero(log_mass - _peak(log_mass, -1))
    return (mass * values).sum(axis=-1) / mass.sum(axis=-1)


def log_dot(log_rows: Floats, matrix: Floats) -> Floats:
    """log(exp(log_rows) @ matrix) for entries up to about 1. Results too small to hold are floored."""
    peak = _peak(log_rows, -1)
    return peak + np.log(np.maximum(exp_or_zero(log_rows - peak) @ matrix, _UNDERFLOW))


def log_matmul(log_rows: Floats, log_matrix: Floats) -> Floats:
    """log(exp(log_rows) @ exp(log_matrix)), with whatever underflows summed again the slow way."""
    rows, peak = log_rows.reshape(-1, log_rows.shape[-1]), _peak(log_matrix, 0)
    result = log_dot(rows, exp_or_zero(log_matrix - peak))
    floored = result < _peak(rows, -1) + np.log(_UNDERFLOW) + 30
    result += peak
    for row in np.flatnonzero(floored.any(axis=-1)):
        result[row, floored[row]] = log_sum_exp(rows[row] + log_matrix.T[floored[row]])
    return result.reshape(*log_rows.shape[:-1], -1)
