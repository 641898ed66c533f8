from itertools import product

import numpy as np
import pytest
import pywt
import skimage.data
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import minimize
from scipy.stats import norm
from skimage.metrics import structural_similarity
from skimage.restoration import denoise_wavelet

import sparsecore as sc
from sparsecore.experiments import denoise_with
from sparsecore.experiments.denoising import add_noise, psnr, ssim
from sparsecore.imaging import patches
from sparsecore.imaging.filter_bank import join, split
from sparsecore.imaging.patch_search import REACH, find_similar
from sparsecore.imaging.rules import SlabRule
from sparsecore.imaging.wavelets import QuadTree, copy_to_children
from sparsecore.io import read_image

PAPER = {"house256": 28.77, "lena512": 28.27, "peppers256": 26.57, "boat512": 26.80, "barbara512": 24.93}


@pytest.mark.quick
def test_tree_posterior_against_enumeration():
    rng = np.random.default_rng(0)
    details = [rng.normal(0, 2, (3, 1, 1)), rng.normal(0, 2, (3, 2, 2))]
    values = np.concatenate([level[1].ravel() for level in details])
    states = np.array(list(product([0, 1], repeat=5)))
    rates = np.column_stack([np.full(32, 0.6), np.outer(states[:, 0], [0.3] * 4)])
    slabs = np.array([9, 2, 2, 2, 2])
    weights = (np.where(states, rates, 1 - rates) * norm.pdf(values, scale=np.sqrt(1 + slabs * states))).prod(axis=1)
    found = SlabRule(True, (0.3, 0.6), (2.0, 9.0)).shrink(details)
    expected = weights @ states / weights.sum() * values * slabs / (1 + slabs)
    np.testing.assert_allclose(np.concatenate([level[1].ravel() for level in found]), expected)


def test_em_recovers_the_hyperparameters_of_a_simulated_tree():
    rng = np.random.default_rng(0)
    allowed, details = np.ones((3, 40, 40), dtype=bool), []
    for rate, slab in [(0.5, 100), (0.6, 25), (0.4, 9)]:
        on = allowed & (rng.random(allowed.shape) < rate)
        details.append(rng.normal(0, np.sqrt(1 + slab * on)))
        allowed = copy_to_children(on)
    fitted = SlabRule().fitted(details)
    np.testing.assert_allclose([fitted.rates, fitted.slab_vars], [[0.4, 0.6, 0.5], [9, 25, 100]], rtol=0.1)


@pytest.mark.parametrize(("rate", "slab"), [(0.3, 2.0), (0.3, 30.0), (0.3, 1e9), (0.01, 4.0), (0.002, 20.0)])
def test_spike_and_slab_finds_the_maximum_of_the_unbinned_likelihood(rate, slab):
    rng = np.random.default_rng(0)
    level = rng.normal(0, np.sqrt(1 + slab * (rng.random((3, 100, 100)) < rate)))

    def deviance(logs):
        rate, spread = np.exp(logs[0]), np.sqrt(1 + np.exp(logs[1]))
        return -np.logaddexp(np.log1p(-rate) + norm.logpdf(level), logs[0] + norm.logpdf(level, 0, spread)).sum()

    best = minimize(deviance, np.log([rate, slab]), method="Nelder-Mead")
    fitted = SlabRule(tree=False).fitted([level])
    assert deviance(np.log(fitted.rates + fitted.slab_vars)) < best.fun + 0.05


@pytest.mark.parametrize("tree", [True, False])
def test_a_learned_rule_under_heavy_noise_is_as_good_as_the_true_one(tree):
    """The likelihood is nearly flat here. A fit that stopped short of its top would flatter the other method."""
    rng, true = np.random.default_rng(0), SlabRule(tree, (0.02, 0.05), (3.0, 8.0))
    allowed, clean = np.ones((3, 128, 128), dtype=bool), []
    for rate, slab in zip(true.rates[::-1], true.slab_vars[::-1], strict=True):
        on = allowed & (rng.random(allowed.shape) < rate)
        clean.append(rng.normal(0, np.sqrt(slab * on)))
        allowed = copy_to_children(on | (not tree))
    noisy = [level + rng.normal(size=level.shape) for level in clean]

    def error(rule):
        return sum(np.sum((found - level) ** 2) for found, level in zip(rule.shrink(noisy), clean, strict=True))

    assert error(SlabRule(tree).fitted(noisy)) < 1.01 * error(true)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 3), (65, 130)])
@pytest.mark.quick
def test_the_transform_inverts_at_any_size(shape):
    plane = np.random.default_rng(0).normal(size=shape)
    tree = QuadTree.of(plane, "sym4", (2, 5))
    np.testing.assert_allclose(tree.plane(tree.details), plane, atol=1e-9)


@pytest.mark.parametrize("wavelet", ["haar", "sym4", "sym8", "bior2.2"])
def test_the_banded_transform_is_pywavelets(wavelet):
    plane = np.random.default_rng(0).normal(size=(256, 320))
    approximation, details = split(plane, wavelet)
    expected, bands = pywt.dwt2(plane, wavelet, "periodization")
    np.testing.assert_allclose([approximation, *details], [expected, *bands], atol=1e-12)
    np.testing.assert_allclose(join(approximation, details, wavelet), plane, atol=1e-9)


def test_it_beats_the_paper_on_each_of_its_images_with_nothing_tuned(data):
    scores = []
    for name, published in PAPER.items():
        clean = read_image(data / "images" / f"{name}.png")
        noisy = add_noise(clean, 25, 0)
        scores.append(
            [
                psnr(clean, denoise_with(noisy, 25)),
                psnr(clean, sc.denoise(noisy).image),
            ]
        )
        assert min(scores[-1]) > published
    assert np.mean(scores, axis=0).min() >= 27.45


def test_best_passes_bm3d_and_fast_beats_bayes_shrink_on_every_image(data):
    best = []
    for name in PAPER:
        clean = read_image(data / "images" / f"{name}.png")
        noisy = add_noise(clean, 25, 0)
        assert psnr(clean, sc.denoise(noisy, 25).image) > psnr(clean, denoise_wavelet(noisy, 25))
        best.append(psnr(clean, sc.denoise(noisy, 25, "best").image))
    assert np.mean(best) >= 31.16


@pytest.mark.quick
def test_the_patch_search_against_brute_force():
    guide, found = np.random.default_rng(0).normal(size=(50, 45)).astype(np.float32), np.empty((3, 16, 2), np.intp)
    corners, every = np.array([[0, 0], [20, 19], [42, 30]]), sliding_window_view(guide, (8, 8))
    find_similar(guide, corners, found)
    for corner, stack in zip(corners, found, strict=True):
        near = [at for at in np.ndindex(every.shape[:2]) if np.abs(at - corner).max() <= REACH]
        near.sort(key=lambda at: np.sum((every[at] - every[*corner]) ** 2))
        np.testing.assert_array_equal(stack, near[:16])


def test_a_stack_is_shrunk_by_its_nested_spike_and_slab_posterior():
    stack = np.random.default_rng(0).normal(0, 2, (1, 4, 2))
    prior = sc.NestedSpikeSlab([range(0, 8, 2), range(1, 8, 2)], patches.P_GROUP, patches.P_WITHIN)
    exact = sc.SparseRegressor(prior, patches.SLAB, 1, "exact", False, False).fit(np.eye(8), stack.ravel())
    np.testing.assert_allclose(
        (patches.nested_factors(stack) / patches.wiener_factors(stack)).ravel(), exact.inclusion_
    )


@pytest.mark.parametrize("rule", [SlabRule(), SlabRule(graded=True)])
def test_single_precision_and_learning_from_some_rows_change_almost_nothing(rule, monkeypatch):
    details = QuadTree.of(add_noise(skimage.data.camera(), 25, 0) / 25, "sym8").details
    plain = rule.fitted(details).shrink(details)
    monkeypatch.setattr("sparsecore.imaging.rules._ENOUGH_COEFFICIENTS", 90_000)
    single = [level.astype(np.float32) for level in details]
    found, expected = (np.concatenate(each, axis=None) for each in (rule.fitted(single).shrink(single), plain))
    assert found.dtype == np.float32
    assert np.mean((found - expected) ** 2) < 0.001


@pytest.mark.parametrize("quality", ["fast", "best"])
def test_progress_rises_to_one(quality):
    heard = []
    sc.denoise(add_noise(skimage.data.astronaut()[:64, :64], 20, 0), 20, quality, progress=heard.append)
    assert heard == sorted(heard)
    assert heard[0] < 0.4
    assert heard[-1] == 1


@pytest.mark.parametrize("shape", [(1, 1), (2, 50), (33, 21, 1), (33, 21, 2), (33, 21, 3), (33, 21, 4)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float32])
@pytest.mark.parametrize("quality", ["fast", "best"])
def test_shape_type_and_alpha_are_kept(shape, dtype, quality):
    image = np.random.default_rng(0).uniform(0, 255, shape).astype(dtype)
    before = image.copy()
    result = sc.denoise(image, 10, quality).image
    assert (result.shape, result.dtype) == (shape, dtype)
    np.testing.assert_array_equal(image, before)
    if shape[2:] in ((2,), (4,)):
        np.testing.assert_array_equal(result[..., -1], image[..., -1])


def test_colour_with_estimated_noise_and_best_beats_fast():
    clean = skimage.data.astronaut()[:150, 150:330]
    noisy = add_noise(clean, 20, 0)
    fast, best = (sc.denoise(noisy, quality=quality) for quality in ("fast", "best"))
    assert fast.sigma == pytest.approx(20, rel=0.05)
    assert psnr(clean, best.image) > psnr(clean, fast.image) > psnr(clean, noisy) + 6


def test_units_and_grey_saved_as_rgb_change_nothing():
    noisy = add_noise(skimage.data.camera()[:90, 200:300], 25, 0)
    expected = sc.denoise(noisy, 25).image
    np.testing.assert_allclose(255 * sc.denoise(noisy / 255, 25 / 255).image, expected, atol=1e-3)
    np.testing.assert_allclose(sc.denoise(np.dstack([noisy] * 3), 25).image[..., 1], expected)


@pytest.mark.parametrize("level", [0, 77])
def test_a_flat_image_comes_back_as_it_was(level):
    result = sc.denoise(np.full((20, 20), level, np.uint8))
    assert result.sigma == 0
    assert (result.image == level).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.zeros((2, 2, 5)),), "shape"),
        ((np.zeros((0, 5)),), "shape"),
        ((np.full((4, 4), np.nan),), "missing"),
        ((np.full((4, 4), np.inf),), "infinite"),
        ((np.zeros(5),), "8 samples to estimate the noise"),
        ((np.zeros((4, 4)), 1, "fast", "poisson"), "means white"),
        ((np.zeros((4, 4)), None, "fast", "pink"), "noise must be"),
        ((np.zeros((4, 4)), 1, "fast", "auto", np.ones(3)), "mask must be"),
        ((np.zeros((4, 4)), -1), "sigma"),
        ((np.zeros((4, 4)), 1, "slow"), "quality"),
        (("photo.png",), "integers or floats"),
    ],
)
def test_bad_input_names_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        sc.denoise(*arguments)


@pytest.mark.parametrize("photo", [skimage.data.camera, skimage.data.chelsea])
@pytest.mark.parametrize("sigma", [0, 2, 100])
@pytest.mark.quick
def test_ssim_is_scikit_images(photo, sigma):
    clean = photo()[:151, :200].astype(float)
    noisy, channel_axis = add_noise(clean, sigma, 0), 2 if clean.ndim == 3 else None
    expected = structural_similarity(clean, noisy, data_range=255, channel_axis=channel_axis)
    assert ssim(clean, noisy) == pytest.approx(expected, abs=2e-5)
