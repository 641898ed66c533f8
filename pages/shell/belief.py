"""The settings that a stated belief gave. They follow the visitor from page to page, in the link."""

from pages.controls import sliders
from pages.shell import layout
from pages.shell.surface import st
from sparsecore.views.belief import read_settings, write_settings
from sparsecore.views.hyperparameters import Pairs


def in_force() -> Pairs:
    """The link's, else those adopted earlier in this visit."""
    if "belief" in st.query_params:
        st.session_state["belief"] = read_settings(st.query_params["belief"])
    elif st.session_state.get("belief"):
        st.query_params["belief"] = write_settings(st.session_state["belief"])
    return st.session_state.get("belief", ())


def adopt(settings: Pairs) -> None:
    """Sliders that were moved by hand would hide the new values, so they let go of theirs."""
    names = {key.rpartition(".")[2] for key, _ in settings}
    sliders.forget(lambda key: key.rpartition(".")[2] in names)
    st.session_state["belief"] = settings
    st.query_params.pop("belief", None)


def notice() -> None:
    if in_force():
        with layout.controls().container(key="belief_notice", horizontal=True, vertical_alignment="center"):
            st.caption("Priors start from your belief.", width="stretch")
            st.button("Forget it", on_click=adopt, args=((),))
