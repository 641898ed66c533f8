"""Shervashidze and Bach's studies, live: group weights learned from many tasks."""

from dataclasses import replace

from pages.controls import linked, sliders, tables
from pages.shell import layout
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.experiments.many_tasks import MODELS, TOYS, Learner
from sparsecore.io.examples import PHOTOS
from sparsecore.views import learning

METHODS = {"Variational": "variational", "Sampling": "sampling"}
IN_LINK = {"Variational": "Variational (the slides')"}
TAILS = {"Student's t": "student", "Generalised Gaussian": "generalised-gaussian"}


def n_tasks(key: str, start: int) -> int:
    return sliders.whole("Tasks, K", key, 30, 10_000, start, "Each task is one noisy signal.")


layout.ask("Which groups are in the data?")
with layout.place("switch"):
    mode = linked.tabs("View", "example", learning.MODES)
with layout.controls():
    mode_controls = st.container()
    # The studies repeat the talk's method, and a table of your own starts with the one that has no bias.
    key, start = ("own_learner", "sampling") if mode == learning.OWN else ("learner", "variational")
    method = linked.choice("Method", key, METHODS, start, control=linked.radio, horizontal=True, in_link=IN_LINK)
    beta = sliders.magnitude("Regulariser, β", "beta", 0, 0.3, 0, "Pushes weak groups to be dropped.")
    with layout.idle_unless(beta):
        by_size = linked.toggle("Scale β by the group's size", key="by_size")
    with layout.more():
        tails = linked.choice("Tails", "tails", TAILS)
    settings = learning.Settings(mode, Learner(method, tails, beta, by_size), linked.seed())
with mode_controls:
    if mode == learning.TOY:
        truth = linked.selectbox("True structure", list(TOYS), settings.truth, key="truth")
        tasks, replay = n_tasks("tasks", settings.n_tasks), linked.toggle("Replay the learning", key="replay")
        settings = replace(settings, truth=truth, n_tasks=tasks, replay=replay)
    elif mode == learning.PATCHES:
        photo = linked.selectbox("Image", list(PHOTOS), key="patched")
        model = linked.selectbox("Model drawn", MODELS, settings.model, key="model")
        settings = replace(settings, photo=photo, model=model)
    elif mode == learning.OWN:
        settings = replace(settings, own=tables.choose_tasks())
    else:
        settings = replace(settings, n_signals=n_tasks("signals", settings.n_signals))
layout.lead_with("replayed" if settings.replay else learning.PICTURES[mode])
show(learning.study, settings)
show(learning.notes, settings)
