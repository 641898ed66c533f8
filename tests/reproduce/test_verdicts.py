import numpy as np
import pandas as pd
import pytest

from sparsecore.reproduce import verdicts
from sparsecore.reproduce.published import TABLES
from sparsecore.reproduce.results import Result, read_results
from sparsecore.reproduce.studies import STUDIES

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("study", "ours", "theirs", "error", "sign"),
    [
        ("table1", 0.20, 0.30, 0.04, 1),
        ("table1", 0.20, 0.30, 0.06, 0),
        ("table1", 0.40, 0.30, 0.04, -1),
        ("table1", 0.299, 0.30, 1e-6, 0),
        ("table2", 28.2, 28.0, 0.01, 1),
        ("table2", 28.05, 28.0, 0.01, 0),
        ("table2", 27.8, 28.0, 0.01, -1),
        ("table1", 0.1, 0.3, np.nan, 0),
    ],
)
def test_the_rule(study, ours, theirs, error, sign):
    assert verdicts.advantage(study, ours, theirs, error) == sign


def like_the_paper(changes, substitutes=False):
    table = TABLES["table2"]
    rows = [
        (image, seed, method, mean + changes.get((image, method), 0) + 0.01 * (-1) ** seed)
        for image, cells in table.rows.items()
        for method, (mean, _) in zip(table.methods, cells, strict=True)
        for seed in range(4)
    ]
    return Result("", 4, substitutes, {"": pd.DataFrame(rows, columns=["setting", "seed", "method", "score"])})


def test_cells_and_claims_follow_the_numbers():
    assert all(each.holds for each in verdicts.findings("table2", like_the_paper({})).values())
    result = like_the_paper({("House", "GCP"): 1.0, ("Lena", "SS"): -0.5})
    unlike = {(c.setting, c.method): c.verdict for c in verdicts.cells("table2", result) if c.verdict != "reproduced"}
    assert unlike == {("House", "GCP"): "better", ("Lena", "SS"): "not reproduced"}
    [finding] = verdicts.findings("table2", result).values()
    assert not finding.holds
    assert finding.detail == "24 of 25 comparisons hold. House: SCP 28.77 loses to GCP 29.13"


def test_the_regulariser_is_judged_at_its_best_beta_and_needs_every_run():
    shares = {("the slides' β", 0.01): [0.95, 0.5], ("the slides' β", 0.1): [0.5, 0.5], ("β by size", 0.1): [0.5, 0.5]}
    [claim] = [each for each in verdicts.CLAIMS if "regulariser" in each.text]

    def judged(changes):
        runs = [
            {"setting": "Toy", "method": method, "beta": beta, "share": share, "exact": True}
            for (method, beta), both in (shares | {("sampling", 0): [0.95, 0.95]} | changes).items()
            for share in both
        ]
        return claim.judge(claim.study, Result("", 2, False, {"_found": pd.DataFrame(runs)}))

    assert not judged({}).holds
    assert "the slides' β in 1; with β by size in 0; with sampling in 2." in judged({}).detail
    assert judged({("the slides' β", 0.1): [0.95, 0.9]}).holds


def test_substitutes_are_never_set_beside_the_papers_table():
    assert verdicts.cells("table2", like_the_paper({}, substitutes=True)) == []


def test_every_study_is_shipped_in_full_on_the_real_data():
    shipped = read_results()
    assert {name: (each.n_runs, each.substitutes) for name, each in shipped.items()} == {
        name: (study.n_runs, False) for name, study in STUDIES.items()
    }
    assert [len(verdicts.cells(name, shipped[name])) for name in ("table1", "table2")] == [24, 30]
