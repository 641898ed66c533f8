"""A look at one set: its genes across the samples, and the sets that explain it away."""

import numpy as np

from sparsecore.plots.modules import across_samples
from sparsecore.reports.wording import count
from sparsecore.views.discover.finding import Settings, found_by, independent_p_values, samples_of
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Parts, Table, Text
from sparsecore.views.wording import plain

_LABELS = {
    "group": "Other set",
    "inclusion": "Probability",
    "shared": "Members in common",
    "share": "Share of the signal that it holds",
}


def set_names(settings: Settings, host: Host) -> list[str]:
    """Every set, and none for a graph. For a table the selected ones lead, and for scores the ones explained away."""
    found = found_by(settings, host)
    if not found._has_sets or not found.groups:
        return []
    is_on = found._listed_by > 0.5
    if samples_of(settings, host):
        order = np.lexsort([independent_p_values(settings, host), ~is_on])
    else:
        order = np.lexsort([found.summary("groups")["p_value"], is_on])
    return [found.groups.names[each] for each in order]


def one_set(settings: Settings, host: Host) -> Parts:
    if not (names := set_names(settings, host)):
        return
    found, name = found_by(settings, host), settings.examined or names[0]
    table = found.summary("groups")
    own, others = table.iloc[position := list(table.index).index(name)], found.explained_by(name)
    if (samples := samples_of(settings, host)) and own["size"]:
        p_value = independent_p_values(settings, host)[position]
        answer = (
            f"**A test that takes genes as independent gives {plain(name)} p = {p_value:.2g}.** Allowing for how they "
            f"move together, and for the other sets, its probability is {own['inclusion']:.2f}."
        )
        caption = (
            "Each row is a gene, and each column a sample. A real difference changes colour at the black line. Stripes "
            "that run down whole columns are noise that the genes share."
        )
        alt = "The set's genes with the largest scores, across the samples of both classes"
        yield Chart("samples", across_samples(found, samples, position), alt, caption, answer)
    verdict = (
        f"{plain(name)} has {count(int(own['hits']), 'hit')} among {count(int(own['size']), 'member')} "
        f"(p = {own['p_value']:.2g}), and a probability of {own['inclusion']:.2f}."
    )
    if others.empty or own["inclusion"] > 0.9 or others["share"].max() < 0.2:
        rival = "No other set explains it away."
    else:
        rival = f"Of its members that are on, {plain(others.index[0])} holds {others['share'].iloc[0]:.0%}."
    yield Text(rival if samples else f"{verdict} {rival}")
    if not others.empty:
        rivals = others.head(6).sort_values("inclusion", ascending=False, kind="stable").reset_index()
        bars = [_LABELS["inclusion"], _LABELS["share"]]
        yield Table("rivals", rivals.rename(columns=_LABELS), is_data=True, probabilities=bars)
