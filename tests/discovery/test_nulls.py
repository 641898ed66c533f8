"""Scores that are correlated, conservative or not z-scores at all."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sparsecore as sc
from sparsecore.cli import main
from sparsecore.experiments import planted_scores
from sparsecore.experiments.planting import benjamini_hochberg, power_and_false_share, two_sided
from tests.discovery.real_noise import Expression

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("name", ["leukemia", "p53"])
def test_real_noise(data, name):
    study = Expression.read(data, name)
    assert np.mean([study.finds_anything(study.sets, seed) for seed in range(14)]) <= 0.15
    assert np.mean([study.finds_anything(study.network, seed) for seed in range(7)]) <= 0.15
    of_genes, false_genes, of_sets, false_sets = np.mean([study.power(study.sets, seed) for seed in range(14)], axis=0)
    assert min(of_genes, of_sets) >= 0.5
    assert max(false_genes, false_sets) <= 0.15


def test_a_broad_real_difference_is_not_taken_for_the_null(data):
    study = Expression.read(data, "leukemia")
    z = study.scores(study.labels)
    plain = len(benjamini_hochberg(two_sided(z.to_numpy()), 0.1))
    assert len(sc.discover(z, study.sets).discoveries()) == pytest.approx(plain, rel=0.1)


def test_sets_that_only_move_together_are_not_selected():
    groups, n_found = np.arange(4000).reshape(80, 50), {"auto": 0, "theoretical": 0}
    for rng in map(np.random.default_rng, range(12)):
        z = 0.3 * rng.standard_t(5, (80, 1)).clip(-4, 4) + rng.normal(size=(80, 50))
        for null in n_found:
            n_found[null] += len(sc.discover(z, groups, null=null).discoveries(of="groups")) > 0
    assert n_found["auto"] <= 2 < n_found["theoretical"]


@pytest.mark.parametrize("case", ["network", "sets", 0.02, 0.2])
def test_power_on_independent_noise_falls_by_under_a_tenth(case):
    powers = []
    for rng in map(np.random.default_rng, range(8)):
        if isinstance(case, str):
            planted = planted_scores(case, random_state=rng)
            z, groups, on = planted.scores, planted.groups, planted.on
        else:
            on, groups = rng.random(5000) < case, None
            z = rng.normal(size=5000) + on * rng.choice([-3, 3], 5000)
        fits = (sc.discover(z, groups, null=each) for each in ("auto", "theoretical"))
        powers.append([power_and_false_share(each.discoveries(), on)[0] for each in fits])
    auto, theoretical = np.mean(powers, axis=0)
    assert auto > 0.9 * theoretical


@pytest.mark.quick
@pytest.mark.parametrize("null", ["auto", "empirical"])
def test_no_null_is_narrower_than_the_theorys(null):
    rng, on = np.random.default_rng(0), np.arange(8000) < 250
    p = np.where(on, two_sided(rng.normal(5, 1, 8000)), rng.random(8000) ** 0.25)
    found = sc.discover(p, kind="p", null=null)
    assert found.null == (0, 1)
    assert power_and_false_share(found.discoveries(), on) == pytest.approx((1, 0), abs=0.05)


@pytest.mark.quick
def test_a_p_value_has_the_effect_of_its_z_score():
    rng = np.random.default_rng(0)
    z = rng.normal(size=3000) + np.r_[np.full(100, 5.0), np.full(100, 3.0), np.zeros(2800)]
    signed, unsigned = sc.discover(z).effect, sc.discover(two_sided(z), kind="p").effect
    np.testing.assert_allclose(unsigned[z > 4], signed[z > 4], atol=0.15)
    assert unsigned[:100].mean() == pytest.approx(signed[:100].mean(), abs=0.1)


def test_t_statistics_are_not_taken_for_z_scores(tmp_path, capsys):
    t = pd.Series(np.random.default_rng(0).standard_t(4, 5000), [f"g{i}" for i in range(5000)], name="t")
    table = pd.DataFrame({"logFC": t / 3, "t": t, "P.Value": 2 * stats.t.sf(t.abs(), 4)})
    command = ["discover", str(path := tmp_path / "limma.csv"), "--out", str(tmp_path)]
    table.to_csv(path)
    assert main(command) == 0
    table[["logFC", "t"]].to_csv(path)
    assert main(command) == 2
    assert main([*command, "--df", "4"]) == 0
    heard = capsys.readouterr()
    assert heard.out.count("nothing is selected") == 2
    assert "degrees of freedom, with --df." in heard.err
    with pytest.raises(ValueError, match="degrees of freedom, with df="):
        sc.discover(t)
    assert not len(sc.discover(t, df=4).discoveries())
