"""Check the arguments of the public baselines."""

from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_X_y

from sparsecore.arrays import Floats
from sparsecore.groups import Groups, Segments, match


def checked_data(X: ArrayLike | None, y: ArrayLike, groups: Groups) -> tuple[Floats | None, Floats, Groups]:
    """The groups come back by position, followed by one for each variable that was in none."""
    labels = y.index if X is None and isinstance(y, pd.Series) else getattr(X, "columns", None)
    if X is None:
        design, response = None, check_array(y, ensure_2d=False, dtype=float, input_name="y")
        if response.ndim != 1:
            raise ValueError(f"y must be one row of numbers, but has shape {response.shape}.")
    else:
        design, response = check_X_y(X, y, dtype=float, y_numeric=True)
    n_variables = len(response) if design is None else design.shape[1]
    columns = None if labels is None else [str(each) for each in labels]
    return design, response.astype(float), match(Groups(groups), n_variables, columns).groups


def checked_penalty(value: float, name: str = "penalty") -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}.")
    return float(value)


def weighted_groups(matched: Groups, n_given: int, weights: ArrayLike | None) -> tuple[Segments, Floats]:
    """The groups that have members, with their weights."""
    sizes = np.array([len(group) for group in matched])
    full = np.sqrt(sizes)
    if weights is not None:
        given = np.asarray(weights, dtype=float)
        if given.shape != (n_given,) or not (given > 0).all():
            raise ValueError(f"weights must be {n_given} positive numbers, one per group.")
        full[:n_given] = given
    return Segments.of([group for group in matched if group]), full[sizes > 0]
