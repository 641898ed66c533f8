"""The z-scores that have the same p-values as other test statistics."""

from numbers import Real

import numpy as np
from scipy.special import ndtri, stdtr

from sparsecore.arrays import Floats
from sparsecore.questions import Question

T_NAMES = ("t", "tstat", "tstatistic", "tvalue", "tval", "tscore", "tratio", "moderatedt", "modt")


def size_of_p(p: Floats) -> Floats:
    """For two-sided p-values."""
    return -ndtri(p / 2) + 0.0


def z_of_t(t: Floats, df: float | None, name: object) -> Floats:
    if df is None:
        raise Question(
            f"'{name}' holds t statistics, which are wider than z-scores; give their degrees of freedom", "df"
        )
    if not isinstance(df, Real) or not df > 0:
        raise ValueError(f"The degrees of freedom must be a positive number, not {df!r}.")
    return np.sign(t) * size_of_p(2 * stdtr(float(df), -np.abs(t)))
