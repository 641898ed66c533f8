"""Your data: fit a table with nothing to tune, and see whether to trust the answer."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from sparsecore.experiments.own_data import Model, group_scores, hyperparameters, model_for, value_of
from sparsecore.io.reports import SUMMARY_FILES, summary_files
from sparsecore.io.source import brief
from sparsecore.plots import rankings as figures
from sparsecore.priors.base import Parameter
from sparsecore.reports import fit as answer
from sparsecore.reports.wording import count, series
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Download, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.scripts import Script, model_lines, reading_table
from sparsecore.views.wording import formulas, in_sentence, plain, title_of
from sparsecore.views.your_data import checks, leaning
from sparsecore.views.your_data.fits import (
    CHAIN_TABLE,
    FIRST_TABLE,
    SENSITIVITY,
    Data,
    Settings,
    built_in,
    credible_sets,
    fitted_model,
    is_slow,
    model_by,
    refit,
)

__all__ = ["CHAIN_TABLE", "FIRST_TABLE", "Data", "Settings", "built_in", "is_slow", "view"]
_ABOUT = {
    FIRST_TABLE: "Real patients. The target is how far their diabetes advanced in a year; s1 to s6 are blood tests.",
    "Breast cancer": "Real biopsies, measured from images of their cells.",
}
_NO_PROBABILITIES = "This prior sets none to zero, so it has no inclusion probabilities."
_MATTERS = 0.1  # a change in a probability, or as a share of an effect
_COMPARED = ("spike-slab", "set-cover", "group-counting", "markov-field")


def report(settings: Settings, host: Host) -> Parts:
    dataset = settings.data.dataset
    task = "tell apart the two classes of" if dataset.has_classes else "predict"
    sizes = f"{count(len(dataset.y), 'sample')} of {count(dataset.X.shape[1], 'variable')}"
    about = [text for name, text in _ABOUT.items() if name == settings.data.identity]
    yield Text(
        " ".join([*about, f"{sizes}, to {task} {plain(dataset.y.name)}.", *map(plain, dataset.notes)]), "caption"
    )
    yield Text(answer.unused_groups(settings.prior, dataset), "warning")


def _headline(model: Model, has_findings: bool, fdr: float) -> str:
    if not has_findings:
        return "**Nothing stands out,** so the order here may be chance."
    if not model.prior_.is_binary:
        leader = plain(model.groups_.names[int(group_scores(model).argmax())])
        return f"**{leader} has the largest coefficients.** {_NO_PROBABILITIES}"
    if (table := answer.selected(model, fdr)).empty:
        return (
            "**Something matters, but the data cannot say what.** No one group or variable is likely enough by itself."
        )
    lists = {kind: [plain(brief(each, 30)) for each in rows["name"]] for kind, rows in table.groupby("of", sort=False)}
    named = [f"{count(len(names), kind.removesuffix('s'))}: {series(names, 5)}" for kind, names in lists.items()]
    rest = f" Also {named[1]}." if len(named) > 1 else ""
    return f"**{named[0]}.**{rest} That is at a false discovery rate of {100 * fdr:g}%."


def fit(settings: Settings, host: Host) -> Parts:
    if is_slow(settings, host):
        host.take_turn()
    model, card, dataset, sets = (
        fitted_model(settings, host),
        settings.prior,
        settings.data.dataset,
        credible_sets(settings, host),
    )
    yield Python(lambda: _script(settings, model))
    yield Text("\n\n".join(map(plain, answer.warnings_of(model, sets))), "warning")
    caption = "The likeliest come first. An effect is that of a column on a common scale, so they can be compared."
    if dataset.has_classes:
        caption += f" Positive coefficients favour {plain(dataset.y.max())}."
    by = answer.METHOD_NAMES[model.method_]
    if model.r_hat_:
        by += f" (R-hat {model.r_hat_:.2f}, effective sample size {model.ess_:,.0f})"
    headline = _headline(model, answer.has_findings(model, sets, settings.fdr), settings.fdr)
    yield Chart(
        "rankings",
        figures.rankings(model, card.colour, settings.fdr),
        "The likeliest groups and variables",
        caption,
        headline,
    )
    heading, *details = map(plain, [*answer.selection(model, settings.fdr), *answer.remarks(model, sets)])
    yield Text("\n".join([f"**{heading}**", *(f"- {each}" for each in details)]))
    ending = "is exact" if model.method_ == "exact" else f"{_ending(model)} in {model.n_iter_:,} steps"
    yield Text(f"The fit is by {by}, which {ending}.", "caption")
    scores = group_scores(model)
    yield Numbers("group", {str(number): each for number, each in enumerate(scores, 1)})
    rows = {title_of(each): {"Value": _value_in_use(model, each, settings)} for each in hyperparameters(card, dataset)}
    yield Table.of("in_use", "Hyperparameter", rows)


def _value_in_use(model: Model, parameter: Parameter, settings: Settings) -> str:
    value, is_fixed = value_of(model, parameter), parameter.name in dict(settings.fixed)
    return f"{value:.3g} ({'fixed' if is_fixed else 'learned'})" if 0 < value < np.inf else "none"


def downloads(settings: Settings, host: Host) -> Parts:
    model = fitted_model(settings, host)
    yield from Download.each_of(SUMMARY_FILES, partial(summary_files, model))
    if settings.prior.prior.is_binary:
        yield from Download.each_of(
            answer.FILES, partial(answer.files, model, credible_sets(settings, host), settings.fdr)
        )


def _ending(model: Model) -> str:
    return "converged" if model.converged_ else "did not converge"


def _verdict(sentence: str) -> Text:
    return Text(f"**Verdict:** {sentence}")


def _rivals(settings: Settings, host: Host) -> Parts:
    joint = model_by("gibbs", settings, host)
    caption = (
        "Rivals are both on less often than if they were unrelated: the data want one, but cannot say which. "
        f"From the joint draws{'' if joint.converged_ else ', which did not converge'}."
    )
    table = checks.competition(joint)
    yield Table("competing", table.round(2), caption, is_data=True)
    rivals = table[table["Both on, if unrelated"] - table["Both on"] > _MATTERS / 2]
    pair = series(map(plain, rivals.iloc[0, :2])) if len(rivals) else ""
    yield _verdict(
        f"{pair} compete the most, so read them as one finding." if pair else "No two leading groups compete."
    )


def _held_out(settings: Settings, host: Host) -> Parts:
    dataset, seed = settings.data.dataset, settings.seed
    others = [each for each in settings.data.cards if each.key in _COMPARED and each != settings.prior]
    models = {
        each.title: model_for(dataset, each, {}, settings.always_in, settings.noise, random_state=seed)
        for each in others
    }
    measure = "Held-out AUC" if dataset.has_classes else "Held-out R²"
    results = {
        name: refit((measure, name), settings, host, checks.held_out, model, dataset, seed)
        for name, model in {settings.prior.title: settings.unfitted, **models, **checks.BASELINES}.items()
    }
    ranked = sorted(results, key=lambda name: -results[name].score)
    rows = {
        name: {measure: f"{results[name].score:.3f}", "Folds that did not converge": str(results[name].n_unconverged)}
        for name in ranked
    }
    caption = f"Pooled over {checks.N_FOLDS} folds; higher is better. Another seed is another split."
    yield Table.of("held_out", "Method", rows, caption)
    behind = results[ranked[0]].score - results[settings.prior.title].score
    standing = f"is {behind:.3f} behind {in_sentence(ranked[0])}" if behind else "predicts best"
    yield _verdict(
        f"{settings.prior.title} {standing}{', which is too little to choose by' if 0 < behind < 0.02 else ''}."
    )


def _agreement(settings: Settings, host: Host) -> Parts:
    ep, joint = model_by("ep", settings, host), model_by("gibbs", settings, host)
    gap = np.abs(ep.group_inclusion_ - joint.group_inclusion_).max()
    caption = f"Expectation propagation {_ending(ep)}, and {answer.METHOD_NAMES[joint.method_]} {_ending(joint)}."
    figure = figures.agreement(ep, joint, answer.METHOD_NAMES[joint.method_], settings.prior.colour)
    yield Chart("agreement", figure, "Group probabilities by the two methods", caption)
    yield _verdict(
        f"They agree, to within {gap:.2f}."
        if gap < _MATTERS
        else f"They differ by up to {gap:.2f}, so go by {answer.METHOD_NAMES[joint.method_]}, if it converged."
    )


# A continuous prior has no probabilities, so it gets these two checks only.
HELD_OUT = "Which prior predicts best?"
AGREEMENT = "Do the two methods agree?"
CHECKS = {
    SENSITIVITY: leaning.moved,
    "Which groups compete?": _rivals,
    HELD_OUT: _held_out,
    AGREEMENT: _agreement,
}


def check(settings: Settings, host: Host) -> Parts:
    if settings.check:
        yield from CHECKS[settings.check](settings, host)
    yield Folded("Formula", formulas([settings.prior]))


def _script(settings: Settings, model: Model) -> Script:
    data = settings.data
    start = Script([f"X, y, groups = experiments.example_table({data.identity!r})"], {})
    if not isinstance(data.identity, str):
        start = reading_table(pd.concat([data.dataset.X, data.dataset.y], axis=1), data.dataset.groups)
        start = replace(start, lines=[*start.lines, "X, y = table.iloc[:, :-1], table.iloc[:, -1]"])
    lines, shown = [*start.lines, *model_lines(model), "numbers['coef'] = model.fit(X, y).coef_"], {"coef": model.coef_}
    if model.prior_.is_binary:
        lines.append("numbers['groups'] = model.group_inclusion_")
        lines.append(f"numbers['selected'] = model.discoveries({settings.fdr!r})")
        shown |= {"groups": model.group_inclusion_, "selected": model.discoveries(settings.fdr)}
    return Script(lines, shown, start.files)


view = view_of(report, fit, downloads, leaning.settled, check)
