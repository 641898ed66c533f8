"""Fit a table with nothing to tune, and see whether to trust the answer."""

from dataclasses import replace

import streamlit as st

from pages.controls import linked, priors, tables
from pages.shell.showing import PageHost, show
from sparsecore.experiments.own_data import can_be_learned, hyperparameters
from sparsecore.views import your_data as view
from sparsecore.views.host import NothingToShow
from sparsecore.views.wording import title_of

METHODS = {"Automatic": "auto", "Expectation propagation": "ep", "Sampler": "gibbs"}

st.title("Which of your groups matter?")
with st.sidebar:
    data = tables.choose_data()
    card = linked.choice("Prior", "fitted_prior", {each.title: each for each in data.cards}, view.Settings.prior)
    parameters, is_binary, fixed = hyperparameters(card, data.dataset), card.prior.is_binary, {}
    with st.expander("Hyperparameters and method"):
        for each in parameters:
            name = each.name if is_binary else f"{card.key}.{each.name}"
            if not can_be_learned(card, each) or linked.toggle(f"Fix the {each.label.lower()}", key=f"fix.{name}"):
                fixed[each.name] = priors.slider(each, f"data.{name}")
        always_in = linked.multiselect("Always in the model", data.dataset.X.columns, select_all=False, key="always")
        method = linked.choice("Method", "method", METHODS) if is_binary else "auto"
        key, usual = ("live_effort", view.Settings.effort) if data.identity == view.LIVE_TABLE else ("effort", 1)
        effort = linked.ladder("The sampler's effort", key, [0.3, 1, 3, 10], usual)
    settings = view.Settings(data, card, tuple(fixed.items()), tuple(always_in), method, effort, linked.seed())
show(view.report, settings)

status = st.empty()
if view.is_slow(settings, PageHost()) and not status.button("Fit", type="primary"):
    raise NothingToShow("Check the report above, then press Fit. It can take a minute; changing any control stops it.")
status.caption("Fitting… The sampler takes about 15 seconds to compile the first time it is needed.")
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
