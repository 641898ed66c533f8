"""Your scores: which nodes, sets and modules are on, from one score for each node."""

import json
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from sparsecore.caveats import collected
from sparsecore.discovery.discovering import HELPS_FROM, discover
from sparsecore.discovery.result import Discovery
from sparsecore.experiments.planting import (
    Planted,
    benjamini_hochberg,
    planted_scores,
    power_and_false_share,
    two_sided,
)
from sparsecore.groups import Groups
from sparsecore.plots import modules as figures
from sparsecore.reports import discovery as findings
from sparsecore.reports.wording import count
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Download, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.scripts import Script, call
from sparsecore.views.wording import plain

EXAMPLES = {"Simulated network": "network", "Simulated gene sets": "sets"}
_ABOUT = {
    "network": "Simulated: three connected modules are planted on a graph, and each node has one noisy z-score.",
    "sets": "Simulated: three of 100 overlapping sets (★) are planted, and each gene has one noisy z-score.",
}
_MODEL = (
    r"u_g \sim \mathrm{Bernoulli}(\pi), \quad P(i \text{ on}) = 1 - (1 - \lambda)(1 - \rho \max_{g \ni i} u_g), \quad "
    r"z_i \sim \begin{cases} \mathcal N(0, 1) & \text{off} \\ "
    r"\sum_k w_k \mathcal N(\mu_k, s_k^2) & \text{on} \end{cases}"
)
_WORDS = (
    "This is the set cover prior with a leak λ, so that a stray score need not switch a group on. The rates and the "
    "weights w are learned from the scores. The false discovery rate of a list is its mean chance of being off."
)


@dataclass(frozen=True)
class Simulated:
    example: str = "network"
    strength: float = 2.5
    shuffled: bool = False
    seed: int = 0


@dataclass(frozen=True)
class OwnScores:
    """``identity`` tells these scores and groups from any others."""

    identity: object
    kind: str
    scores: pd.Series = field(compare=False, repr=False)
    groups: Groups | None = field(compare=False, repr=False)


@dataclass(frozen=True)
class Settings:
    """``examined`` is the name of the set whose rivals are listed; by default, the first that is explained away."""

    data: Simulated | OwnScores = field(default_factory=Simulated)
    fdr: float = 0.1
    null: str = "auto"
    examined: str | None = None

    @property
    def kind(self) -> str:
        return self.data.kind if isinstance(self.data, OwnScores) else "z"


def _source(settings: Settings, host: Host) -> Planted | OwnScores:
    if isinstance(data := settings.data, OwnScores):
        return data
    options = {"shuffled": data.shuffled, "random_state": data.seed}
    return host.cache("planted", 4).fetch(data, planted_scores, data.example, data.strength, **options)


@collected()
def _found(settings: Settings, host: Host) -> Discovery:
    source, tick = _source(settings, host), host.ticker("Passing messages")
    key = getattr(settings.data, "identity", settings.data), settings.null
    options = {"kind": settings.kind, "null": settings.null, "progress": lambda _: tick()}
    return host.cache("discoveries", 4).fetch(key, discover, source.scores, source.groups, **options)


def selection(settings: Settings, host: Host) -> Parts:
    source, found, fdr = _source(settings, host), _found(settings, host), settings.fdr
    about = _ABOUT[settings.data.example] if isinstance(settings.data, Simulated) else plain(" ".join(found.notes))
    yield Text("\n\n".join(map(plain, found.caveats)), "warning")
    on, groups_on = (source.on, source.groups_on) if isinstance(source, Planted) else (None, None)
    selected, has_sets = found.discoveries(fdr), found.groups is not None and not figures.is_graph(found)
    lists = {"selected": selected}
    if found.kind != "hit":
        lists["BH"] = benjamini_hochberg(two_sided((found.scores - found.null[0]) / found.null[1]), fdr)
    caption = f"Testing each node by itself (Benjamini–Hochberg) selects {len(lists['BH']):,}." if "BH" in lists else ""
    yield Numbers("nodes", {name: len(each) for name, each in lists.items()})
    if on is not None:
        (power, false), (plain_power, _) = (power_and_false_share(each, on) for each in lists.values())
        if on.any():
            caption = (
                f"This finds {power:.0%} of the nodes that are truly on, where testing each by itself "
                f"(Benjamini–Hochberg) finds {plain_power:.0%}."
            )
        caption += f" In truth {false:.0%} of the selection is false." if len(selected) else ""
        yield Numbers("power", {"selected": power, "BH": plain_power})
        yield Numbers("false_share", false)
    if has_sets:
        n_tested = len(benjamini_hochberg(found.summary("groups")["p_value"].to_numpy(), fdr))
        caption = (
            f"The usual over-representation test lists {count(n_tested, 'set')} at this false discovery rate. {caption}"
        )
        yield Numbers("sets", {"selected": len(found.discoveries(fdr, "groups")), "tested": n_tested})
    elif len(selected) > figures.MOST_NODES:
        caption += f" The {figures.MOST_NODES} likeliest are drawn."
    alt = "The leading sets, beside their p-values" if has_sets else "The selected nodes, and the edges among them"
    answer = f"**{plain(findings.headline(found, fdr))}** {caption}".strip()
    if has_sets or len(selected):
        yield Chart("found", figures.overview(found, fdr, on, groups_on), alt, about, answer)
    else:
        yield Text(answer, "answer")
        yield Text(about, "caption")
    yield Numbers("gain", found.gain)
    yield Python(lambda: _script(settings, found))


def main_picture(settings: Settings, host: Host) -> str:
    """With nothing selected on a graph, the fit to the scores is what there is to see."""
    return (
        "found" if set_names(settings, host) or len(_found(settings, host).discoveries(settings.fdr)) else "score_fit"
    )


def set_names(settings: Settings, host: Host) -> list[str]:
    """Every set, starting with those that the usual test likes and the model does not. It is empty for a graph."""
    found = _found(settings, host)
    if found.groups is None or figures.is_graph(found):
        return []
    table = found.summary("groups")
    return table.assign(is_on=table["inclusion"] > 0.5).sort_values(["is_on", "p_value"]).index.tolist()


def rivals(settings: Settings, host: Host) -> Parts:
    if not (names := set_names(settings, host)):
        return
    found, name = _found(settings, host), settings.examined or names[0]
    own, others = found.summary("groups").loc[[name]].iloc[0], found.explained_by(name)
    verdict = (
        f"{plain(name)} has {count(int(own['hits']), 'hit')} among {count(int(own['size']), 'member')} "
        f"(p = {own['p_value']:.2g}), and a probability of {own['inclusion']:.2f}."
    )
    if others.empty or own["inclusion"] > 0.9 or others["share"].max() < 0.2:
        yield Text(f"{verdict} No other set explains it away.")
    else:
        yield Text(
            f"{verdict} Of its members that are on, {plain(others.index[0])} holds {others['share'].iloc[0]:.0%}."
        )
    labels = {
        "group": "Other set",
        "inclusion": "Probability",
        "shared": "Members in common",
        "share": "Share of the signal that it holds",
    }
    if not others.empty:
        table = (
            others.head(6).sort_values("inclusion", ascending=False, kind="stable").reset_index().rename(columns=labels)
        )
        yield Table("rivals", table, is_data=True, probabilities=[labels["inclusion"], labels["share"]])


def fit(settings: Settings, host: Host) -> Parts:
    found = _found(settings, host)
    helps = ""
    if found.groups is not None:
        size = "The groups raise" if found.gain >= 0 else "The groups lower"
        helps = (
            f" {size} the log probability of each score given the rest by {abs(found.gain):.1f} in all; from a gain "
            f"of {HELPS_FROM:g} they count as a help."
        )
    if found.kind == "hit":
        yield Text("Does the model fit the scores?", "subheader")
        yield Text(
            f"A node is a hit with probability {found.weights[1]:.2f} if it is on, and {found.weights[0]:.3f} if it "
            f"is off.{helps}"
        )
    else:
        null = f"N({found.null[0]:.2g}, {found.null[1]:.2g}²)"
        caption = f"If the middle of the histogram does not follow the null, {null}, try another null.{helps}"
        alt, question = "The scores' histogram, under the fitted densities", "Does the model fit the scores?"
        yield Chart("score_fit", figures.score_fit(found), alt, caption, question=question)
    yield Folded("The model", [Text(_MODEL, "latex"), Text(_WORDS)])


def downloads(settings: Settings, host: Host) -> Parts:
    yield from Download.each_of(findings.FILES, partial(findings.files, _found(settings, host), settings.fdr))


def _script(settings: Settings, found: Discovery) -> Script:
    data, files = settings.data, {}
    if isinstance(data, Simulated):
        drawn = call(
            "experiments.planted_scores",
            repr(data.example),
            repr(data.strength),
            shuffled=data.shuffled,
            random_state=data.seed,
        )
        lines = [f"planted = {drawn}", "scores, groups = planted.scores, planted.groups"]
    else:
        content = [data.scores.tolist(), data.scores.index.tolist(), data.groups and data.groups.members]
        files = {"scores.json": lambda: json.dumps(content).encode()}
        lines = ["values, names, groups = json.loads(open('scores.json').read())", "scores = pd.Series(values, names)"]
    lines.append(f"found = {call('sc.discover', 'scores', 'groups', kind=settings.kind, null=settings.null)}")
    lines.append(f"numbers['selected'], numbers['gain'] = len(found.discoveries({settings.fdr!r})), found.gain")
    return Script(lines, {"selected": len(found.discoveries(settings.fdr)), "gain": found.gain}, files)


view = view_of(selection, rivals, fit, downloads)
