"""Figures 7 to 9 of the set cover paper, live on any structure."""

from dataclasses import replace
from typing import Any

from pages.controls import linked, priors, shaping, sliders, structures
from pages.shell import belief, layout
from pages.shell.showing import show
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import ALPHA, BOUND, A, B, D
from sparsecore.plots.shrinkage import name_of
from sparsecore.views import section4
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import ChosenPrior, believed
from sparsecore.views.section4 import plane
from sparsecore.views.shaping import Shape, handles
from sparsecore.views.sliders import Grip
from sparsecore.views.wording import symbol

ROLES = ("Across the contours", "Up the contours", "Whose κ is predicted")
PICTURES = {
    "Noise and signal": "profiles",
    "Explaining away": "explain_away",
    "Shrinking together": "joint",
    "All three": "",
    "Map": "plane",
}
START = section4.Settings()


def variant(label: str, key: str, usual: Card, *others: str, **relatives: Card) -> Card:
    options = {"max": usual} | {name: CARDS[f"{usual.key}-{name}"] for name in others} | relatives
    return linked.choice(label, key, options, control=linked.radio, horizontal=True)


with layout.place("switch"):
    shown = PICTURES[linked.tabs("Picture", "picture", PICTURES)]
with layout.controls():
    structure = structures.structure_control(START.structure)
    own_controls, stated = st.container(), believed(START.scp, belief.in_force([START.scp], structure))
    with own_controls:
        by_hand = shown != "plane" and shaping.is_wanted()
    with layout.idle_unless(not by_hand):
        values: dict[str, Any] = priors.sliders([A, B, D], starts=stated)
    scale_control = st.container()
    values["alpha"] = priors.slider(ALPHA)
if structure.size < 3:
    layout.ask(START.questions["profiles"])
    raise NothingToShow("These pictures need at least three variables; choose another structure.")
with layout.more():
    values["y_max"] = sliders.magnitude("Largest observation, y", "y_max", 2, 100, START.y_max)
    linked.heading("The three variables")
    roles = enumerate(zip(ROLES, structure.overlap_triple, strict=True), 1)
    variables = tuple(structures.variable_control(role, f"variable{n}", structure, at) for n, (role, at) in roles)
    if len(set(variables)) < 3:
        layout.ask(START.questions["profiles"])
        raise NothingToShow("Choose three different variables, under “More settings”.")
    linked.heading("While one observation moves, the others stay at")
    labels = {i: f"Observation {symbol('y', structure.labels[i], str)}" for i in variables}
    y = {i: sliders.magnitude(labels[i], f"y{n}", 0, 100, 1) for n, i in enumerate(variables, 1)}
    rest = sliders.magnitude("All the others", "y_rest", 0, 100, 1) if structure.size > 3 else 1
    linked.heading("The contours")
    first = symbol("κ", structure.labels[variables[0]])
    difference = linked.toggle(f"Show only the change from {first} = ½", key="difference")
    for key, i in zip(("kappa1", "kappa2"), variables, strict=False):
        label = f"Share removed, {symbol('κ', structure.labels[i], str)}"
        values[key] = sliders.number(label, key, 0.05, 0.95, getattr(START, key))
    linked.heading("Variants")
    scp = variant("Set cover's form", "scp", START.scp, "min", horseshoe=CARDS["set-cover-horseshoe"])
    with scale_control, layout.idle_unless(scp.key == "set-cover-horseshoe" and not by_hand):
        values |= priors.sliders(CARDS["set-cover-horseshoe"].parameters)
    gcp = variant("Group counting combines variances by", "gcp", START.gcp, "sum", "product")
    held = tuple(y.get(i, rest) for i in range(structure.size))
    settings = section4.Settings(structure, variables, held, scp, gcp, difference=difference, **values)
    with layout.idle_unless(settings.is_bounded):
        settings = replace(
            settings, bound=priors.slider(BOUND), first=shown if shown in START.questions else "profiles"
        )
    with layout.idle_unless(settings.is_sampled):
        settings = replace(settings, seed=linked.seed())

beside = ("groups_picture", "shaped" if by_hand else "observation")
if shown == "plane":
    with own_controls:
        mapped = {name_of(card): card for card in settings.cards if A in card.parameters}
        measured = linked.selectbox("Colour shows", plane.PROPERTIES, key="property")
        with layout.idle_unless(measured == plane.ERROR):
            share_on = sliders.magnitude("Signal that is not zero, %", "share_on", 1, 100, 10) / 100
        the_map = plane.Settings(settings, linked.choice("Prior", "mapped", mapped), measured, share_on)
    layout.ask("What do the two shapes do, over their whole range?")
    layout.lead_with("plane", "explain_away" if measured == plane.EXPLAINING else "profiles", abreast=True)
    page_state().grips["plane"] = Grip("b", "a")
    show(plane.plane, the_map)
else:
    layout.ask(settings.questions.get(shown, "What does each prior do when groups overlap?"))
    layout.lead_with(*([shown] if shown else settings.questions), beside=beside, abreast=not shown)
if by_hand:
    with own_controls:
        shaped = shaping.shaped(Shape(ChosenPrior.of(scp, values), structure, variables[0], held, settings.seed))
    matched: dict[str, Any] = shaped.found.values
    settings = replace(settings, **matched)
    show(handles, shaped)
page_state().grips["explain_away"] = Grip("kappa1", "kappa2", panels=(0, 1, 2, 3))
show(section4.introduction, settings)
show(section4.panels, settings)
if not shown:
    show(section4.overview, settings)
