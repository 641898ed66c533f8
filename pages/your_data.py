"""Fit a table with nothing to tune, and see whether to trust the answer."""

from dataclasses import replace

from pages.controls import linked, priors, sliders, tables
from pages.shell import belief
from pages.shell.showing import page_host, show
from pages.shell.surface import st
from sparsecore.experiments.own_data import can_be_learned, hyperparameters
from sparsecore.views import your_data as view
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import believed
from sparsecore.views.wording import title_of

METHODS = {"Automatic": "auto", "Expectation propagation": "ep", "Sampler": "gibbs"}
NOISES = {"Automatic": "auto", "Gaussian": "gaussian", "Student's t, for outliers": "student"}

st.title("Which of your groups matter?")
with st.sidebar:
    data = tables.choose_data()
    card = linked.choice("Prior", "fitted_prior", {each.title: each for each in data.cards}, view.Settings.prior)
    parameters, is_binary, fixed = hyperparameters(card, data.dataset), card.prior.is_binary, {}
    stated = believed(card, belief.in_force())
    meaning = "The share of a selected list that may be wrong, on average. A larger one selects more."
    fdr = sliders.number("False discovery rate allowed", "fdr", 0.01, 0.5, 0.1, meaning) if is_binary else 0.1
    noise = "auto" if data.dataset.has_classes else linked.choice("Noise", "noise_kind", NOISES)
    with st.expander("Hyperparameters and method"):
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
show(view.report, settings)

status = st.empty()
if view.is_slow(settings, page_host()) and not status.button("Fit", type="primary"):
    raise NothingToShow("Check the report above, then press Fit. It can take a minute; changing any control stops it.")
status.caption("Fitting… The sampler takes about 30 seconds to compile the first time it is needed.")
show(view.fit, settings, status)
with st.container(horizontal=True):
    show(view.downloads, settings)

st.subheader("Can you trust it?", anchor=False)
st.caption("Each check fits the data again, so it can take a while.")
checks = list(view.CHECKS) if is_binary else [view.SENSITIVITY, view.HELD_OUT]
settings = replace(settings, check=linked.pills("Check", checks, label_visibility="collapsed", key="check"))
if settings.check == view.SENSITIVITY:
    swept = linked.choice("Hyperparameter", "swept", {title_of(each): each for each in parameters})
    settings = replace(settings, swept=swept)
show(view.check, settings)
