"""Two coefficients: the prior, the likelihood and the posterior in one plane."""

from dataclasses import replace

from pages.controls import linked, sliders
from pages.shell import belief
from pages.shell.showing import show
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.views import geometry
from sparsecore.views.sliders import Grip

START = geometry.Settings()

st.title("Why do some priors give exact zeros?")
with st.sidebar:
    names = linked.multiselect(
        "Priors", list(geometry.PRIORS), START.priors, key="shapes", max_selections=4, select_all=False
    )
    correlation = sliders.number("Columns' correlation", "rho", -0.95, 0.95, START.correlation)
    first = sliders.number("Least-squares β₁", "ls1", -3.5, 3.5, START.first)
    second = sliders.number("Least-squares β₂", "ls2", -3.5, 3.5, START.second)
    noise_sd = sliders.number("Noise, σ", "spread", 0.2, 1.5, START.noise_sd)
    is_shared = linked.choice("The two variables are in", "pair", {"one group": True, "separate groups": False})
    with linked.folded("Hyperparameters"):
        scale = sliders.magnitude("Width of every prior", "width", 0.3, 3, START.scale)
        rate = sliders.number("Rate of the on/off priors", "on", 0.02, 0.98, START.rate)
settings = geometry.Settings(
    tuple(names), first, second, correlation, noise_sd, scale, rate, is_shared, belief=belief.in_force()
)
page_state().grips["planes"] = Grip("ls1", "ls2", panels=tuple(range(len(names))))
show(geometry.planes, settings)

with linked.beside_heading("Three variables: the norms' unit balls"):
    turn = sliders.number("Turn them, in degrees", "turn", 0, 360, START.turn)
show(geometry.balls, replace(settings, turn=turn))
