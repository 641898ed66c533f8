"""Programs are written against these names, so a change here is a broken promise. Only add."""

import copy
import importlib
import inspect
import pickle
import re
import subprocess
import sys
from dataclasses import dataclass, fields

import numpy as np
import pytest

import sparsecore as sc
from sparsecore.catalogue import CARDS

SAMPLED = "random_state=None, return_error=False"
SIGNATURES = {
    "sparsecore": {
        "ContinuousGroupCounting": "(groups, a=0.5, b=0.5, d=0.5, combine='max', *, bound=None)",
        "ARD": "(bound=None)",
        "BayesianGroupLasso": "(groups, rate=1.0)",
        "BayesianGroupLassoMax": "(groups, rate=1.0)",
        "CappedSetCover": "(groups, p_group=None, p_within=None, cap=2)",
        "GroupARD": "(groups, bound=None)",
        "GroupHorseshoe": "(groups, d=1.0)",
        "SetCoverHorseshoe": "(groups, scale=1.0, combine='max')",
        "GroupSpikeSlab": "(groups, p_group=None)",
        "NestedSpikeSlab": "(groups, p_group=None, p_within=None)",
        "NormalGamma": "(a=0.5, rate=1.0)",
        "SmoothSetCover": "(groups, p_group=None, p_within=None, coupling=None)",
        "StudentT": "(df=3.0, scale=1.0)",
        "TreeSetCover": "(groups, p_group=None, p_within=None)",
        "ContinuousMarkovField": "(groups, a=0.5, b=0.5, d=0.5, alpha=0.01)",
        "ContinuousSetCover": "(groups, a=0.5, b=0.5, d=0.5, combine='max')",
        "Denoised": "(image, sigma, noise='white')",
        "GeneralisedBeta": "(a=0.5, b=0.5, d=0.5)",
        "GroupCounting": "(groups, p_group=None, p_on=None)",
        "Groups": "(groups, n_features=None)",
        "MarkovField": "(groups, p_on=None, coupling=None)",
        "SetCover": "(groups, p_group=None, p_within=None, leak=None, *, combine='max')",
        "SparseRegressor": "(prior=None, slab_var=None, noise_var=None, method='auto', fit_intercept=True, "
        "standardize=True, random_state=None, *, always_in=None, max_iter=1000, tol=0.0001, effort=1.0, "
        "noise='auto', expected_size=None)",
        "CredibleSet": "(members, names, probability)",
        "LeaveOneOut": "(elpd, se, pointwise, pareto_k, refitted, unreliable)",
        "SparseClassifier": "(prior=None, slab_var=None, method='auto', fit_intercept=True, "
        "standardize=True, random_state=None, *, always_in=None, max_iter=1000, tol=0.0001, effort=1.0, "
        "expected_size=None)",
        "SpikeSlab": "(p_on=None)",
        "LearnedStructure": "(groups, weights, signal_var, coef, noise_var, converged, n_iter, bound, method, prior, "
        "shape, columns, mean=None, intercept=0.0)",
        "learn_structure": "(Y, groups=None, noise_var=None, method='sampling', X=None, *, centre=True, "
        "prior='student', shape=None, beta=0.0, beta_by_size=False, tied=False, max_iter=None, tol=0.0001, "
        "random_state=None, progress=None)",
        "denoise": "(data, sigma=None, quality='fast', noise='auto', mask=None, *, progress=None)",
        "discover": "(scores, groups=None, kind='z', prior=None, random_state=None, *, condition=None, "
        "covariates=None, alternative='two-sided', null='auto', df=None, "
        "progress=None)",
        "Discovery": "(names, scores, kind, inclusion, effect, groups, group_inclusion, converged, unscored, null, "
        "weights, leak, gain, notes, caveats, alternative='two-sided', with_stand_ins=None)",
        "Module": "(members, names)",
    },
    "sparsecore.shrinkage": {
        "explain_away": f"(prior, kappa1, kappa2, variables=(0, 1, 2), *, {SAMPLED})",
        "match": "(prior, targets, variable=0, *, slab_var=1.0, random_state=0)",
        "joint_log_density": f"(prior, kappa1, kappa2, variables=(0, 1), *, window=(0.01, 0.99), {SAMPLED})",
        "posterior_mean": f"(prior, y, *, slab_var=1.0, {SAMPLED})",
    },
    "sparsecore.plots": {
        "discovery": "(found, *, fdr=0.1, scores=False, module=1)",
        "explain_away": "(*priors, variables=(0, 1, 2), random_state=0)",
        "fit": "(model, *, fdr=0.1)",
        "joint_density": "(*priors, variables=(0, 1), random_state=0)",
        "profiles": "(*priors, variables=(0, 1), others=1.0, y_max=10.0, slab_var=4.0, random_state=0)",
    },
    "sparsecore.io": {
        "read_graph": "(source, *, header=None, columns=None)",
        "read_groups": "(source, *, kind=None, header=None, columns=None, variables=())",
        "read_image": "(source, *, megapixels=60)",
        "read_table": "(source, *, transpose=False, classes=None, decimal=None, header_line=None, "
        "leave_out=(), categorical=(), class_order=None)",
        "read_scores": "(source, *, column=None, kind='z', names=None, universe=None, df=None, contrast=None, "
        "header_line=None, decimal=None)",
    },
    "sparsecore.baselines": {
        "ccr": "(X, y, groups, budget)",
        "latent_group_lasso": "(X, y, groups, penalty, *, weights=None)",
        "overlapping_group_lasso": "(X, y, groups, penalty, *, weights=None)",
        "tree_l2": "(X, y, groups, penalty, *, weights=None)",
    },
    "sparsecore.experiments": {
        "denoise_with": "(image, sigma=None, *, wavelet='haar', tree=True, graded=False, n_shifts=1, "
        "similar_patches=False, second_pass=False, rates=(), slab_vars=(), noise='white')",
        "planted_scores": "(example='network', strength=2.5, *, shuffled=False, random_state=None)",
        "draw_tasks": "(groups, weights, n_tasks, prior='student', random_state=None, noise_var=None)",
        "example_table": "(name)",
        "foreground_problem": "(truth, n_rows, random_state, noise_sd=0.003)",
        "haar_tasks": "(image, random_state=None)",
        "network_problem": "(edges, random_state, *, support=0.25, measurements=0.5, noise_sd=1.0)",
        "shrinkage_profile": "(prior, y, variable=0, *, others=None, slab_var=1.0, random_state=None)",
        "signal_problem": "(groups=None, random_state=None, *, n_rows=50, n_active=2, noise_sd=1.0, stray=0.0, "
        "mislabelled=0.0, correlation=0.0)",
        "synthetic_foreground": "(frame=15, threshold=0.08)",
        "three_properties": "(prior, y, variables=(0, 1, 2), y_max=20, random_state=0)",
    },
}


def bare_signature(function):
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(parameters))


@pytest.mark.parametrize("name", SIGNATURES)
def test_public_names_and_signatures(name):
    module = importlib.import_module(name)
    assert {each: bare_signature(getattr(module, each)) for each in module.__all__} == SIGNATURES[name]


def test_builders_and_result_fields():
    assert bare_signature(sc.Groups.from_graph) == "(graph, by_name=False)"
    assert bare_signature(sc.Groups.patches) == "(shape, size=3, singletons=True)"
    assert [each.name for each in fields(sc.Denoised)][:3] == ["image", "sigma", "noise"]


def test_a_fitted_model_pickles_under_public_names_alone():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 3)), rng.normal(size=20)
    model = sc.SparseRegressor(sc.SetCover([[0, 1], [1, 2]])).fit(X, y)
    stored = pickle.dumps(model)
    assert b"sparsecore." not in stored
    np.testing.assert_array_equal(pickle.loads(stored).predict(X, True), model.predict(X, True))


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_priors_and_results_pickle_under_public_names_alone(protocol):
    rng = np.random.default_rng(0)
    priors = [card.build(sc.Groups([[0, 1], [2]])) for card in CARDS.values()]
    denoised, learned = sc.denoise(rng.normal(size=(16, 16))), sc.learn_structure(3 * rng.normal(size=(30, 2)))
    stored = pickle.dumps((priors, denoised, learned), protocol)
    assert b"sparsecore." not in stored
    same_priors, same_denoised, same_learned = pickle.loads(stored)
    assert (same_priors, same_learned.groups) == (priors, learned.groups)
    np.testing.assert_array_equal([same_denoised.image, same_denoised.std], [denoised.image, denoised.std])
    found = sc.discover(np.append(rng.normal(size=50), [5, 6]), [[50, 51], [0, 1]])
    stored = pickle.dumps((found, found.modules()), protocol)
    assert b"sparsecore." not in stored
    assert pickle.loads(stored)[0].modules() == pickle.loads(stored)[1] != []


@dataclass(frozen=True)
class SpikeSlab(sc.SpikeSlab):
    """A user's subclass, which even shares its name with a public class."""

    note: str = ""


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda prior: pickle.loads(pickle.dumps(prior))])
def test_a_users_subclass_is_copied_as_itself(duplicate):
    again = duplicate(SpikeSlab(0.2, "mine"))
    assert (type(again), again.p_on, again.note) == (SpikeSlab, 0.2, "mine")


@pytest.mark.parametrize("name", sc.__all__)
def test_the_source_of_a_public_name_can_be_read(name):
    assert re.search(rf"^(class|def) {name}\b", inspect.getsource(getattr(sc, name)), re.MULTILINE)


def test_importing_the_package_loads_no_user_interface():
    code = "import sys; from sparsecore import *; print(sorted({'plotly', 'streamlit'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "[]"
