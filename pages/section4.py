"""Figures 7 to 9 of the set cover paper, live on any structure."""

from dataclasses import replace
from functools import cache
from typing import Any

import streamlit as st

from pages.components import controls, links
from pages.components.display import chart, formulas, numbers, with_error
from pages.components.memory import Kept
from pages.components.progress import ticker
from pages.components.section4_controls import pick_clicked_point, read_settings
from pages.components.sheet import offer, record, stop
from pages.components.text import count, kappa, plain
from sparsecore.experiments import scripts
from sparsecore.experiments.section4 import LEAST_REACH, TAIL, Study
from sparsecore.experiments.structures import EXAMPLE
from sparsecore.figures import section4 as figures
from sparsecore.figures.structure import picture
from sparsecore.figures.sweep import animated
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import BOUND, ContinuousPrior
from sparsecore.shrinkage.grid import WINDOW
from sparsecore.shrinkage.sampling import FULL, QUICK

st.title("What does each prior do when groups overlap?")
with st.sidebar:
    settings = read_settings()
if isinstance(settings, str):
    stop(settings)
chosen, structure = settings, settings.structure
SCP, GCP, MRF, INDEPENDENT = chosen.cards
names = [structure.labels[i] for i in chosen.variables]
one, two, three = map(plain, names)
k1, k2, k3 = map(kappa, names)
kept = Kept("section4", 200)
rough: list[tuple[ContinuousPrior, str, tuple[Any, ...]]] = []

about = (
    "Three variables, in the groups {1, 2} and {2, 3},"
    if structure == EXAMPLE
    else f"{count(structure.size, 'variable')} in {count(len(structure.groups), 'group')}"
)
st.markdown(
    f"{about} under the set cover (**SCP**), group counting (**GCP**) and Markov random field (**MRF**) priors. "
    "κ is how much a variable is shrunk: 0 keeps it, 1 removes it."
)
status = st.empty()
tick = ticker(status, "The groups form loops, so this is sampled; drawing more samples")


@cache
def study(prior: ContinuousPrior, effort: int) -> Study:
    """One per prior in this run, so that its panels share their samples."""
    return Study(prior, structure.matching_for(prior).incidence, chosen.variables, chosen.seed, effort, tick)


def key(prior: ContinuousPrior, method: str, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return prior, structure.size, chosen.variables, chosen.seed, method, arguments


def result(prior: ContinuousPrior, method: str, arguments: tuple[Any, ...], effort: int) -> Any:
    """The best result so far. One that more samples would improve is noted in ``rough``."""
    if (*key(prior, method, arguments), FULL) in kept or not study(prior, effort).sampled:
        effort = FULL
    if effort == QUICK:
        rough.append((prior, method, arguments))
    return kept.get((*key(prior, method, arguments), effort), getattr(study(prior, effort), method), *arguments)


def for_each_prior(method: str, *arguments: Any, swept: dict[str, float] | None = None) -> dict[Card, Any]:
    values = chosen.values | (swept or {})
    return {card: result(card.build(structure.groups, values), method, arguments, QUICK) for card in chosen.cards}


def swept_chart(draw: Any, alt: str, key: str) -> None:
    """Frames for the swept hyperparameter; ``draw`` takes its value as a change to the settings."""
    assert chosen.sweep
    frames = {value: draw({chosen.sweep.name: value}) for value in controls.sweep_values(chosen.sweep)}
    chart(animated(frames, chosen.sweep.symbol, chosen.values[chosen.sweep.name]), alt, f"{key}_sweep")


heading, switch = st.columns([2, 1], vertical_alignment="bottom")
heading.subheader(f"Does variable {one} say anything about variable {three}?", anchor=False)
difference = switch.toggle(f"Difference from {k1} = ½", key="difference", **controls.LINKED)
preview = st.empty()
priors = {card: card.build(structure.groups, chosen.values) for card in chosen.cards}
if study(priors[MRF], QUICK).sampled and not any(
    (*key(priors[MRF], "explain_away", ()), each) in kept for each in (QUICK, FULL)
):
    # The slower priors take a second or two even roughly, so the quick ones go up first.
    quick = {card: result(priors[card], "explain_away", (), QUICK) for card in (SCP, INDEPENDENT)}
    chart(figures.explain_away(quick, names, None, difference=difference), "The first contours", None, preview)
surfaces = for_each_prior("explain_away")
preview.empty()
sampled = any(each.sampled for each in surfaces.values())
alt = "Contours of the third variable's mean κ given the other two, for each prior"
if chosen.sweep:
    swept_chart(
        lambda at: figures.explain_away(for_each_prior("explain_away", swept=at), names, None, difference=difference),
        alt,
        "explain_away",
    )
else:
    figure = figures.explain_away(surfaces, names, chosen.picked, difference=difference)
    chart(figure, alt, "explain_away", on_select=pick_clicked_point, selection_mode="points")
falls = {card: with_error(each.fall(chosen.picked[1])) for card, each in surfaces.items()}
st.caption(
    f"Contours that are not level mean yes: at {k2} = {chosen.picked[1]:g}, E[{k3}] falls by {falls[SCP]} under SCP "
    f"as {k1} goes from 0.1 to 0.9, by {falls[GCP]} under GCP and by {falls[MRF]} under the MRF. "
    + ("These figures are for the sliders' setting." if chosen.sweep else "Click a panel to move the dot.")
)
if sampled:
    errors = {card: each.difference if difference else each.mean for card, each in surfaces.items()}
    chart(figures.standard_errors(errors, names), "The Monte Carlo error of the contours above", "explain_away_error")
    st.caption(
        "The Monte Carlo error of those contours. Bands and ± show twice this; a cell too unsure to draw is blank."
    )

densities = for_each_prior("conditional_density", *chosen.picked)
chart(
    figures.slices(surfaces, densities, names, chosen.picked),
    "The chosen slice, and the third κ's distribution",
    "slices",
)
means = ", ".join(f"{with_error(each.at(*chosen.picked))} ({card.short})" for card, each in surfaces.items())
st.caption(f"The distributions on the right have means {means}.")

st.subheader(f"Do variables {one} and {two} shrink together?", anchor=False)
joints = for_each_prior("joint_density")
alt = "Contours of the joint log density of two κ, for each prior"
if chosen.sweep:
    swept_chart(lambda at: figures.joint_density(for_each_prior("joint_density", swept=at), names), alt, "joint")
else:
    chart(figures.joint_density(joints, names), alt, "joint")
peaks = ", ".join("({:.2f}, {:.2f}) for ".format(*joints[card].mode) + card.short for card in (SCP, GCP, MRF))
note = f"; GCP has no normaliser here, so it is scaled to total 1 on {WINDOW[0]} ≤ κ ≤ {WINDOW[1]}"
st.caption(f"Bright is likely before any data, and the density peaks at {peaks}{note if joints[GCP].windowed else ''}.")
if sampled:
    errors = {card: each.log_density for card, each in joints.items()}
    chart(figures.standard_errors(errors, names), "The Monte Carlo error of the log densities above", "joint_error")

st.subheader("Is noise removed, and a large signal left alone?", anchor=False)
reach = max(chosen.y_max, LEAST_REACH)
profiles = for_each_prior("profiles", chosen.held, reach)
alt = "Shrinkage against the observation, for each prior"
if chosen.sweep:
    swept_chart(
        lambda at: figures.profiles(for_each_prior("profiles", chosen.held, reach, swept=at), names, chosen.y_max),
        alt,
        "profiles",
    )
else:
    chart(figures.profiles(profiles, names, chosen.y_max), alt, "profiles")
left = ", ".join(f"{each.at(chosen.y_max).value:.2f} ({card.short})" for card, each in profiles.items())
st.caption(
    f"A robust prior rises and then falls towards zero: at y = {chosen.y_max:g}, variable {one} still loses {left}."
)
if surfaces[GCP].bound or profiles[GCP].bound:
    st.warning(
        "GCP is improper on this structure, so its variances are bounded, and the panels so marked depend on the "
        "bound. Move it under “Variants and sampling” to see by how much."
    )

st.subheader("The paper's three properties, as numbers", anchor=False)
HEADINGS = {
    "fall": f"Explaining away: fall in E[{k3}] from {k1} = 0.1 to 0.9, at {k2} = 0.8",
    "removed": f"Noise removed: shrinkage of variable {one} at y = 1",
    "lost": f"Signal lost: shrinkage of variable {one} at y = {chosen.y_max:g}",
}
three_numbers = {
    card.short: (surfaces[card].fall(), profiles[card].at(1), profiles[card].at(chosen.y_max)) for card in chosen.cards
}
numbers(
    {name: dict(zip(HEADINGS.values(), map(with_error, row), strict=True)) for name, row in three_numbers.items()},
    "Prior",
)
shown = {name: [float(each.value) for each in row] for name, row in three_numbers.items()}
for index, fact in enumerate(HEADINGS):
    record(fact, {name: row[index] for name, row in shown.items()})
# The shrinkage functions use a prior's bound always, and the default one only where it is needed.
needs_own = (surfaces[GCP].bound or profiles[GCP].bound) and chosen.values["bound"] != BOUND.start
as_bounded = priors[GCP] if needs_own or sampled else replace(priors[GCP], bound=None)
offer(
    lambda: scripts.three_properties(
        {card.short: prior for card, prior in priors.items()} | {GCP.short: as_bounded},
        *(structure.groups, chosen.variables, chosen.held, chosen.y_max, chosen.seed, shown),
        sampled=sampled,
    )
)
st.caption("The paper wants the first two large and the third near zero. A number without ± is by quadrature.")

far = result(priors[SCP], "profiles", (chosen.held, TAIL[-1]), QUICK)
theorem, groups = st.columns(2, gap="medium")
with theorem:
    st.subheader("Theorem 1: does SCP's shrinkage vanish?", anchor=False)
    chart(figures.theorem(SCP, far, names), "Set cover shrinkage out to y = 1000, on log axes", "theorem")
    decades = ", ".join(f"{far.at(y).value:.3g}" for y in (10, 100, 1000))
    st.caption(f"At y = 10, 100 and 1000, variable {one} loses {decades}. The paper proves the limit 0 for a = b = ½.")
with groups:
    st.subheader("The structure", anchor=False)
    chart(picture(structure, chosen.variables), "The groups, with the three chosen variables filled", "groups_picture")
    st.caption(f"The filled variables are {one}, {two} and {three}.")

with st.expander("Formulas"):
    st.latex(
        r"y_i \sim \mathcal N(\beta_i, 1), \quad \beta_i \sim \mathcal N(0, z_i), \quad \kappa_i = \frac{1}{1+z_i},"
        r"\quad y_i - \mathrm E[\beta_i \mid y] = y_i\, \mathrm E[\kappa_i \mid y]"
    )
    formulas(chosen.cards)
with st.expander("Where this differs from the paper"):
    st.markdown(
        """
- The paper says that the MRF cannot drive the shrinkage down. That holds only up to a crossover, past which
  all the variances rise together: set the largest y to 100 on its three variables to see it.
- GCP has no normaliser on the paper's example for b ≤ ½, though its posterior and E[κ₃ | κ₁, κ₂] are proper.
  Once a group has 2 + 2b variables of its own, it has no posterior either.
- The paper calls a = b = d = ½ the horseshoe. The textbook κ ~ Beta(½, ½) needs d = 1.
- In eq. 14 a large u switches its group *off*, so a larger rate means a sparser β.
- Eq. 16 should read N(y; 0, 1 + z) · (yz / (1 + z))ᵏ.
- In §4.1, "smaller κ₂ clamps max{z₂, z₃}" describes GCP, not SCP.
"""
    )

# The rough pictures are up; improve them while the user looks.
for job in [] if chosen.sweep else dict.fromkeys(rough):
    result(*job, FULL)
status.empty()
study.cache_clear()
if rough and not chosen.sweep:
    links.rerun_unchanged()
