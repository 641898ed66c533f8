"""Two coefficients: the prior, the likelihood and the posterior in one plane."""

from dataclasses import replace

from pages.controls import linked, sliders
from pages.shell import belief, layout
from pages.shell.showing import show
from pages.shell.state import page_state
from sparsecore.views import geometry
from sparsecore.views.hyperparameters import believed
from sparsecore.views.sliders import Grip

START = geometry.Settings()

layout.ask("Why do some priors give exact zeros?")
with layout.controls():
    first = sliders.number("Least-squares β₁", "ls1", -3.5, 3.5, START.first, "What the data alone say of β₁.")
    second = sliders.number("Least-squares β₂", "ls2", -3.5, 3.5, START.second, "What the data alone say of β₂.")
    correlation = sliders.number("Columns' correlation", "rho", -0.95, 0.95, START.correlation)
    noise_sd = sliders.number("Noise, σ", "spread", 0.2, 1.5, START.noise_sd)
    names = linked.multiselect(
        "Priors", geometry.PRIORS, START.priors, key="shapes", max_selections=4, select_all=False
    )
    cards = [card for name in names if (card := geometry.PRIORS[name])]
    with layout.idle_unless(any(card.takes_groups for card in cards)):
        is_shared = linked.choice("The two variables are in", "pair", {"one group": True, "separate groups": False})
with layout.more():
    scale = sliders.magnitude("Width of every prior", "width", 0.3, 3, START.scale)
    stated = belief.in_force(cards)
    with layout.idle_unless(any(card.prior.is_binary and not believed(card, stated) for card in cards)):
        rate = sliders.number("Rate of the on/off priors", "on", 0.02, 0.98, START.rate)
settings = geometry.Settings(tuple(names), first, second, correlation, noise_sd, scale, rate, is_shared, belief=stated)
layout.lead_with("planes")
page_state().grips["planes"] = Grip("ls1", "ls2", panels=tuple(range(len(names))))
show(geometry.planes, settings)

with linked.beside_heading("Where are the corners, with three variables?"):
    turn = sliders.number("Turn them, in degrees", "turn", 0, 360, START.turn)
show(geometry.balls, replace(settings, turn=turn))
