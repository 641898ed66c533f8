"""Discovery from a table of samples: its scores, its sets, real noise, and bad input."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array

import sparsecore as sc
from sparsecore.cli import main
from sparsecore.discovery import signed_sets
from sparsecore.discovery.contrasts import Contrasts
from sparsecore.discovery.rotations import Comparison
from sparsecore.discovery.samples import Samples
from sparsecore.experiments import planted_scores
from sparsecore.experiments.planting import benjamini_hochberg, power_and_false_share, two_sided
from tests.discovery.real_noise import Expression, power_from_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PLANTED = planted_scores("table", 3.0, random_state=0)
TABLE, SETS, LABELS = PLANTED.scores, PLANTED.groups, PLANTED.condition
TRUE_SETS = set(np.flatnonzero(PLANTED.groups_on))


@pytest.mark.quick
def test_a_few_genes_get_the_t_test_of_a_regression_with_the_covariates():
    rng, labels = np.random.default_rng(0), np.arange(15) % 3 == 0
    others = pd.DataFrame({"age": rng.normal(size=15), "batch": np.repeat([*"abc"], 5)})
    table = rng.normal(size=(15, 8)) + labels[:, None]
    X = np.column_stack([labels, others["age"], pd.get_dummies(others["batch"])]).astype(float)
    slopes, squares = np.linalg.lstsq(X, table)[:2]
    t = slopes[0] / np.sqrt(squares / 10 * np.linalg.inv(X.T @ X)[0, 0])
    found = sc.discover(table, condition=labels, covariates=others)
    assert found.scores == pytest.approx(stats.norm.ppf(stats.t.cdf(t, 10)), abs=1e-3)


@pytest.mark.parametrize(("n_samples", "n_factors"), [(6, 0), (40, 3)])
def test_null_scores_are_standard_normal_whatever_the_variances_and_factors(n_samples, n_factors):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(n_samples, 4000)) / np.sqrt(rng.gamma(3, size=4000))
    table = noise + rng.normal(size=(n_samples, n_factors)) @ rng.normal(size=(n_factors, 4000))
    contrasts = Contrasts.of(Samples.of(table, np.arange(n_samples) % 2))
    assert stats.kstest(contrasts.along(np.eye(n_samples - 1)[0], contrasts.n_factors).z, "norm").statistic < 0.03


def test_the_inflation_of_a_set_is_that_of_its_correlation():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(2000, 60))
    table[:, :20] += 0.5 * rng.normal(size=(2000, 1))  # a correlation of 0.2
    holds = csr_array(np.kron(np.eye(3), np.ones(20)))
    inflation = Comparison.of(Samples.of(table, np.arange(2000) % 2), rng).inflation(holds)
    assert inflation == pytest.approx([1 + 19 * 0.2, 1, 1], rel=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_rival_sets_against_enumeration(seed):
    rng, groups = np.random.default_rng(seed), [range(16), range(1, 17), range(24, 40)]
    z = rng.normal(size=40) + 3 * ((np.arange(40) < 16) & (rng.random(40) < 0.6))
    holds, weighed = np.array([np.isin(range(40), each) for each in groups], float), signed_sets._weighed_states(z)
    weights, odds = {}, signed_sets._ODDS
    for on in product([0, 1], repeat=3):
        above, below = np.ones((1, 40)), np.ones((1, 40))
        for inside in holds[np.flatnonzero(on)]:
            above = (above[:, None] + inside * weighed.T).reshape(-1, 40)
            below = (below[:, None] + inside * odds[:, None]).reshape(-1, 40)
        # Among 300 sets, of which the others are empty.
        weights[on] = (above / below).prod(axis=1).mean() * np.prod([(k + 1) / (600 - k) for k in range(sum(on))])
    cover = signed_sets._Cover(csr_array(np.pad(holds, ((0, 297), (0, 0)))), weighed, np.ones(40), {})
    cover.search()
    exact = np.average(list(weights), axis=0, weights=list(weights.values()))
    assert signed_sets._shared(cover, np.ones(300))[0][:3] == pytest.approx(exact, abs=0.03)


@pytest.mark.quick
def test_sets_have_a_direction_leading_genes_and_stand_ins_and_a_twin_does_not_hide_them():
    first = min(TRUE_SETS)
    sets = dict(zip(SETS.names, SETS, strict=True)) | {"twin": [*SETS[int(first)], TABLE.columns[~PLANTED.on][-1]]}
    found = sc.discover(TABLE, sets, condition=LABELS)
    listed = found.summary("groups").iloc[found.discoveries(of="groups")]
    assert len(listed) == 3
    assert {"twin", SETS.names[first]} <= {*listed.index, *"; ".join(listed["stands_in_for"]).split("; ")}
    difference = TABLE[LABELS == "treated"].mean() - TABLE[LABELS == "control"].mean()
    for row in listed.itertuples():
        assert set(row.leading.split("; ")) <= set(sets[row.Index])
        assert set(np.where(difference[row.leading.split("; ")] > 0, "up", "down")) == {row.direction}
    only_down = sc.discover(TABLE, SETS, condition=LABELS, alternative="less")
    assert only_down.summary("groups")["direction"].iloc[only_down.discoveries(of="groups")].tolist() == ["down"]


def test_labels_by_name_in_another_order_or_in_the_table_give_the_same():
    table, labels = TABLE.rename("s{}".format), pd.Series(LABELS).rename("s{}".format)
    expected = sc.discover(TABLE, SETS, condition=LABELS, random_state=3)
    for found in (
        sc.discover(table, SETS, condition=labels[::-1], random_state=3),
        sc.discover(table.assign(arm=labels, note="x"), SETS, condition="arm", random_state=3),
        sc.discover(table.assign(arm=labels == "treated"), SETS, condition="arm", covariates=[], random_state=3),
    ):
        assert found.names == expected.names
        assert found.inclusion == pytest.approx(expected.inclusion)


def test_raw_counts_of_unequal_depth_are_normalised_and_it_says_so():
    rng, depth = np.random.default_rng(0), np.where(LABELS == "treated", 3, 1) * np.linspace(0.5, 1.5, 24)
    counts = pd.DataFrame(
        rng.poisson(depth[:, None] * np.exp(rng.normal(4, 1.5, 1500) + TABLE / 2)), columns=TABLE.columns
    )
    found = sc.discover(counts.assign(silent=0), SETS, condition=LABELS)
    assert "raw counts" in found.notes[0]
    assert np.isnan(found.scores[-1])
    assert set(found.discoveries(of="groups")) == TRUE_SETS
    power, false_share = power_and_false_share(found.discoveries(), np.append(PLANTED.on, False))
    assert (power > 0.8, false_share < 0.15) == (True, True)


def test_a_batch_that_is_allowed_for_changes_nothing():
    batch = np.arange(24) >= 9
    moved = TABLE + np.outer(batch, np.random.default_rng(0).normal(0, 0.5, 1500))
    found = [sc.discover(each, SETS, condition=LABELS, covariates=batch) for each in (TABLE, moved)]
    assert found[0].scores == pytest.approx(found[1].scores, abs=0.15)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (TABLE[10:], {"condition": LABELS[10:]}, "at least 3, and 'control' has 2"),
        (TABLE, {"condition": LABELS, "kind": "p"}, "no kind"),
        (TABLE, {"condition": LABELS, "covariates": np.repeat([*"abcd"], 6)}, "determine the condition"),
        (TABLE, {"condition": LABELS, "covariates": TABLE.to_numpy()[:, :21]}, "Too few samples"),
        (TABLE, {"condition": np.arange(24) % 3}, "two values, and has 3"),
        (TABLE.T, {"condition": LABELS}, "transpose"),
        (TABLE, {"condition": "arm"}, "no column 'arm'"),
        (TABLE, {"condition": [None, *LABELS[1:]]}, "in row 1"),
        (TABLE.mask(TABLE > 4), {"condition": LABELS}, "missing or infinite"),
        (TABLE.rename(str), {"condition": pd.Series(LABELS).rename("s{}".format)}, "label their rows differently"),
        (TABLE, {}, "condition"),
        (TABLE.iloc[0], {"covariates": LABELS}, "go with a table"),
    ],
)
def test_bad_input_names_the_cause(table, options, cause):
    with pytest.raises(ValueError, match=cause):
        sc.discover(table, SETS, **options)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["leukemia", "p53"])
def test_real_noise(data, name):
    study = Expression.read(data, name)
    assert np.mean([study.table_finds_anything(study.sets, n, seed) for n in (3, 6, 24) for seed in range(7)]) <= 0.15
    rows = [power_from_table(study.sets, *study.planted_table(study.sets, seed)) for seed in range(6)]
    of_genes, false_genes, of_sets, false_sets = np.mean(rows, axis=0)
    assert min(of_genes, of_sets) >= 0.85
    assert max(false_genes, false_sets) <= 0.15


def test_the_command_finds_a_p53_pathway_in_raw_intensities_and_nothing_else(data, tmp_path, capsys):
    command = ["discover", data / "tables/p53.csv", "--groups", data / "tables/p53_pathways.gmt", "--out", tmp_path]
    assert main([*map(str, command), "--condition", "mutation"]) == 0
    assert "normalised" in capsys.readouterr().out
    [selected] = pd.read_csv(tmp_path / "groups.csv").query("selected").itertuples()
    assert ("p53" in selected.group.lower(), "CDKN1A" in selected.leading) == (True, True)
    assert main([*map(str, command), "--condition", "mutation", "--covariate", "mutation"]) == 2
    assert main([*map(str, command), "--covariate", "mutation"]) == 2
    errors = capsys.readouterr().err
    assert ("determine the condition" in errors, "give --condition" in errors) == (True, True)


def test_the_command_keeps_the_broad_difference_between_the_leukemias(data, tmp_path):
    table, classes = data / "tables/Leukemia_hgu95av2.trim.gct", data / "tables/Leukemia.cls"
    assert main(["discover", str(table), "--classes", str(classes), "--out", str(tmp_path)]) == 0
    study = Expression.read(data, "leukemia")
    plain = len(benjamini_hochberg(two_sided(study.scores(study.labels).to_numpy()), 0.1))
    assert pd.read_csv(tmp_path / "nodes.csv")["selected"].sum() == pytest.approx(plain, rel=0.1)
