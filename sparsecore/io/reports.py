"""A fitted model as tables, and tables as CSV that is safe to open in a spreadsheet."""

import pandas as pd

from sparsecore.estimators.base import SparseEstimator


def coefficient_table(model: SparseEstimator) -> pd.DataFrame:
    """In the order of the columns, with the ends of each 95% interval."""
    lower, upper = model.coef_interval().T
    summary = {"mean": model.coef_, "std": model.coef_std_, "inclusion": getattr(model, "inclusion_", None)}
    return pd.DataFrame({"feature": model.feature_names_in_, **summary, "lower": lower, "upper": upper})


def group_table(model: SparseEstimator) -> pd.DataFrame:
    """Under a continuous prior the inclusion column is empty, here and for the coefficients."""
    groups, summary = model.groups_, {"inclusion": getattr(model, "group_inclusion_", None)}
    return pd.DataFrame({"group": groups.names, "size": [*map(len, groups)], **summary, "effect": model.group_effect_})


def to_csv(table: pd.DataFrame) -> bytes:
    """A spreadsheet would run a name such as =A1 as a formula; a leading apostrophe keeps it text."""
    guarded = table.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    return guarded.to_csv(index=False, float_format="%.6g", lineterminator="\n").encode()
