"""The numbers and verdicts that pages lead with, against an independent reckoning."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import sparsecore as sc
from sparsecore.catalogue import CARDS
from sparsecore.io.datasets import prepare
from sparsecore.views import geometry, network, section4, your_data
from sparsecore.views.computation.traces import PRIOR, SLAB_VAR, Computation
from sparsecore.views.network import graphs


def test_the_correlation_of_two_shares_is_that_of_draws_from_the_prior():
    settings, rng = section4.Settings(), np.random.default_rng(0)
    # Variable 1 has the first group's rate, and variable 2 the larger of the two groups'.
    rates = np.maximum.accumulate(rng.gamma(settings.b, 1 / settings.d, (200_000, 2)), axis=1)
    kappa = 1 / (1 + rng.gamma(settings.a, 1 / rates))
    inside = kappa[((kappa > 0.01) & (kappa < 0.99)).all(axis=1)]
    numbers = section4.view(settings).numbers
    assert numbers["correlation.SCP"] == pytest.approx(np.corrcoef(inside.T)[0, 1], abs=0.02)
    assert numbers[f"correlation.{section4.INDEPENDENT.short}"] == pytest.approx(0, abs=1e-6)


def test_draws_from_the_exact_posterior_have_its_probabilities_and_its_mean():
    found = Computation.of(0.95, 0)
    draws = found.exact_draws(20_000)
    options = {"slab_var": SLAB_VAR, "noise_var": 1, "fit_intercept": False, "standardize": False}
    model = sc.SparseRegressor(PRIOR, method="exact", **options).fit(found.data.X, found.data.y)
    np.testing.assert_allclose((draws != 0).mean(axis=0), found.exact, atol=0.015)
    np.testing.assert_allclose(draws.mean(axis=0), model.coef_, atol=0.03)


def test_ridge_gets_no_credit_for_a_zero_that_least_squares_has_already():
    said = geometry.view(geometry.Settings(second=0)).charts["planes"].answer
    assert "least squares is on an axis already" in said
    assert "ridge" not in said.lower()


def test_effects_do_not_depend_on_a_columns_units():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 3)), columns=["a", "b", "y"])
    table["y"] += table.a + table.b
    data = your_data.Data(("own",), prepare(table.assign(a=1000 * table.a), "y", None))
    settings = your_data.Settings(data, CARDS["spike-slab"], method="ep")
    effects = your_data.view(settings).charts["rankings"].table.dropna(subset="standardised effect")
    assert effects["standardised effect"].tolist() == pytest.approx([1, 1], abs=0.3)


def test_the_nodes_found_are_listed_by_name_with_the_likeliest_first():
    found = network.view(network.Settings(network.Draw(graphs.built_in("Les Misérables")))).tables["found"]
    chances = found.frame[found.probabilities[0]]
    assert set(found.frame.iloc[:, 0]) <= set(nx.les_miserables_graph())
    assert chances.is_monotonic_decreasing
    assert chances.min() > 0.5
