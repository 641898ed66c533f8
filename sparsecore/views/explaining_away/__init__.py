"""Explaining away: how groups compete under the binary priors, when each variable is observed once with unit noise."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.marginals import supports_on
from sparsecore.experiments.structures import EXAMPLE, Structure
from sparsecore.io.source import brief
from sparsecore.plots.frame import shortened
from sparsecore.plots.structure import picture
from sparsecore.reports.wording import series
from sparsecore.shrinkage.supports import Supports
from sparsecore.views.explaining_away import figures
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import ChosenPrior
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Text, view_of
from sparsecore.views.scripts import Script, exact_model_lines, groups_code
from sparsecore.views.wording import formulas, in_sentence, plain, symbol

ALONG = np.arange(0, 6.01, 0.25)
_MOST_VARIABLES = 12
_LARGE = 6  # variables in a group
_COMPARED = tuple(ChosenPrior.of(CARDS[key]) for key in ("set-cover", "group-counting", "markov-field"))


@dataclass(frozen=True)
class Settings:
    """``y`` has an observation of every variable. In the last chart, that of the variable ``growing`` moves."""

    structure: Structure = EXAMPLE
    y: tuple[float, ...] = (0.0, 4.0, 0.0)
    priors: tuple[ChosenPrior, ...] = _COMPARED
    seed: int = 0
    growing: int = 0


@dataclass(frozen=True, eq=False)
class Beliefs:
    """P(on | y) for each variable and each group. An independent prior has no groups."""

    variables: Floats
    groups: Floats
    exact: bool


def beliefs(supports: Supports, y: Floats) -> Beliefs:
    posterior, graph = supports.given(y), supports.graph
    groups = posterior.marginals[graph.groups] if supports.prior.structure else np.empty(0)
    return Beliefs(posterior.marginals[graph.variables], groups, posterior.exact)


def other_observations(structure: Structure) -> float:
    """Where the unmoved observations start.

    Each zero counts against its groups, and enough of them keep a large group off whatever the moved ones show. Then
    they start at the value that is as likely on as off, and so says nothing.
    """
    slab_var, shared = _COMPARED[0].values["slab_var"], structure.overlap_triple[1:2]
    sizes = [len(group) for group in structure.groups if set(shared) <= set(group)]
    return round(float(np.sqrt((1 + 1 / slab_var) * np.log1p(slab_var))), 2) if max(sizes, default=0) > _LARGE else 0.0


def _given(chosen: ChosenPrior, y: Floats, settings: Settings, host: Host) -> Beliefs:
    (structure, seed), tick = (settings.structure, settings.seed), host.ticker("Summing over every state")

    def compute() -> Beliefs:
        tick()
        return beliefs(supports_on(chosen.on(structure.groups), structure, chosen.values["slab_var"], seed, tick), y)

    return host.cache("explaining away", 1500).fetch((chosen, structure, seed, y.tobytes()), compute)


def probabilities(settings: Settings, host: Host) -> Parts:
    structure, y = settings.structure, np.array(settings.y, dtype=float)
    drawn = picture(structure, np.flatnonzero(y >= 2).tolist(), is_small=True)
    yield Chart(
        "groups_picture",
        drawn,
        "The groups, with variables observed at 2 or more filled",
        "Filled: observed at 2 or more.",
    )

    now = {each: _given(each, y, settings, host) for each in settings.priors}
    caption = "These probabilities are exact."
    if sampled := series(in_sentence(each.card.title) for each in now if not now[each].exact):
        caption = f"These groups are too densely looped to sum exactly, so {sampled} use sampling."
    caption += " Under group counting and the Markov field, a group is on whenever any member is."
    shown = list(range(structure.size))
    if structure.size > _MOST_VARIABLES:
        shown = sorted({*structure.overlap_triple, *np.flatnonzero(y != np.median(y))[: _MOST_VARIABLES - 3].tolist()})
        caption += f" Of the {structure.size} variables, these are the ones that you can move; the download has all."
    alt = "The posterior probability of each group and each variable, under each prior"
    groups, variables = ({each.card: getattr(now[each], kind) for each in now} for kind in ("groups", "variables"))
    first = settings.priors[0].card
    likeliest = int(variables[first].argmax())
    answer = (
        f"Under {in_sentence(first.title)}, variable {plain(structure.labels[likeliest])} is the likeliest to be on, "
        f"at {variables[first][likeliest]:.2f}."
    )
    if len(groups[first]):
        named = zip(structure.group_names[:3], groups[first], strict=False)
        listed = series(f"{plain(brief(name, 30))} has the probability {on:.2f}" for name, on in named)
        answer = f"Under {in_sentence(first.title)}, {listed}."
    figure = figures.probabilities(structure, groups, variables, shown)
    yield Chart("probabilities", figure, alt, caption, answer, "What is on, given these observations?")
    for chosen, found in now.items():
        for kind, chances in {"group": found.groups, "variable": found.variables}.items():
            yield Numbers(kind, {f"{number}.{chosen.card.short}": on for number, on in enumerate(chances, 1)})
    if exact := {each: found for each, found in now.items() if found.exact}:
        yield Python(lambda: _script(structure, y, exact))


def _rivals(structure: Structure, variable: int, y: Floats) -> tuple[int, int | None]:
    """A group of this variable, and the group without it that shares the most evidence with that one."""
    groups = [set(group) for group in structure.matching.groups]
    own = [g for g, group in enumerate(groups) if variable in group]
    pairs = [(g, h) for g in own for h, other in enumerate(groups) if variable not in other and other & groups[g]]
    evidence = {(g, h): sum(y[i] ** 2 for i in groups[g] & groups[h]) for g, h in pairs}
    return max(pairs, key=evidence.__getitem__) if pairs else (own[0], None)


def competition(settings: Settings, host: Host) -> Parts:
    structure, variable, y = settings.structure, settings.growing, np.array(settings.y, dtype=float)
    path = [np.where(np.arange(structure.size) == variable, each, y) for each in ALONG]
    curves: dict[Card, Floats] = {
        each.card: np.array([_given(each, at, settings, host).groups for at in path])
        for each in settings.priors
        if each.card.takes_groups
    }
    if not curves:
        return
    (own, rival), names, label = _rivals(structure, variable, y), structure.group_names, structure.labels[variable]
    mine = plain(brief(names[own], 30))
    panels = {f"<b>{shortened(names[own], 26)}</b>, which holds it": own}
    answer = (
        "**Not by this variable.** To explain a group away, it must be outside it, but in a group that overlaps it."
    )
    if rival is not None:
        panels[f"<b>{shortened(names[rival], 26)}</b>, its neighbour"] = rival
        falls = {card: on[0, rival] - on[-1, rival] for card, on in curves.items()}
        most, away = max(falls, key=falls.__getitem__), [card for card in falls if falls[card] > figures.LEAST_FALL]
        verdict = f"Yes, under {series(in_sentence(card.title) for card in away)}" if away else "Not here"
        move = f"from {curves[most][0, rival]:.2f} to {curves[most][-1, rival]:.2f}"
        answer = (
            f"**{verdict}{' only' if 0 < len(away) < len(curves) else ''}.** Evidence for {mine} takes "
            f"{plain(brief(names[rival], 30))} {move}{'' if len(away) == 1 else f' under {in_sentence(most.title)}'}."
        )
    caption = (
        f"Each variable is observed once, with noise of 1. A large observation that two groups share needs only one of "
        f"them, so as {symbol('y', label)} speaks for {mine}, its neighbour may be needed less."
    )
    figure = figures.competition(ALONG, y[variable], label, panels, curves)
    yield Chart("competition", figure, "Two groups' probabilities as one observation grows", caption, answer)


def notes(settings: Settings, host: Host) -> Parts:
    link = Text(
        "Here u = 1 switches a group *on*. In the continuous set cover prior u is a rate, and a large one "
        "switches it *off*, so there it is a shrunken shared variable that one group explains for both."
    )
    yield Folded(
        "Formulas, and the link to the continuous priors", [*formulas(each.card for each in settings.priors), link]
    )


def _script(structure: Structure, y: Floats, exact: dict[ChosenPrior, Beliefs]) -> Script:
    lines = [f"groups = {groups_code(structure.matching.groups)}", f"y = {y.tolist()}"]
    for each in exact:
        lines += exact_model_lines(each.on(structure.groups), each.values["slab_var"])
        lines.append(f"numbers[{each.card.short!r}] = model.fit(np.eye(len(y)), y).inclusion_")
    return Script(lines, {each.card.short: found.variables for each, found in exact.items()})


view = view_of(probabilities, competition, notes)
