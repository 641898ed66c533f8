"""Built-in tables, each with its target and its groups."""

import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes

from sparsecore.experiments.problems import signal_problem
from sparsecore.groups import Groups
from sparsecore.io.datasets import Dataset, prepare


def _chain() -> Dataset:
    problem = signal_problem(random_state=0)
    table = pd.DataFrame(problem.X).rename(columns=lambda i: f"x{i + 1}").assign(y=problem.y)
    groups = {f"x{group[0] + 1} to x{group[-1] + 1}": table.columns[[*group]] for group in problem.groups}
    return prepare(table, "y", Groups(groups))


def _diabetes() -> Dataset:
    groups = {"person": ["age", "sex"], "body": ["bmi", "bp"], "cholesterol": ["s1", "s2", "s3", "s4"]}
    groups |= {"metabolic": ["bmi", "bp", "s3", "s5", "s6"]}
    return prepare(load_diabetes(as_frame=True, scaled=False).frame, "target", Groups(groups))


def _breast_cancer() -> Dataset:
    """Three statistics of ten measurements, grouped both ways."""
    bunch = load_breast_cancer(as_frame=True)
    grid = bunch.feature_names.reshape(3, 10)
    groups = dict(zip(("means", "errors", "worst values"), grid, strict=True))
    groups |= {column[0].removeprefix("mean "): column for column in grid.T}
    return prepare(bunch.data.assign(diagnosis=bunch.target_names[bunch.target]), "diagnosis", Groups(groups))


TABLES = {"Synthetic chain": _chain, "Diabetes": _diabetes, "Breast cancer": _breast_cancer}


def example_table(name: str) -> tuple[pd.DataFrame, pd.Series, Groups | None]:
    """Load a built-in table, as the app's Your data page fits it.

    Parameters
    ----------
    name : {"Synthetic chain", "Diabetes", "Breast cancer"}
        The first is a draw of §5.1's problem, and the others come with scikit-learn.

    Returns
    -------
    X : DataFrame
        The predictors.
    y : Series
        The target. For "Breast cancer" it has two classes.
    groups : Groups
        Groups of the columns of X.

    Examples
    --------
    >>> from sparsecore import experiments
    >>> X, y, groups = experiments.example_table("Diabetes")
    >>> X.shape
    (442, 10)
    """
    if name not in TABLES:
        raise ValueError(f"The built-in tables are {', '.join(map(repr, TABLES))}.")
    dataset = TABLES[name]()
    return dataset.X, dataset.y, dataset.groups
