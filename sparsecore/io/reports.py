"""A fitted model as tables, and tables as CSV that is safe to open in a spreadsheet."""

import pandas as pd

from sparsecore.estimators.base import SparseEstimator

SUMMARY_FILES = {"coefficients.csv": "variables", "groups.csv": "groups"}


def summary_files(model: SparseEstimator) -> dict[str, bytes]:
    """Each file's content, by its name."""
    return {name: to_csv(model.summary(of).reset_index()) for name, of in SUMMARY_FILES.items()}


def to_csv(table: pd.DataFrame, digits: int = 6) -> bytes:
    """A spreadsheet would run a name such as =A1 as a formula; a leading apostrophe keeps it text. A number stays."""
    guarded = table.replace(r"^(?![-+]?[\d.,]*([eE][-+]?\d+)?$)(?=[=+\-@\t\r])", "'", regex=True)
    return guarded.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n").encode()
