"""The controls that choose a table and its groups: one to predict from, or one of tasks."""

from pages.controls.structure_editor import KINDS
from pages.controls.uploads import UPLOAD, reading, uploader
from pages.shell.memory import cache
from pages.shell.surface import st
from sparsecore.experiments.tables import TABLES
from sparsecore.io import read_groups, read_table
from sparsecore.io.datasets import prepare, prepare_tasks
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES
from sparsecore.io.tables import CLASS_COLUMN, MAX_TABLE_MEGABYTES
from sparsecore.views.host import NothingToShow
from sparsecore.views.learning import OwnTasks
from sparsecore.views.your_data import CHAIN_TABLE, FIRST_TABLE, Data, built_in

MISSING = {"Ask me": None, "Drop the rows": "drop", "Fill with the median": "fill"}
MARKS = {"Work it out": None, "Point": ".", "Comma": ","}
_OLDER_PARAMETERS = {"fitted_prior", "always", "method", "live_effort", "seed", "check", "swept", "lesson"}


def _how_to_read() -> list[str | None]:
    """What to do with missing cells, the decimal mark, and the kind of groups file."""
    questions = {"Missing cells": MISSING, "Decimal mark": MARKS, "The groups file's layout": KINDS}
    return [answers[st.selectbox(label, list(answers))] for label, answers in questions.items()]


def _implied_table() -> str:
    """The table of a link that names none. The page used to open on the chain, and those links keep their meaning."""
    is_older = any(key in _OLDER_PARAMETERS or key.startswith(("fix.", "data.")) for key in st.query_params)
    return CHAIN_TABLE if is_older else FIRST_TABLE


def keep_choice_in_link() -> None:
    """Streamlit's own binding leaves a default out of the link, but here the default depends on the rest of it."""
    if st.query_params.get("data", _implied_table()) != st.session_state["data"]:
        st.query_params["data"] = st.session_state["data"]


def choose_data() -> Data:
    names, asked = [*TABLES, UPLOAD], st.query_params.get("data")
    st.session_state.setdefault("data", asked if asked in names else _implied_table())
    name = st.selectbox("Data", names, key="data")
    keep_choice_in_link()
    with reading("These files cannot be used yet. {error}"):
        return cache("datasets", 3).fetch(name, built_in, name) if name in TABLES else _uploaded_data()


def _uploaded_data() -> Data:
    table_file = uploader("A table: CSV, TSV, xlsx or GCT", "table_file", MAX_TABLE_MEGABYTES)
    groups_file = uploader("Groups: GMT, two columns, JSON or a graph", "table_groups_file", MAX_GRAPH_MEGABYTES)
    with st.expander("How to read them"):
        classes = uploader("Classes for a GCT table: CLS", "classes_file", 1)
        transpose, log2 = st.toggle("Samples are in columns"), st.toggle("Take log2 of the predictors")
        missing, decimal, kind = _how_to_read()
    if table_file is None:
        advice = "Upload a table in the sidebar, with one row per sample, and a file that groups its columns."
        raise NothingToShow(advice)

    datasets, table_key = cache("datasets", 3), (table_file.identity, classes and classes.identity, transpose, decimal)
    options = {"transpose": transpose, "decimal": decimal, "classes": classes and classes.opened()}
    table = datasets.fetch(table_key, read_table, table_file.opened(), **options)
    columns = list(table.columns)
    target = st.selectbox("Predict", columns, columns.index(CLASS_COLUMN) if classes else None)
    if target is None:
        sizes = f"{len(table):,} samples and {len(columns):,} columns"
        raise NothingToShow(f"The table has {sizes}. Choose the one to predict.")
    key = (table_key, groups_file and groups_file.identity, kind, target, log2, missing)
    if key not in datasets:
        groups = read_groups(groups_file.opened(), kind=kind) if groups_file else None
        datasets[key] = Data(key, prepare(table, target, groups, log2=log2, missing=missing))
    return datasets[key]


def choose_tasks() -> OwnTasks | None:
    table_file = uploader("Tasks × variables: CSV, TSV or xlsx", "tasks_file", MAX_TABLE_MEGABYTES)
    groups_file = uploader("Candidate groups, or none to search", "tasks_groups_file", MAX_GRAPH_MEGABYTES)
    with st.expander("How to read them"):
        transpose = st.toggle("Tasks are in columns")
        missing, decimal, kind = _how_to_read()
    if table_file is None:
        return None
    key = (table_file.identity, groups_file and groups_file.identity, transpose, missing, decimal, kind)
    if key not in (tables := cache("task tables", 1)):
        with reading():
            table = read_table(table_file.opened(), transpose=transpose, decimal=decimal)
            groups = read_groups(groups_file.opened(), kind=kind) if groups_file else None
            tables[key] = prepare_tasks(table, groups, missing=missing)
    meaning = "Such a table cannot tell its own noise. Left empty, the quietest column is taken to be all noise."
    label, guess = "Noise variance, σ²", tables[key].quietest_var
    given = st.number_input(label, 0.0, value=None, format="%g", placeholder=f"{guess:.3g}", help=meaning)
    return OwnTasks(key, tables[key], guess if given is None else given)
