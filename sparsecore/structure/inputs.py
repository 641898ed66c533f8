"""Check the tasks that a caller gives."""

from typing import Any

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.structure.tasks import Tasks

_LARGEST = 1e100


def checked_tasks(Y: Any, X: Any) -> tuple[Tasks, list[str] | None]:
    """The tasks, and the variables' names if a DataFrame gave any."""
    if X is None:
        return Tasks(_numbers(Y, "Y", "tasks", "variables")), _columns(Y)
    if not _is_one_per_task(X):
        design, responses = _numbers(X, "X", "rows", "variables"), _numbers(Y, "Y", "tasks", "rows")
        if responses.shape[1] != len(design):
            raise ValueError(
                f"X has {len(design):,} rows, so Y must be (tasks, {len(design)}), but its shape is {responses.shape}."
            )
        return Tasks(responses, [design]), _columns(X)

    rows = Y.to_numpy() if hasattr(Y, "columns") else Y
    if not hasattr(rows, "__len__") or len(rows) != len(X):
        raise ValueError(f"X holds {len(X):,} designs, so Y must hold as many responses, one per task.")
    designs = [_numbers(each, f"X[{k}]", "rows", "variables") for k, each in enumerate(X)]
    vectors, columns = [_numbers(each, f"Y[{k}]", "rows") for k, each in enumerate(rows)], _columns(X[0])
    for k, (design, response) in enumerate(zip(designs, vectors, strict=True)):
        if len(design) != len(response):
            raise ValueError(f"X[{k}] has {len(design):,} rows, but Y[{k}] has {len(response):,}.")
        if design.shape[1] != designs[0].shape[1] or _columns(X[k]) != columns:
            raise ValueError(f"X[{k}] does not have the same columns as X[0]; every task needs the same variables.")
    return Tasks(vectors, designs), columns


def _is_one_per_task(X: Any) -> bool:
    try:
        return isinstance(X, list | tuple | np.ndarray) and np.ndim(X[0]) == 2
    except (IndexError, ValueError):
        return False


def _columns(table: Any) -> list[str] | None:
    return [str(each) for each in table.columns] if hasattr(table, "columns") else None


def _numbers(values: Any, name: str, *axes: str) -> Floats:
    shape = f"({', '.join(axes)})"
    try:
        array = values.to_numpy(float, na_value=np.nan) if hasattr(values, "iloc") else np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold only numbers, laid out as {shape} with none left short.") from None
    if array.ndim != len(axes) or not array.size:
        raise ValueError(f"{name} must be {shape}, but its shape is {array.shape}.")
    if (unusable := ~(np.abs(array) < _LARGEST)).any():
        first = ", ".join(map(str, np.argwhere(unusable)[0]))
        raise ValueError(
            f"{name} has missing or infinite values in {unusable.sum():,} of its cells, the first at [{first}]; "
            "drop or fill them."
        )
    return array
