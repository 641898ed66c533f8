"""Your data: fit a table with nothing to tune, and see whether to trust the answer."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.own_data import Model, group_scores, hyperparameters, model_for, value_of
from sparsecore.experiments.recovery import fitted
from sparsecore.experiments.tables import TABLES
from sparsecore.io.datasets import Dataset
from sparsecore.io.reports import SUMMARY_FILES, summary_files
from sparsecore.io.source import brief
from sparsecore.plots import rankings as figures
from sparsecore.priors.base import Parameter
from sparsecore.reports import fit as answer
from sparsecore.reports.wording import count, series
from sparsecore.views.host import Host, Item
from sparsecore.views.hyperparameters import Pairs
from sparsecore.views.parts import Chart, Download, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.scripts import Script, model_lines, reading_table
from sparsecore.views.wording import formulas, in_sentence, plain, title_of
from sparsecore.views.your_data import checks

# These two are fitted again at every move of a control. The chain is given less effort, on which it converges.
FIRST_TABLE, CHAIN_TABLE = "Diabetes", "Synthetic chain"
_ABOUT = {
    FIRST_TABLE: "Real patients. The target is how far their diabetes advanced in a year; s1 to s6 are blood tests.",
    "Breast cancer": "Real biopsies, measured from images of their cells.",
}
_NO_PROBABILITIES = "This prior sets none to zero, so it has no inclusion probabilities."
_MATTERS = 0.1  # a change in a probability, or as a share of an effect
_FITTING = "Fitting. The first time, the sampler takes about 30 s to compile"
_COMPARED = ("spike-slab", "set-cover", "group-counting", "markov-field")


@dataclass(frozen=True)
class Data:
    """``identity`` is a built-in table's name. For any other table it is not a string, and tells it from the rest."""

    identity: object
    dataset: Dataset = field(compare=False, repr=False)

    @property
    def cards(self) -> list[Card]:
        """The priors that can be fitted to it."""
        return [card for card in CARDS.values() if self.dataset.groups or not card.takes_groups]


def built_in(name: str = FIRST_TABLE) -> Data:
    return Data(name, TABLES[name]())


@dataclass(frozen=True)
class Settings:
    """What is not ``fixed`` is learned. ``check`` is a key of ``CHECKS``, and one check moves ``swept``."""

    data: Data = field(default_factory=built_in)
    prior: Card = CARDS["set-cover"]
    fixed: Pairs = ()
    always_in: tuple[str, ...] = ()
    method: str = "auto"
    effort: float = 1
    seed: int = 0
    check: str | None = None
    swept: Parameter | None = None
    noise: str = "auto"
    fdr: float = 0.1

    @property
    def fit_key(self) -> object:
        return (
            self.data.identity,
            self.prior,
            self.fixed,
            self.always_in,
            self.method,
            self.effort,
            self.seed,
            self.noise,
        )

    @property
    def unfitted(self) -> Model:
        options = {"method": self.method, "effort": self.effort, "random_state": self.seed}
        return model_for(self.data.dataset, self.prior, dict(self.fixed), self.always_in, self.noise, **options)


def is_slow(settings: Settings, host: Host) -> bool:
    """Whether more than a few seconds of fitting are still to do."""
    is_quick = settings.data.identity in (FIRST_TABLE, CHAIN_TABLE) and settings.prior.key in (
        "set-cover",
        "spike-slab",
    )
    return not (is_quick and settings.effort <= 1) and settings.fit_key not in host.cache("fits", 12)


def _model(settings: Settings, host: Host) -> Model:
    X, y, tick = settings.data.dataset.X, settings.data.dataset.numbered_y, host.ticker(_FITTING)
    return host.cache("fits", 12).fetch(settings.fit_key, fitted, settings.unfitted, X, y, tick)


def _refit(name: object, settings: Settings, host: Host, compute: Callable[..., Item], *arguments: Any) -> Item:
    """``compute`` takes a tick after its arguments."""
    return host.cache("fits", 12).fetch((settings.fit_key, name), compute, *arguments, host.ticker("Refitting"))


def _model_by(method: str, settings: Settings, host: Host) -> Model:
    if (model := _model(settings, host)).method_ == method:
        return model
    dataset, changed = settings.data.dataset, settings.unfitted.set_params(method=method)
    return _refit(method, settings, host, fitted, changed, dataset.X, dataset.y)


def report(settings: Settings, host: Host) -> Parts:
    dataset = settings.data.dataset
    task = "tell apart the two classes of" if dataset.has_classes else "predict"
    sizes = f"{count(len(dataset.y), 'sample')} of {count(dataset.X.shape[1], 'variable')}"
    about = [text for name, text in _ABOUT.items() if name == settings.data.identity]
    yield Text(
        " ".join([*about, f"{sizes}, to {task} {plain(dataset.y.name)}.", *map(plain, dataset.notes)]), "caption"
    )
    yield Text(answer.unused_groups(settings.prior, dataset), "warning")


def _sets(settings: Settings, host: Host) -> answer.Sets:
    return _refit("sets", settings, host, answer.sets_of, _model(settings, host), len(settings.data.dataset.y))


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
    model, card, dataset, sets = _model(settings, host), settings.prior, settings.data.dataset, _sets(settings, host)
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
    yield Text(f"The fit is by {by}, which {_ending(model)} in {model.n_iter_:,} steps.", "caption")
    scores = group_scores(model)
    yield Numbers("group", {str(number): each for number, each in enumerate(scores, 1)})
    rows = {title_of(each): {"Value": _value_in_use(model, each, settings)} for each in hyperparameters(card, dataset)}
    yield Table.of("in_use", "Hyperparameter", rows)


def _value_in_use(model: Model, parameter: Parameter, settings: Settings) -> str:
    value, is_fixed = value_of(model, parameter), parameter.name in dict(settings.fixed)
    return f"{value:.3g} ({'fixed' if is_fixed else 'learned'})" if 0 < value < np.inf else "none"


def downloads(settings: Settings, host: Host) -> Parts:
    model = _model(settings, host)
    yield from Download.each_of(SUMMARY_FILES, partial(summary_files, model))
    if settings.prior.prior.is_binary:
        yield from Download.each_of(answer.FILES, partial(answer.files, model, _sets(settings, host), settings.fdr))


def _ending(model: Model) -> str:
    return "converged" if model.converged_ else "did not converge"


def _verdict(sentence: str) -> Text:
    return Text(f"**Verdict:** {sentence}")


def _rivals(settings: Settings, host: Host) -> Parts:
    joint = _model_by("gibbs", settings, host)
    caption = (
        "Rivals are both on less often than if they were unrelated: the data want one, but cannot say which. "
        f"From the sampler's joint draws{'' if joint.converged_ else ', which did not converge'}."
    )
    table = checks.competition(joint)
    yield Table("competing", table.round(2), caption, is_data=True)
    rivals = table[table["Both on, if unrelated"] - table["Both on"] > _MATTERS / 2]
    pair = series(map(plain, rivals.iloc[0, :2])) if len(rivals) else ""
    yield _verdict(
        f"{pair} compete the most, so read them as one finding." if pair else "No two leading groups compete."
    )


def _sensitivity(settings: Settings, host: Host) -> Parts:
    model, dataset = _model(settings, host), settings.data.dataset
    parameter = settings.swept or hyperparameters(settings.prior, dataset)[0]
    values, refits = _refit(parameter, settings, host, checks.sensitivity, model, dataset, parameter)
    scores = np.array([group_scores(each) for each in refits])
    moves = np.ptp(scores, axis=0) / (1 if model.prior_.is_binary else scores.max() or 1)
    caption = "A cross is a refit that did not converge."
    figure = figures.sensitivity(model, title_of(parameter), values, refits)
    yield Chart("sweep", figure, "The leading groups as one setting moves", caption)
    moved = f"{plain(model.groups_.names[int(moves.argmax())])} moves by {moves.max():.2f}"
    is_steady = moves.max() < _MATTERS
    yield _verdict(
        f"It hardly matters: no group moves by more than {moves.max():.2f}."
        if is_steady
        else f"It matters: {moved} over this range."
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
        name: _refit((measure, name), settings, host, checks.held_out, model, dataset, seed)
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
    ep, joint = _model_by("ep", settings, host), _model_by("gibbs", settings, host)
    gap = np.abs(ep.group_inclusion_ - joint.group_inclusion_).max()
    caption = f"Expectation propagation {_ending(ep)}, and the sampler {_ending(joint)}."
    figure = figures.agreement(ep, joint, settings.prior.colour)
    yield Chart("agreement", figure, "Group probabilities by the two methods", caption)
    yield _verdict(
        f"They agree, to within {gap:.2f}."
        if gap < _MATTERS
        else f"They differ by up to {gap:.2f}, so go by the sampler, if it converged."
    )


# A continuous prior has no probabilities, so it gets these two checks only.
SENSITIVITY, HELD_OUT = "Does a setting matter?", "Which prior predicts best?"
AGREEMENT = "Do the two methods agree?"
CHECKS = {
    "Which groups compete?": _rivals,
    SENSITIVITY: _sensitivity,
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


view = view_of(report, fit, downloads, check)
