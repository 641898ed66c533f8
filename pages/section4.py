"""Figures 7 to 9 of the set cover paper, live."""

import streamlit as st

from pages.components import controls
from pages.components.display import chart, formulas, numbers
from sparsecore.experiments import section4
from sparsecore.figures import section4 as figures
from sparsecore.priors.continuous import ALPHA, A, B, D
from sparsecore.priors.registry import CARDS
from sparsecore.shrinkage.analysis import WINDOW

SCP, GCP, MRF, INDEPENDENT = SHOWN = [
    CARDS[key]
    for key in (
        "continuous-set-cover",
        "continuous-group-counting",
        "continuous-markov-field",
        "generalised-beta",
    )
]
HELD = [0, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100]
cached = st.cache_data(max_entries=128, show_spinner=False)


def pick_clicked_point() -> None:
    if points := st.session_state["explain_away"].selection.points:
        st.session_state["kappa1"], st.session_state["kappa2"] = (round(points[0][axis], 2) for axis in "xy")


with st.sidebar:
    values = {parameter.name: controls.slider(parameter) for parameter in (A, B, D, ALPHA)}
    y_max = controls.ladder("Largest observation, y", "y_max", [2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100], 10)
    with st.expander("Held observations"):
        st.caption("While one observation moves along a profile, the others stay at these values.")
        held = tuple(controls.ladder(f"Observation y{sub}", f"y{n}", HELD, 1) for n, sub in enumerate("₁₂₃", 1))
    with st.expander("Point on the contours"):
        picked = (
            st.slider("Shrinkage of variable 1, κ₁", 0.05, 0.95, 0.1, 0.05, key="kappa1", **controls.LINKED),
            st.slider("Shrinkage of variable 2, κ₂", 0.05, 0.95, 0.8, 0.05, key="kappa2", **controls.LINKED),
        )

priors = {card: card.build(section4.EXAMPLE, values) for card in SHOWN}
surfaces = {card: cached(section4.surfaces)(prior) for card, prior in priors.items()}
profiles = {card: cached(section4.profiles)(prior, held, y_max) for card, prior in priors.items()}
densities = {card: cached(section4.conditional_density)(prior, *picked) for card, prior in priors.items()}

st.title("What does each prior do when groups overlap?")
st.markdown(
    "Three variables, in the groups {1, 2} and {2, 3}, under the set cover (**SCP**), group counting (**GCP**) "
    "and Markov random field (**MRF**) priors. κ is how much a variable is shrunk: 0 keeps it, 1 removes it."
)

heading, switch = st.columns([2, 1], vertical_alignment="bottom")
heading.subheader("Does variable 1 say anything about variable 3?", anchor=False)
difference = switch.toggle("Difference from κ₁ = ½", key="difference", **controls.LINKED)
chart(
    figures.explain_away(surfaces, picked, difference=difference),
    "Contours of the mean of κ3 given κ1 and κ2, for each prior",
    "explain_away",
    on_select=pick_clicked_point,
    selection_mode="points",
)
falls = {card: each.fall(picked[1]) for card, each in surfaces.items()}
st.caption(
    f"Contours that are not level mean yes: at κ₂ = {picked[1]:g}, E[κ₃] falls by {falls[SCP]:z.3f} under SCP as κ₁ "
    f"goes from 0.1 to 0.9, by {falls[GCP]:z.3f} under GCP and by {falls[MRF]:z.3f} under the MRF. "
    "Click a panel to move the dot."
)
chart(figures.slices(surfaces, densities, picked), "The chosen slice, and the distribution of κ3", "slices")
means = ", ".join(f"{each.at(*picked):.3f} ({card.short})" for card, each in surfaces.items())
st.caption(f"The distributions on the right have means {means}.")

st.subheader("Do variables 1 and 2 shrink together?", anchor=False)
chart(figures.joint_density(surfaces), "Contours of the log density of κ1 and κ2, for each prior", "joint")
peaks = ", ".join(
    f"({each.mode[0]:.2f}, {each.mode[1]:.2f}) for {card.short}" for card, each in surfaces.items() if card.takes_groups
)
note = f"; GCP has no normaliser at this b, so it is scaled to total 1 on {WINDOW[0]} ≤ κ ≤ {WINDOW[1]}"
st.caption(
    f"Bright is likely before any data, and the density peaks at {peaks}{note if surfaces[GCP].windowed else ''}."
)

st.subheader("Is noise removed, and a large signal left alone?", anchor=False)
chart(figures.profiles(profiles), "Shrinkage against the observation, for each prior", "profiles")
left = ", ".join(f"{each.at(y_max)[0]:.2f} ({card.short})" for card, each in profiles.items())
st.caption(f"A robust prior rises and then falls towards zero: at y = {y_max:g}, variable 1 still loses {left}.")

st.subheader("The paper's three properties, as numbers", anchor=False)
numbers(
    {
        card.short: {
            "Explaining away: fall in E[κ₃] from κ₁ = 0.1 to 0.9, at κ₂ = 0.8": f"{surfaces[card].fall():z.3f}",
            "Noise removed: shrinkage of variable 1 at y = 1": f"{profiles[card].at(1)[0]:.3f}",
            f"Signal lost: shrinkage of variable 1 at y = {y_max:g}": f"{profiles[card].at(y_max)[0]:.3f}",
        }
        for card in SHOWN
    },
    "Prior",
)
st.caption("The paper wants the first two large and the third near zero. Each is by quadrature, to within 0.002.")

with st.expander("Formulas"):
    st.latex(
        r"y_i \sim \mathcal N(\beta_i, 1), \quad \beta_i \sim \mathcal N(0, z_i), \quad \kappa_i = \frac{1}{1+z_i},"
        r"\quad y_i - \mathrm E[\beta_i \mid y] = y_i\, \mathrm E[\kappa_i \mid y]"
    )
    formulas(SHOWN)
with st.expander("Where this differs from the paper"):
    st.markdown(
        """
- The paper says that the MRF cannot drive the shrinkage down. That holds only up to a crossover, past which
  all three variances rise together: set the largest y to 100 to see it.
- GCP has no normaliser on this example for b ≤ ½. Its posterior and E[κ₃ | κ₁, κ₂] are still proper.
- The paper calls a = b = d = ½ the horseshoe. The textbook κ ~ Beta(½, ½) needs d = 1.
- In eq. 14 a large u switches its group *off*, so a larger rate means a sparser β.
- Eq. 16 should read N(y; 0, 1 + z) · (yz / (1 + z))ᵏ.
- In §4.1, "smaller κ₂ clamps max{z₂, z₃}" describes GCP, not SCP.
"""
    )
