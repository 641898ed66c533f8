"""Low counts, and bright spots or peaks on a dark field."""

import numpy as np
import pytest
import skimage.data
from scipy.ndimage import gaussian_filter

import sparsecore as sc
from sparsecore.cli import main
from sparsecore.io import read_image
from sparsecore.io.images import encode_image

# The shape, the number of peaks, their width, their height and the background.
FIELDS = [
    ((256, 256), 40, 1, 10, 0.2),
    ((256, 256), 40, 1.5, 50, 2),
    ((256, 256), 40, 2, 20, 0),
    ((4096,), 24, 1.5, 30, 1),
    ((4096,), 24, 3, 100, 0.1),
]


def peaks(shape, count, width, height, background, seed=0):
    rng, spikes = np.random.default_rng(seed), np.zeros(shape)
    places = tuple(rng.integers(10, side - 10, count) for side in shape)
    spikes[places] = height * rng.uniform(0.7, 1.3, count)
    rate = background + gaussian_filter(spikes, width) * (2 * np.pi * width**2) ** (len(shape) / 2)
    return rate, rng.poisson(rate), places


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize("has_camera", [False, True])
def test_peaks_are_known_for_counts_and_keep_their_height(field, has_camera):
    rate, counts, places = peaks(*field)
    gain, offset = (2.3, 100) if has_camera else (1, 0)
    read_noise = np.random.default_rng(1).normal(0, 2, rate.shape) if has_camera else 0
    result = sc.denoise(gain * counts + offset + read_noise)
    found = (result.image - offset) / gain
    assert result.noise == "poisson"
    assert 0.88 < found[places].sum() / rate[places].sum() < 1.15
    assert np.mean((np.abs(found - rate) <= 1.96 * result.std / gain)[places]) >= 0.75


@pytest.mark.parametrize("field", FIELDS)
def test_peaks_under_white_noise_are_not_taken_for_counts(field):
    rate, *_ = peaks(*field)
    assert sc.denoise(rate + np.random.default_rng(0).normal(0, field[3] / 20, rate.shape)).noise == "white"


@pytest.mark.parametrize("rate", [0.05, 1, 5])
def test_no_peak_is_invented_on_a_flat_field(rate):
    found = sc.denoise(np.random.default_rng(0).poisson(rate, (256, 256)), noise="poisson").image
    assert found.max() < 1.5 * rate + 1
    assert found.mean() == pytest.approx(rate, rel=0.05)


@pytest.mark.quick
@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.int64])
def test_low_counts_come_back_as_floats(kind):
    counts = np.random.default_rng(0).poisson(skimage.data.camera()[::2, ::2] * (2 / 255))
    found = sc.denoise(counts.astype(kind)).image
    np.testing.assert_allclose(found, sc.denoise(counts.astype(float)).image, atol=1e-3)
    assert found.mean() == pytest.approx(counts.mean(), rel=0.01)


def test_a_photograph_with_little_noise_keeps_its_type():
    assert sc.denoise(skimage.data.camera()).image.dtype == np.uint8


def test_the_command_writes_low_counts_only_where_fractions_fit(tmp_path, capsys):
    counts = peaks(*FIELDS[0])[1].astype(np.uint16)
    (source := tmp_path / "in.png").write_bytes(encode_image(counts, "in.png"))
    assert main(["denoise", str(source), str(tmp_path / "out.png")]) == 2
    assert "write a .tif" in capsys.readouterr().err
    assert main(["denoise", str(source), str(tmp_path / "out.tif")]) == 0
    np.testing.assert_array_equal(read_image(tmp_path / "out.tif"), sc.denoise(counts).image)
