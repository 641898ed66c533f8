"""A fitted model as tables, and tables as CSV that is safe to open in a spreadsheet."""

import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.estimators.decisions import DecidingEstimator

SUMMARY_FILES = {"coefficients.csv": "variables", "groups.csv": "groups"}


def summary_files(model: DecidingEstimator) -> dict[str, bytes]:
    """Each file's content, by its name."""
    return {name: to_csv(model.summary(of).reset_index()) for name, of in SUMMARY_FILES.items()}


def signal_file(table: pd.DataFrame, column: str, estimate: Floats, std: Floats) -> bytes:
    """The table with the column denoised and its uncertainty added. The other columns keep every digit."""
    return to_csv(table.assign(**{column: estimate, f"{column}_std": std}), digits=15)


def to_csv(table: pd.DataFrame, digits: int = 6) -> bytes:
    """A spreadsheet would run a name such as =A1 as a formula; a leading apostrophe keeps it text."""
    guarded = table.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    return guarded.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n").encode()
