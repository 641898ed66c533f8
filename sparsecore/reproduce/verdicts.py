"""Judge measured results against the papers' tables and claims, by one rule."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from sparsecore.experiments.many_tasks import ACTIVE_SET, LASSO_LIKE, MODELS
from sparsecore.reproduce.published import TABLES
from sparsecore.reproduce.results import Result
from sparsecore.reproduce.structure_studies import BY_SIZE, SAMPLING, SLIDES

REPRODUCED, BETTER, NOT_REPRODUCED = "reproduced", "better", "not reproduced"
_VERDICTS = {1: BETTER, 0: REPRODUCED, -1: NOT_REPRODUCED}
STANDARD_ERRORS, SHARE = 2, 0.01
_DECIBELS = 20 * np.log10(1 + SHARE)
RULE = (
    f"Two figures differ when they are more than {STANDARD_ERRORS} standard errors of their difference apart, and "
    f"more than {SHARE:.0%} ({_DECIBELS:.2f} dB). A cell is reproduced if ours does not differ from the paper's, and "
    "better if it differs for the better. A claim is reproduced if everything it compares differs the way it says; "
    "“always” takes every run."
)
_IN_DECIBELS = ("table2",)
_SAME_ANSWER, _CLAIMED_ITERATIONS = 0.01, 10
_ON_TRUE_GROUPS = 0.9


def advantage(study: str, one: float, other: float, standard_error: float) -> int:
    """1 if ``one`` is the better figure by the rule, −1 if it is the worse, and 0 if they do not differ."""
    lead, margin = (one - other, _DECIBELS) if study in _IN_DECIBELS else (other - one, SHARE * other)
    # One run has no standard error, and so shows no difference.
    return int(np.sign(lead)) if abs(lead) > margin and abs(lead) > STANDARD_ERRORS * standard_error else 0


def _by_method(runs: pd.DataFrame) -> pd.DataFrame:
    """A row per seed. The paper's "GLasso" has two readings, and stands for whichever has the lower error."""
    wide = runs.pivot(index="seed", columns="method", values="score")
    if {"GLasso", "Latent GLasso"} <= set(wide):
        wide["GLasso"] = wide[wide[["GLasso", "Latent GLasso"]].mean().idxmin()]
    return wide


@dataclass(frozen=True)
class Cell:
    setting: str
    method: str
    published: float
    measured: float
    standard_error: float
    verdict: str


def cells(study: str, result: Result) -> list[Cell]:
    """Empty for a study with no table, or one run on substitutes or only once."""
    if study not in TABLES or result.substitutes or result.n_runs < 2:
        return []
    table, found = TABLES[study], []
    for setting, row in table.rows.items():
        wide = _by_method(result.scores[result.scores["setting"] == setting])
        for method, (published, spread) in zip(table.methods, row, strict=True):
            mean, error = float(wide[method].mean()), float(wide[method].sem())
            sign = advantage(study, mean, published, float(np.hypot(error, spread / table.n_runs**0.5)))
            found.append(Cell(setting, method, published, mean, error, _VERDICTS[sign]))
    return found


@dataclass(frozen=True)
class Finding:
    holds: bool
    detail: str

    @property
    def verdict(self) -> str:
        return REPRODUCED if self.holds else NOT_REPRODUCED


@dataclass(frozen=True)
class Claim:
    study: str
    text: str
    judge: Callable[[str, Result], Finding]


def _ranked(study: str, contests: Iterator[tuple[str, pd.DataFrame, str, str]]) -> Finding:
    """Each contest is a place, its scores, the method that should win and the one that should lose."""
    digits, total, failures = TABLES[study].digits if study in TABLES else 3, 0, []
    for place, wide, winner, loser in contests:
        one, other = wide[winner].mean(), wide[loser].mean()
        sign, total = advantage(study, one, other, (wide[winner] - wide[loser]).sem()), total + 1
        if sign < 1:
            said = f"{winner} {one:.{digits}f} {'loses to' if sign else 'ties with'} {loser} {other:.{digits}f}"
            failures.append((sign, -abs(one / other - 1), f"{place}{said}"))
    detail = f"{total - len(failures)} of {total} comparisons hold"
    worst = "; ".join(text for *_, text in sorted(failures)[:3])
    return Finding(not failures, f"{detail}. {worst}" if failures else detail)


def _beats(
    winners: Sequence[str], losers: Sequence[str], where: str = "seed >= 0", but: tuple[str, str] | None = None
) -> Callable[[str, Result], Finding]:
    """In every setting and at every size that ``where`` keeps, ``but`` for one setting and loser."""

    def contests(result: Result) -> Iterator[tuple[str, pd.DataFrame, str, str]]:
        scores = result.scores.query(where)
        by = "setting" if scores["setting"].nunique() > 1 or "n" not in scores else "n"
        for value, runs in scores.groupby(by, sort=False):
            place = "" if scores[by].nunique() == 1 else f"n = {value}: " if by == "n" else f"{value}: "
            wide = _by_method(runs)
            yield from ((place, wide, *pair) for pair in product(winners, losers) if (value, pair[1]) != but)

    return lambda study, result: _ranked(study, contests(result))


def _sequential_wins(study: str, result: Result) -> Finding:
    last = result.scores[result.scores["n"] == result.scores["n"].max()]
    by_prior = {
        name: runs.pivot(index="seed", columns="setting", values="score")
        for name, runs in last.groupby("method", sort=False)
    }
    finding = _ranked(study, ((f"{name}: ", wide, "sequential", "random") for name, wide in by_prior.items()))
    means = ", ".join(
        f"{name} {wide['sequential'].mean():.3f} against {wide['random'].mean():.3f}" for name, wide in by_prior.items()
    )
    return Finding(finding.holds, f"{finding.detail}. At n = {last['n'].max()}: {means}")


def _quick(_: str, result: Result) -> Finding:
    counts = result.tables["_ep"]["iterations"]
    within = counts <= _CLAIMED_ITERATIONS
    detail = f"{within.sum()} of {len(counts)} fits do, damped or not; the median is {counts.median():g} iterations"
    return Finding(bool(within.all()), detail)


def _unique(_: str, result: Result) -> Finding:
    checks = result.tables["_ep"]
    agree = (checks["spread"] < _SAME_ANSWER).groupby(checks["method"], sort=False)
    counts = ", ".join(f"{each.sum()} of {len(each)} for {name}" for name, each in agree)
    detail = f"The starts that converge agree on every P(on) to {_SAME_ANSWER} in {counts}"
    return Finding(bool(agree.all().all()), detail)


def _regulariser_finds_groups(_: str, result: Result) -> Finding:
    runs = result.tables["_found"]
    found = runs["exact"] & (runs["share"] >= _ON_TRUE_GROUPS)
    by_beta = found.groupby([runs["method"], runs["setting"], runs["beta"]], sort=False).sum()
    best = by_beta.groupby(level=[0, 1], sort=False).max()
    counts = "; ".join(
        f"with {method} in " + ", ".join(map(str, best[method])) for method in (SLIDES, BY_SIZE, SAMPLING)
    )
    detail = (
        f"Of {result.n_runs} runs of each toy ({', '.join(best[SLIDES].index).lower()}), the true groups lead and "
        f"hold {_ON_TRUE_GROUPS:.0%} {counts}. Each regulariser gets its best β > 0"
    )
    return Finding(bool((best[SLIDES] == result.n_runs).all()), detail)


def _search_finds_group(_: str, result: Result) -> Finding:
    exact = result.scores.query(f"setting == 'One group' and method == '{ACTIVE_SET}'")["exact"]
    return Finding(bool(exact.all()), f"The group of five comes first in {exact.sum()} of {len(exact)} runs")


_UNSTRUCTURED, _FREQUENTIST = ("SS", "Lasso"), ("Lasso", "GLasso", "CCR")
_OTHERS = ("SS", *_FREQUENTIST)
_FINAL = "setting == 'sequential' and n == 100"

CLAIMS = (
    Claim("figure10", "SCP has a lower error than every other method", _beats(["SCP"], ("GCP", "MRF", *_OTHERS))),
    Claim("figure10", "The MRF is second", _beats(["MRF"], ("GCP", *_OTHERS))),
    Claim("figure10", "GCP is third, ahead of SS and the frequentist methods", _beats(["GCP"], _OTHERS)),
    Claim("figure10", "EP always converges within 10 iterations", _quick),
    Claim("figure10", "EP always reaches one answer from any start", _unique),
    Claim("figure11", "Sequential design beats random design for every prior", _sequential_wins),
    Claim("figure11", "SCP ends lowest under sequential design", _beats(["SCP"], ("GCP", "MRF", "SS"), _FINAL)),
    Claim("figure11", "SS ends highest", _beats(("SCP", "GCP", "MRF"), ["SS"], _FINAL)),
    Claim(
        "table1", "SCP beats every other method, but for a tie with GCP on Email",
        _beats(["SCP"], ("GCP", "MRF", *_UNSTRUCTURED, "GLasso"), but=("Email", "GCP")),
    ),
    Claim("table1", "GCP beats the MRF", _beats(["GCP"], ["MRF"])),
    Claim("table1", "The MRF beats SS, Lasso and GLasso", _beats(["MRF"], (*_UNSTRUCTURED, "GLasso"))),
    Claim("table1", "EP always converges within 10 iterations (SCP, smallest network)", _quick),
    Claim("table1", "EP always reaches one answer from any start (SCP, smallest network)", _unique),
    Claim(
        "figure12", "SCP and GCP beat every other method at any number of measurements",
        _beats(("SCP", "GCP"), ("MRF", "GSS", *_OTHERS)),
    ),
    Claim("figure12", "Overlapping patches (SCP, GCP) beat disjoint ones (GSS)", _beats(("SCP", "GCP"), ["GSS"])),
    Claim("figure12", "With few measurements, SCP beats SS", _beats(["SCP"], ["SS"], "n <= 900")),
    Claim("figure12", "With few measurements, GLasso beats Lasso", _beats(["GLasso"], ["Lasso"], "n <= 900")),
    Claim("table2", "SCP has the highest PSNR on every image", _beats(["SCP"], ("GCP", *_OTHERS))),
    Claim("structure-toy", "Learning the weights lowers the error", _beats(MODELS[1:], [LASSO_LIKE])),
    Claim("structure-toy", "The regulariser lets the variational method find the groups", _regulariser_finds_groups),
    Claim("structure-toy", "The active-set search finds a group that it was not given", _search_finds_group),
    Claim("structure-images", "Learning the weights lowers the error", _beats(MODELS[1:], [LASSO_LIKE, "Lasso"])),
)  # fmt: skip


def findings(study: str, result: Result) -> dict[str, Finding]:
    return {claim.text: claim.judge(study, result) for claim in CLAIMS if claim.study == study}
