"""The controls that choose a table and its groups: one to predict from, or one of tasks."""

from collections.abc import Iterable
from typing import Any

from pages.controls import linked, readings
from pages.controls.uploads import UPLOAD, Upload, reading, uploader
from pages.shell import layout
from pages.shell.memory import cache
from pages.shell.surface import st
from sparsecore.experiments.tables import TABLES
from sparsecore.groups import Groups
from sparsecore.io.datasets import prepare, prepare_tasks
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES
from sparsecore.io.tables import CLASS_COLUMN, MAX_TABLE_MEGABYTES
from sparsecore.views.host import NothingToShow
from sparsecore.views.learning import OwnTasks
from sparsecore.views.your_data import FIRST_TABLE, Data, built_in

MISSING = {"Ask me": None, "Drop the rows": "drop", "Fill with the median": "fill"}
MEND = "The controls below, and those of the uploads, change how the files are read."


def missing_cells(table_file: Upload) -> str | None:
    return MISSING[st.selectbox("Missing cells", list(MISSING), **table_file.own("missing"))]


def groups_of(upload: Upload | None, names: Iterable[object]) -> tuple[Groups | None, object]:
    return readings.groups(upload, names) if upload else (None, None)


def choose_data() -> Data:
    name = linked.selectbox("Data", [*TABLES, UPLOAD], FIRST_TABLE, key="data")
    return cache("datasets", 3).fetch(name, built_in, name) if name in TABLES else _uploaded_data()


def choose_column(label: str, table_file: Upload, columns: list[str], classes: Upload | None) -> str | None:
    """Another table that has the same column keeps the choice."""
    start = CLASS_COLUMN if classes else st.session_state.get("last_target")
    own = table_file.own(f"target:{classes and classes.identity}")
    if target := st.selectbox(label, columns, columns.index(start) if start in columns else None, **own):
        st.session_state["last_target"] = target
    return target


def table_uploads(page: str) -> tuple[Upload, Any, Upload | None, Upload | None]:
    """The table, a place for the controls about it, the groups and the classes."""
    table_file = uploader("A table: CSV, TSV, xlsx or GCT", f"{page}_file", MAX_TABLE_MEGABYTES)
    about_table = st.container()
    groups_file = uploader("Groups: GMT, GMX, two columns, JSON or a graph", f"{page}_groups_file", MAX_GRAPH_MEGABYTES)
    with layout.more():
        classes = uploader("Classes for a GCT table: a CLS file", f"{page}_classes_file", 1)
    if table_file is None:
        raise NothingToShow("Upload a table, with one row per sample, and a file that groups its columns.")
    return table_file, about_table, groups_file, classes


def _uploaded_data() -> Data:
    table_file, about_table, groups_file, classes = table_uploads("table")
    table, table_key = readings.table(table_file, "Samples", classes)
    with about_table:
        target = choose_column("Predict", table_file, list(table.columns), classes)
    with layout.more():
        log2 = st.toggle("Take log2 of the predictors", **table_file.own("log2"))
    with about_table, layout.idle_unless(table.isna().to_numpy().any()):
        missing = missing_cells(table_file)
    groups, groups_key = groups_of(groups_file, table.columns)
    if target is None:
        raise NothingToShow("Next, choose the column to predict.")
    key, datasets = (table_key, groups_key, target, log2, missing), cache("datasets", 3)
    with reading(table_file, groups_file, mend=MEND):
        return datasets.fetch(key, lambda: Data(key, prepare(table, target, groups, log2=log2, missing=missing)))


def choose_tasks() -> OwnTasks | None:
    table_file = uploader("Tasks × variables: CSV, TSV or xlsx", "tasks_file", MAX_TABLE_MEGABYTES)
    groups_file = uploader("Candidate groups, or none to search", "tasks_groups_file", MAX_GRAPH_MEGABYTES)
    if table_file is None:
        return None
    table, table_key = readings.table(table_file, "Tasks")
    groups, groups_key = groups_of(groups_file, table.columns)
    missing = missing_cells(table_file)
    key = table_key, groups_key, missing
    with reading(table_file, groups_file, mend=MEND):
        tasks = cache("task tables", 1).fetch(key, prepare_tasks, table, groups, missing=missing)
    meaning = "Only the signal's heavy tails tell it from the noise in such a table, so give it if you know it."
    look = {"format": "%g", "placeholder": "Learned", "help": meaning, **table_file.own("noise")}
    return OwnTasks(key, tasks, st.number_input("Noise variance, σ²", 0.0, value=None, **look))
