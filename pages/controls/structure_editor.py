"""Change the structure by typing, by uploading, or by selecting variables on its picture."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from pages.controls import linked, readings, structures
from pages.controls.uploads import reading, uploader
from pages.shell import layout
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.experiments.structures import Structure
from sparsecore.groups import Groups
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES
from sparsecore.io.typed import MAX_GROUPS, MAX_VARIABLES
from sparsecore.reports.wording import count
from sparsecore.views.host import BadInput
from sparsecore.views.wording import plain


def _attempt(where: str, build: Callable[[], Structure]) -> None:
    """Adopt the built structure, or leave the current one and note why beside the control."""
    try:
        structures.choose(build())
    except ValueError as error:
        st.session_state[f"problem:{where}"] = str(error)


def _report(where: str) -> None:
    # The slot is always there, or the expander under it would shift and fall shut.
    slot = st.empty()
    if problem := st.session_state.pop(f"problem:{where}", None):
        slot.error(plain(problem))


def choosing_controls(default: Structure) -> Structure:
    """An upload is drawn last but read first, since it can change what the other controls show."""
    top, folded = st.container(), st.expander("Upload, size and layout")
    files, sizes = folded.container(), folded.container()
    with files:
        try:
            _upload_controls()
        except BadInput as problem:
            layout.place("notices").error(f"{problem} The structure stays as it was.")
    with top:
        structure = structures.structure_control(default, editable_here=True)
        _typing_controls(structure, sizes)
    return structure


def _typing_controls(structure: Structure, place_for_sizes: Any) -> None:
    def retype(by_hand: str = "") -> None:
        """A size or a grid that came with the last structure binds the new text only if the user set it."""
        if structures.is_button_pressed():
            st.session_state.pop("typed_for", None)
            return
        st.session_state["by_hand"] = {*st.session_state["by_hand"], by_hand}

        def build() -> Structure:
            typed = Structure.typed(
                st.session_state["typed"],
                st.session_state["typed_size"] if "size" in st.session_state["by_hand"] else None,
            )
            keeps_grid = "columns" in st.session_state["by_hand"] or typed.size == structure.size
            st.session_state["typed_last"] = replace(
                typed, columns=(st.session_state["typed_columns"] or 0) if keeps_grid else 0
            )
            return st.session_state["typed_last"]

        _attempt("typed", build)

    # What was typed stays, mistakes and all, until the structure itself changes.
    if st.session_state.get("typed_for") != structure or "typed" not in st.session_state:
        st.session_state["by_hand"] = (
            st.session_state["by_hand"] if st.session_state.get("typed_last") == structure else set()
        )
        st.session_state["typed_for"], st.session_state["typed"] = structure, structure.text
        st.session_state["typed_size"] = (
            structure.size if structure.size != Structure.typed(structure.text).size else None
        )
        st.session_state["typed_columns"] = structure.columns or None
    meaning = "Semicolons separate groups. Use numbers and ranges, as in 1-10; 9-18, or names, as in wnt: a, b; c, d."
    st.text_area("Groups", key="typed", help=meaning, on_change=retype, height=68)
    _report("typed")
    with place_for_sizes:
        number = partial(st.number_input, min_value=1, max_value=MAX_VARIABLES, value=None, on_change=retype)
        number("Number of variables", key="typed_size", placeholder="as typed", args=("size",))
        number("Draw as a grid this wide", key="typed_columns", placeholder="no grid", args=("columns",))


def _upload_controls() -> None:
    if not (upload := uploader("GMT, GMX, a two-column table, JSON or a graph", "groups_file", MAX_GRAPH_MEGABYTES)):
        return
    # The structure is in the link once it is adopted, so nothing is left behind.
    page_state().left_behind.clear()
    groups, key = readings.groups(upload)
    sized = {name: f"{name} ({len(group)})" for name, group in zip(groups.names, groups, strict=True)}
    label = "Use only these groups"
    names = layout.place("notices").multiselect(label, list(sized), format_func=sized.__getitem__, **upload.own("kept"))
    with reading(upload, mend=""):
        structure = _small(Groups({name: groups[name] for name in names}) if names else groups)
    if st.session_state.get("adopted") != (key, names):
        st.session_state["adopted"] = key, names
        structures.choose(structure)


def _small(groups: Groups) -> Structure:
    n_variables = len({member for group in groups for member in group})
    if n_variables > MAX_VARIABLES or len(groups) > MAX_GROUPS:
        raise ValueError(
            f"That is {count(len(groups), 'group')} over {n_variables:,} variables, and these pages take "
            f"{MAX_GROUPS} over {MAX_VARIABLES}; pick fewer or smaller ones under “Use only these groups”."
        )
    return Structure.of(groups)


def selection_key(structure: Structure) -> str:
    return f"selected.{structure.variables_code}"


def selection_control(structure: Structure, start: tuple[int, ...]) -> tuple[int, ...]:
    key = selection_key(structure)
    if st.query_params.get("selection") == "none" and key not in st.session_state and key not in st.query_params:
        st.session_state[key] = []
    look: dict[str, Any] = {"label_visibility": "collapsed", "placeholder": "Click variables, or list them here"}
    default = [structure.labels[i] for i in start]
    labels = linked.multiselect("Selected variables", structure.labels, default, key=key, **look)
    # Streamlit leaves a list that a callback has emptied out of the link, which would then open on the default.
    if labels:
        st.session_state.pop("selection", None)
        st.query_params.pop("selection", None)
    else:
        st.session_state["selection"] = st.query_params["selection"] = "none"
    return tuple(sorted(map(structure.labels.index, labels)))


def toggle_variable(structure: Structure, position: object) -> None:
    key, clicked = selection_key(structure), {label for i, label in enumerate(structure.labels) if i == position}
    st.session_state[key] = [label for label in structure.labels if label in set(st.session_state[key]) ^ clicked]


def editing_controls(structure: Structure, selected: tuple[int, ...]) -> None:
    def edit(group: str | None, members: tuple[int, ...]) -> None:
        _attempt("edit", lambda: structure.edited(group, members))

    def remove(group: str | None) -> None:
        if group:
            edit(group, ())
            st.session_state["n_removed"] = n_removed + 1

    # After a removal no group is chosen, so the second click of a double click finds nothing to remove.
    n_removed, names = st.session_state.get("n_removed", 0), structure.groups.names
    look: dict[str, Any] = {
        "format_func": dict(zip(names, structure.group_names, strict=False)).get,
        "placeholder": "Choose",
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        emptied: dict[str, list[str]] = {selection_key(structure): []}
        st.button("Clear selection", on_click=st.session_state.update, args=(emptied,), disabled=not selected)
        st.button("Make it a new group", "add_group", on_click=edit, args=(None, selected), disabled=not selected)
        start, key = None if n_removed else 0, f"group_to_change.{n_removed}"
        group = st.selectbox("Group to change", names, start, key=key, width=130, **look)
        st.button(
            "Set this group to it",
            "set_group",
            on_click=edit,
            args=(group, selected),
            disabled=not (group and selected),
        )
        # It stays enabled, or Streamlit would hide that second click from ``is_button_pressed``.
        st.button("Remove this group", "remove_group", on_click=remove, args=(group,))
        st.button("Undo", "undo", on_click=structures.undo, disabled=not structures.earlier())
    _report("edit")
