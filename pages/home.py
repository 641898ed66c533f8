"""One picture to play with, and the ways in."""

from pages.controls import linked, sliders
from pages.shell import layout
from pages.shell.showing import draw_chart, show
from pages.shell.state import page_state
from pages.shell.surface import link_reader, st
from sparsecore.views import home
from sparsecore.views.home.ways_in import ways_in

NEXT_STEPS = {
    "lessons": "Learn it, in short lessons",
    "your_data": "Fit your own table",
    "discover": "Explain your scores",
}

layout.ask("What does knowing the groups buy you?")
with layout.controls():
    st.markdown(
        "Many signals are mostly zero, and the rest comes in overlapping groups: genes in pathways, neighbours in a "
        "network, wavelets along an edge. **sparsecore** shows what Bayesian priors that know the groups do, and "
        "fits them to your data."
    )
    n_rows = sliders.whole("Drag me: measurements", "shown", 20, 120, home.Settings.n_rows)
    settings = home.Settings(linked.seed(), n_rows)
    for page, title in NEXT_STEPS.items():
        st.page_link(f"pages/{page}.py", label=f"**{title} →**")
layout.lead_with("home")
show(home.comparison, settings)

if not link_reader() and not page_state().step:
    st.header("See what the priors do", anchor=False)
    with st.container(key="ways"):
        for number, way in enumerate(ways_in()):
            with st.container(key=f"way_{number}", border=True):
                draw_chart(way.chart)
                st.page_link(f"pages/{way.page}.py", label=f"**{way.title} →**", query_params=way.link)
                st.caption(way.about)
