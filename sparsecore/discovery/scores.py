"""From scores as people have them to z-scores or hits, with a sentence on all that was changed or looks wrong."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from sparsecore.arrays import Floats
from sparsecore.discovery.likelihoods import LARGEST_Z
from sparsecore.discovery.nulls import ENOUGH, NULLS, automatic_null, central_gaussian
from sparsecore.inference.z_scores import T_NAMES, size_of_p, z_of_t
from sparsecore.limits import MAX_SCORES, check_limit

KINDS = ("z", "p", "hit")
SIDES = {"two-sided": 0, "greater": 1, "less": -1}
_ENOUGH_TO_JUDGE = 20
_FOLD_CHANGE = re.compile(r"log.*(fc|fold)|fold.?change|^lfc$", re.IGNORECASE)
_ADJUSTED = re.compile(r"adj|fdr|^q.?val", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Scores:
    """``values`` are z-scores, their sizes where two-sided p-values were given, or hits. A missing one is NaN."""

    names: tuple[str, ...]
    values: Floats
    is_named: bool
    null: tuple[float, float]  # its mean and standard deviation
    notes: list[str]
    doubts: list[str]

    @classmethod
    def of(cls, scores: ArrayLike | pd.Series, kind: str, null: str, df: float | None, alternative: str) -> Scores:
        if kind not in KINDS or null not in NULLS:
            raise ValueError(f"kind must be one of {', '.join(KINDS)}, and null one of {', '.join(NULLS)}.")
        if alternative not in SIDES or (kind == "hit" and SIDES[alternative]):
            raise ValueError(f"alternative must be one of {', '.join(SIDES)}, and hits have no sides.")
        notes, given = [*filter(None, [getattr(scores, "attrs", {}).get("source")])], _as_series(scores)
        if kind == "z" and (df is not None or re.sub(r"[\W_]", "", str(given.name)).lower() in T_NAMES):
            given = z_of_t(given, df, given.name)
        is_named = isinstance(scores, pd.Series | dict) and not given.index.equals(pd.RangeIndex(len(given)))
        names = [str(each).strip() if isinstance(scores, pd.Series | dict) else f"x{each}" for each in given.index]
        if kind == "p":
            doubts = _doubts_about_p(given.dropna(), bool(SIDES[alternative]))
        else:
            doubts = (_doubts_about_z if kind == "z" else _doubts_about_hits)(given.dropna())
        values = pd.Series(_as_z(given.to_numpy(), kind, SIDES[alternative], notes), names)
        if n_repeats := int(values.index.duplicated().sum()):
            # The largest of several would be large by chance, while their mean is never wider than the null.
            values = values.groupby(level=0, sort=False).agg("max" if kind == "hit" else "mean")
            treatment = "is a hit if any of its rows is" if kind == "hit" else "gets the mean of its z-scores"
            notes.append(f"Rows that repeat a name: {n_repeats:,}. Such a name {treatment}.")
        if n_missing := int(values.isna().sum()):
            notes.append(f"Missing scores: {n_missing:,}. Those nodes are unobserved, and are never selected.")
        seen = values.dropna().to_numpy()
        fitted = (0.0, 1.0) if kind == "hit" else _null(seen, has_signs(seen, kind, alternative), null, notes, doubts)
        return cls(tuple(values.index), values.to_numpy(), is_named, fitted, notes, doubts)


def has_signs(values: Floats, kind: str, alternative: str) -> bool:
    """Many z-scores with none negative can only be sizes."""
    if kind != "z":
        return bool(SIDES[alternative])
    return bool((values < 0).any() or np.count_nonzero(~np.isnan(values)) < _ENOUGH_TO_JUDGE)


def of_samples(z: pd.Series, notes: Sequence[str], null: str, alternative: str) -> Scores:
    """For z-scores that were computed here, whose kind is in no doubt."""
    read = Scores.of(z, "z", null, None, alternative)
    return replace(read, notes=[*notes, *(each for each in read.notes if each.startswith("Correlation"))], doubts=[])


def _as_series(scores: ArrayLike | pd.Series) -> pd.Series:
    if isinstance(scores, pd.DataFrame):
        raise ValueError(
            "Give one column of the table as the scores, by name, or give a table of samples with its condition."
        )
    check_limit(len(scores) if isinstance(scores, dict) else np.size(scores), MAX_SCORES, "The list", "scores")
    try:
        given = pd.Series(scores if isinstance(scores, pd.Series | dict) else np.ravel(scores)).astype(float)
    except (TypeError, ValueError):
        raise ValueError(
            "Scores must be numbers. For a list of hits, give True or False for every name that was tested."
        ) from None
    if given.count() < 2:
        raise ValueError("It takes at least two scores that are not missing.")
    return given


def _as_z(values: Floats, kind: str, side: int, notes: list[str]) -> Floats:
    z = values
    if kind == "p":
        z = -side * ndtri(np.minimum(values, 1 - 0.5 / len(values))) if side else size_of_p(values)
    if n_extreme := int(np.sum(np.abs(z) > LARGEST_Z)):
        which = "p-values of 0, or next to it" if kind == "p" else f"Scores beyond ±{LARGEST_Z:g}"
        notes.append(f"{which}: {n_extreme:,}. They count as a z-score of size {LARGEST_Z:g}.")
    return np.clip(z, -LARGEST_Z, LARGEST_Z)


def _doubts_about_z(z: pd.Series) -> list[str]:
    if _FOLD_CHANGE.search(str(z.name)):
        return [
            f"'{z.name}' is named as a fold change, which is not a z-score; give the test statistic or the p-value."
        ]
    if len(z) >= _ENOUGH_TO_JUDGE and z.between(0, 1).all():
        meant = "hits" if z.isin([0, 1]).all() else "p-values"
        return [f"Every score is from 0 to 1, so they look like {meant}; if so, choose that kind."]
    if len(z) >= _ENOUGH_TO_JUDGE and z.min() >= 0:
        return [
            "No score is negative, as half of all z-scores would be, so they are taken as the sizes of z-scores. If "
            "they are −log p-values or fold changes, give the p-values."
        ]
    return []


def _doubts_about_p(p: pd.Series, is_one_sided: bool) -> list[str]:
    if not p.between(0, 1).all():
        raise ValueError(
            f"p-values lie from 0 to 1, and these run from {p.min():.3g} to {p.max():.3g}; check the kind."
        )
    # Raw p-values are level or fall towards 1. Adjusting piles them up near the top, in runs of equal values.
    inner = p[(p > 0.05) & (p < 1)]
    is_tied = len(inner) >= ENOUGH and inner.nunique() < 0.5 * len(inner) and (inner.round(4) != inner).any()
    is_piled = len(p) >= ENOUGH and not is_one_sided and (p > 0.5).sum() > 2 * p.between(0.05, 0.5).sum()
    if _ADJUSTED.search(str(p.name)) or is_tied or is_piled:
        return ["These look like adjusted p-values, or those of a discrete test, which hide signal; give the raw ones."]
    return []


def _doubts_about_hits(hits: pd.Series) -> list[str]:
    if not hits.isin([0, 1]).all():
        raise ValueError("Hits must be True or False, or 1 or 0; for other scores, choose another kind.")
    if hits.nunique() < 2:
        raise ValueError("Give the whole universe, with True for each hit and False for the rest; these are all alike.")
    return []


def _null(z: Floats, is_signed: bool, null: str, notes: list[str], doubts: list[str]) -> tuple[float, float]:
    if len(z) < ENOUGH:
        if null == "empirical":
            raise ValueError(f"It takes {ENOUGH} scores to fit an empirical null, and there are {len(z)}.")
        return 0.0, 1.0
    (mean, sd), slack = central_gaussian(z, is_signed=is_signed), 5 / np.sqrt(len(z))
    if is_signed and sd < 0.85 - slack and not doubts:
        doubts.append(
            f"The central scores have a spread of {sd:.2g}, where z-scores have 1. They may be fold changes, which "
            "hide signal; give the test statistic or the p-value."
        )
    if null == "empirical":
        return mean, max(sd, 1.0)
    used = automatic_null(z, is_signed=is_signed) if null == "auto" else (0.0, 1.0)
    if abs(used[0]) >= 0.05 or used[1] >= 1.05:
        notes.append(
            f"Correlation can widen scores by chance, so those with no real effect are taken to have the mean "
            f"{used[0]:.2f} and the spread {used[1]:.2f}, in place of 0 and 1."
        )
    if sd > (1.15 + slack) * used[1] or abs(mean - used[0]) > 0.2 + slack:
        doubts.append(
            f"The central z-scores have the mean {mean:.2f} and the spread {sd:.2f}, where the null has {used[0]:.2g} "
            f"and {used[1]:.2g}. Either much is on, or the null is wrong and discoveries are inflated; try the "
            "empirical null."
        )
    return used
