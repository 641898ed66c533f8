"""How groups compete under the on/off priors that the recovery pages use."""

from pages.controls import linked, priors, sliders, structures
from pages.shell import belief, layout
from pages.shell.showing import show
from pages.shell.state import page_state
from sparsecore.catalogue import BINARY
from sparsecore.catalogue.ranges import SLAB_VAR
from sparsecore.views import explaining_away as view
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import ChosenPrior, believed
from sparsecore.views.sliders import Grip
from sparsecore.views.wording import symbol


def observation(label: str, key: str, start: float = 0.0) -> float:
    return sliders.number(label, key, 0, 6, start)


layout.ask("Can one group explain another away?")
with layout.controls():
    structure = structures.structure_control(view.Settings.structure)
    labels, three, moved = structure.labels, structure.overlap_triple, structure.labels
    if structure.size > 6:
        with layout.more():
            start = [labels[i] for i in three]
            moved = linked.multiselect("Observations to move", labels, start, key=f"moved.{structure.code}")
    y, rest = {}, 0.0
    for i in sorted(map(labels.index, moved)):
        label, is_shared = f"Observation {symbol('y', labels[i], str)}", three[1:2] == (i,)
        y[i] = observation(label, f"y{i + 1}.{structure.code}", 4.0 if is_shared else 0.0)
    if len(y) < structure.size:
        rest = observation("All other observations", "rest", view.other_observations(structure))
    cards, chosen = priors.cards("Priors", "binary", BINARY, [each.card for each in view.Settings.priors]), []
with layout.more():
    with layout.idle_unless(any(card.takes_groups for card in cards)):
        growing = structures.variable_control("The observation that grows", "grows", structure, three[0])
    stated = belief.in_force(cards, structure)
    slab = priors.sliders([SLAB_VAR], starts=dict(stated))
    for card in cards:
        linked.heading(card.title)
        chosen.append(
            ChosenPrior.of(card, priors.sliders(card.parameters, f"direct.{card.key}.", believed(card, stated)) | slab)
        )
    # Only many groups can be too densely looped to sum exactly.
    with layout.idle_unless(len(structure.groups) > 12):
        seed = linked.seed()

if not (fitting := tuple(each for each in chosen if structures.fits(each.card, structure))):
    raise NothingToShow("Choose at least one prior.")
settings = view.Settings(structure, tuple(y.get(i, rest) for i in range(structure.size)), fitting, seed, growing)
has_groups = any(each.card.takes_groups for each in fitting)
layout.lead_with("competition" if has_groups else "probabilities", beside=("groups_picture",))
page_state().grips["competition"] = Grip(f"y{growing + 1}.{structure.code}", panels=(0, 1), height=0.06)
show(view.probabilities, settings)
show(view.competition, settings)
show(view.notes, settings)
