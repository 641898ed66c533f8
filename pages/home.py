"""One picture to play with, and four ways in."""

from pages.controls import linked, sliders
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.views import home

WAYS_IN = {
    "lessons": ("Learn it", "Short lessons: predict, then see."),
    "gallery": ("Explore the priors", "Drag a hyperparameter, and watch what it does."),
    "your_data": ("Fit your own table", "Predictors and their groups, with nothing to tune."),
    "discover": ("Explain your scores", "One for each gene or node, with sets or a network."),
}

st.title("What does knowing the groups buy you?")
st.markdown(
    "Many signals are mostly zero, and the rest comes in overlapping groups: genes in pathways, neighbours in a "
    "network, wavelets along an edge. A prior that knows the groups needs less data."
)
n_rows = sliders.whole("Drag me: the number of measurements", "shown", 20, 120, home.Settings.n_rows)
with st.sidebar:
    settings = home.Settings(linked.seed(), n_rows)
show(home.comparison, settings)

for column, (page, (title, about)) in zip(st.columns(len(WAYS_IN)), WAYS_IN.items(), strict=True):
    with column.container(border=True, gap=None):
        st.page_link(f"pages/{page}.py", label=f"**{title} →**")
        st.caption(about)
