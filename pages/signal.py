"""§5.1 of the set cover paper, live on any structure."""

from dataclasses import replace

from pages.controls import linked, priors, sliders, structures
from pages.shell import belief, layout
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.experiments.tuning import METHODS, SCHEMES
from sparsecore.views import signal

START = signal.Settings()
SCHEME_NOTES = (
    "Priors assume whole groups; baselines take their best strength.",
    "Maximum likelihood, or cross-validation.",
    "The least error on further draws; slower.",
)
# Each view's name, its name in a link, its question and its picture.
VIEWS = {
    "One draw": ("One draw", "When do the groups help, and when do they hurt?", "estimates"),
    "Many draws": (signal.MANY, "When do the groups help, and when do they hurt?", "many"),
    "Step by step": (signal.STEPS, "How does the fit get there?", "steps"),
    "Hyperparameters": (signal.HYPERPARAMETERS, "How much do the hyperparameters matter?", "error_map"),
    "Data needed": ("Map: measurements × sparsity", "How many measurements does recovery take?", "phases"),
}


def percent(label: str, key: str, meaning: str) -> float:
    return sliders.number(f"{label}, %", key, 0, 100, 0, meaning) / 100


with layout.place("switch"):
    mode, question, picture = VIEWS[
        linked.tabs("View", "view", VIEWS, in_link={name: VIEWS[name][0] for name in VIEWS})
    ]
layout.ask(question)
is_for_one_prior = mode in (signal.STEPS, signal.HYPERPARAMETERS)
with layout.controls():
    of_view = st.container()
    with layout.idle_unless(picture != "phases"):
        n_rows = sliders.whole("Measurements, n", "rows", 5, 200, START.n_rows)
    stray = percent("Signal outside its groups", "stray", "This share of the active variables moves to random places.")
    wrong = percent("Wrong groups", "mislabelled", "This share of the variables swap places in the groups given.")
    correlation = sliders.number("Columns' correlation", "correlation", 0, 0.99, 0, "Between neighbouring columns.")
    methods = priors.methods("Methods", "methods", METHODS.values(), START.methods)
    seed = linked.seed()
with layout.more():
    structure = structures.structure_control(START.structure)
    with layout.idle_unless(picture != "phases"):
        n_active = sliders.whole("Active groups", "active", 1, 10, START.n_active)
    noise_sd = sliders.noise_sd()
    with layout.idle_unless(mode != signal.HYPERPARAMETERS):
        scheme = linked.radio("Hyperparameters", SCHEMES, key="scheme", captions=SCHEME_NOTES)
settings = signal.Settings(
    structure, methods, n_rows, n_active, noise_sd, stray, wrong, correlation, scheme, seed, mode
)
settings = replace(settings, belief=belief.in_force(methods, structure) if mode != signal.HYPERPARAMETERS else ())
with of_view:
    if mode == signal.MANY:
        with layout.more():
            settings = replace(settings, n_runs=sliders.whole("Runs", "runs", 10, 200, START.n_runs))
    if is_for_one_prior and settings.priors:
        settings = replace(settings, prior=(card := priors.method("Prior", "prior", settings.priors)))
        if mode == signal.HYPERPARAMETERS:
            axes = {each.label: each for each in signal.map_parameters(card)}
            across = axes.pop(linked.selectbox("Across", axes, key="across"))
            up = axes[linked.selectbox("Up", axes, list(axes)[-2], key="up")]
            settings = replace(settings, across=across, up=up)
layout.lead_with(picture)
show(signal.results, settings)
show(signal.notes, settings)
