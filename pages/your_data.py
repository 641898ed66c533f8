"""Fit a table with nothing to tune, and see whether to trust the answer."""

import numpy as np
import streamlit as st

from pages.components import controls, room
from pages.components.display import chart, formulas, numbers
from pages.components.memory import Kept
from pages.components.progress import ticker
from pages.components.sheet import offer, record, stop
from pages.components.table_source import choose_dataset
from pages.components.text import count, plain, stop_on_bad_input
from sparsecore.experiments import own_data, scripts
from sparsecore.experiments.tables import TABLES
from sparsecore.figures import fit as figures
from sparsecore.io.reports import coefficient_table, group_table, to_csv
from sparsecore.priors.registry import CARDS

METHODS = {"Automatic": "auto", "Expectation propagation": "ep", "Sampler": "gibbs"}
CHECKS = RIVALS, SWEEP, HELD_OUT, AGREEMENT = (
    "Which groups compete?",
    "Does a setting matter?",
    "Which prior predicts best?",
    "Does EP agree with the sampler?",
)
COMPARED = ("set-cover", "group-counting", "markov-field", "spike-slab")
kept = Kept("fits", 12)

st.title("Which of your groups matter?")
with st.sidebar:
    chosen = choose_dataset()
if isinstance(chosen, str):
    stop(chosen)
source, dataset = chosen
with st.sidebar:
    by_title = {card.title: card for card in CARDS.values() if dataset.groups or not card.takes_groups}
    start = list(by_title).index("Set cover") if dataset.groups else 0
    card = by_title[st.selectbox("Prior", list(by_title), start, key="fitted_prior", **controls.LINKED)]
    parameters, fixed = own_data.hyperparameters(card, dataset), {}
    is_binary = card.prior.is_binary
    with st.expander("Hyperparameters and method"):
        for each in parameters:
            name = each.name if is_binary else f"{card.key}.{each.name}"
            if not own_data.can_be_learned(card, each) or st.toggle(
                f"Fix the {each.label.lower()}", key=f"fix.{name}", **controls.LINKED
            ):
                fixed[each.name] = controls.slider(each, f"data.{name}")
        always_in = st.multiselect(
            "Always in the model", dataset.X.columns, select_all=False, key="always", **controls.LINKED
        )
        method = (
            METHODS[st.selectbox("Method", list(METHODS), key="method", **controls.LINKED)] if is_binary else "auto"
        )
        # The first example is fitted again at every move, and is small enough to converge on less.
        is_live = source == next(iter(TABLES))
        effort_key, usual_effort = ("live_effort", 0.3) if is_live else ("effort", 1)
        effort = controls.ladder("The sampler's effort", effort_key, [0.3, 1, 3, 10], usual_effort)
    seed = controls.seed()

task = (
    f"tell apart the two classes of {plain(dataset.y.name)}"
    if dataset.has_classes
    else f"predict {plain(dataset.y.name)}"
)
st.markdown(
    f"{count(len(dataset.y), 'sample')} of {count(dataset.X.shape[1], 'variable')}, to {task}. "
    f"{plain(' '.join(dataset.notes))}"
)
job, status = (source, card, tuple(fixed.items()), tuple(always_in), method, effort, seed), st.empty()
instant = is_live and card.key in ("set-cover", "spike-slab") and effort <= 1
if job not in kept and not instant and not status.button("Fit", type="primary"):
    stop("Check the report above, then press Fit. It can take a minute; changing any control stops it.")
if job not in kept and not instant:
    room.take_turn()
status.caption("Fitting… The sampler takes about 15 seconds to compile the first time it is needed.")
tick = ticker(status, "Fitting")
with stop_on_bad_input():
    unfitted = own_data.model_for(dataset, card, fixed, always_in, method=method, effort=effort, random_state=seed)
    model = kept.get(job, own_data.fitted, unfitted, dataset.X, dataset.y, tick)
status.empty()

offer(lambda: scripts.fit(source if isinstance(source, str) else None, dataset, model))
if not model.converged_:
    st.warning(model.why_not_converged())
chart(figures.rankings(model, card.colour), "The likeliest groups and variables", "rankings")
scores = own_data.group_scores(model)
best = int(scores.argmax())
record("group", {str(number): each for number, each in enumerate(scores, 1)})
leader = plain(model.groups_.names[best])
verdict = (
    f"The likeliest group is {leader}, at {scores[best]:.2f}, and {(scores > 0.5).sum()} of {len(scores):,} pass ½."
    if is_binary
    else f"{leader} has the largest coefficients. This prior sets none to zero, so it has no inclusion probabilities."
)
favoured = f" Positive coefficients favour {plain(dataset.y.max())}." if dataset.has_classes else ""
sampled = f"the sampler (R-hat {model.r_hat_:.2f}, effective sample size {model.ess_:,.0f})" if model.r_hat_ else "EP"
st.caption(
    f"{verdict}{favoured} The fit is by {sampled}, "
    f"which {'converged' if model.converged_ else 'did not converge'} in {model.n_iter_:,} steps."
)
by_label = {f"{each.label}, {each.symbol}": each for each in parameters}
values = {
    label: f"{own_data.value_of(model, each):.3g} ({'fixed' if each.name in fixed else 'learned'})"
    for label, each in by_label.items()
}
numbers({card.short: values}, "Prior")
with st.container(horizontal=True):
    for name, tabulate in {"coefficients.csv": coefficient_table, "groups.csv": group_table}.items():
        st.download_button(f"Download {name}", to_csv(tabulate(model)), name, on_click="ignore")

st.subheader("Can you trust it?", anchor=False)
st.caption("Each check fits the data again, so it can take a while.")
check = st.pills(
    "Check", CHECKS if is_binary else (SWEEP, HELD_OUT), label_visibility="collapsed", key="check", **controls.LINKED
)
status = st.empty()
tick = ticker(status, "Refitting")


def refitted(by: str) -> own_data.Model:
    return (
        model
        if model.method_ == by
        else kept.get((job, by), own_data.fitted, unfitted, dataset.X, dataset.y, tick, method=by)
    )


with stop_on_bad_input():
    if check == RIVALS:
        joint = refitted("gibbs")
        st.dataframe(own_data.competition(joint).round(2), hide_index=True)
        st.caption(
            "Rivals are both on less often than if they were unrelated: the data want one, but cannot say which. "
            f"From the sampler's joint draws{'' if joint.converged_ else ', which did not converge'}."
        )
    elif check == SWEEP:
        label = st.selectbox("Hyperparameter", list(by_label), key="swept", **controls.LINKED)
        settings, refits = kept.get((job, label), own_data.sensitivity, model, dataset, by_label[label], tick)
        chart(figures.sensitivity(model, label, settings, refits), "The leading groups as one setting moves", "sweep")
        spread = np.ptp([own_data.group_scores(each)[best] for each in refits])
        st.caption(f"The leading group moves by {spread:.2g}; a cross is a refit that did not converge.")
    elif check == HELD_OUT:
        rivals = dict.fromkeys([card, *(each for each in by_title.values() if each.key in COMPARED)])
        models = {each.title: own_data.model_for(dataset, each, {}, always_in, random_state=seed) for each in rivals}
        results = {
            name: kept.get((job, check, name), own_data.held_out, each, dataset, seed, tick)
            for name, each in (models | {card.title: unfitted, "Lasso": None}).items()
        }
        measure = "Held-out AUC" if dataset.has_classes else "Held-out R²"
        rows = {
            name: {measure: f"{each.score:.3f}", "Folds that did not converge": str(each.n_unconverged)}
            for name, each in results.items()
        }
        numbers(rows, "Method")
        st.caption(f"Pooled over {own_data.N_FOLDS} folds; higher is better. Another seed is another split.")
    elif check == AGREEMENT:
        ep, joint = refitted("ep"), refitted("gibbs")
        chart(figures.agreement(ep, joint, card.colour), "Group probabilities by EP against the sampler", "agreement")
        states = ["converged" if each.converged_ else "did not converge" for each in (ep, joint)]
        gap = np.abs(ep.group_inclusion_ - joint.group_inclusion_).max()
        st.caption(f"They differ by up to {gap:.2f}. EP {states[0]}, and the sampler {states[1]}.")
status.empty()
with st.expander("Formula"):
    formulas([card])
