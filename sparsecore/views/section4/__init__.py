"""Section 4: Figures 7 to 9 and Theorem 1 of the set cover paper, on any structure.

The mathematics is in ``sparsecore.experiments.properties``. Where the groups form loops it is sampled, and a host may
show a rough picture first.
"""

import textwrap
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import ALPHA, BOUND, A, B, D
from sparsecore.experiments.properties import LEAST_REACH, TAIL, Profiles, Study
from sparsecore.experiments.structures import EXAMPLE, Structure
from sparsecore.plots import shrinkage as figures
from sparsecore.plots.figure import Figure
from sparsecore.plots.structure import picture
from sparsecore.priors.variances.grid import WINDOW
from sparsecore.reports.wording import count
from sparsecore.shrinkage.marginal import Estimate
from sparsecore.shrinkage.sampling import FOR_PICTURES, QUICK
from sparsecore.views.host import Cache, Host
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, SideBySide, Table, Text, view_of
from sparsecore.views.scripts import Script, groups_code, prior_code
from sparsecore.views.wording import formulas, plain, symbol
from sparsecore.views.workers import Workers

MRF, INDEPENDENT = CARDS["continuous-markov-field"], CARDS["generalised-beta"]
_MODEL = (
    r"y_i \sim \mathcal N(\beta_i, 1), \quad \beta_i \sim \mathcal N(0, z_i), \quad \kappa_i = \frac{1}{1+z_i},"
    r"\quad y_i - \mathrm E[\beta_i \mid y] = y_i\, \mathrm E[\kappa_i \mid y]"
)
_DIFFERENCES = """
- The paper says that the MRF cannot drive the shrinkage down. That holds only up to a crossover, past which
  all the variances rise together: set the largest y to 100 on its three variables to see it.
- GCP has no normaliser on the paper's example for b ≤ ½, though its posterior and E[κ₃ | κ₁, κ₂] are proper.
  Once a group has 2 + 2b variables of its own, it has no posterior either.
- The paper calls a = b = d = ½ the horseshoe. The textbook κ ~ Beta(½, ½) needs d = 1.
- In eq. 14 a large u switches its group *off*, so a larger rate means a sparser β.
- Eq. 16 should read N(y; 0, 1 + z) · (yz / (1 + z))ᵏ.
- In §4.1, "smaller κ₂ clamps max{z₂, z₃}" describes GCP, not SCP.
"""


@dataclass(frozen=True)
class Settings:
    """``variables`` are the three whose κ are shown. ``held`` has an observation of every variable."""

    structure: Structure = EXAMPLE
    variables: tuple[int, ...] = (0, 1, 2)
    held: tuple[float, ...] = (1, 1, 1)
    scp: Card = CARDS["continuous-set-cover"]
    gcp: Card = CARDS["continuous-group-counting"]
    seed: int = 0
    a: float = A.start
    b: float = B.start
    d: float = D.start
    alpha: float = ALPHA.start
    bound: float = BOUND.start
    y_max: float = 10
    kappa1: float = 0.1
    kappa2: float = 0.8
    difference: bool = False

    @property
    def cards(self) -> tuple[Card, ...]:
        return self.scp, self.gcp, MRF, INDEPENDENT

    @property
    def names(self) -> list[str]:
        return [self.structure.labels[i] for i in self.variables]

    @property
    def first_question(self) -> str:
        return f"Does variable {plain(self.names[0])} say anything about variable {plain(self.names[2])}?"

    def prior(self, card: Card) -> Any:
        return card.build(self.structure.groups, vars(self))


class _Results:
    """The results of one run. Each prior has one study, so that its panels share their samples."""

    def __init__(self, settings: Settings, host: Host) -> None:
        self.settings, self.host, self._cache = settings, host, host.cache("section4", 200)
        self._workers = Workers(host.ticker("The groups form loops, so this is sampled; drawing more samples"))
        self._studies = Cache()

    def study(self, prior: Any, effort: int) -> Study:
        variables, seed, is_coarse = self.settings.variables, self.settings.seed, bool(self.host.dragged)
        incidence = self.settings.structure.matching_for(prior).incidence
        return self._studies.fetch(
            (prior, effort), Study, prior, incidence, variables, seed, effort, self._workers.tick, is_coarse
        )

    def of_all(
        self, method: str, *arguments: Any, effort: int = FOR_PICTURES, cards: Collection[Card] = ()
    ) -> dict[Card, Any]:
        """What a method of ``Study`` gives for each of these priors, by default all."""
        effort, keys, sampled = QUICK if self.host.dragged else effort, {}, dict[object, Any]()
        for card in cards or self.settings.cards:
            study = self.study(self.settings.prior(card), effort)
            asked = study.prior, self.settings.structure.size, study.variables, study.seed, method, arguments
            key = keys[card] = asked, study.is_coarse, study.sampled and effort
            if not study.sampled:
                self._cache.fetch(key, getattr(study, method), *arguments)
            elif key not in self._cache:
                sampled[key] = partial(getattr(study, method), *arguments)
        self._cache.update(self._workers.run(sampled))
        return {card: self._cache[key] for card, key in keys.items()}

    def profiles(self, effort: int = FOR_PICTURES, cards: Collection[Card] = ()) -> dict[Card, Any]:
        reach = max(self.settings.y_max, LEAST_REACH)
        return self.of_all("profiles", self.settings.held, reach, effort=effort, cards=cards)

    @property
    def is_sampled(self) -> bool:
        return any(self.study(self.settings.prior(card), FOR_PICTURES).sampled for card in self.settings.cards)


def _with_error(estimate: Estimate, digits: int = 3) -> str:
    """A sampled number is followed by two standard errors."""
    margin = f" ± {max(2 * estimate.error, 10**-digits):.{digits}f}" if estimate.error else ""
    return f"{estimate.value:z.{digits}f}{margin}"


def _movement(fall: Estimate) -> str:
    if abs(fall.value) < 5e-4 and not fall.error:
        return "stays level"
    return f"{'falls' if fall.value > 0 else 'rises'} by {_with_error(Estimate(abs(fall.value), fall.error))}"


def introduction(settings: Settings, host: Host) -> Parts:
    about = f"{count(settings.structure.size, 'variable')} in {count(len(settings.structure.groups), 'group')}"
    if settings.structure == EXAMPLE:
        about = "Three variables, in the groups {1, 2} and {2, 3},"
    yield Text(
        f"{about} under the set cover (**SCP**), group counting (**GCP**) and Markov random field (**MRF**) priors. "
        "κ is how much a variable is shrunk: 0 keeps it, 1 removes it."
    )


def panels(settings: Settings, host: Host) -> Parts:
    results = _Results(settings, host)
    if host.wants("profiles"):
        yield from _profiles(settings, results)
    if host.wants("explain_away", "explain_away_error", "slices"):
        yield from _explaining_away(settings, results)
    if host.wants("joint", "joint_error"):
        yield from _joint_density(settings, results)
    if not host.dragged:
        yield from _properties(settings, results)
    one, two, three = map(plain, settings.names)
    alt = "The groups, with the three chosen variables filled"
    caption = f"The filled variables are {one}, {two} and {three}."
    groups = Chart("groups_picture", picture(settings.structure, settings.variables), alt, caption)
    yield SideBySide(_theorem(settings, results), [Text("The structure", "subheader"), groups])
    yield Folded("Formulas", [Text(_MODEL, "latex"), *formulas(settings.cards)])
    yield Folded("Where this differs from the paper", [Text(_DIFFERENCES)])


def _explaining_away(settings: Settings, results: _Results) -> Parts:
    names, picked = settings.names, (settings.kappa1, settings.kappa2)
    k1, k2, k3 = (symbol("κ", name) for name in names)
    yield Text(settings.first_question, "subheader")
    surfaces = results.of_all("explain_away")
    scp, gcp, mrf, _ = (_movement(each.fall(settings.kappa2)) for each in surfaces.values())
    caption = (
        f"Contours that are not level mean yes: at {k2} = {settings.kappa2:g}, as {k1} goes from 0.1 to 0.9, E[{k3}] "
        f"{scp} under SCP, {gcp} under GCP and {mrf} under the MRF. "
    )
    alt = "Contours of the third variable's mean κ given the other two, for each prior"
    figure = figures.explain_away(
        surfaces, names, picked, difference=settings.difference, is_draft=bool(results.host.dragged)
    )
    yield Chart("explain_away", figure, alt, f"{caption}Drag the dot on any panel.")
    if any(each.sampled for each in surfaces.values()):
        errors = {card: each.difference if settings.difference else each.mean for card, each in surfaces.items()}
        alt, caption = "The Monte Carlo error of the contours above", "The Monte Carlo error of those contours."
        caption += " Bands and ± show twice this; a cell too unsure to draw is blank."
        yield Chart("explain_away_error", figures.standard_errors(errors, names), alt, caption)

    figure = figures.slices(surfaces, results.of_all("conditional_density", *picked), names, picked)
    means = ", ".join(f"{_with_error(each.at(*picked))} ({card.short})" for card, each in surfaces.items())
    caption = f"The distributions on the right have means {means}."
    yield Chart("slices", figure, "The chosen slice, and the third κ's distribution", caption)


def _joint_density(settings: Settings, results: _Results) -> Parts:
    names = settings.names
    yield Text(f"Do variables {plain(names[0])} and {plain(names[1])} shrink together?", "subheader")
    joints = results.of_all("joint_density")
    peaks = ("({:.2f}, {:.2f}) for ".format(*joints[card].mode) + card.short for card in joints if card.takes_groups)
    caption = f"Bright is likely before any data, and the density peaks at {', '.join(peaks)}"
    if joints[settings.gcp].windowed:
        caption += f"; GCP has no normaliser here, so it is scaled to total 1 on {WINDOW[0]} ≤ κ ≤ {WINDOW[1]}"

    alt = "Contours of the joint log density of two κ, for each prior"
    yield Chart("joint", figures.joint_density(joints, names), alt, f"{caption}.")
    if any(each.log_density.error.any() for each in joints.values()):
        figure = figures.standard_errors({card: each.log_density for card, each in joints.items()}, names)
        yield Chart("joint_error", figure, "The Monte Carlo error of the log densities above")


def _rough_profiles(settings: Settings, results: _Results, cards: Collection[Card]) -> Figure:
    found = dict.fromkeys(settings.cards, Profiles((), None)) | results.profiles(QUICK, cards)
    return figures.profiles(found, settings.names, settings.y_max)


def _profiles(settings: Settings, results: _Results) -> Parts:
    yield Text("Is noise removed, and a large signal left alone?", "subheader")
    if results.is_sampled:
        # Set cover is by far the quickest to sample, so its panel comes first.
        for cards in (settings.scp, INDEPENDENT), settings.cards:
            results.host.preview(partial(_rough_profiles, settings, results, cards), "A first, rough picture", after=0)
    y_max, one, profiles = settings.y_max, plain(settings.names[0]), results.profiles()
    left = ", ".join(f"{_with_error(each.at(y_max), 2)} ({card.short})" for card, each in profiles.items())
    caption = f"A robust prior rises and then falls towards zero: at y = {y_max:g}, variable {one} still loses {left}."
    if results.is_sampled:
        caption += " Bands are two standard errors, and a curve has a gap where it is too unsure to draw."
    figure = figures.profiles(profiles, settings.names, y_max)
    yield Chart("profiles", figure, "Shrinkage against the observation, for each prior", caption)


def _properties(settings: Settings, results: _Results) -> Parts:
    y_max, one = settings.y_max, plain(settings.names[0])
    surfaces, profiles = results.of_all("explain_away"), results.profiles()
    if is_bounded := bool(surfaces[settings.gcp].bound or profiles[settings.gcp].bound):
        warning = "GCP is improper on this structure, so its variances are bounded, and the panels so marked depend on"
        yield Text(f"{warning} the bound. Move it under “Variants and sampling” to see by how much.", "warning")

    yield Text("The paper's three properties, as numbers", "subheader")
    k1, k2, k3 = (symbol("κ", name) for name in settings.names)
    headings = {
        "fall": f"Explaining away: fall in E[{k3}] from {k1} = 0.1 to 0.9, at {k2} = 0.8",
        "removed": f"Noise removed: shrinkage of variable {one} at y = 1",
        "lost": f"Signal lost: shrinkage of variable {one} at y = {y_max:g}",
    }
    found = {
        card.short: {"fall": surfaces[card].fall(), "removed": profiles[card].at(1), "lost": profiles[card].at(y_max)}
        for card in settings.cards
    }
    rows = {name: {headings[key]: _with_error(each) for key, each in row.items()} for name, row in found.items()}
    caption = "The paper wants the first two large and the third near zero. A number without ± is by quadrature."
    yield Table.of("properties", "Prior", rows, caption)
    for key in headings:
        yield Numbers(key, {name: row[key].value for name, row in found.items()})
    shown = {name: [float(each.value) for each in row.values()] for name, row in found.items()}
    is_sampled = any(each.sampled for each in surfaces.values())
    yield Python(partial(_script, settings, shown, is_sampled=is_sampled, is_bounded=is_bounded))


def _theorem(settings: Settings, results: _Results) -> Parts:
    yield Text("Theorem 1: does SCP's shrinkage vanish?", "subheader")
    [far] = results.of_all("profiles", settings.held, TAIL[-1], cards=[settings.scp]).values()
    one = plain(settings.names[0])
    decades = ", ".join(f"{far.at(y).value:.3g}" for y in (10, 100, 1000))
    caption = f"At y = 10, 100 and 1000, variable {one} loses {decades}. The paper proves the limit 0 for a = b = ½."
    figure = figures.theorem(settings.scp, far, settings.names)
    yield Chart("theorem", figure, "Set cover shrinkage out to y = 1000, on log axes", caption)


def _script(settings: Settings, shown: dict[str, list[float]], *, is_sampled: bool, is_bounded: bool) -> Script:
    priors = {card.short: settings.prior(card) for card in settings.cards}
    # The shrinkage functions use a prior's bound always, and the default one only where it is needed.
    if not is_sampled and not (is_bounded and settings.bound != BOUND.start):
        priors[settings.gcp.short] = replace(priors[settings.gcp.short], bound=None)
    lines = [f"groups = {groups_code(settings.structure.groups)}", "priors = {"]
    lines += [textwrap.indent(f"{name!r}: {prior_code(prior)},", "    ") for name, prior in priors.items()] + ["}"]
    held, variables, y_max, seed = [*map(float, settings.held)], settings.variables, settings.y_max, settings.seed
    if is_sampled:
        # The shrinkage functions would draw more samples than the page did, and so differ from it.
        lines += [f"y = {held}", "for name, prior in priors.items():  # explained away, noise removed, signal lost"]
        lines.append(f"    numbers[name] = experiments.three_properties(prior, y, {variables}, {y_max:g}, {seed})")
        return Script(lines, shown)
    lines += [
        f"y = np.array([{held}] * 2)",
        f"y[:, {variables[0]}] = 1, {y_max:g}",
        "for name, prior in priors.items():",
        f"    kappa3 = shrinkage.explain_away(prior, [0.1, 0.9], [0.8], {variables}, random_state={seed})",
        f"    lost = (y - shrinkage.posterior_mean(prior, y, random_state={seed}))[:, {variables[0]}]",
        "    numbers[name] = [kappa3[0, 0] - kappa3[1, 0], *lost]  # explained away, noise removed, signal lost",
    ]
    return Script(lines, shown)


view = view_of(introduction, panels)
