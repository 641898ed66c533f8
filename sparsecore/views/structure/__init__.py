"""Structure: what each prior expects of a support on given groups, and what a chosen support costs under it.

To make the binary priors comparable, each one's rate is set so that it expects the same number of variables on.
"""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from sparsecore.arrays import Callback, Floats, Mask, Seed
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.marginals import supports_on
from sparsecore.experiments.structures import PRESETS, Structure
from sparsecore.groups.cover import greedy_cover, smallest_cover
from sparsecore.plots.factor_graph import factor_graph
from sparsecore.plots.structure import picture
from sparsecore.priors.binary import BinaryPrior, rate_parameter
from sparsecore.priors.propriety import bounded_if_needed
from sparsecore.reports.wording import count, series, share
from sparsecore.shrinkage.draws import draw_coefficients
from sparsecore.shrinkage.supports import Supports
from sparsecore.views import belief
from sparsecore.views.belief import Belief
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import ChosenPrior
from sparsecore.views.parts import Chart, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.scripts import Script, exact_model_lines, groups_code
from sparsecore.views.structure import figures
from sparsecore.views.wording import in_sentence, plain

N_DRAWS, N_SIZE_DRAWS, _DRAFT_SIZE_DRAWS = 12, 20_000, 2_000
# With most variables on by default, what the group counting prior removes is plain to see.
OFFERED = CARDS | {"group-counting": replace(CARDS["group-counting"], starts={"p_on": 0.95})}
_COMPARED = tuple(ChosenPrior.of(OFFERED[key]) for key in ("spike-slab", "set-cover", "group-counting", "markov-field"))


@dataclass(frozen=True)
class Settings:
    """By default two groups are ``selected``, the ``expected_size`` is a third, a structured prior ``graphed``."""

    structure: Structure = PRESETS["Overlapping chain"]
    priors: tuple[ChosenPrior, ...] = _COMPARED
    seed: int = 0
    selected: tuple[int, ...] | None = None
    expected_size: float | None = None
    graphed: Card | None = None
    effect: float = 2

    @property
    def support(self) -> tuple[int, ...]:
        groups = self.structure.groups
        two_groups = {*groups[len(groups) // 3], *groups[len(groups) // 2]}
        return tuple(sorted(two_groups)) if self.selected is None else self.selected

    @property
    def k(self) -> float:
        return self.expected_size or ceil(self.structure.size / 3)

    @property
    def belief(self) -> Belief:
        return Belief.about(self.k, self.effect, self.priors)

    @property
    def structured_first(self) -> list[Card]:
        return sorted((each.card for each in self.priors), key=lambda card: not card.takes_groups)


@dataclass(frozen=True, eq=False)
class Expectation:
    """A prior with its rate set for an expected support size, or as near to it as the prior can go."""

    supports: Supports
    shown: Mask  # a few draws, a row each
    size_distribution: Floats
    unions: float  # of the supports that are neither empty nor full, the share that are a union of groups
    complements: float  # the share that are the complement of one

    @property
    def rate(self) -> float:
        return float(getattr(self.supports.prior, rate_parameter(type(self.supports.prior)).name))


def expectation(
    prior: BinaryPrior,
    structure: Structure,
    k: float,
    seed: Seed,
    n_draws: int = N_SIZE_DRAWS,
    tick: Callback = lambda: 0,
) -> Expectation:
    supports = supports_on(prior, structure, seed=seed, tick=tick).expecting(k)
    shown = supports.before_data.draw(N_DRAWS, np.random.default_rng(seed))[:, supports.graph.variables]
    drawn = supports.draw(n_draws)
    n_on = drawn.sum(axis=1)
    sizes = np.bincount(n_on, minlength=structure.size + 1) / n_draws
    # The empty and the full support are both of these things, so they would say nothing.
    partial = drawn.T.compress((n_on > 0) & (n_on < structure.size), axis=1)
    return Expectation(
        supports, shown, sizes, _share_of_unions(partial, structure), _share_of_unions(~partial, structure)
    )


def _share_of_unions(supports: Mask, structure: Structure) -> float:
    """``supports`` has a column per draw."""
    filled = np.zeros_like(supports)
    for group in structure.matching.incidence.members:
        filled[group] |= supports[group].all(axis=0)
    return float((filled == supports).all(axis=0).mean()) if supports.size else np.nan


def selection(settings: Settings, host: Host) -> Parts:
    structure, selected = settings.structure, settings.support
    best, greedy = (method(structure.matching.groups, selected) for method in (smallest_cover, greedy_cover))
    in_best, in_greedy = (plain(", ".join(structure.group_names[g] for g in each.groups)) for each in (best, greedy))
    caption = "Nothing is selected, and the empty support needs no group to cover it."
    if selected:
        caption = (
            f"The {'smallest' if best.proven else 'best found'} set cover of the selection, in blue, has "
            f"{count(len(best.groups), 'group')} ({in_best}); the greedy one has {len(greedy.groups)} ({in_greedy})."
        )
    if alone := len(structure.group_names) - len(structure.groups):
        caption += f" {count(alone, 'variable')} in no group can only be covered alone."
    figure = picture(structure, selected, best.groups, CARDS["set-cover"].colour)
    yield Chart("picker", figure, "The variables and their groups", answer=caption)
    yield Numbers("cover", {"smallest": len(best.groups), "greedy": len(greedy.groups)})


def draws(settings: Settings, host: Host) -> Parts:
    structure, seed, k = settings.structure, settings.seed, settings.k
    cache, tick = host.cache("structure", 60), host.ticker("Working out each prior")
    expected: dict[Card, Expectation] = {}
    shades, notes = {}, {}
    for chosen in settings.priors:
        card, prior = chosen.card, chosen.on(structure.groups)
        if prior.is_binary:
            asked = prior, structure, k, seed, _DRAFT_SIZE_DRAWS if host.dragged else N_SIZE_DRAWS
            expected[card] = cache.fetch(asked, expectation, *asked, tick)
            shades[card], notes[card] = expected[card].shown.astype(float), ""
            continue
        matching = structure.matching_for(prior)
        prior = bounded_if_needed(prior, matching.incidence)
        beta = cache.fetch((prior, structure, seed), draw_coefficients, prior, matching, N_DRAWS, seed, tick)
        bound = getattr(prior, "bound", None)
        shades[card] = beta**2 / (1 + beta**2)
        notes[card] = ", continuous" + (f"<br>depends on bound {bound:g}" if bound else "")
    caption = "Each row or tile is one draw of which variables are on; grey lines are the groups. "
    caption += f"Every on/off prior is set to expect {k:g} on." if expected else ""
    caption += " A continuous prior is shaded by β²/(1 + β²)." if len(expected) < len(shades) else ""
    answer = "**No variable is ever exactly off** under a continuous prior. The darker a variable is, the larger."
    if ranked := sorted(
        (card for card in expected if not np.isnan(expected[card].unions)), key=lambda card: -expected[card].unions
    ):
        lead, others = (
            ranked[0],
            series(f"{share(expected[card].unions)} under {in_sentence(card.title)}" for card in ranked[1:4]),
        )
        verdict = f"{lead.title} expects whole groups." if expected[lead].unions > 0.5 else "None expects whole groups."
        answer = (
            f"**{verdict}** Draws are unions of groups {share(expected[lead].unions)} of the time under "
            f"{in_sentence(lead.title)}"
        )
        answer += f", against {others}." if others else "."
    elif expected:
        answer = "**All or nothing.** Every draw has all the variables on, or none."
    yield Chart("draws", figures.draws(structure, shades, notes), "Supports drawn from each prior", caption, answer)
    if expected:
        if not host.dragged:
            yield from _rates_and_costs(settings, expected)
        yield Text("How large is the support?", "subheader")
        sizes = {card: each.size_distribution for card, each in expected.items()}
        empty = series(f"{each[0]:.0%} under {in_sentence(card.title)}" for card, each in sizes.items())
        caption = f"From {N_SIZE_DRAWS:,} draws each; the chance that nothing is on is {empty}."
        yield Chart("sizes", figures.support_sizes(sizes, k), "The prior distribution of the support's size", caption)
        yield Numbers("empty", {card.short: each[0] for card, each in sizes.items()})
    if exact := {card.short: each.supports for card, each in expected.items() if each.supports.before_data.exact}:
        yield Python(lambda: _script(structure, exact))


def _rates_and_costs(settings: Settings, expected: dict[Card, Expectation]) -> Parts:
    support, k, rows = np.isin(np.arange(settings.structure.size), settings.support), settings.k, {}
    rates = {}
    for card, each in expected.items():
        cost, size = each.supports.cost_in_bits(support), each.supports.expected_size
        for name, value in {"cost": cost, "size": size, "unions": each.unions, "complements": each.complements}.items():
            yield Numbers(name, {card.short: value})
        about = "" if each.supports.before_data.exact else "about "
        rows[card.title] = {
            "Cost of the selection": "impossible" if np.isinf(cost) else f"{about}{cost:.1f} bits",
            "Union of groups": share(each.unions),
            "Complement of a union": share(each.complements),
        }
        rates[card.title] = {
            f"Rate that gives k = {k:g}": f"{rate_parameter(card.prior).symbol} = {each.rate:.3g}",
            "Expected size": f"{about}{size:.1f}" + (", its nearest" if abs(size - k) > 0.1 * k else ""),
        }
    yield Text("What does the selection cost under each prior?", "subheader")
    caption = (
        "The cost is −log₂ of the selection's prior probability, so lower is likelier. At ρ = 1 the set cover prior "
        "rules out all but unions of groups."
    )
    yield Table.of("table", "Prior", rows, caption)
    yield Table.of("rates", "Prior", rates)


def belief_table(settings: Settings, host: Host) -> Parts:
    yield belief.table(settings.belief, settings.structure, host)


def factors(settings: Settings, host: Host) -> Parts:
    figure = factor_graph(settings.graphed or settings.structured_first[0], settings.structure, 320)
    caption = "Circles are unknowns and squares are the factors that join them; hover for what each is."
    yield Chart("factor_graph", figure, "The factor graph of the chosen prior", caption)


def _script(structure: Structure, exact: dict[str, Supports]) -> Script:
    lines = [f"groups = {groups_code(structure.matching.groups)}", "# Data that say nothing leave the prior as it is."]
    lines.append(f"X, y = 1e-6 * np.eye({structure.size}), np.resize([1.0, -1.0], {structure.size})")
    for name, each in exact.items():
        lines += exact_model_lines(each.prior, 1.0)
        lines.append(f"numbers[{name!r}] = model.fit(X, y).inclusion_.sum()  # expected size")
    return Script(lines, {name: each.expected_size for name, each in exact.items()})


view = view_of(selection, draws, factors)
