from itertools import product

import numpy as np
import pytest
import skimage.data
from scipy.stats import norm

import sparsecore as sc
from sparsecore.experiments.denoising import add_noise, attempt, psnr
from sparsecore.imaging.rules import SlabRule
from sparsecore.imaging.wavelets import QuadTree, copy_to_children
from sparsecore.io import read_image

PAPER = {"house256": 28.77, "lena512": 28.27, "peppers256": 26.57, "boat512": 26.80, "barbara512": 24.93}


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


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 3), (65, 130)])
def test_the_transform_inverts_at_any_size(shape):
    plane = np.random.default_rng(0).normal(size=shape)
    tree = QuadTree.of(plane, "sym4", (2, 5))
    np.testing.assert_allclose(tree.plane(tree.details), plane, atol=1e-9)


def test_it_beats_the_paper_on_each_of_its_images_with_nothing_tuned(data):
    scores = []
    for name, published in PAPER.items():
        clean = read_image(data / "images" / f"{name}.png")
        noisy = add_noise(clean, 25, 0)
        scores.append(
            [
                psnr(clean, attempt(noisy, [25], SlabRule(), "haar").image),
                psnr(clean, sc.denoise(noisy).image),
            ]
        )
        assert min(scores[-1]) > published
    assert np.mean(scores, axis=0).min() >= 27.45


@pytest.mark.parametrize("shape", [(1, 1), (2, 50), (33, 21, 1), (33, 21, 2), (33, 21, 3), (33, 21, 4)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float32])
def test_shape_type_and_alpha_are_kept(shape, dtype):
    image = np.random.default_rng(0).uniform(0, 255, shape).astype(dtype)
    before = image.copy()
    result = sc.denoise(image).image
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
        ((np.zeros(5),), "shape"),
        ((np.zeros((0, 5)),), "shape"),
        ((np.full((4, 4), np.nan),), "missing"),
        ((np.zeros((4, 4)), -1), "sigma"),
        ((np.zeros((4, 4)), 1, "slow"), "quality"),
        (("photo.png",), "integers or floats"),
    ],
)
def test_bad_input_names_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        sc.denoise(*arguments)
