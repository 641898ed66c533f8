"""Fit a table with nothing to tune, and see whether to trust the answer."""

from dataclasses import replace

from pages.controls import linked, priors, sliders, tables
from pages.shell import belief, layout
from pages.shell.showing import page_host, show
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.experiments.own_data import can_be_learned, hyperparameters
from sparsecore.views import your_data as view
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import believed
from sparsecore.views.sliders import Grip
from sparsecore.views.wording import title_of
from sparsecore.views.your_data import leaning

METHODS = {"Automatic": "auto", "Expectation propagation": "ep", "Sampler": "gibbs"}
NOISES = {"Automatic": "auto", "Gaussian": "gaussian", "Student's t, for outliers": "student"}
NO_CHECK = "No check"

layout.ask("Which of your groups matter?")
with layout.controls():
    data = tables.choose_data()
    card = priors.card("Prior", "fitted_prior", data.cards, view.Settings.prior)
    parameters, is_binary, fixed = hyperparameters(card, data.dataset), card.prior.is_binary, {}
    stated = believed(card, belief.in_force([card]))
    meaning = "The share of a selected list that may be wrong, on average. A larger one selects more."
    fdr = sliders.number("False discovery rate", "fdr", 0.01, 0.5, 0.1, meaning) if is_binary else 0.1
    about = st.container()
with layout.more():
    noise = "auto" if data.dataset.has_classes else linked.choice("Noise", "noise_kind", NOISES)
    for each in parameters:
        name = each.name if is_binary else f"{card.key}.{each.name}"
        label, start = f"Fix the {each.label.lower()}", stated.get(each.name)
        if not can_be_learned(card, each) or start or linked.toggle(label, key=f"fix.{name}"):
            fixed[each.name] = priors.slider(each, f"data.{name}", start)
    always_in = linked.multiselect("Always in the model", data.dataset.X.columns, select_all=False, key="always")
    method = linked.choice("Method", "method", METHODS) if is_binary else "auto"
    key, usual = ("live_effort", 0.3) if data.identity == view.CHAIN_TABLE else ("effort", 1)
    effort = sliders.magnitude("The sampler's effort", key, 0.3, 10, usual)
    settings = view.Settings(data, card, tuple(fixed.items()), tuple(always_in), method, effort, linked.seed())
    settings = replace(settings, noise=noise, fdr=fdr)
with about:
    show(view.report, settings)

next_step = layout.place("notices").empty()
if view.is_slow(settings, page_host()) and not next_step.button("Fit", type="primary"):
    raise NothingToShow("The data are ready, so press Fit. It can take a minute; changing any control stops it.")
next_step.empty()
layout.lead_with("rankings")
show(view.fit, settings)
with st.container(horizontal=True):
    show(view.downloads, settings)


st.header("Can you trust it?", anchor=False)
checks = [*(view.CHECKS if is_binary else [view.SENSITIVITY, view.HELD_OUT]), NO_CHECK]
check = linked.tabs("Check", "check", checks, in_link={view.AGREEMENT: "Does EP agree with the sampler?"})
settings = replace(settings, check=None if check == NO_CHECK else check)
if settings.check == view.SENSITIVITY:
    host, above, (left, right) = page_host(), st.container(), st.columns(2, gap="medium")
    with left:
        swept = linked.choice("Setting", "swept", {title_of(each): each for each in leaning.movable(settings, host)})
    settings = replace(settings, swept=swept)
    with right:
        settings = replace(settings, held=sliders.draw(slider := leaning.slider(settings, host)))
    if swept in (learned := list(leaning.learned(settings, host))):
        page_state().grips["settled"] = Grip(slider.key, panels=(learned.index(swept),))
    with above:
        show(leaning.settled, settings)
show(view.check, settings)
