"""The controls that choose a table, its target and its groups."""

import io

import streamlit as st

from pages.components.controls import LINKED
from pages.components.memory import Kept
from pages.components.structure_editor import KINDS
from pages.components.text import plain
from pages.components.uploads import Upload, kept_upload
from sparsecore.experiments.tables import TABLES
from sparsecore.io import read_groups, read_table
from sparsecore.io.datasets import Dataset, TaskTable, prepare, prepare_tasks
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES
from sparsecore.io.tables import CLASS_COLUMN, MAX_TABLE_MEGABYTES

UPLOAD = "Upload your own"
MISSING = {"Ask me": None, "Drop the rows": "drop", "Fill with the median": "fill"}
MARKS = {"Work it out": None, "Point": ".", "Comma": ","}


def choose_dataset() -> tuple[object, Dataset] | str:
    """A key for the chosen data, and the data; or a sentence on what is still needed."""
    name, kept = st.selectbox("Data", [*TABLES, UPLOAD], key="data", **LINKED), Kept("datasets", 3)
    if name in TABLES:
        return name, kept.get(name, lambda: prepare(*TABLES[name]()))
    try:
        return _uploaded(kept)
    except ValueError as error:
        st.error(plain(error))
        return f"These files cannot be used yet. {plain(error)}"


def _opened(upload: Upload) -> io.BytesIO:
    file = io.BytesIO(upload.content)
    file.name = upload.name
    return file


def _uploaded(kept: Kept) -> tuple[object, Dataset] | str:
    table_file = kept_upload("A table: CSV, TSV, xlsx or GCT", "table_file", MAX_TABLE_MEGABYTES)
    groups_file = kept_upload("Groups: GMT, two columns, JSON or a graph", "table_groups_file", MAX_GRAPH_MEGABYTES)
    with st.expander("How to read them"):
        classes = kept_upload("Classes for a GCT table: CLS", "classes_file", 1)
        transpose, log2 = st.toggle("Samples are in columns"), st.toggle("Take log2 of the predictors")
        missing = MISSING[st.selectbox("Missing cells", list(MISSING))]
        decimal = MARKS[st.selectbox("Decimal mark", list(MARKS))]
        kind = KINDS[st.selectbox("The groups file's layout", list(KINDS))]
    if table_file is None:
        return "Upload a table in the sidebar, with one row per sample, and a file that groups its columns."

    reading = (table_file.identity, classes and classes.identity, transpose, decimal)
    options = {"transpose": transpose, "decimal": decimal, "classes": classes and _opened(classes)}
    table = kept.get(reading, read_table, _opened(table_file), **options)
    columns = list(table.columns)
    target = st.selectbox("Predict", columns, columns.index(CLASS_COLUMN) if classes else None)
    if target is None:
        return f"The table has {len(table):,} samples and {len(columns):,} columns. Choose the one to predict."
    key = (reading, groups_file and groups_file.identity, kind, target, log2, missing)
    if key not in kept:
        groups = read_groups(_opened(groups_file), kind=kind) if groups_file else None
        kept[key] = prepare(table, target, groups, log2=log2, missing=missing)
    return key, kept[key]


def choose_tasks() -> tuple[object, TaskTable, float] | None:
    """A key for the uploaded tasks, the tasks, and their noise variance."""
    table_file = kept_upload("Tasks × variables: CSV, TSV or xlsx", "tasks_file", MAX_TABLE_MEGABYTES)
    groups_file = kept_upload("Candidate groups, or none to search", "tasks_groups_file", MAX_GRAPH_MEGABYTES)
    with st.expander("How to read them"):
        transpose = st.toggle("Tasks are in columns")
        missing = MISSING[st.selectbox("Missing cells", list(MISSING))]
        decimal = MARKS[st.selectbox("Decimal mark", list(MARKS))]
        kind = KINDS[st.selectbox("The groups file's layout", list(KINDS))]
    if table_file is None:
        return None
    key = (table_file.identity, groups_file and groups_file.identity, transpose, missing, decimal, kind)
    if key not in (kept := Kept("task tables", 1)):
        table = read_table(_opened(table_file), transpose=transpose, decimal=decimal)
        groups = read_groups(_opened(groups_file), kind=kind) if groups_file else None
        kept[key] = prepare_tasks(table, groups, missing=missing)
    meaning = "Such a table cannot tell its own noise. Left empty, the quietest column is taken to be all noise."
    guess = kept[key].quietest_var
    given = st.number_input(
        "Noise variance, σ²", 0.0, value=None, format="%g", placeholder=f"{guess:.3g}", help=meaning
    )
    noise_var = guess if given is None else given
    return (key, noise_var), kept[key], noise_var
