"""A stated belief. It follows the visitor from page to page in the link, and each page solves it for its structure."""

from collections.abc import Iterable

from pages.controls import sliders
from pages.shell import layout
from pages.shell.showing import page_host
from pages.shell.surface import st
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import Structure
from sparsecore.views.belief import Belief
from sparsecore.views.hyperparameters import Pairs, parameters_of


def stated() -> Belief:
    return Belief.from_text(st.query_params.get("belief", ""))


def carry(*, is_new_page: bool) -> None:
    """A new page's link gets the belief. If it has gone from the same page's, that was the Back button."""
    if is_new_page and "belief" not in st.query_params and st.session_state.get("belief"):
        st.query_params["belief"] = st.session_state["belief"]
    st.session_state["belief"] = st.query_params.get("belief")


def adopt(belief: Belief) -> None:
    """Sliders that were moved by hand on other pages would hide the new values, so they let go of theirs."""
    names = {each.name for card in CARDS.values() for each in parameters_of(card)}
    sliders.forget(lambda key: key.rpartition(".")[2] in names and not key.startswith("structure."))
    st.query_params["belief"] = belief.text


def forget() -> None:
    st.query_params.pop("belief", None)


def in_force(methods: Iterable[object], structure: Structure | None = None) -> Pairs:
    """What the belief sets in these methods. If that is anything, the page says so."""
    belief = stated()
    settings = belief.settings([each for each in methods if isinstance(each, Card)], structure, page_host())
    if settings:
        notice = "The priors start from the settings in your link."
        if belief.k and structure:
            k = belief.count_on(structure)
            notice = (
                f"The priors start from your belief: about {k:g} of {structure.size} variables are on, of size "
                f"{belief.size:g}."
            )
            notice += f" There is no room here for {belief.k:g}." if k < belief.k else ""
        with layout.place("notices").container(key="belief_notice", horizontal=True, vertical_alignment="center"):
            st.caption(notice, width="content")
            st.button("Forget it", on_click=forget)
    return settings
