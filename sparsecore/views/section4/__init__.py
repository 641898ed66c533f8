"""Section 4: Figures 7 to 9 and Theorem 1 of the set cover paper, on any structure.

The mathematics is in ``sparsecore.experiments.properties``. Where the groups form loops it is sampled, and a host may
show a rough picture first.
"""

import textwrap
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import BOUND
from sparsecore.experiments.properties import TAIL, Profiles
from sparsecore.plots import shrinkage
from sparsecore.plots.figure import Figure
from sparsecore.plots.shrinkage import name_of
from sparsecore.plots.structure import picture
from sparsecore.priors.variances.grid import WINDOW
from sparsecore.reports.wording import series
from sparsecore.shrinkage.marginal import Estimate
from sparsecore.shrinkage.sampling import QUICK
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.scripts import Script, groups_code, prior_code
from sparsecore.views.section4.figures import one_observation
from sparsecore.views.section4.studies import INDEPENDENT, MRF, Results, Settings
from sparsecore.views.wording import formulas, in_sentence, plain, symbol

__all__ = ["INDEPENDENT", "MRF", "Settings", "view"]
_MODEL = (
    r"y_i \sim \mathcal N(\beta_i, 1), \quad \beta_i \sim \mathcal N(0, z_i), \quad \kappa_i = \frac{1}{1+z_i},"
    r"\quad y_i - \mathrm E[\beta_i \mid y] = y_i\, \mathrm E[\kappa_i \mid y]"
)
_SHOWN_Y = 3.0
_SPARED = 0.05  # the share that a large signal may lose
_DIFFERENCES = """
These pictures are Figures 7 to 9 of Liu, Zhang and Caetano (2014), on any groups.

- The paper says that the Markov field cannot leave a large signal alone. That holds only up to a crossover, past which
  all the variances rise together: set the largest y to 100 on three variables to see it.
- Group counting has no normaliser on those three variables for b ≤ ½, though its posterior and its contours are proper.
  Once a group has 2 + 2b variables of its own, it has no posterior either.
- The paper calls a = b = d = ½ the horseshoe. The textbook κ ~ Beta(½, ½) needs d = 1.
- In its eq. 14 a large u switches its group *off*, so a larger rate means a sparser β.
- Its eq. 16 should read N(y; 0, 1 + z) · (yz / (1 + z))ᵏ.
- In its §4.1, "smaller κ₂ clamps max{z₂, z₃}" describes group counting, not set cover.
"""


def _with_error(estimate: Estimate, digits: int = 3) -> str:
    """A sampled number is followed by two standard errors."""
    margin = f" ± {max(2 * estimate.error, 10**-digits):.{digits}f}" if estimate.error else ""
    return f"{estimate.value:z.{digits}f}{margin}"


def _under(cards: Collection[Card]) -> str:
    return series(in_sentence(name_of(card)) for card in cards)


def _by_verdict(verdicts: Mapping[Card, int]) -> tuple[list[Card], ...]:
    """The priors with groups whose verdict is 1, then 0, then −1."""
    return tuple([card for card, each in verdicts.items() if each == sign and card.takes_groups] for sign in (1, 0, -1))


def introduction(settings: Settings, host: Host) -> Parts:
    figure = picture(settings.structure, settings.variables, is_small=True)
    yield Chart("groups_picture", figure, "The groups, with the three chosen variables filled")


def panels(settings: Settings, host: Host) -> Parts:
    results = Results(settings, host)
    pictures: dict[str, tuple[Any, ...]] = {
        "profiles": (_profiles, "observation"),
        "explain_away": (_explaining_away, "explain_away_error", "slices"),
        "joint": (_joint_density, "joint_error"),
    }
    for key in sorted(pictures, key=settings.first.__ne__):
        draw, *further = pictures[key]
        if host.wants(key, *further):
            yield from draw(settings, results)
    if not host.dragged:
        yield from _properties(settings, results)
    yield from _theorem(settings, results)
    yield Folded("Formulas", [Text(_MODEL, "latex"), *formulas(settings.cards)])
    yield Folded("The source, and where this differs from it", [Text(_DIFFERENCES)])


def overview(settings: Settings, host: Host) -> Parts:
    """The three pictures' verdicts in one answer."""
    results = Results(settings, host)
    lost = {card: each.at(settings.y_max).value for card, each in results.profiles().items()}
    falls = {card: each.fall(settings.kappa2) for card, each in results.of_all("explain_away").items()}
    verdicts = {
        "A large signal is spared": {card: int(each < _SPARED * settings.y_max) for card, each in lost.items()},
        "A group explains another away": {card: shrinkage.bending(each) for card, each in falls.items()},
        "Neighbours shrink together": {
            card: shrinkage.togetherness(each) for card, each in results.of_all("joint_density").items()
        },
    }
    sentences = (
        f"**{claim}** under {_under(_by_verdict(each)[0]) or 'none of them'}." for claim, each in verdicts.items()
    )
    yield Text(" ".join(sentences), "answer")


def _explaining_away(settings: Settings, results: Results) -> Parts:
    names, picked = settings.names, (settings.kappa1, settings.kappa2)
    (k1, k2, k3), (one, two, three) = (symbol("κ", name) for name in names), map(plain, names)
    surfaces = results.of_all("explain_away")
    falls = {card: each.fall(settings.kappa2) for card, each in surfaces.items()}
    away, level, along = _by_verdict({card: shrinkage.bending(each) for card, each in falls.items()})
    sentences = [f"**Yes, under {_under(away + along)}.**" if away or along else "**No, under none of these priors.**"]
    if away:
        fall = _with_error(falls[away[0]], 2)
        opening = "If" if len(away + along) == 1 else f"Under {_under(away[:1])}, if"
        sentences.append(
            f"{opening} variable {one} is shrunk, its group explains why variable {two} is, so variable {three} is "
            f"spared: {k3} falls by {fall}. That is explaining away."
        )
    sentences += [f"Under {_under(along)} the two shrink alike."] if along else []
    sentences += [f"Under {_under(level)} it says next to nothing."] if level and (away or along) else []
    caption = (
        f"Colour is the share {k3} that is expected to be removed from variable {three}, given the shares of the other "
        f"two. The verdicts are along the dotted line, {k2} = {settings.kappa2:g}, from {k1} = 0.1 to 0.9."
    )
    alt = "Contours of the third variable's mean κ given the other two, for each prior"
    is_draft = bool(results.host.dragged)
    figure = shrinkage.explain_away(surfaces, names, picked, difference=settings.difference, is_draft=is_draft)
    yield Chart("explain_away", figure, alt, caption, " ".join(sentences), settings.questions["explain_away"])
    if any(each.sampled for each in surfaces.values()):
        errors = {card: each.difference if settings.difference else each.mean for card, each in surfaces.items()}
        alt, caption = "The Monte Carlo error of the contours of κ", "The Monte Carlo error of the contours."
        caption += " Bands and ± show twice this; a cell too unsure to draw is blank."
        yield Chart("explain_away_error", shrinkage.standard_errors(errors, names), alt, caption)

    figure = shrinkage.slices(surfaces, results.of_all("conditional_density", *picked), names, picked)
    means = series(f"{_with_error(each.at(*picked))} ({name_of(card)})" for card, each in surfaces.items())
    caption = f"A cut through the contours along their dotted line. At the dot, {k3} has the means {means}."
    yield Chart("slices", figure, "The chosen slice, and the third κ's distribution", caption)


def _joint_density(settings: Settings, results: Results) -> Parts:
    names, joints = settings.names, results.of_all("joint_density")
    together, apart, opposed = _by_verdict({card: shrinkage.togetherness(each) for card, each in joints.items()})
    sentences = ["**Hardly, under any of these priors.**"]
    if together:
        most = max(together, key=lambda card: joints[card].correlation)
        sentences = [
            f"**Yes, under {_under(together)}.** When one is removed the other tends to be, with a correlation of "
            f"{joints[most].correlation:.2f} under {_under([most])}."
        ]
        sentences += [f"Under {_under(apart)} they go nearly their own ways."] if apart else []
    sentences += [f"Under {_under(opposed)}, one is kept when the other is removed."] if opposed else []
    caption = (
        "Bright is likely before any data: lower left, both are kept, and upper right, both are removed. Correlations "
        f"are for κ from {WINDOW[0]} to {WINDOW[1]}"
    )
    caption += (
        ". An improper density has no finite total, so it is scaled to total 1 there."
        if joints[settings.gcp].windowed
        else "."
    )
    alt, figure = "Contours of the joint log density of two κ, for each prior", shrinkage.joint_density(joints, names)
    yield Chart("joint", figure, alt, caption, " ".join(sentences), settings.questions["joint"])
    yield Numbers("correlation", {card.short: each.correlation for card, each in joints.items()})
    if any(each.log_density.error.any() for each in joints.values()):
        figure = shrinkage.standard_errors({card: each.log_density for card, each in joints.items()}, names)
        yield Chart(
            "joint_error",
            figure,
            "The Monte Carlo error of the log densities",
            "The Monte Carlo error of the log densities.",
        )


def _rough_profiles(settings: Settings, results: Results, cards: Collection[Card]) -> Figure:
    found = dict.fromkeys(settings.cards, Profiles((), None)) | results.profiles(QUICK, cards)
    return shrinkage.profiles(found, settings.names, settings.y_max)


def _profiles(settings: Settings, results: Results) -> Parts:
    if settings.is_sampled and settings.first == "profiles":
        # Set cover is by far the quickest to sample, so its curve comes first.
        for cards in (settings.scp, INDEPENDENT), settings.cards:
            results.host.preview(partial(_rough_profiles, settings, results, cards), "A first, rough picture", after=0)
    y_max, one, profiles = settings.y_max, plain(settings.names[0]), results.profiles()
    lost = {card: profiles[card].at(y_max) for card in settings.cards if card.takes_groups}
    ours = settings.scp
    worst = max(lost.keys() - {ours}, key=lambda card: float(lost[card].value))
    noise = float(profiles[ours].at(1).value)
    does_both = noise > 0.5 and lost[ours].value < _SPARED * y_max
    answer = (
        f"**{'Yes' if does_both else 'Only in part'}.** For variable {one}, {_under([ours])} takes {noise:.2f} off an "
        f"observation of 1, and {_with_error(lost[ours], 2)} off one of {y_max:g}, where {_under([worst])} takes "
        f"{_with_error(lost[worst], 2)}."
    )
    caption = (
        "Each variable is observed once, with noise of 1. A good prior's curve rises, and then falls back to zero. "
        "A prior with no groups can do that too; the other two pictures show what the groups add."
    )
    if settings.is_sampled:
        caption += " Bands are two standard errors, and a curve has a gap where it is too unsure to draw."
    figure, alt = (
        shrinkage.profiles(profiles, settings.names, y_max),
        "The amount removed from an observation, by prior",
    )
    yield Chart("profiles", figure, alt, caption, answer, settings.questions["profiles"])
    figure = one_observation(_SHOWN_Y, float(profiles[settings.scp].at(_SHOWN_Y).value), settings.scp.colour)
    yield Chart(
        "observation", figure, f"An observation of variable {one} under set cover: its estimate, and the share removed"
    )


def _properties(settings: Settings, results: Results) -> Parts:
    y_max, one = settings.y_max, plain(settings.names[0])
    surfaces, profiles = results.of_all("explain_away"), results.profiles()
    if is_bounded := bool(surfaces[settings.gcp].bound or profiles[settings.gcp].bound):
        warning = (
            "Group counting is improper on these groups, so its variances are bounded, and what is so marked depends"
        )
        yield Text(f"{warning} on the bound. Move that under “More settings” to see by how much.", "warning")

    yield Text("The three properties, as numbers", "subheader")
    k1, k2, k3 = (symbol("κ", name) for name in settings.names)
    headings = {
        "fall": f"Explaining away: fall in {k3} from {k1} = 0.1 to 0.9, at {k2} = 0.8",
        "removed": f"Noise removed from variable {one}, at y = 1",
        "lost": f"Signal lost from variable {one}, at y = {y_max:g}",
    }
    found = {
        card.short: {"fall": surfaces[card].fall(), "removed": profiles[card].at(1), "lost": profiles[card].at(y_max)}
        for card in settings.cards
    }
    rows = {
        name_of(card): {headings[key]: _with_error(each) for key, each in found[card.short].items()}
        for card in settings.cards
    }
    caption = "A good prior has the first two large and the third near zero. A number without ± is not sampled."
    yield Table.of("properties", "Prior", rows, caption)
    for key in headings:
        yield Numbers(key, {name: row[key].value for name, row in found.items()})
    shown = {name: [float(each.value) for each in row.values()] for name, row in found.items()}
    is_sampled = any(each.sampled for each in surfaces.values())
    yield Python(partial(_script, settings, shown, is_sampled=is_sampled, is_bounded=is_bounded))


def _theorem(settings: Settings, results: Results) -> Parts:
    [far] = results.of_all("profiles", settings.held, TAIL[-1], cards=[settings.scp]).values()
    decades = series(f"{far.at(y).value:.3g}" for y in (10, 100, 1000))
    answer = f"At y = 10, 100 and 1000, variable {plain(settings.names[0])} loses {decades}."
    caption = "A curve that runs parallel to 1 / y goes to zero."
    caption += " Liu, Zhang and Caetano prove that it does for a = b = ½." if settings.scp == Settings.scp else ""
    figure, alt = (
        shrinkage.theorem(settings.scp, far, settings.names),
        "The amount removed out to y = 1000, on log axes",
    )
    yield Chart("theorem", figure, alt, caption, answer, "Does set cover leave a huge signal wholly alone?")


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
