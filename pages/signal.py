"""§5.1 of the set cover paper, live on any structure."""

from dataclasses import replace

from pages.controls import linked, priors, sliders, structures
from pages.shell import belief
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.experiments.tuning import METHODS, SCHEMES
from sparsecore.views import signal

START = signal.Settings()
SCHEME_NOTES = (
    "Priors assume whole groups; baselines take their best strength.",
    "EM, or cross-validation.",
    "The paper's scheme; slower.",
)


def percent(label: str, key: str, meaning: str) -> float:
    return sliders.number(f"{label}, %", key, 0, 100, 0, meaning) / 100


st.title("When do the groups help, and when do they hurt?")
with st.sidebar:
    structure = structures.structure_control(START.structure)
    methods = priors.methods("Methods", "methods", METHODS.values(), START.methods)
    n_rows = sliders.whole("Measurements, n", "rows", 5, 200, START.n_rows)
    st.markdown("**Break the prior's assumption**")
    stray = percent("Support off its groups", "stray", "This share of the active variables moves to random places.")
    wrong = percent("Wrong groups", "mislabelled", "This share of the variables swap places in the groups given.")
    correlation = sliders.number("Correlation of neighbouring columns", "correlation", 0, 0.99, 0)
    with linked.folded("Signal and tuning"):
        n_active, noise_sd = sliders.whole("Active groups", "active", 1, 10, START.n_active), sliders.noise_sd()
        scheme = linked.radio("Hyperparameters", SCHEMES, key="scheme", captions=SCHEME_NOTES)
    seed = linked.seed()
settings = signal.Settings(structure, methods, n_rows, n_active, noise_sd, stray, wrong, correlation, scheme, seed)
show(signal.introduction, settings)

settings = replace(settings, mode=linked.tabs("View", "view", signal.MODES), belief=belief.in_force())
with st.container():
    if settings.mode == signal.MANY:
        settings = replace(settings, n_runs=sliders.whole("Runs", "runs", 10, 200, START.n_runs))
    if settings.mode in (signal.STEPS, signal.HYPERPARAMETERS) and settings.priors:
        with st.container(horizontal=True):
            card = linked.choice("Prior", "prior", {each.short: each for each in settings.priors}, width=160)
            settings = replace(settings, prior=card)
            if settings.mode == signal.HYPERPARAMETERS:
                axes = {each.label: each for each in signal.map_parameters(card)}
                across = axes.pop(linked.selectbox("Across", list(axes), key="across"))
                up = axes[linked.selectbox("Up", list(axes), len(axes) - 2, key="up")]
                settings = replace(settings, across=across, up=up)
    show(signal.results, settings)
show(signal.notes, settings)
