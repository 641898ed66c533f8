"""EP and the sampler on a problem whose exact answer is known."""

from pages.controls import linked, sliders
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.views import computation

st.title("How is the answer computed, and when is it wrong?")
with st.sidebar:
    correlation = sliders.number("Correlation within a pair", "alike", 0, 0.999, computation.Settings.correlation)
    settings = computation.Settings(correlation, linked.seed())
show(computation.steps, settings)
