"""Show what was read from an upload, in the page's main area, beside the controls that correct the reading."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import networkx as nx
import pandas as pd

from pages.controls.uploads import Upload, reading
from pages.shell.memory import cache
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.groups import Groups
from sparsecore.io.edge_lists import FIRST_ROW_DOUBT
from sparsecore.io.graphs import graph_reading
from sparsecore.io.groups import groups_reading
from sparsecore.io.reading import Content, Reading
from sparsecore.io.tables import table_cells, table_reading
from sparsecore.views.previews import preview
from sparsecore.views.wording import plain

MEND = "Correct its reading below, or replace it in the sidebar."
_AUTOMATIC = "Work it out"
_HEADERS = {_AUTOMATIC: None, "Column names": True, "Data": False}
_KINDS = {_AUTOMATIC: None, "GMT": "gmt", "GMX": "gmx", "Group, member": "table", "Graph": "graph", "JSON": "json"}
_MARKS = {_AUTOMATIC: None, "Point": ".", "Comma": ","}
_CLASS_ORDERS = {_AUTOMATIC: None, "By appearance (GSEA)": "appearance", "By number (GenePattern)": "number"}
_UNNAMED = tuple(f"column {number}" for number in range(1, 9))


class Panel:
    """A file's controls, with its first rows under them."""

    def __init__(self, upload: Upload) -> None:
        self.upload, self.box = upload, page_state().main.container()
        self.inside = self.box.expander(f"How {plain(upload.name)} is read", expanded=True)
        self.controls = self.inside.container(horizontal=True, vertical_alignment="bottom")

    def choice(self, label: str, options: Mapping[str, Any]) -> Any:
        return options[self.controls.selectbox(label, list(options), width=190, **self.upload.own(label))]

    def header_line(self) -> int | None:
        meaning = "Its line in the file, or 0 if the columns have no names."
        look = {"value": None, "placeholder": _AUTOMATIC, "help": meaning, "width": 170}
        return self.controls.number_input("Header line", 0, **look, **self.upload.own("line"))

    def read(self, reader: Callable[..., Reading[Content]], *options: Any) -> Reading[Content]:
        """An option that is an upload is given as its file."""
        key = self.upload.identity, reader.__name__, *(getattr(each, "identity", each) for each in options)
        opened = [each.opened() if isinstance(each, Upload) else each for each in (self.upload, *options)]
        return cache("readings", 6).fetch(key, reader, *opened)

    def names(self, reader: Callable[..., Reading[Any]], *options: Any) -> tuple[str, ...] | None:
        """The file's columns, or None if it cannot be read this way."""
        with suppress(ValueError):
            return self.read(reader, *options).columns
        return None

    def two_columns(self, label: str, names: tuple[str, ...] | None) -> tuple[int, ...] | None:
        if names == ():
            return None
        names = names or _UNNAMED
        options = {"max_selections": 2, "select_all": False, "placeholder": _AUTOMATIC, "width": 320}
        chosen = self.controls.multiselect(label, names, **options, **self.upload.own(label))
        return tuple(map(names.index, chosen)) if len(chosen) == 2 else None

    def show(self, reader: Callable[..., Reading[Any]], *options: Any) -> Reading[Any]:
        with reading(self.upload, *(each for each in options if isinstance(each, Upload)), mend=MEND):
            found = self.read(reader, *options)
        counts, first_rows = preview(found.content)
        self.inside.caption(plain(" ".join([f"Read as {counts}.", *found.notes])))
        self.inside.dataframe(first_rows, hide_index=True, row_height=26)
        for doubt in found.doubts:
            self.box.warning(plain(doubt))
            if doubt.startswith(FIRST_ROW_DOUBT):
                mend = {self.upload.own("The first row is")["key"]: "Column names"}
                self.box.button("It is a header", on_click=st.session_state.update, args=(mend,))
        return found


def graph(upload: Upload) -> tuple[nx.Graph, dict[str, Any]]:
    """The graph, and the arguments that ``read_graph`` needs to give the same."""
    panel = Panel(upload)
    header = panel.choice("The first row is", _HEADERS)
    columns = panel.two_columns("The two columns of nodes", panel.names(graph_reading, header, None))
    return panel.show(graph_reading, header, columns).content, {"header": header, "columns": columns}


def groups(upload: Upload, names: Iterable[object] = ()) -> tuple[Groups, object]:
    """The groups of these ``names``, and a key that tells this reading from any other."""
    panel = Panel(upload)
    options = panel.choice("Layout", _KINDS), panel.choice("The first row is", _HEADERS)
    wanted = frozenset(map(str, names))
    found = panel.names(groups_reading, *options, None, wanted)
    columns = panel.two_columns("Group and member, or the two nodes", found)
    return panel.show(groups_reading, *options, columns, wanted).content, (upload.identity, *options, columns)


def columns(upload: Upload, reader: Callable[..., Reading[Content]]) -> tuple[Content, object]:
    """A table to take one column from, and a key that tells this reading from any other."""
    panel = Panel(upload)
    options = panel.header_line(), panel.choice("Decimal mark", _MARKS)
    return panel.show(reader, *options).content, (upload.identity, *options)


def table(upload: Upload, rows_are: str, classes: Upload | None = None) -> tuple[pd.DataFrame, object]:
    """The table, and a key that tells this reading from any other."""
    panel = Panel(upload)
    line = panel.header_line()
    decimal, order = panel.choice("Decimal mark", _MARKS), classes and panel.choice("Class order", _CLASS_ORDERS)
    transpose = panel.controls.toggle(f"{rows_are} are in columns", **upload.own("transpose"))
    names = panel.names(table_cells, transpose, line) or ()
    several = partial(
        panel.inside.container(horizontal=True).multiselect, options=names, select_all=False, placeholder="None"
    )
    leave_out = tuple(several("Leave out", **upload.own("leave out")))
    categorical = tuple(several("Categorical, with every cell as written", **upload.own("categorical")))
    options = transpose, classes, decimal, line, leave_out, categorical, order
    key = upload.identity, classes and classes.identity, transpose, *options[2:]
    return panel.show(table_reading, *options).content, key
