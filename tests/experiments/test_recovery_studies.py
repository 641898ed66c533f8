import numpy as np
import pytest
from scipy.stats import sem

from sparsecore.experiments.background import MOST_ROWS, Sensor, foreground_problem, synthetic_foreground, until_still
from sparsecore.experiments.problems import Signal
from sparsecore.experiments.recovery import implied_values
from sparsecore.experiments.sequential import FIRST, LAST, Design, pool_problem
from sparsecore.experiments.tuning import EXTRA_SEEDS, METHODS, fit_at, fit_from_truth, tuned_values
from sparsecore.reproduce.inputs import Inputs
from sparsecore.reproduce.results import read_results

SCP, SS = METHODS["SCP"], METHODS["SS"]


def mean_error(method, signal):
    return np.mean([fit_from_truth(method, signal.draw(seed)).error for seed in range(8)])


def test_each_way_to_break_the_assumption_breaks_just_that():
    plain = Signal().draw(0)
    strayed, mislabelled, correlated = (
        Signal(**each).draw(0) for each in ({"stray": 0.5}, {"mislabelled": 0.5}, {"correlation": 0.9})
    )
    assert np.flatnonzero(plain.coef).tolist() == list(range(24, 42))
    assert np.count_nonzero(strayed.coef[24:42]) == 9
    np.testing.assert_array_equal(np.sort(strayed.coef), np.sort(plain.coef))
    np.testing.assert_array_equal(mislabelled.y, plain.X @ plain.coef + (plain.y - plain.X @ plain.coef))
    assert mislabelled.groups != plain.groups == correlated.groups
    assert np.diag(np.corrcoef(correlated.X.T), 1).mean() == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize(("broken", "wins"), [({}, True), ({"stray": 0.5}, False), ({"mislabelled": 1.0}, False)])
def test_set_cover_wins_only_while_its_assumption_holds(broken, wins):
    assert (mean_error(SCP, Signal(**broken)) < mean_error(SS, Signal(**broken))) == wins


@pytest.mark.parametrize("name", ["SS", "Lasso", "CCR"])
def test_tuned_values_beat_their_neighbours_on_the_extra_runs(name):
    method, extra = METHODS[name], [Signal().draw(seed) for seed in EXTRA_SEEDS[:3]]
    values = tuned_values(method, extra, 20)
    key = getattr(method, "strength", "p_on")
    errors = [
        np.mean([fit_at(method, each, values | {key: factor * values[key]}).error for each in extra])
        for factor in (1, 0.2, 3)
    ]
    assert errors[0] <= min(errors[1:])


def test_the_next_measurement_is_the_one_that_the_exact_posterior_doubts_most():
    pool = pool_problem(0)
    stage = Design(pool, SCP, implied_values(SCP, pool), sequential=True).stage(tuple(range(80)))
    # With this many rows the support is certain, so the posterior is a ridge regression's.
    columns = pool.X[:, pool.coef != 0]
    doubt = np.einsum("ij,jk,ik->i", columns, np.linalg.inv(columns[:80].T @ columns[:80] + np.eye(18)), columns)
    assert stage.next_row == 80 + doubt[80:].argmax()
    assert stage.next_variance == pytest.approx(doubt[80:].max(), rel=0.01)


def test_sequential_design_meets_its_target_and_still_gives_the_shipped_figures():
    """The target of 0.09 is for the mean of 100 draws, so the mean of these few is allowed two standard errors."""
    shipped = read_results(only="figure11")["figure11"].scores.query(f"n == {LAST} and method == 'SCP'")
    shipped, sequential, random = shipped.set_index(["setting", "seed"])["score"], [], []
    for seed in range(4):
        pool = pool_problem(seed)
        design = Design(pool, SCP, implied_values(SCP, pool), sequential=True)
        stages = design.extend([], LAST)
        assert [len(set(each.rows)) for each in stages] == list(range(FIRST, LAST + 1))
        sequential.append(stages[-1].fit.error)
        random.append(design.stage(tuple(range(LAST))).fit.error)
    assert np.mean(sequential) - 2 * sem(sequential) <= 0.09 < np.mean(random)
    assert np.mean(sequential) < 0.9 * np.mean(random)
    assert sequential == pytest.approx(shipped["sequential"][:4].tolist(), abs=0.03)


@pytest.mark.usefixtures("data")
def test_set_cover_finds_the_foreground_from_900_measurements_and_spike_and_slab_does_not():
    [truth] = Inputs().foreground().values()
    assert np.count_nonzero(truth) == pytest.approx(428, abs=3)
    problem = foreground_problem(truth, 900, 0)
    assert fit_from_truth(SCP, problem).error <= 0.03
    (ours, is_still), (theirs, _) = (until_still(each, problem, lambda: None) for each in (SCP, SS))
    assert is_still
    assert ours.error <= 0.03 < 0.5 < theirs.error


def test_a_fit_that_stalls_near_its_threshold_is_given_time_to_recover():
    fit, is_still = until_still(SS, foreground_problem(synthetic_foreground(28), 1300, 13), lambda: None)
    assert min(fit.errors[:100]) > 0.5
    assert is_still
    assert fit.error < 0.05


def test_a_sensor_gives_the_seeds_own_problem_whatever_it_was_asked_before():
    sensor, truth = Sensor(3), synthetic_foreground(5)
    for n_rows, noise_sd in (20, 0.1), (50, 0.1), (7, 0.02), (50, 0.1), (51, 0.3):
        kept, fresh = sensor.problem(truth, n_rows, noise_sd), foreground_problem(truth, n_rows, 3, noise_sd)
        np.testing.assert_array_equal(kept.X, fresh.X)
        np.testing.assert_allclose(kept.y, fresh.y, atol=1e-12)
    with pytest.raises(ValueError, match="at most 2,400"):
        sensor.problem(truth, MOST_ROWS + 1, 0.1)
