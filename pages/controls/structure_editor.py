"""Change the structure by typing, by uploading, or by selecting variables on its picture."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.controls import linked
from pages.controls.structures import choose
from pages.controls.uploads import allowed
from pages.shell.showing import draw_chart
from pages.shell.state import page_state
from sparsecore.experiments.structures import Structure
from sparsecore.groups import Groups
from sparsecore.io import read_groups
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES
from sparsecore.io.typed import MAX_GROUPS, MAX_VARIABLES
from sparsecore.views.parts import Chart
from sparsecore.views.wording import count, plain

KINDS = {"Work it out": None, "GMT": "gmt", "Group, member": "table", "Graph": "graph", "JSON": "json"}
state = st.session_state


def _attempt(where: str, build: Callable[[], Structure]) -> None:
    """Adopt the built structure, or leave the current one and note why beside the control."""
    try:
        choose(build())
    except ValueError as error:
        state[f"problem:{where}"] = str(error)


def _report(where: str) -> None:
    # The slot is always there, or the expander under it would shift and fall shut.
    slot = st.empty()
    if problem := state.pop(f"problem:{where}", None):
        slot.error(plain(problem))


def typing_controls(structure: Structure) -> None:
    def retype(by_hand: str = "") -> None:
        """A size or a grid that came with the last structure binds the new text only if the user set it."""
        state["by_hand"] = {*state["by_hand"], by_hand}

        def build() -> Structure:
            typed = Structure.typed(state["typed"], state["typed_size"] if "size" in state["by_hand"] else None)
            keeps_grid = "columns" in state["by_hand"] or typed.size == structure.size
            state["typed_last"] = replace(typed, columns=(state["typed_columns"] or 0) if keeps_grid else 0)
            return state["typed_last"]

        _attempt("typed", build)

    # What was typed stays, mistakes and all, until the structure itself changes.
    if state.get("typed_for") != structure or "typed" not in state:
        state["by_hand"] = state["by_hand"] if state.get("typed_last") == structure else set()
        state["typed_for"], state["typed"] = structure, structure.text
        state["typed_size"] = structure.size if structure.size != Structure.typed(structure.text).size else None
        state["typed_columns"] = structure.columns or None
    meaning = "Semicolons separate groups. Use numbers and ranges, as in 1-10; 9-18, or names, as in wnt: a, b; c, d."
    st.text_area("Groups", key="typed", help=meaning, on_change=retype, height=80)
    _report("typed")
    with st.expander("Size, layout and upload"):
        number = partial(st.number_input, min_value=1, max_value=MAX_VARIABLES, value=None, on_change=retype)
        number("Number of variables", key="typed_size", placeholder="as typed", args=("size",))
        number("Draw as a grid this wide", key="typed_columns", placeholder="no grid", args=("columns",))
        _upload_controls()


def _upload_controls() -> None:
    def load() -> None:
        state["uploaded_groups"], state["groups_kept"] = None, []
        if state["groups_file"] is not None:
            _attempt("upload", read)

    def read() -> Structure:
        state["groups_file"].seek(0)
        state["uploaded_groups"] = read_groups(state["groups_file"], kind=KINDS[state["groups_kind"]])
        return kept()

    def kept() -> Structure:
        groups, names = state["uploaded_groups"], state["groups_kept"]
        groups = Groups({name: groups[name] for name in names}) if names else groups
        n_variables = len({member for group in groups for member in group})
        if n_variables > MAX_VARIABLES or len(groups) > MAX_GROUPS:
            raise ValueError(
                f"That is {count(len(groups), 'group')} over {n_variables:,} variables, and these pages take "
                f"{MAX_GROUPS} over {MAX_VARIABLES}; pick fewer or smaller ones under “Use only these groups”."
            )
        return Structure.of(groups)

    label = "GMT, a two-column table, JSON or a graph"
    st.file_uploader(label, key="groups_file", on_change=load, max_upload_size=allowed(MAX_GRAPH_MEGABYTES))
    st.selectbox("The file's layout", list(KINDS), key="groups_kind", on_change=load)
    _report("upload")
    if uploaded := state.get("uploaded_groups"):
        sized = {name: f"{name} ({len(group)})" for name, group in zip(uploaded.names, uploaded, strict=True)}
        label, adopt = "Use only these groups", partial(_attempt, "upload", kept)
        st.multiselect(label, list(sized), format_func=sized.__getitem__, key="groups_kept", on_change=adopt)


def selection_key(structure: Structure) -> str:
    return f"selected.{structure.variables_code}"


def selection_control(structure: Structure, start: tuple[int, ...]) -> tuple[int, ...]:
    key = selection_key(structure)
    if st.query_params.get("selection") == "none" and key not in state and key not in st.query_params:
        state[key] = []
    look = {"label_visibility": "collapsed", "placeholder": "Click variables, or list them here"}
    default = [structure.labels[i] for i in start]
    labels = linked.multiselect("Selected variables", structure.labels, default, key=key, **look)
    # Streamlit leaves a list that a callback has emptied out of the link, which would then open on the default.
    if labels:
        state.pop("selection", None)
        st.query_params.pop("selection", None)
    else:
        state["selection"] = st.query_params["selection"] = "none"
    return tuple(sorted(map(structure.labels.index, labels)))


def clickable_picture(structure: Structure, chart: Chart, place: Any) -> None:
    # A fresh key after each click clears Plotly's own selection, so the same variable can be clicked again.
    key = f"picker{state.get('picks', 0)}"
    # Streamlit keeps each past chart's callback, so it must not hold the figure.
    variables_trace = len(chart.figure.to_dict()["data"]) - 1

    def toggle() -> None:
        hit = {each["point_index"] for each in state[key].selection.points if each["curve_number"] == variables_trace}
        now = set(state[selection_key(structure)]) ^ {structure.labels[i] for i in hit}
        state[selection_key(structure)] = [label for label in structure.labels if label in now]
        state["picks"] = state.get("picks", 0) + 1

    chart = page_state().view.charts[key] = replace(page_state().view.charts.pop(chart.key), key=key)
    draw_chart(chart, place.container(key="picker"), on_select=toggle, selection_mode="points")


def editing_controls(structure: Structure, selected: tuple[int, ...]) -> None:
    def edit(group: str | None, members: tuple[int, ...]) -> None:
        _attempt("edit", lambda: structure.edited(group, members))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        emptied: dict[str, list[str]] = {selection_key(structure): []}
        st.button("Clear selection", on_click=state.update, args=(emptied,), disabled=not selected)
        st.button("Make it a new group", on_click=edit, args=(None, selected), disabled=not selected)
        group = st.selectbox("Group to change", structure.groups.names, width=130)
        st.button("Set this group to it", on_click=edit, args=(group, selected), disabled=not selected)
        st.button("Remove this group", on_click=edit, args=(group, []))
    _report("edit")
