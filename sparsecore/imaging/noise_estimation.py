"""Learn an image's noise from its flattest windows, where little else is left (as Ponomarenko and others, 2007).

The cosine transform of those windows gives the noise's spectrum. If it is level over the finer frequencies the noise
is white, or counts if it also grows with brightness. Otherwise it is correlated, as demosaicing, a camera's own
filters and JPEG leave it. Even a flat window holds some of the picture at coarse scales, so there the spectrum is made
to level off, as that of noise correlated over a few pixels must.

A texture can fill every window, and is told from noise by not being Gaussian. Then only its weakest frequencies are
taken for noise.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dctn, idctn
from scipy.ndimage import uniform_filter
from scipy.stats import chi2

from sparsecore.arrays import Floats, Mask
from sparsecore.imaging.channels import Channels
from sparsecore.imaging.counts import Counts, Growth
from sparsecore.imaging.dark_field import sparse_counts
from sparsecore.imaging.noise import N_FREQUENCIES, Noise, mixing_for
from sparsecore.imaging.wavelets import noise_level

_SIDE, _BLOCK = N_FREQUENCIES, 8
_MOST_WINDOWS, _FEWEST_WINDOWS, _FLAT_SHARE = 1000, 9, 0.15
_RADIUS = np.hypot(*np.indices((_SIDE, _SIDE)))
_RING = np.digitize(_RADIUS, [0.5, 1.5, 2.5, 3.5, 5, 7, 10, 14, 19, 25, 32])
_RING_RADII = np.bincount(_RING.ravel(), _RADIUS.ravel()) / np.bincount(_RING.ravel())
_WHITE_WITHIN = 1.8  # the ratio of variances between the middle frequencies and the finest
_STEEPER_THAN_PICTURES = 5.0  # the power of the frequency by which a variance falls; in a picture it is 2 or 3
# A camera smooths flat areas most, so they understate the noise in the rest of the picture.
_MARGIN = 1.3


@dataclass(frozen=True, eq=False)
class _Windows:
    """``values`` is (channels, windows, side, side), and ``observed`` each window's share of pixels with data."""

    values: Floats
    observed: Floats

    @classmethod
    def of(cls, channels: Channels) -> _Windows:
        rows, columns = channels.values.shape[1:]
        stride = _BLOCK * max(1, round(np.sqrt(rows * columns / _MOST_WINDOWS) / _BLOCK))

        def cut(array: Floats) -> Floats:
            windows = sliding_window_view(array, (1, _SIDE, _SIDE))[:, ::stride, ::stride]
            return windows.reshape(len(array), -1, _SIDE, _SIDE)

        values = cut(channels.values)
        if channels.missing is None:
            return cls(values, np.ones(values.shape[1]))
        observed = 1 - cut(channels.missing[None])[0].mean(axis=(1, 2))
        return cls(values, observed).where(observed >= 0.95 * np.quantile(observed[observed > 0], 0.8))

    def where(self, kept: Mask) -> _Windows:
        return _Windows(self.values[:, kept], self.observed[kept])

    @property
    def are_noisy(self) -> Mask:
        """Noise leaves no 3 × 3 pixels exactly alike. Borders, saturated areas, text and charts do."""
        across = (self.values[..., 1:] == self.values[..., :-1]).all(axis=0)
        down = (self.values[..., 1:, 1:-1] == self.values[..., :-1, 1:-1]).all(axis=0)
        rows = across[..., 1:] & across[..., :-1]
        return (rows[:, 2:] & rows[:, 1:-1] & rows[:, :-2] & down[:, 1:] & down[:, :-1]).mean(axis=(1, 2)) < 0.02


def _blocks(windows: Floats) -> Floats:
    n_across = _SIDE // _BLOCK
    return windows.reshape(-1, n_across, _BLOCK, n_across, _BLOCK).swapaxes(2, 3).reshape(-1, _BLOCK, _BLOCK)


def estimate_noise(channels: Channels, kind: str = "auto") -> Noise:
    values, mixing = channels.values, mixing_for(channels.values)
    if counts := _counts_in_the_dark(channels, mixing, kind):
        return Noise(mixing, (1.0,) * len(mixing), counts=counts)
    if min(values.shape[1:]) < _SIDE:
        return _of_small_image(channels, mixing, kind)
    every = _Windows.of(channels)
    windows = every.where(every.are_noisy)
    sample = windows.values[mixing.any(axis=0)][: len(mixing)]
    if kind == "poisson" and not sample.size:
        sample = every.values
    elif len(windows.observed) <= 0.02 * len(every.observed) or len(np.unique(sample[:, :50])) < 3:
        return Noise.white(values, 0.0)

    squares = _squares(windows, mixing)
    is_white = kind == "white" or (kind == "auto" and _is_white(squares))
    if kind == "correlated" or (kind == "auto" and not is_white and len(windows.observed) >= _FEWEST_WINDOWS):
        noise, is_texture = _correlated(windows, mixing, squares)
        if kind == "correlated" or not is_texture:
            return noise
    if kind != "white":
        observed = _observed_sample(channels, mixing)
        if counts := Growth.of(_blocks(sample)).as_counts(observed, regardless=kind == "poisson"):
            return Noise(mixing, (1.0,) * len(mixing), counts=counts)
    if not is_white:
        return Noise(mixing, tuple(_floors(windows, mixing).tolist()))
    if len(mixing) > 1:
        levels = _white_levels(_squares(windows, np.eye(len(values))))
        if levels.max() > 1.5 * levels[mixing.any(axis=0)].min():
            mixing = mixing_for(values, np.where(levels > 1e-3 * levels.max(), levels, 0))
            squares = _squares(windows, mixing)
    return Noise(mixing, tuple(_white_levels(squares).tolist()))


def _counts_in_the_dark(channels: Channels, mixing: Floats, kind: str) -> Counts | None:
    """From the middle of a large image. Grey that was saved as RGB has one plane."""
    if kind not in ("auto", "poisson"):
        return None
    middle = tuple(slice(max(side // 2 - 512, 0), side // 2 + 512) for side in channels.values.shape[1:])
    planes = channels.values[:, *middle][mixing.any(axis=0)][: len(mixing)]
    return sparse_counts(planes, None if channels.missing is None else channels.missing[middle])


def _observed_sample(channels: Channels, mixing: Floats) -> Floats:
    values = channels.values.reshape(len(channels.values), -1)
    stride = 1 + values.shape[1] // 100_000
    sample = values[:, ::stride][mixing.any(axis=0)]
    return sample if channels.missing is None else sample[:, ~channels.missing.ravel()[::stride]]


def _of_small_image(channels: Channels, mixing: Floats, kind: str) -> Noise:
    if kind in ("correlated", "poisson"):
        raise ValueError(f"It takes {_SIDE} pixels each way to learn {kind} noise; choose white noise.")
    planes = np.tensordot(mixing, channels.values, 1)
    return Noise(mixing, tuple(noise_level(plane, channels.missing) for plane in planes))


def _squares(windows: _Windows, mixing: Floats) -> Floats:
    """Squared cosine coefficients, as (planes, windows, side, side). A filled pixel adds no noise to them."""
    planes = np.tensordot(mixing.astype(windows.values.dtype), windows.values, 1)
    planes -= planes.mean(axis=(2, 3), keepdims=True)
    return dctn(planes, axes=(2, 3), norm="ortho").astype(float) ** 2 / windows.observed[:, None, None]


def _flattest(energy: Floats, share: float = _FLAT_SHARE) -> Mask:
    return energy <= np.quantile(energy, max(share, min(4 / len(energy), 1)))


def _white_levels(squares: Floats) -> Floats:
    """From the finest frequencies of windows that are chosen by the others, so that choosing does not bias them."""
    flat = _flattest(squares[:, :, (_RADIUS > 7) & (_RADIUS < 25)].sum(axis=(0, 2)), 0.5)
    return np.sqrt(np.median(squares[:, flat][:, :, _RADIUS >= 28].mean(axis=2), axis=1))


def _is_white(squares: Floats) -> bool:
    flat = squares[:, _flattest(squares[:, :, (_RADIUS > 1.5) & (_RADIUS < 14)].sum(axis=(0, 2)), 0.5)]
    fine, (down, across) = _RADIUS >= 14, np.indices(_RADIUS.shape) >= _SIDE // 2
    parts = fine & ~down & ~across, down & ~across, across & ~down, down & across
    variances = np.array([np.median(flat[:, :, part].mean(axis=2), axis=1) for part in parts])
    return bool((variances.max(axis=0) <= _WHITE_WITHIN * variances.min(axis=0)).all())


def _correlated(windows: _Windows, mixing: Floats, squares: Floats) -> tuple[Noise, bool]:
    """The model, and whether what it takes for noise looks like a texture."""
    brightness = np.tensordot(mixing[0], windows.values, 1)
    growth = _growth(_blocks(brightness))
    local = np.interp(_blocks(brightness).mean(axis=(1, 2)), *growth).reshape(len(brightness), -1)
    squares = squares / np.mean(local**2, axis=1)[:, None, None]
    tiny, flat = 1e-9 * squares.mean(), np.ones(len(brightness), bool)
    # Each octave has a like say in which windows are flat, and brightness as much as all the colour.
    weights = np.where(_RADIUS > 1.5, 1 / np.maximum(_RADIUS, 4), 0)
    for step in range(3):
        spectra = np.median(squares[:, flat] if step else squares[:, ::4], axis=1) / chi2.median(1) + tiny
        spectra[:, 0, 0] = (spectra[:, 0, 1] + spectra[:, 1, 0]) / 2
        spectra = np.exp(uniform_filter(np.log(spectra), (1, 3, 3), mode="mirror"))
        if step < 2:
            energies = np.einsum("pwij,pij->pw", squares, weights / spectra)
            flat = _flattest(energies.sum(axis=0) + energies[0])
    is_texture = _is_texture(brightness[flat], squares[0], flat, spectra[0])
    spectra = np.array([_levelled(each) for each in spectra])
    variances = spectra.mean(axis=(1, 2))
    noise = Noise(mixing, tuple(np.sqrt(variances).tolist()), spectra / variances[:, None, None], growth)
    return replace(noise, margin=_MARGIN), is_texture


def _growth(blocks: Floats) -> Floats:
    """Texture raises a bin's variance as noise does, so half of each difference is believed, on a log scale."""
    found = Growth.of(blocks)
    logs = np.log(np.maximum(found.variances, 1e-3 * found.variances.max()))
    smooth = np.convolve(np.pad(logs, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    return np.array([found.means, np.exp((smooth - smooth.mean()) / 4)])


def _levelled(spectrum: Floats) -> Floats:
    """Blurred white noise has a log spectrum that is linear in frequency², and a picture's rises faster towards zero.

    So below the part of the spectrum that is too steep for a picture, or else below its steepest part,
    the slope against frequency² may not grow by much.
    """
    profile = np.bincount(_RING.ravel(), np.log(spectrum).ravel()) / np.bincount(_RING.ravel())
    rises, steps = -np.diff(profile), np.diff(_RING_RADII**2)
    exponents = rises[3:] / np.diff(np.log(_RING_RADII[3:]))
    steepest = 3 + np.argmax(exponents >= min(exponents.max(), _STEEPER_THAN_PICTURES))
    allowed = 1.2 * max(rises[steepest] / steps[steepest], 0) * steps
    excess = np.where(np.arange(len(rises)) < steepest, np.maximum(rises - allowed, 0), 0)
    return spectrum * np.exp(-np.interp(_RADIUS, _RING_RADII, np.append(np.cumsum(excess[::-1])[::-1], 0)))


def _between(low: float, high: float) -> Mask:
    return (low <= _RADIUS) & (high > _RADIUS)


def _kurtosis(squares: Floats) -> float:
    """In the median window. It is 3 for Gaussian values of one variance."""
    by_window = squares.reshape(len(squares), -1)
    return float(np.median(np.mean(by_window**2, axis=1) / np.mean(by_window, axis=1) ** 2))


def _is_texture(flat_windows: Floats, squares: Floats, flat: Mask, spectrum: Floats) -> bool:
    """Edges gather a window's detail in a few pixels, and stripes in a few frequencies.

    A little of either is allowed if the flat windows are much flatter than the rest, or if their spectrum levels off.
    """
    detail = idctn(np.where(_between(7, 25), dctn(flat_windows, axes=(1, 2)), 0), axes=(1, 2))
    edges, stripes = _kurtosis(detail**2), _kurtosis((squares[flat] / spectrum)[:, _between(3, 14)])
    evenness = spectrum[_between(3, 14)].mean() / squares[:, _between(3, 14)].mean()
    rise = spectrum[_between(2, 4)].mean() / spectrum[_between(4, 8)].mean()
    is_white_beneath = spectrum[_RADIUS > _SIDE].mean() > 0.1 * spectrum.mean()
    allowed = rise < 1.7 or evenness < 0.15
    return edges > 4.2 or (not allowed and (stripes > 3.3 or is_white_beneath or (evenness > 0.5 and edges > 3.3)))


def _floors(windows: _Windows, mixing: Floats) -> Floats:
    """Each plane's white noise beneath a texture, from the flattest small blocks, which fit between letters.

    A picture's variance falls at least as the square of the frequency and white noise's not at all, so the two
    finest bands tell them apart.
    """
    planes = np.tensordot(mixing, windows.values, 1)
    squares = dctn(np.array([_blocks(each) for each in planes]), axes=(2, 3), norm="ortho") ** 2
    radius = np.hypot(*np.indices((_BLOCK, _BLOCK)))
    flat = squares[:, _flattest(squares[:, :, (radius > 0) & (radius < 5.5)].sum(axis=(0, 2)), 0.25)].mean(axis=1)
    fine, finest = (radius >= 5.5) & (radius < 7.5), radius >= 7.5
    fall = np.mean(radius[finest] ** -2) / np.mean(radius[fine] ** -2)
    white = (flat[:, finest].mean(axis=1) - fall * flat[:, fine].mean(axis=1)) / (1 - fall)
    return np.sqrt(np.clip(white, 0, flat[:, finest].mean(axis=1)) / windows.observed.mean())
