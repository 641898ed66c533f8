"""The papers' tables and claims beside what ``sparsecore reproduce`` measured."""

import os
from collections import Counter
from pathlib import Path

import streamlit as st

from pages.components import controls
from pages.components.display import chart, numbers
from pages.components.sheet import stop
from pages.components.text import count, plain, stop_on_bad_input
from sparsecore.figures.reproduced import figures_of
from sparsecore.reproduce import verdicts
from sparsecore.reproduce.published import TABLES
from sparsecore.reproduce.results import SHIPPED, read_results
from sparsecore.reproduce.studies import STUDIES

MARKS = {
    verdicts.REPRODUCED: ":blue-badge[= reproduced]",
    verdicts.BETTER: ":green-badge[↑ better]",
    verdicts.NOT_REPRODUCED: ":orange-badge[✕ not reproduced]",
}

st.title("Do the papers' results hold up?")
folder = os.environ.get("SPARSECORE_RESULTS")
with stop_on_bad_input():
    results = read_results(Path(folder) if folder else SHIPPED)
scored = {name: study for name, study in STUDIES.items() if name in results and study.measure}
if not scored:
    stop("These results hold no scored study yet. Run `sparsecore reproduce figure10`, with `--out` set to them.")
cells = {name: verdicts.cells(name, results[name]) for name in scored}
findings = {name: verdicts.findings(name, results[name]) for name in scored}

tally = Counter(cell.verdict for each in cells.values() for cell in each)
held = [finding.holds for each in findings.values() for finding in each.values()]
of_cells = ", ".join(f"{tally[verdict]} {verdict}" for verdict in MARKS)
st.markdown(
    f"Of {count(len(held), 'claim')}, **{sum(held)} reproduced**. "
    + f"Of {count(tally.total(), 'table cell')}, **{of_cells}**." * bool(tally)
)
st.caption(f"The rule: {verdicts.RULE}")
by_title = {study.title: name for name, study in scored.items()}
opening = scored.get("table1", next(iter(scored.values()))).title
title = st.pills(
    "Study",
    list(by_title),
    default=opening,
    required=True,
    key="study",
    label_visibility="collapsed",
    **controls.LINKED,
)
study, result = scored[by_title[title]], results[by_title[title]]
if result.substitutes:
    st.warning("This ran on built-in substitutes, not on the paper's data, so it is not set beside the paper's table.")

if cells[study.name]:
    digits = TABLES[study.name].digits
    rows: dict[str, dict[str, str]] = {}
    for cell in cells[study.name]:
        ours = f"**{cell.measured:.{digits}f}** ± {max(cell.standard_error, 10**-digits):.{digits}f}"
        rows.setdefault(cell.setting, {})[cell.method] = (
            f"{ours}  \npaper {cell.published:.{digits}f}  \n{MARKS[cell.verdict]}"
        )
    numbers(rows, study.measure[0].upper() + study.measure[1:])
    st.caption(f"Ours is in bold, with its standard error over {count(result.n_runs, 'run')}.")
numbers(
    {
        text: {"Verdict": MARKS[finding.verdict], "What we measured": f"{plain(finding.detail)}."}
        for text, finding in findings[study.name].items()
    },
    "The paper's claim",
)
for index, figure in enumerate(figures_of(study, result)):
    chart(figure, f"{study.title}: each method's {study.measure} over all the runs", f"scores{index}")
stuck = (~result.scores["converged"]).sum() if "converged" in result.scores else 0
st.caption(
    study.protocol
    + f" Of {len(result.scores):,} fits, {stuck:,} did not converge and count as they ended." * bool(stuck)
)
st.markdown("This command wrote these results. `sparsecore --results DIR` shows your own run on this page.")
st.code(result.command, language="bash")
