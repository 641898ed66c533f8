from itertools import product

import numpy as np
import pytest
import skimage.data
from scipy.special import logsumexp
from scipy.stats import norm

import sparsecore as sc
from sparsecore.baselines import latent_group_lasso, tree_l2
from sparsecore.experiments.denoising import add_noise
from sparsecore.experiments.tree_methods import TREE_METHODS
from sparsecore.imaging.rival_rules import (
    CodingRule,
    GroupCountingRule,
    LatentPathRule,
    SiblingRule,
    TreeL2Rule,
    root_paths,
)
from sparsecore.imaging.wavelets import QuadTree

pytestmark = pytest.mark.quick


def small_trees(seed, n_levels=3):
    rng = np.random.default_rng(seed)
    return [rng.standard_t(2, (3, 2**depth, 2**depth)) * 1.5 for depth in range(n_levels)]


def flat(levels):
    return np.concatenate([level.ravel() for level in levels])


def paths_of(details):
    return [path.tolist() for path in root_paths([level.shape for level in details])]


def subtrees_of(details):
    paths = paths_of(details)
    return [[path[-1] for path in paths if node in path] for node in range(len(paths))]


def every_support(size):
    return np.array(list(product([False, True], repeat=size)))


def test_a_path_runs_from_a_root_through_each_parent():
    paths = paths_of(small_trees(0))
    # The second orientation's last leaf lies under its last child.
    assert paths[15 + 31] == [1, 3 + 7, 15 + 31]
    assert sorted(map(len, subtrees_of(small_trees(0)))) == [1] * 48 + [5] * 12 + [21] * 3


@pytest.mark.parametrize("seed", range(3))
def test_group_counting_and_siblings_equal_enumeration(seed):
    details = small_trees(seed, 2)
    y, on, slab = flat(details), every_support(15), np.repeat([9.0, 4.0], [3, 12])
    likelihood = norm.logpdf(y, scale=np.sqrt(1 + slab * on)).sum(axis=1)

    def marginals(log_prior):
        return np.exp(log_prior + likelihood - logsumexp(log_prior + likelihood)) @ on

    counted = sum(on[:, group].any(axis=1) for group in subtrees_of(details))
    rule = GroupCountingRule(p_group=0.2, p_on=0.6, slab_sd=2, growth=1.5)
    expected = marginals(counted * np.log(0.2 / 0.8) + on.sum(axis=1) * np.log(0.6 / 0.4))
    np.testing.assert_allclose(flat(rule.inclusion(details)), expected, atol=1e-9)
    np.testing.assert_allclose(flat(rule.shrink(details)), expected * y * slab / (1 + slab), atol=1e-8)

    siblings = on[:, 3:].reshape(-1, 3, 4)
    n_groups_on = on[:, :3].sum(axis=1) + siblings[:, :, 0].sum(axis=1)
    whole = (siblings == siblings[:, :, :1]).all(axis=(1, 2))
    expected = marginals(np.where(whole, n_groups_on * np.log(0.2 / 0.8), -np.inf))
    np.testing.assert_allclose(flat(SiblingRule(p_group=0.2, slab_sd=2, growth=1.5).inclusion(details)), expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_norms_on_the_tree_equal_the_general_solvers(seed):
    details = small_trees(seed)
    y, paths = flat(details), paths_of(details)
    weights = 0.8 ** (3 - np.array([len(path) for path in paths]))
    expected = tree_l2(None, y, sc.Groups(subtrees_of(details)), 1.2, weights=weights)
    np.testing.assert_allclose(flat(TreeL2Rule(threshold=1.2, growth=0.8).shrink(details)), expected, atol=1e-7)
    expected = latent_group_lasso(None, y, sc.Groups(paths), 2.0, weights=weights)
    np.testing.assert_allclose(flat(LatentPathRule(threshold=2.0, growth=0.8).shrink(details)), expected, atol=0.05)


@pytest.mark.parametrize("seed", range(6))
def test_the_coding_rule_finds_the_cheapest_support(seed):
    details = small_trees(seed, 2)
    y, on = flat(details), every_support(15)

    def cost(supports):
        roots, leaves = supports[:, :3], supports[:, 3:].reshape(-1, 3, 4).sum(axis=2)
        n_paths = np.where(roots | (leaves == 0), np.maximum(leaves, roots), np.inf).sum(axis=1)
        return ~supports @ y**2 + 1.3**2 * (supports.sum(axis=1) + 1.5 * n_paths)

    kept = flat(CodingRule(threshold=1.3, path_bits=1.5).shrink(details)) != 0
    assert cost(kept[None])[0] == pytest.approx(cost(on).min())


@pytest.mark.parametrize("name", ["GCP", "GLasso", "CCR"])
def test_tuning_without_the_truth_is_nearly_as_good_as_with_it(name):
    image, method = skimage.data.camera()[100:356, 150:406].astype(float), TREE_METHODS[name]
    clean, noisy = (QuadTree.of(each.astype("f") / 25, "haar").details for each in (image, add_noise(image, 25, 0)))
    blind, knowing = (
        np.mean((flat(method.build(**values).shrink(noisy)) - flat(clean)) ** 2)
        for values in (method.tuned_blind(noisy, 0, lambda: None), method.tuned_on_truth(clean, [noisy]))
    )
    assert blind < 1.12 * knowing
