import networkx as nx
import numpy as np
import pytest
from sklearn.linear_model import LassoCV
from sklearn.metrics import roc_auc_score

from sparsecore import Groups
from sparsecore.baselines.lasso import N_PENALTIES, SMALLEST_PENALTY, cross_validated_lasso, lasso_scores
from sparsecore.catalogue import CARDS
from sparsecore.experiments.problems import network_problem
from sparsecore.experiments.recovery import implied_fit
from sparsecore.io import read_graph
from sparsecore.io.networks import NETWORKS


def test_the_protocol_of_section_5_3():
    edges = Groups.from_graph(nx.les_miserables_graph())
    for seed in range(20):
        problem = network_problem(edges, seed)
        support = set(np.flatnonzero(problem.coef))
        assert support == {node for edge in problem.picked.tolist() for node in edges[edge]}
        assert len(support) in (19, 20)
        assert problem.X.shape == (38, 77)
        np.testing.assert_array_equal(network_problem(edges, seed, measurements=1).y[:38].round(9), problem.y.round(9))


def test_the_lasso_is_scikit_learns():
    problem = network_problem(Groups.from_graph(nx.les_miserables_graph()), 0)
    expected = LassoCV(alphas=N_PENALTIES, eps=SMALLEST_PENALTY, fit_intercept=False, max_iter=10_000).fit(
        problem.X, problem.y
    )
    np.testing.assert_allclose(cross_validated_lasso(problem.X, problem.y), expected.coef_, atol=0.01)


def test_the_logistic_lasso_ranks_new_rows():
    X = np.random.default_rng(0).normal(5, 10, size=(160, 8))
    assert roc_auc_score(X[80:, 0] > 5, lasso_scores(X[:80], X[:80, 0] > 5, X[80:], lambda: None)) > 0.98


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("name", "runs", "target"),
    [("Jazz", 100, 0.36), ("C. elegans", 100, 0.18), ("Email", 20, 0.10), ("NetScience", 20, 0.07)],
)
@pytest.mark.slow
def test_set_cover_meets_its_target_and_beats_spike_and_slab(name, runs, target):
    edges = Groups.from_graph(read_graph(NETWORKS[name].find()))
    problems = (network_problem(edges, seed) for seed in range(runs))
    errors = [[implied_fit(CARDS[key], problem).error for key in ("set-cover", "spike-slab")] for problem in problems]
    set_cover, spike_slab = np.mean(errors, axis=0)
    assert set_cover <= target
    assert set_cover < spike_slab
