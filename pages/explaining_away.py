"""The bridge from Section 4's continuous priors to the binary ones that the recovery pages use."""

from dataclasses import replace

from pages.controls import linked, priors, sliders, structures
from pages.shell.showing import show
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.catalogue import BINARY
from sparsecore.catalogue.ranges import SLAB_VAR
from sparsecore.views import explaining_away as view
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import ChosenPrior
from sparsecore.views.sliders import Grip
from sparsecore.views.wording import symbol


def observation(label: str, key: str, start: float = 0.0) -> float:
    return sliders.number(label, key, 0, 6, start)


with st.sidebar:
    structure = structures.structure_control(view.Settings.structure)
    labels, three, moved = structure.labels, structure.overlap_triple, structure.labels
    if structure.size > 6:
        start = [labels[i] for i in three]
        moved = linked.multiselect("Observations to move", labels, start, key=f"moved.{structure.code}")
    y = {}
    for i in sorted(map(labels.index, moved)):
        label, is_shared = f"Observation {symbol('y', labels[i], str)}", three[1:2] == (i,)
        y[i] = observation(label, f"y{i + 1}.{structure.code}", 4.0 if is_shared else 0.0)
    rest = (
        observation("All other observations", "rest", view.other_observations(structure))
        if len(y) < structure.size
        else 0.0
    )
    cards, chosen = priors.cards("Priors", "binary", BINARY, [each.card for each in view.Settings.priors]), []
    with linked.folded("Hyperparameters"):
        slab = priors.sliders([SLAB_VAR], card=BINARY[0])
        for card in cards:
            st.markdown(f"**{card.title}**")
            chosen.append(ChosenPrior.of(card, priors.sliders(card.parameters, f"direct.{card.key}.", card) | slab))
        seed = linked.seed()

st.title("Can one group explain another away?")
st.markdown(
    "Each variable is observed once with unit noise, under the on/off priors that the recovery pages use. "
    "A large observation that two groups share needs only one of them: give one group more evidence, "
    "and watch the other."
)
if not (fitting := tuple(each for each in chosen if structures.fits(each.card, structure))):
    raise NothingToShow("Choose at least one prior in the sidebar.")
settings = view.Settings(structure, tuple(y.get(i, rest) for i in range(structure.size)), fitting, seed)
show(view.probabilities, settings, status := st.empty())
if any(each.card.takes_groups for each in fitting):
    with linked.beside_heading("As one observation grows", (3, 1), "bottom"):
        growing = structures.variable_control("The one that grows", "grows", structure, three[0])
    page_state().grips["competition"] = Grip(f"y{growing + 1}.{structure.code}", panels=(0, 1))
    show(view.competition, replace(settings, growing=growing), status)
show(view.notes, settings)
