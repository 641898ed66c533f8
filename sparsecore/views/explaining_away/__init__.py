"""Explaining away: how groups compete under the binary priors, when each variable is observed once with unit noise."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.marginals import supports_on
from sparsecore.experiments.structures import EXAMPLE, Structure
from sparsecore.plots.structure import picture
from sparsecore.reports.wording import series
from sparsecore.shrinkage.supports import Supports
from sparsecore.views.explaining_away import figures
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import ChosenPrior
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Text, view_of
from sparsecore.views.scripts import Script, exact_model_lines, groups_code
from sparsecore.views.wording import formulas, plain, symbol

ALONG = np.arange(0, 6.01, 0.25)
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
    model = (chosen.on(settings.structure.groups), settings.structure, chosen.values["slab_var"], settings.seed)
    host.ticker("Summing over every state")()
    return host.cache("explaining away", 1500).fetch((model, y.tobytes()), lambda: beliefs(supports_on(*model), y))


def probabilities(settings: Settings, host: Host) -> Parts:
    structure, y = settings.structure, np.array(settings.y, dtype=float)
    drawn = picture(structure, np.flatnonzero(y >= 2).tolist())
    yield Chart("groups_picture", drawn, "The groups, with variables observed at 2 or more filled")

    now = {each: _given(each, y, settings, host) for each in settings.priors}
    caption = "These probabilities are exact."
    if sampled := series(each.card.short for each in now if not now[each].exact):
        caption = f"These groups are too densely looped to sum exactly, so {sampled} use sampling."
    caption += " Variables observed at 2 or more are filled."
    caption += " Under GCP and the MRF a group is on whenever any member is."
    alt = "The posterior probability of each group and each variable, under each prior"
    groups, variables = ({each.card: getattr(now[each], kind) for each in now} for kind in ("groups", "variables"))
    yield Chart("probabilities", figures.probabilities(structure, groups, variables), alt, caption)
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
    panels = {f"{names[own]}, which holds it": own}
    caption = "To explain a group away, a variable must be outside it but in a group that overlaps it. This one is not."
    if rival is not None:
        panels[f"{names[rival]}, which only overlaps {names[own]}"] = rival
        moves = (f"from {on[0, rival]:.2f} to {on[-1, rival]:.2f} ({card.short})" for card, on in curves.items())
        caption = (
            f"As {symbol('y', label)} goes from 0 to 6, the probability of {plain(names[rival])} goes "
            f"{', '.join(moves)}; a fall is explaining away."
        )
    figure = figures.competition(ALONG, y[variable], label, panels, curves)
    yield Chart("competition", figure, "Two groups' probabilities as one observation grows", caption)


def notes(settings: Settings, host: Host) -> Parts:
    link = Text(
        "Here u = 1 switches a group *on*. In Section 4's continuous set cover prior u is a rate, and a large one "
        "switches it *off*, so there it is a shrunken shared variable that one group explains for both."
    )
    yield Folded("Formulas, and the link to Section 4", [*formulas(each.card for each in settings.priors), link])


def _script(structure: Structure, y: Floats, exact: dict[ChosenPrior, Beliefs]) -> Script:
    lines = [f"groups = {groups_code(structure.matching.groups)}", f"y = {y.tolist()}"]
    for each in exact:
        lines += exact_model_lines(each.on(structure.groups), each.values["slab_var"])
        lines.append(f"numbers[{each.card.short!r}] = model.fit(np.eye(len(y)), y).inclusion_")
    return Script(lines, {each.card.short: found.variables for each, found in exact.items()})


view = view_of(probabilities, competition, notes)
