"""From a table of samples, their two classes and any covariates to what is compared, with a note of each change."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import orth

from sparsecore.arrays import Floats, Mask
from sparsecore.limits import MAX_COLUMNS, MAX_SAMPLES, check_limit

FEWEST_IN_A_CLASS, _FEWEST_DEGREES = 3, 2
_COUNTS_REACH, _INTENSITIES_REACH = 30, 100  # values that stay below these are ratings, or are in logs already
_SKEW = 1.3  # the mean over the median, at which values that are not in logs begin
_GENES_TO_NORMALISE, _FEWEST_READS = 50, 5


@dataclass(frozen=True, eq=False)
class Samples:
    """``values`` has a row for each sample. Only the genes that are ``tested`` get a score."""

    values: pd.DataFrame
    tested: Mask
    is_named: bool
    in_second: Mask
    classes: tuple[str, str]
    covariates: Floats  # orthonormal columns, which span the constant too
    notes: tuple[str, ...]

    @classmethod
    def of(cls, table: Any, condition: Any, covariates: Any = None) -> Samples:
        if np.ndim(table) != 2:
            raise ValueError(
                "With a condition, give a table that has a row for each sample and a column for each gene."
            )
        frame, notes = pd.DataFrame(table), list[str]()
        check_limit(frame.shape[1], MAX_COLUMNS, "The table", "columns")
        is_named = not frame.columns.equals(pd.RangeIndex(frame.shape[1]))
        labels = _beside(frame, condition, "condition")
        check_limit(len(frame), MAX_SAMPLES, "The table", "samples")
        others = pd.DataFrame(index=labels.index) if covariates is None else _beside(frame, covariates, "covariates")
        in_second, classes = _classes(labels)
        basis = _basis(others, in_second)
        # A condition or a covariate that was taken from the table is no gene.
        taken = [name for name in (*labels, *others) if is_named and isinstance(name, str) and name in frame]
        genes = _genes(frame.drop(columns=taken), is_named, notes)
        values, tested = _normalised(genes, min(in_second.sum(), (~in_second).sum()), notes)
        left = values.to_numpy() - basis @ (basis.T @ values.to_numpy())
        varies = np.linalg.norm(left, axis=0) > 1e-9 * np.linalg.norm(values, axis=0)
        if n_constant := int(np.sum(tested & ~varies)):
            notes.append(f"Genes that do not vary, and so are not tested: {n_constant:,}.")
        if np.sum(tested & varies) < 2:
            raise ValueError("It takes at least two columns of numbers that vary from sample to sample.")
        given = f", allowing for {', '.join(map(str, others))}" if others.shape[1] else ""
        notes.append(
            f"Up means higher in the {in_second.sum():,} samples of '{classes[1]}' than in the "
            f"{(~in_second).sum():,} of '{classes[0]}'{given}."
        )
        return cls(values, tested & varies, is_named, in_second, classes, basis, tuple(notes))


def _beside(frame: pd.DataFrame, given: Any, what: str) -> pd.DataFrame:
    """Columns with a row for each sample, from their names in the table or from their values."""
    names = [given] if isinstance(given, str) else given if isinstance(given, list | tuple) else None
    if names is not None and all(isinstance(each, str) and each in frame for each in names):
        columns = frame[list(names)]
    elif isinstance(given, str):
        raise ValueError(f"The table has no column '{given[:60]}' for the {what}.")
    else:
        columns = pd.DataFrame(given)
    if len(columns) != len(frame):
        turn = " Its rows must be the samples, so transpose it." if len(columns) == frame.shape[1] else ""
        raise ValueError(f"The table has {len(frame):,} rows, and the {what} {len(columns):,}.{turn}")
    is_labelled = not any(each.index.equals(pd.RangeIndex(len(frame))) for each in (frame, columns))
    if not columns.index.equals(frame.index):
        if frame.index.is_unique and set(columns.index) == set(frame.index) and is_labelled:
            columns = columns.loc[frame.index]
        elif is_labelled:
            raise ValueError(f"The table and the {what} label their rows differently; give the same samples in both.")
    if (gaps := columns.replace([np.inf, -np.inf], np.nan).isna().any(axis=1)).any():
        raise ValueError(f"There is no value of the {what} in row {gaps.argmax() + 1}; leave that sample out.")
    return columns.reset_index(drop=True).infer_objects()


def _classes(labels: pd.DataFrame) -> tuple[Mask, tuple[str, str]]:
    if labels.shape[1] != 1:
        raise ValueError(f"The condition must be one column, not {labels.shape[1]}.")
    classes = pd.Categorical(labels.iloc[:, 0]).remove_unused_categories()
    # A bare 0 or 1 would say little.
    column = f"{labels.columns[0]} = " if isinstance(labels.columns[0], str) else ""
    names = [
        (each if isinstance(each, str) else f"{column}{each}".removesuffix(".0"))[:60] for each in classes.categories
    ]
    if len(names) != 2:
        raise ValueError(f"The condition must have two values, and has {len(names):,}: {', '.join(names[:4])}.")
    if (sizes := np.bincount(classes.codes)).min() < FEWEST_IN_A_CLASS:
        raise ValueError(
            f"Too few samples: each class needs at least {FEWEST_IN_A_CLASS}, and '{names[sizes.argmin()]}' has "
            f"{sizes.min()}."
        )
    return classes.codes == 1, (names[0], names[1])


def _basis(covariates: pd.DataFrame, in_second: Mask) -> Floats:
    columns = np.ones((len(in_second), 1))
    if covariates.shape[1]:
        numbers = pd.get_dummies(covariates, dtype=float).to_numpy(float)
        spreads = numbers.std(axis=0)
        columns = np.hstack(
            [columns, (numbers - numbers.mean(axis=0)) / np.where(np.ptp(numbers, axis=0), spreads, np.inf)]
        )
    basis = orth(columns, 1e-9)
    if len(in_second) - basis.shape[1] - 1 < _FEWEST_DEGREES:
        raise ValueError(
            f"Too few samples: with these covariates it takes at least {basis.shape[1] + 1 + _FEWEST_DEGREES}, and "
            f"there are {len(in_second)}."
        )
    if np.linalg.norm(in_second - basis @ (basis.T @ in_second)) < 1e-6:
        raise ValueError(
            f"The covariates ({', '.join(map(str, covariates))}) determine the condition, so their effects cannot be "
            "told apart."
        )
    return basis


def _genes(frame: pd.DataFrame, is_named: bool, notes: list[str]) -> pd.DataFrame:
    numbers = frame.infer_objects().select_dtypes(["number", "bool"])
    if len(words := frame.columns.difference(numbers.columns, sort=False)):
        notes.append(f"Columns left out because they are not numbers: {len(words):,}, such as '{str(words[0])[:60]}'.")
    names = [str(each).strip() if is_named else f"x{each}" for each in numbers]
    values = numbers.to_numpy(float, na_value=np.nan)
    if (gaps := ~np.isfinite(values).all(axis=0)).any():
        raise ValueError(
            f"Columns with missing or infinite cells: {gaps.sum():,}, such as '{names[gaps.argmax()][:60]}'; fill "
            "those cells, or leave those columns out."
        )
    genes = pd.DataFrame(values, columns=names)
    if n_repeats := int(genes.columns.duplicated().sum()):
        notes.append(f"Columns that repeat a name: {n_repeats:,}. Such a name gets their mean.")
        return genes.T.groupby(level=0, sort=False).mean().T
    return genes


def _normalised(genes: pd.DataFrame, n_smaller: int, notes: list[str]) -> tuple[pd.DataFrame, Mask]:
    """Counts and intensities go into logs, with each sample on the same scale. Anything else stays as it is."""
    values, tested = genes.to_numpy(), np.ones(genes.shape[1], bool)
    if not values.size or values.min() < 0:
        return genes, tested
    is_counts = np.mean((values % 1 == 0).all(axis=0)) > 0.5 and values.max() >= _COUNTS_REACH
    if not is_counts and (values.max() < _INTENSITIES_REACH or values.mean() < _SKEW * np.median(values)):
        return genes, tested
    what, done = "raw counts" if is_counts else "intensities or abundances", "put into log2"
    if genes.shape[1] >= _GENES_TO_NORMALISE:
        values, done = values / _size_factors(values)[:, None], f"normalised for each sample's size, and {done}"
    notes.append(f"The values look like {what}, so they were {done}.")
    if is_counts:
        tested = (values >= _FEWEST_READS).sum(axis=0) >= n_smaller / 2
        if not tested.all():
            notes.append(f"Genes with too few counts to test: {np.sum(~tested):,}.")
    return pd.DataFrame(np.log2(values + (is_counts or values.min() == 0)), columns=genes.columns), tested


def _size_factors(values: Floats) -> Floats:
    """Each sample's median ratio to the average one (Anders and Huber, 2010), over the better measured genes."""
    if (empty := ~values.any(axis=1)).any():
        raise ValueError(f"Every value is 0 in row {empty.argmax() + 1}; leave that sample out.")
    totals, means = values.sum(axis=1), values.mean(axis=0)
    usable = (values > 0).all(axis=0) & (means >= np.median(means))
    # Sparse counts have no genes that every sample holds.
    sizes = np.median(values[:, usable] / means[usable], axis=1) if usable.sum() >= 20 else totals
    return sizes / sizes.mean()
