"""A fit's answer: what is selected, and what the data cannot tell apart."""

from dataclasses import dataclass

import pandas as pd

from sparsecore.arrays import Callback
from sparsecore.catalogue.card import Card
from sparsecore.caveats import collected
from sparsecore.estimators.group_verdict import NO_VERDICT
from sparsecore.estimators.selection import CredibleSet
from sparsecore.experiments.own_data import Model
from sparsecore.io.datasets import Dataset
from sparsecore.io.reports import to_csv
from sparsecore.io.source import brief
from sparsecore.reports.wording import count, series

FILES = ("selected.csv", "credible_sets.csv")
METHOD_NAMES = {
    "ep": "expectation propagation",
    "amp": "approximate message passing",
    "gibbs": "the sampler",
    "exact": "enumeration",
}
_FAVOURITE = 0.8  # a probability
_MOST_NAMED, _MOST_SETS = 8, 3
_MOST_CELLS_TO_SAMPLE = 2_000_000


@dataclass(frozen=True, eq=False)
class Sets:
    """The credible sets of "groups" and of "variables". None if they were not looked for."""

    by_kind: dict[str, list[CredibleSet]] | None
    trouble: str | None = None  # with a run of the sampler that was made for them

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            (kind, number, name, each.probability)
            for kind, sets in (self.by_kind or {}).items()
            for number, each in enumerate(sets, 1)
            for name in each.names
        ]
        return pd.DataFrame(rows, columns=["of", "set", "member", "probability"])


def _kinds(model: Model) -> tuple[str, ...]:
    if not model.prior_.is_binary:
        return ()
    return ("groups", "variables") if model.prior_.structure else ("variables",)


def sets_of(model: Model, n_rows: int, tick: Callback = lambda: None) -> Sets:
    """A fit by another method gets a run of the sampler, unless the table is so large that this would dwarf the fit."""
    if model.method_ != "gibbs" and n_rows * model.n_features_in_ > _MOST_CELLS_TO_SAMPLE:
        return Sets(None)
    with collected() as caveats:
        found = {kind: model.credible_sets(of=kind, progress=tick) for kind in _kinds(model)}
    troubles = [each for each in caveats if each not in model.caveats()]
    return Sets(found, f"The credible sets took a run of the sampler. {troubles[0]}" if troubles else None)


def unused_groups(card: Card, dataset: Dataset) -> str:
    """Empty, unless there are groups that the prior ignores."""
    if card.takes_groups or dataset.groups is None:
        return ""
    return f"{card.title} treats each variable alone, so the groups are not used; set cover would use them."


def warnings_of(model: Model, sets: Sets) -> list[str]:
    return [*model.caveats(), sets.trouble] if sets.trouble else model.caveats()


def selected(model: Model, fdr: float) -> pd.DataFrame:
    rows = [
        (kind, name, inclusion)
        for kind in _kinds(model)
        for name, inclusion in model.summary(kind)["inclusion"].iloc[model.discoveries(fdr, kind)].items()
    ]
    return pd.DataFrame(rows, columns=["of", "name", "inclusion"])


def files(model: Model, sets: Sets, fdr: float) -> dict[str, bytes]:
    return dict(zip(FILES, map(to_csv, (selected(model, fdr), sets.table)), strict=True))


def _clear_of_zero(model: Model) -> list[str]:
    table = model.summary()
    return table.index[(table["lower"] > 0) | (table["upper"] < 0)].tolist()


def has_findings(model: Model, sets: Sets, fdr: float) -> bool:
    """Whether anything stands out. If not, the first of a ranking is first by chance."""
    if not model.prior_.is_binary:
        return bool(_clear_of_zero(model))
    return not (selected(model, fdr).empty and sets.table.empty)


def selection(model: Model, fdr: float) -> list[str]:
    """A headline, and then a line for the groups and one for the variables."""
    if not model.prior_.is_binary:
        names = [brief(each) for each in _clear_of_zero(model)]
        clear = (
            f"The 95% interval excludes zero for {series(names, _MOST_NAMED)}."
            if names
            else "Every 95% interval holds zero."
        )
        return ["This prior sets no coefficient to zero, so it selects nothing.", clear]
    table, share = selected(model, fdr), f"{100 * fdr:g}%"
    if table.empty:
        return [f"Nothing is selected at a false discovery rate of {share}: no one group or variable is likely enough."]
    lines = [f"Selected, with at most {share} of each list expected to be false (probabilities in brackets):"]
    for kind in _kinds(model):
        names = [f"{brief(row.name)} ({row.inclusion:.2f})" for row in table[table["of"] == kind].itertuples()]
        noun = kind.removesuffix("s")
        lines.append(f"{count(len(names), noun)}: {series(names, _MOST_NAMED)}." if names else f"No {noun}.")
    return lines


def _undecided(model: Model, kind: str, found: CredibleSet) -> str:
    inclusion = model.summary(kind)["inclusion"].iloc[sorted(found.members)]
    inclusion = inclusion.round(10).sort_values(ascending=False, kind="stable")  # exact twins keep their order
    names, sure = [brief(name) for name in inclusion.index], f"({found.probability:.2f})"
    if inclusion.iloc[0] > _FAVOURITE and inclusion.iloc[1] < 0.5:
        return f"At least one of the {kind} {series(names, _MOST_NAMED)} matters {sure}, and it is probably {names[0]}."
    return f"The data cannot tell apart the {kind} {series(names, _MOST_NAMED)}: at least one of them matters {sure}."


def remarks(model: Model, sets: Sets) -> list[str]:
    """Whether the groups helped, unless that is among the warnings, and what the data cannot tell apart."""
    verdict = model.group_verdict()
    return [*([] if verdict in (NO_VERDICT.sentence, *model.caveats()) else [verdict]), *ambiguities(model, sets)]


def ambiguities(model: Model, sets: Sets) -> list[str]:
    """A line for each credible set that has several members."""
    if sets.by_kind is None:
        return ["To see what the data cannot tell apart, fit by the sampler, which is slow on a table of this size."]
    lines = []
    for kind, found in sets.by_kind.items():
        several = [each for each in found if len(each.members) > 1]
        lines += [_undecided(model, kind, each) for each in several[:_MOST_SETS]]
        if len(several) > _MOST_SETS:
            lines.append(f"The same holds for {count(len(several) - _MOST_SETS, 'more set')} of {kind}.")
    if not lines and any(sets.by_kind.values()):
        return ["No set of lookalikes was found that the data cannot tell apart."]
    return lines
