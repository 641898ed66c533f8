"""EP and the sampler on a problem whose exact answer is known."""

from pages.controls import linked, sliders
from pages.shell import layout
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.views import computation
from sparsecore.views.sliders import Slider

ALIKE = Slider("alike", "Correlation within a pair", 0, 0.999, computation.Settings.correlation)

layout.ask("When is the quick answer wrong?")
with layout.controls():
    correlation = sliders.draw(ALIKE)
    with layout.idle_unless(correlation != 0.99):
        st.button("Make the pairs near twins", type="primary", on_click=sliders.put, args=(ALIKE, 0.99))
    settings = computation.Settings(correlation, linked.seed())
layout.lead_with("stepping")
show(computation.steps, settings)
