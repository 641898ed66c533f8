"""The controls that choose scores or samples, and the groups to explain them with."""

from pages.controls import linked, readings, sliders, tables
from pages.controls.uploads import UPLOAD, reading, uploader
from pages.shell import layout
from pages.shell.memory import cache
from pages.shell.surface import st
from sparsecore.io.datasets import prepare_samples
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES
from sparsecore.io.scores import (
    contrasts_in,
    kind_of,
    name_candidates,
    needs_df,
    numeric_columns,
    scores_of,
    scores_reading,
    usual_column,
)
from sparsecore.io.tables import MAX_TABLE_MEGABYTES
from sparsecore.views.discover.finding import EXAMPLES, OwnScores, Simulated
from sparsecore.views.host import NothingToShow

KINDS = {"z-scores": "z", "p-values": "p", "Hits": "hit"}


def choose_scores() -> Simulated | OwnScores:
    sources = {"Upload your scores": _uploaded, "Upload your samples": _uploaded_samples}
    spellings = dict(zip(sources, [UPLOAD, f"{UPLOAD} samples"], strict=True))
    if (name := linked.selectbox("Data", [*EXAMPLES, *sources], key="scores", in_link=spellings)) in sources:
        return sources[name]()
    meaning = "How far the z-score of a node that is on lies from zero, on average. At 0 nothing is on."
    strength = sliders.number("Signal strength", "strength", 0, 5, Simulated.strength, meaning)
    shuffled = linked.toggle("Shuffle the scores", key="shuffled", help="Then the groups say nothing about them.")
    return Simulated(EXAMPLES[name], strength, shuffled, linked.seed())


def _uploaded() -> OwnScores:
    upload = uploader("Scores: a .rnk file, a table or a hit list", "scores_file", MAX_TABLE_MEGABYTES)
    about_scores = st.container()
    groups_file = uploader("Groups: gene sets or a graph", "score_groups_file", MAX_GRAPH_MEGABYTES)
    if upload is None:
        raise NothingToShow("Upload scores, such as a DESeq2 or limma table, and gene sets or a network.")
    (table, key), universe = readings.columns(upload, scores_reading), None
    column = names = df = contrast = None
    with about_scores:
        if table.shape[1] == 1 and not numeric_columns(table):
            if (
                tested := uploader("The universe: every name that was tested", "universe_file", MAX_TABLE_MEGABYTES)
            ) is None:
                raise NothingToShow("This is a list of hits. Upload its universe.")
            (universe, universe_key), kind = readings.columns(tested, scores_reading), "hit"
            key = key, universe_key
        else:
            columns, candidates = list(table.columns), name_candidates(table)
            label = candidates[0] if len(candidates) == 1 else None
            usual = usual_column(table, None, label)
            names = st.selectbox("Names", columns, columns.index(label) if label else None, **upload.own("names"))
            if (contrasts := contrasts_in(table, names)) is not None:
                contrast = st.selectbox("Cluster or contrast", contrasts.unique(), None, **upload.own("contrast"))
                if contrast is None:
                    raise NothingToShow("This table holds several results. Choose a cluster or contrast.")
            column = st.selectbox(
                "Column of scores", columns, columns.index(usual) if usual else None, **upload.own("column")
            )
            if column is None:
                raise NothingToShow("Choose the column of scores.")
            start = list(KINDS.values()).index(kind_of(column) or "z")
            kind = KINDS[st.radio("They are", list(KINDS), start, horizontal=True, **upload.own(f"kind:{column}"))]
            if kind == "z" and needs_df(table, column):
                meaning = "For two groups it is the number of samples less 2. limma calls it df.total."
                df = st.number_input("Degrees of freedom", 1.0, value=None, help=meaning, **upload.own("df"))
                if df is None:
                    raise NothingToShow(
                        "These are t statistics, which are wider than z-scores. Give their degrees of freedom."
                    )
    with reading(upload, mend="Choose its columns."):
        scores = scores_of(table, kind, column, names, universe, df, contrast)
    groups, groups_key = readings.groups(groups_file, scores.index) if groups_file else (None, None)
    return OwnScores((key, column, names, kind, df, contrast, groups_key), kind, scores, groups)


def _uploaded_samples() -> OwnScores:
    table_file, about_table, groups_file, classes = tables.table_uploads("samples")
    table, table_key = readings.table(table_file, "Samples", classes)
    with about_table:
        two_valued = cache("conditions", 1).fetch(table_key, lambda: list(table.columns[table.nunique() == 2]))
        condition = tables.choose_column("Condition", table_file, two_valued, classes)
        others = [each for each in table.columns if each != condition]
        look = {"select_all": False, "placeholder": "Nothing", **table_file.own("covariates")}
        covariates = tuple(
            st.multiselect("Allow for", others, help="Such as a batch, or the subject of a pair.", **look)
        )
        with layout.idle_unless(table.isna().to_numpy().any()):
            missing = tables.missing_cells(table_file)
    groups, groups_key = tables.groups_of(groups_file, table.columns)
    if condition is None:
        lacking = (
            "No column has two values, to be the condition. For a GCT table, upload its CLS file under More settings."
        )
        raise NothingToShow(
            "Next, choose the condition: the column with each sample's class." if two_valued else lacking
        )
    key = table_key, condition, covariates, missing
    with reading(table_file, mend=tables.MEND):
        table, notes = cache("sample tables", 1).fetch(
            key, prepare_samples, table, condition, covariates, missing=missing
        )
    return OwnScores((key, groups_key), "z", table, groups, condition, covariates, tuple(notes))
