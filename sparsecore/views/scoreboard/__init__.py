"""The scoreboard: the papers' tables and claims beside what ``sparsecore reproduce`` measured."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sparsecore.plots.reproduced import figures_of
from sparsecore.reports.wording import count
from sparsecore.reproduce import verdicts
from sparsecore.reproduce.published import TABLES
from sparsecore.reproduce.results import SHIPPED, read_manifest, read_results
from sparsecore.reproduce.studies import STUDIES
from sparsecore.views.host import Host, NothingToShow
from sparsecore.views.parts import Chart, Parts, Table, Text, view_of
from sparsecore.views.wording import plain

_SUBSTITUTED = "This ran on built-in substitutes, not on the paper's data, so it is not set beside the paper's table."
MARKS = {
    verdicts.REPRODUCED: ":blue-badge[= reproduced]",
    verdicts.BETTER: ":green-badge[↑ better]",
    verdicts.NOT_REPRODUCED: ":orange-badge[✕ not reproduced]",
}


@dataclass(frozen=True)
class Settings:
    """``folder`` is one that ``sparsecore reproduce`` wrote, and ``study`` is a name that it takes."""

    folder: Path = SHIPPED
    study: str = "table1"


def scored_studies(folder: Path) -> list[str]:
    """The names of the studies in this folder that have a score."""
    written = read_manifest(folder)
    if names := [name for name, study in STUDIES.items() if name in written and study.measure]:
        return names
    advice = "Run `sparsecore reproduce figure10`, with `--out` set to them."
    raise NothingToShow(f"These results hold no scored study yet. {advice}")


def totals(settings: Settings, host: Host) -> Parts:
    names, results = scored_studies(settings.folder), read_results(settings.folder)
    cells = Counter(cell.verdict for name in names for cell in verdicts.cells(name, results[name]))
    held = [each.holds for name in names for each in verdicts.findings(name, results[name]).values()]
    summary = f"Of {count(len(held), 'claim')}, **{sum(held)} reproduced**."
    if cells:
        by_verdict = ", ".join(f"{cells[verdict]} {verdict}" for verdict in MARKS)
        summary += f" Of {count(cells.total(), 'table cell')}, **{by_verdict}**."
    yield Text(summary, "answer")
    yield Text(f"The rule: {verdicts.RULE}", "caption")


def one_study(settings: Settings, host: Host) -> Parts:
    name = settings.study
    study, result = STUDIES[name], read_results(settings.folder, only=name)[name]
    if result.substitutes:
        yield Text(_SUBSTITUTED, "warning")
    rows: dict[str, dict[str, str]] = {}
    for cell in verdicts.cells(name, result):
        digits = TABLES[name].digits
        ours = f"**{cell.measured:.{digits}f}** ± {max(cell.standard_error, 10**-digits):.{digits}f}"
        row = {"Ours": ours, "The paper's": f"{cell.published:.{digits}f}", "Verdict": MARKS[cell.verdict]}
        rows[", ".join(filter(None, [cell.setting, cell.method]))] = row
    if rows:
        caption = f"Ours has its standard error over {count(result.n_runs, 'run')}."
        yield Table.of("cells", study.measure[0].upper() + study.measure[1:], rows, caption)
    claims = {
        text: {"Verdict": MARKS[finding.verdict], "What we measured": f"{plain(finding.detail)}."}
        for text, finding in verdicts.findings(name, result).items()
    }
    yield Table.of("claims", "The paper's claim", claims)
    caption = study.protocol
    if "converged" in result.scores and (stuck := (~result.scores["converged"]).sum()):
        caption += f" Of {len(result.scores):,} fits, {stuck:,} did not converge and count as they ended."
    [figure] = figures_of(study, result)
    yield Chart("scores0", figure, f"{study.title}: each method's {study.measure} over all the runs", caption)
    yield Text("This command wrote these results. `sparsecore --results DIR` shows your own run on this page.")
    yield Text(result.command, "code")


view = view_of(totals, one_study)
