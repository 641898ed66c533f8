import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.exceptions import ConvergenceWarning

import sparsecore as sc
from sparsecore.groups import Segments
from sparsecore.inference.gate_sweep import sweep_gates
from sparsecore.priors.factors import Gates

GROUPS = sc.Groups([range(start, start + 6) for start in range(0, 595, 4)], 600)
PRIOR = sc.SetCover(GROUPS, 0.1, 1)


def problem(seed, change=lambda X: X):
    rng = np.random.default_rng(seed)
    coef = np.isin(np.arange(600), [GROUPS[g] for g in rng.permutation(149)[:15]]) * rng.normal(size=600)
    X = change(rng.normal(size=(300, 600)))
    return X, X @ coef + rng.normal(size=300), coef


@pytest.mark.parametrize("settings", [(PRIOR, 1, 1), (sc.SetCover(GROUPS),), (sc.MarkovField(GROUPS, 0.2, 1), 1, 1)])
@pytest.mark.quick
def test_auto_takes_it_on_independent_entries_and_it_agrees_with_ep(settings):
    X, y, coef = problem(0)
    auto, ep = (sc.SparseRegressor(*settings, method=each).fit(X, y) for each in ("auto", "ep"))
    assert (auto.method_, auto.converged_) == ("amp", True)
    assert np.linalg.norm(auto.coef_ - coef) == pytest.approx(np.linalg.norm(ep.coef_ - coef), rel=0.05)
    assert np.abs(auto.inclusion_ - ep.inclusion_).mean() < 0.01
    new = problem(1)[0]
    np.testing.assert_allclose(auto.predict(new, return_std=True)[1], ep.predict(new, return_std=True)[1], rtol=0.1)
    np.testing.assert_allclose(auto.sample_coef(4000, random_state=0).mean(axis=0), auto.coef_, atol=0.02)


def test_the_probit_agrees_with_ep():
    X, y, _ = problem(0)
    auto, ep = (sc.SparseClassifier(PRIOR, 0.1, each).fit(X, y > 3) for each in ("auto", "ep"))
    assert auto.method_ == "amp"
    assert np.abs(auto.predict_proba(problem(1)[0]) - ep.predict_proba(problem(1)[0])).mean() < 0.02


def test_units_do_not_matter():
    X, y, _ = problem(0)
    plain, scaled = (
        sc.SparseRegressor(sc.SetCover(GROUPS), method="amp").fit(*each) for each in ((X, y), (X * 1e-30, y * 1e40))
    )
    np.testing.assert_allclose(scaled.inclusion_, plain.inclusion_, atol=0.005)


DEPARTURES = {
    "neighbours correlate at 0.25": lambda X: lfilter([1], [1, -0.25], X),
    "all correlate at 0.04": lambda X: X + 0.2 * X[:, :1],
    "one pair of twins": lambda X: np.column_stack([X[:, 1], X[:, 1:]]),
    "rows come in pairs": lambda X: np.repeat(X[:150], 2, axis=0),
    "uneven rows": lambda X: X * np.geomspace(0.5, 2, 300)[:, None],
    "an offset": lambda X: X + 0.2,
    "a column of zeros": lambda X: X * (np.arange(600) > 0),
}


@pytest.mark.parametrize("name", DEPARTURES)
def test_auto_keeps_it_from_other_designs(name):
    X, y, _ = problem(0, DEPARTURES[name])
    assert next(sc.SparseRegressor(PRIOR, 1, 1, fit_intercept=False).iter_fit(X, y)).method_ != "amp"


def test_divergence_is_reported():
    X, y, _ = problem(0, lambda X: X + 3 * X[:, :1])
    with pytest.warns(ConvergenceWarning, match="AMP did not converge"):
        model = sc.SparseRegressor(PRIOR, 1, 1, "amp").fit(X, y)
    assert np.isfinite(model.coef_).all()


@pytest.mark.parametrize("p_on", [0.3, 1.0])
@pytest.mark.parametrize("spread", [1, 30, 600])
@pytest.mark.quick
def test_the_quick_gate_messages_are_those_in_logs(p_on, spread):
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 5, 300)
    gates = Gates(Segments(np.arange(sizes.sum()), sizes), sizes.sum() + np.arange(300), p_on)
    incoming = rng.uniform(-spread, 3 * spread, len(gates.nodes))
    np.testing.assert_allclose(gates.send(incoming), gates.send_in_logs(incoming), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_gates_taken_in_turn_send_the_plain_messages(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 6, size=12)
    # No two gates share a node, so the order cannot matter.
    gates = Gates(Segments(np.arange(sizes.sum()), sizes), sizes.sum() + np.arange(12), rng.choice([0.3, 0.99, 1], 12))
    incoming = rng.normal(size=len(gates.nodes)) * rng.choice([1, 10, 40])
    log_odds, messages = incoming.copy(), np.zeros_like(incoming)
    sweep_gates(gates, log_odds, messages, 1.0)
    np.testing.assert_allclose(messages, gates.send_in_logs(incoming), atol=1e-9)
    np.testing.assert_allclose(log_odds, incoming + messages)
