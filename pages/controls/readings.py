"""Show what was read from an upload, in the page's main area, beside the controls that correct the reading."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import networkx as nx
import pandas as pd

from pages.controls.uploads import Upload, reading
from pages.shell import layout
from pages.shell.memory import cache
from pages.shell.surface import st
from sparsecore.groups import Groups
from sparsecore.io.edge_lists import FIRST_ROW_DOUBT
from sparsecore.io.graphs import read_graph
from sparsecore.io.groups import read_groups
from sparsecore.io.reading import Content, Reading, reading_by
from sparsecore.io.tables import read_table, table_cells
from sparsecore.views.previews import preview
from sparsecore.views.wording import plain

MEND = "Correct its reading below, or upload another."
_AUTOMATIC = "Work it out"
_HEADERS = {_AUTOMATIC: None, "Column names": True, "Data": False}
_KINDS = {_AUTOMATIC: None, "GMT": "gmt", "GMX": "gmx", "Group, member": "table", "Graph": "graph", "JSON": "json"}
_MARKS = {_AUTOMATIC: None, "Point": ".", "Comma": ","}
_CLASS_ORDERS = {_AUTOMATIC: None, "By appearance (GSEA)": "appearance", "By number (GenePattern)": "number"}
_UNNAMED = tuple(f"column {number}" for number in range(1, 9))


class Panel:
    """A file's controls, with its first rows under them. They are folded away unless the file needs them."""

    def __init__(self, upload: Upload, reader: Callable[..., Any], **usual: Any) -> None:
        self.upload, self.box, title, is_clear = upload, layout.place("below").container(), "how it is read", False
        with suppress(ValueError):
            found = self.read(reader, usual)
            title, is_clear = f"read as {preview(found.content)[0]}", not found.doubts
        if st.session_state.get(f"accepted:{upload.identity}"):
            title, is_clear = "read as you chose", True
        self.inside = self.box.expander(f"{plain(upload.name)}: {plain(title)}", expanded=not is_clear)
        self.controls = self.inside.container(horizontal=True, vertical_alignment="bottom")
        self.is_clear = is_clear

    def choice(self, label: str, options: Mapping[str, Any]) -> Any:
        return options[self.controls.selectbox(label, list(options), width=190, **self.upload.own(label))]

    def header_line(self) -> int | None:
        meaning = "Its line in the file, or 0 if the columns have no names."
        look = {"value": None, "placeholder": _AUTOMATIC, "help": meaning, "width": 170}
        return self.controls.number_input("Header line", 0, **look, **self.upload.own("line"))

    def read(self, reader: Callable[..., Any], options: Mapping[str, Any]) -> Reading[Any]:
        """An option that is an upload is given as its file."""
        given = {name: each.opened() if isinstance(each, Upload) else each for name, each in options.items()}
        run = partial(reading_by, reader) if reader in (read_graph, read_groups, read_table) else reader
        return cache("readings", 6).fetch((reader, self.key(options)), run, self.upload.opened(), **given)

    def key(self, options: Mapping[str, Any]) -> object:
        """What tells this reading of the file from any other."""
        given = ((name, getattr(each, "identity", each)) for name, each in options.items() if each not in (None, ()))
        return self.upload.identity, frozenset(given)

    def names(self, reader: Callable[..., Any], **options: Any) -> tuple[str, ...] | None:
        """The file's columns, or None if it cannot be read this way."""
        with suppress(ValueError):
            return self.read(reader, options).columns
        return None

    def two_columns(self, label: str, names: tuple[str, ...] | None) -> tuple[int, ...] | None:
        if names == ():
            return None
        names = names or _UNNAMED
        options = {"max_selections": 2, "select_all": False, "placeholder": _AUTOMATIC, "width": 320}
        chosen = self.controls.multiselect(label, names, **options, **self.upload.own(label))
        return tuple(map(names.index, chosen)) if len(chosen) == 2 else None

    def show(self, reader: Callable[..., Any], **options: Any) -> tuple[Any, object]:
        """What was read, and its key."""
        with reading(self.upload, options.get("classes"), mend=MEND):
            found = self.read(reader, options)
        notices = layout.place("notices")
        counts, first_rows = preview(found.content)
        self.inside.caption(plain(" ".join([f"Read as {counts}.", *found.notes])))
        self.inside.dataframe(first_rows, hide_index=True, row_height=26)
        if not self.is_clear:
            accepted = {f"accepted:{self.upload.identity}": True}
            self.inside.button(
                "Accept this reading",
                f"accept:{self.upload.identity}",
                on_click=st.session_state.update,
                args=(accepted,),
            )
        for doubt in found.doubts:
            notices.warning(plain(doubt))
            if doubt.startswith(FIRST_ROW_DOUBT):
                mend = {self.upload.own("The first row is")["key"]: "Column names"}
                notices.button("It is a header", on_click=st.session_state.update, args=(mend,))
        return found.content, self.key(options)


def graph(upload: Upload) -> tuple[nx.Graph, dict[str, Any]]:
    """The graph, and the arguments that ``read_graph`` needs to give the same."""
    panel = Panel(upload, read_graph)
    options = {"header": panel.choice("The first row is", _HEADERS)}
    options["columns"] = panel.two_columns("The two columns of nodes", panel.names(read_graph, **options, columns=None))
    return panel.show(read_graph, **options)[0], options


def groups(upload: Upload, names: Iterable[object] = ()) -> tuple[Groups, object]:
    panel = Panel(upload, read_groups, variables=(variables := frozenset(names)))
    options = {"kind": panel.choice("Layout", _KINDS), "header": panel.choice("The first row is", _HEADERS)}
    options["variables"] = variables
    columns = panel.two_columns("Group and member, or the two nodes", panel.names(read_groups, **options, columns=None))
    return panel.show(read_groups, **options, columns=columns)


def columns(upload: Upload, reader: Callable[..., Reading[Content]]) -> tuple[Content, object]:
    """A table to take one column from."""
    panel = Panel(upload, reader)
    return panel.show(reader, header_line=panel.header_line(), decimal=panel.choice("Decimal mark", _MARKS))


def table(upload: Upload, rows_are: str, classes: Upload | None = None) -> tuple[pd.DataFrame, object]:
    panel = Panel(upload, read_table, transpose=False, classes=classes)
    shape: dict[str, Any] = {"header_line": panel.header_line()}
    decimal, order = panel.choice("Decimal mark", _MARKS), classes and panel.choice("Class order", _CLASS_ORDERS)
    shape["transpose"] = panel.controls.toggle(f"{rows_are} are in columns", **upload.own("transpose"))
    row, names = panel.inside.container(horizontal=True), panel.names(table_cells, **shape) or ()
    several = partial(row.multiselect, options=names, select_all=False, placeholder="None")
    shape["leave_out"] = tuple(several("Leave out", **upload.own("leave out")))
    shape["categorical"] = tuple(several("Categorical, with every cell as written", **upload.own("categorical")))
    return panel.show(read_table, **shape, classes=classes, decimal=decimal, class_order=order)
