"""Your scores: which nodes, sets and modules are on, from one score for each node or from the samples."""

import json
from collections.abc import Generator
from functools import partial

import pandas as pd
from scipy.special import ndtr

from sparsecore.discovery.discovering import HELPS_FROM
from sparsecore.discovery.modules import MOST_IN_A_MODULE
from sparsecore.discovery.result import Discovery
from sparsecore.discovery.scores import SIDES
from sparsecore.experiments.planting import Planted, benjamini_hochberg, power_and_false_share, two_sided
from sparsecore.io.source import brief
from sparsecore.plots import modules as figures
from sparsecore.reports import discovery as findings
from sparsecore.reports.wording import count
from sparsecore.views.discover.chosen_set import one_set
from sparsecore.views.discover.finding import (
    OwnScores,
    Settings,
    Simulated,
    found_by,
    independent_p_values,
    options_of,
    plain_scores,
    samples_of,
    source_of,
)
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Download, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.scripts import Script, call
from sparsecore.views.wording import plain

_ABOUT = {
    "network": "Simulated: three connected modules are planted on a graph, and each node has one noisy z-score.",
    "sets": "Simulated: three of 100 overlapping sets (★) are planted, and each gene has one noisy z-score.",
    "table": "Simulated: 24 samples, in which related genes move together. Three sets (★) differ between the classes.",
}
_SET_LABELS = {
    "group": "Set",
    "inclusion": "Probability",
    "direction": "Direction",
    "leading": "Leading genes",
    "stands_in_for": "Stands in for",
}
_MODEL = (
    r"u_g \sim \mathrm{Bernoulli}(\pi), \quad P(i \text{ on}) = 1 - (1 - \lambda)(1 - \rho \max_{g \ni i} u_g), \quad "
    r"z_i \sim \begin{cases} \mathcal N(0, 1) & \text{off} \\ "
    r"\sum_k w_k \mathcal N(\mu_k, s_k^2) & \text{on} \end{cases}"
)
_WORDS = (
    "This is the set cover prior with a leak λ, so that a stray score need not switch a group on. The rates and the "
    "weights w are learned from the scores."
)
_NEIGHBOURS = (
    "A node is off, up or down. With some chance it copies one of its neighbours, so what counts is the share of them "
    "that go each way, and not their number. That chance, and the sizes of the effects, are learned from the scores."
)
_SIGNED_SETS = (
    "This is set cover in which each set that is on has a direction, and a share of its genes that follow it. A set's "
    "evidence is discounted by how much its genes move together within the classes."
)
_OF_SAMPLES = (
    "Each gene's score is a t statistic, less the noise that many genes share. The samples are then mixed at random, "
    "many times, and nothing is surer than the share of those mixtures that show less."
)
_RATE = "The false discovery rate of a list is its mean chance of being off."


def _beside_plain_tests(settings: Settings, host: Host) -> Generator[Numbers, None, str]:
    """Returns what the usual tests make of the same data, in words."""
    source, found, fdr = source_of(settings, host), found_by(settings, host), settings.fdr
    lists, words = {"selected": found.discoveries(fdr)}, ""
    if found.kind != "hit":
        z, side = plain_scores(settings, host), SIDES[settings.alternative] * found._has_signs
        lists["BH"] = benjamini_hochberg(ndtr(-side * z) if side else two_sided(z), fdr)
        words = f"Testing each node by itself (Benjamini–Hochberg) selects {len(lists['BH']):,}."
    yield Numbers("nodes", {name: len(each) for name, each in lists.items()})
    if isinstance(source, Planted):
        (power, false), (plain_power, _) = (power_and_false_share(each, source.on) for each in lists.values())
        if source.on.any():
            words = (
                f"This finds {power:.0%} of the nodes that are truly on, where testing each by itself "
                f"(Benjamini–Hochberg) finds {plain_power:.0%}."
            )
        words += f" In truth {false:.0%} of the selection is false." if len(lists["selected"]) else ""
        yield Numbers("power", {"selected": power, "BH": plain_power})
        yield Numbers("false_share", false)
    if not found._has_sets:
        return words
    if source.condition is None:
        test, p_values = "The usual over-representation test", found.summary("groups")["p_value"].to_numpy()
    else:
        test, p_values = "A test that takes genes as independent", independent_p_values(settings, host)
    n_tested = len(benjamini_hochberg(p_values, fdr))
    yield Numbers("sets", {"selected": len(found.discoveries(fdr, "groups")), "tested": n_tested})
    return f"{words} {test} lists {count(n_tested, 'set')}."


def selection(settings: Settings, host: Host) -> Parts:
    source, found, fdr = source_of(settings, host), found_by(settings, host), settings.fdr
    notes = (*getattr(source, "notes", ()), *found.notes)
    about = _ABOUT[settings.data.example] if isinstance(settings.data, Simulated) else plain(" ".join(notes))
    yield Text("\n\n".join(map(plain, found.caveats)), "warning")
    compared = yield from _beside_plain_tests(settings, host)
    if (samples := samples_of(settings, host)) and len(found.discoveries(fdr, "groups")) and found._has_sets:
        compared = f"Up is higher in “{plain(samples.classes[1])}”. {compared}"
    answer = f"**{plain(findings.headline(found, fdr))}** {compared}".strip()
    if main_picture(settings, host) == "found":
        truth = (source.on, source.groups_on) if isinstance(source, Planted) else (None, None)
        alt = "The leading sets, beside their p-values" if found._has_sets else "One module, and the edges in it"
        caption = about if found._has_sets else f"{_drawn(settings, found)} {about}"
        yield Chart("found", figures.overview(found, fdr, settings.module, *truth), alt, caption, answer)
    else:
        yield Text(answer, "answer")
        yield Text(about, "caption")
    yield Numbers("gain", found.gain)
    yield Python(lambda: _script(settings, source, found))


def _drawn(settings: Settings, found: Discovery) -> str:
    modules = found.modules(settings.fdr)
    size = len(modules[settings.module - 1] if modules else found.discoveries(settings.fdr))
    what = f"This is module {settings.module} of {len(modules):,}." if modules else "No selected nodes are joined."
    cut = f" The likeliest {MOST_IN_A_MODULE} of {size:,} nodes are drawn." if size > MOST_IN_A_MODULE else ""
    return f"{what}{cut} A node is on if it has a real effect, and a larger dot has more evidence of one."


def main_picture(settings: Settings, host: Host) -> str:
    """With nothing selected on a graph, the fit to the scores is what there is to see."""
    found = found_by(settings, host)
    return "found" if found._has_sets or len(found.discoveries(settings.fdr)) else "score_fit"


def module_names(settings: Settings, host: Host) -> list[str]:
    found = found_by(settings, host)
    rows = () if found._has_sets else findings.module_table(found, settings.fdr).itertuples()
    return [f"{number}: {len(names)} nodes, the strongest {brief(names[0], 20)}" for number, _, names in rows]


def listing(settings: Settings, host: Host) -> Parts:
    """The selected sets, or else the modules."""
    found = found_by(settings, host)
    if not (sets := findings.selected_sets(found, settings.fdr)).empty:
        table = sets.reset_index()[list(_SET_LABELS)].rename(columns=_SET_LABELS)
        caption = "A set stands in for those whose signal it holds, and which it so explains away."
        yield Table("sets", table, caption, is_data=True, probabilities=["Probability"])
    elif not found._has_sets and not (modules := findings.module_table(found, settings.fdr)).empty:
        columns = {"Module": modules.index, "Nodes": modules["variable"].map(len), "Direction": modules["direction"]}
        table = pd.DataFrame(columns | {"Members, by effect": modules["variable"].map("; ".join)})
        yield Table("modules", table, "Tick a row to draw that module." if len(table) > 1 else "", is_data=True)


def fit(settings: Settings, host: Host) -> Parts:
    found = found_by(settings, host)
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
    is_graph, is_table = found.groups is not None and not found._has_sets, samples_of(settings, host) is not None
    if is_graph and found.kind != "hit":
        model = [Text(_NEIGHBOURS)]
    else:
        model = [Text(_SIGNED_SETS)] if is_table and found.groups else [Text(_MODEL, "latex"), Text(_WORDS)]
    yield Folded("The model", [*model, Text(_OF_SAMPLES if is_table else ""), Text(_RATE)])


def downloads(settings: Settings, host: Host) -> Parts:
    yield from Download.each_of(findings.FILES, partial(findings.files, found_by(settings, host), settings.fdr))


def _script(settings: Settings, source: Planted | OwnScores, found: Discovery) -> Script:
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
    elif data.condition is not None:
        files = {
            "table.json": lambda: data.scores.to_json(orient="split", double_precision=15).encode(),
            "groups.json": lambda: json.dumps(data.groups and data.groups.members).encode(),
        }
        lines = [
            "table = json.loads(open('table.json').read())",
            "scores = pd.DataFrame(table['data'], columns=table['columns'])",
            "groups = json.loads(open('groups.json').read())",
        ]
    else:
        content = [data.scores.tolist(), data.scores.index.tolist(), data.groups and data.groups.members]
        files = {"scores.json": lambda: json.dumps(content).encode()}
        lines = ["values, names, groups = json.loads(open('scores.json').read())", "scores = pd.Series(values, names)"]
    options = options_of(settings, source)
    condition = (
        ["condition=planted.condition"]
        if isinstance(data, Simulated) and options.pop("condition", None) is not None
        else []
    )
    lines.append(f"found = {call('sc.discover', 'scores', 'groups', *condition, **options)}")
    lines.append(f"numbers['selected'], numbers['gain'] = len(found.discoveries({settings.fdr!r})), found.gain")
    return Script(lines, {"selected": len(found.discoveries(settings.fdr)), "gain": found.gain}, files)


view = view_of(selection, listing, one_set, fit, downloads)
