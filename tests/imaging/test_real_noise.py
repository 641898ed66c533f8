import io

import numpy as np
import pandas as pd
import pytest
import pywt.data
import skimage.data
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter
from skimage.restoration import denoise_wavelet

import sparsecore as sc
from sparsecore.cli import main
from sparsecore.experiments.denoising import GRAIN, add_grain, add_noise, psnr
from sparsecore.imaging.channels import Channels
from sparsecore.imaging.counts import Counts
from sparsecore.imaging.denoising import noise_of
from sparsecore.imaging.patch_search import solve_positive
from sparsecore.imaging.rules import SlabRule
from sparsecore.imaging.wavelets import QuadTree
from sparsecore.io import read_image

CAMERA, ASTRONAUT = (
    skimage.data.camera()[:256, 128:384].astype(float),
    skimage.data.astronaut()[:192, 100:356].astype(float),
)


def test_fast_reaches_its_target_on_real_photographs(data):
    scores, inside = [], []
    for path in sorted((data / "camera_noise").glob("*_real.png")):
        result = sc.denoise(read_image(path))
        assert result.noise == "correlated"
        assert result.image.dtype == np.uint8
        clean = read_image(str(path).replace("_real", "_mean")).astype(float)
        scores.append(psnr(clean, result.image))
        inside.append(np.mean(np.abs(result.image - clean) <= 1.96 * result.std))
    assert np.mean(scores) >= 35.7
    assert np.mean(inside) >= 0.92


@pytest.mark.quick
def test_each_bands_noise_is_that_of_a_simulated_field():
    field = add_grain(np.zeros((512, 512)), 5, 0)
    noise = noise_of(Channels.of(field + 100))
    for level, details in enumerate(QuadTree.of(field, "sym4").details[:-4:-1], 1):
        assert noise.sigmas[0] * noise.band_sds(0, "sym4", level).ravel() == pytest.approx(
            details.std(axis=(1, 2)), rel=0.15
        )


def test_the_correlation_between_channels_is_learned():
    rng = np.random.default_rng(0)
    field = gaussian_filter(rng.normal(size=(256, 256, 3)) + 2 * rng.normal(size=(256, 256, 1)), GRAIN, axes=(0, 1))
    covariance = noise_of(Channels.of(100 + 5 * field)).channel_covariance
    assert covariance[0, 1] / covariance[0, 0] == pytest.approx(0.8, abs=0.05)


def test_grain_and_jpeg_gain_over_the_white_model():
    buffer = io.BytesIO()
    Image.fromarray(add_noise(ASTRONAUT, 15, 0).clip(0, 255).astype(np.uint8)).save(buffer, "JPEG", quality=75)
    for noisy in add_grain(ASTRONAUT, 15, 0), np.array(Image.open(buffer)):
        white, fast, best = (sc.denoise(noisy, **each) for each in ({"noise": "white"}, {}, {"quality": "best"}))
        assert psnr(ASTRONAUT, best.image) > psnr(ASTRONAUT, fast.image) > psnr(ASTRONAUT, white.image) + 1


@pytest.mark.parametrize("peak", [10, 100])
@pytest.mark.parametrize("gain", [1, 0.037])
def test_counts_do_as_well_as_anscombes_transform_by_hand(peak, gain):
    rates = CAMERA * peak / 255
    counts = np.random.default_rng(0).poisson(rates)
    result, by_hand = (
        sc.denoise(gain * counts.astype(float)),
        sc.denoise(2 * np.sqrt(counts + 3 / 8), 1).image ** 2 / 4 - 1 / 8,
    )
    assert result.noise == "poisson"
    assert psnr(rates, result.image / gain) > psnr(rates, by_hand)


def test_the_gain_is_fitted_where_there_is_read_noise_too():
    rng, rates = np.random.default_rng(0), np.tile(np.linspace(2, 60, 256), (256, 1))
    counts = noise_of(Channels.of(3 * rng.poisson(rates) + rng.normal(0, 4, rates.shape))).counts
    assert (counts.gain, counts.floor) == (pytest.approx(3, rel=0.1), pytest.approx(16, abs=8))


@pytest.mark.parametrize("rate", [0.2, 2, 30, 500])
def test_the_way_back_from_the_transform_is_unbiased(rate):
    stabilised = Counts().stabilised(np.random.default_rng(0).poisson(rate, 200_000).astype(float))
    assert Counts().restored(stabilised.mean(keepdims=True)) == pytest.approx(rate, rel=0.02)


@pytest.mark.parametrize("clean", [CAMERA, ASTRONAUT, skimage.data.grass()[:256, :256]])
def test_white_noise_is_known_for_white_and_estimating_it_costs_little(clean):
    noisy = add_noise(clean, 25, 0)
    result = sc.denoise(noisy)
    assert result.noise == "white"
    assert psnr(clean, result.image) > psnr(clean, sc.denoise(noisy, 25).image) - 0.1


def printed_page():
    page = Image.new("L", (300, 200), 255)
    ImageDraw.Draw(page).text(
        (0, 0), "Sphinx of black quartz, judge my vow. 0123456789 times over\n" * 18, fill=0, spacing=1
    )
    return np.array(page)


@pytest.mark.parametrize(
    "source",
    [printed_page, *(getattr(skimage.data, each) for each in ["page", "checkerboard", "brick", "grass", "gravel"])],
)
def test_a_clean_image_comes_back_all_but_unchanged(source):
    clean = source()
    assert np.sqrt(np.mean((sc.denoise(clean).image - clean.astype(float)) ** 2)) < 2


@pytest.mark.quick
@pytest.mark.parametrize("shape", ["block", "scattered"])
def test_masked_pixels_neither_bias_nor_bleed(shape):
    noisy, mask = add_noise(CAMERA, 15, 0), np.random.default_rng(1).random(CAMERA.shape) < 0.1
    if shape == "block":
        mask = np.pad(np.ones((150, 150), bool), 53)
    whole, masked, with_nan = (
        sc.denoise(noisy),
        sc.denoise(np.where(mask, 1e6, noisy), mask=mask),
        sc.denoise(np.where(mask, np.nan, noisy)),
    )
    np.testing.assert_array_equal(masked.image[~mask], with_nan.image[~mask])
    assert (masked.image[mask] == 1e6).all()
    assert np.isnan([with_nan.image[mask], with_nan.std[mask]]).all()
    assert (masked.noise, masked.sigma) == ("white", pytest.approx(whole.sigma, rel=0.05))
    assert psnr(CAMERA[~mask], masked.image[~mask]) > psnr(CAMERA[~mask], whole.image[~mask]) - 0.6


def test_a_constant_or_quiet_channel_does_not_drag_down_the_others():
    noisy = add_noise(ASTRONAUT, 15, 0)
    noisy[..., 2] = 7
    result = sc.denoise(noisy)
    assert result.sigma == pytest.approx(15, rel=0.06)
    assert (result.image[..., 2] == 7).all()
    noisy[..., 2] = add_noise(ASTRONAUT[..., 2], 4, 1)
    assert (np.std(sc.denoise(noisy).image - ASTRONAUT, axis=(0, 1)) < [8, 8, 4]).all()


@pytest.mark.parametrize("name", ["Blocks", "Bumps", "HeaviSine", "Doppler"])
@pytest.mark.parametrize("length", [333, 2048])
def test_signals_beat_bayes_shrink_and_their_bands_hold(name, length):
    clean, errors, inside = pywt.data.demo_signal(name, length)[:length], [], []
    for seed in range(3):
        noisy = add_noise(clean, clean.std() / 5, seed)
        result = sc.denoise(noisy)
        estimates = result.image, *(denoise_wavelet(noisy, wavelet=each) for each in ("haar", "sym8"))
        errors.append([np.mean((each - clean) ** 2) for each in estimates])
        inside.append(np.abs(result.image - clean) < 1.96 * result.std)
    ours, *theirs = np.mean(errors, axis=0)
    assert ours < 0.7 * min(theirs)
    assert np.mean(inside) > 0.88


def test_a_signal_with_correlated_noise_or_counts_or_in_a_row():
    clean, rng = pywt.data.demo_signal("HeaviSine", 4096), np.random.default_rng(0)
    noisy = clean + gaussian_filter(rng.normal(size=4096), 0.8)
    found = sc.denoise(noisy)
    assert found.noise == "correlated"
    assert np.std(found.image - clean) < 0.5 * np.std(noisy - clean)
    np.testing.assert_array_equal(sc.denoise(noisy[None]).image[0], found.image)
    assert sc.denoise(rng.poisson(3 * (clean + 7))).noise == "poisson"
    blocks = pywt.data.demo_signal("Blocks", 1024)
    assert {sc.denoise(add_noise(blocks, 0.5, seed)).noise for seed in range(20)} == {"white"}
    assert np.abs(sc.denoise(clean).image - clean).max() < 0.01


@pytest.mark.quick
def test_the_posterior_variance_is_the_slope_of_the_mean_on_a_binary_tree():
    rng, rule = np.random.default_rng(0), SlabRule(True, (0.3, 0.6), (2.0, 9.0))
    coarse, fine, step = rng.normal(0, 2, (1, 2)), rng.normal(0, 2, (1, 4)), 1e-6 * np.eye(4)[[1]]
    slope = (rule.shrink([coarse, fine + step])[1] - rule.shrink([coarse, fine])[1]) / 1e-6
    assert rule.variances([coarse, fine])[1][0, 1] == pytest.approx(slope[0, 1], rel=1e-4)


def test_an_images_intervals_hold_and_are_computed_only_on_request():
    result = sc.denoise(add_noise(ASTRONAUT, 20, 0))
    assert "std" not in vars(result)
    assert 0.9 < np.mean(np.abs(result.image - ASTRONAUT) < 1.96 * result.std) < 0.99


def test_the_compiled_solver_against_numpy():
    rng = np.random.default_rng(0)
    patches, sides = rng.normal(size=(2, 3, 20, 64)).astype(np.float32)
    grams = patches @ patches.swapaxes(1, 2)
    expected = np.linalg.solve(grams + 5 * np.eye(20), sides)
    solve_positive(grams, 5.0, sides)
    np.testing.assert_allclose(sides, expected, atol=1e-5)


@pytest.mark.parametrize("layout", ["with time", "alone, with decimal commas"])
def test_the_command_denoises_a_column_and_keeps_its_gaps(tmp_path, capsys, layout):
    noisy = add_noise(pywt.data.demo_signal("Blocks", 256), 0.5, 0)
    noisy[40] = np.nan
    table = pd.DataFrame({"time": 1.7e9 + np.arange(256), "heart rate": noisy})
    options = {} if layout == "with time" else {"columns": ["heart rate"], "decimal": ",", "sep": ";"}
    table.to_csv(tmp_path / "in.csv", index=False, **options)
    assert main(["denoise", str(tmp_path / "in.csv"), str(tmp_path / "out.csv")]) == 0
    assert "The noise is white" in capsys.readouterr().out
    written = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(written["heart rate"], sc.denoise(noisy).image, atol=1e-9)
    assert written.get("time", table["time"]).tolist() == table["time"].tolist()
