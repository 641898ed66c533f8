"""`denoise`: learn the noise of an image or a signal, and remove it. ``recipes`` and ``signals`` have the methods."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sparsecore.arrays import Floats, Progress
from sparsecore.imaging.channels import Channels, colour_channels
from sparsecore.imaging.counts import Counts
from sparsecore.imaging.noise import KINDS, Noise
from sparsecore.imaging.noise_estimation import estimate_noise
from sparsecore.imaging.peaks import variance_at_peaks, with_peaks
from sparsecore.imaging.recipes import QUALITIES, apply_recipe, is_noiseless, posterior_variances, recipe_for
from sparsecore.imaging.signals import N_SHIFTS, estimate_signal_noise, signal_posterior
from sparsecore.pickling import PickledByPublicName

# Denoising leaves an error of about σ / 3. Under this σ, rounding would add over a fiftieth to its square.
_FINE_NOISE, _FEW_LEVELS = 6.0, 64


@dataclass(frozen=True, eq=False)
class Denoised(PickledByPublicName):
    """The result of `denoise`.

    Attributes
    ----------
    image : ndarray
        The denoised image or signal, with the shape of the input, and its type unless rounding would cost accuracy.
    sigma : float
        The noise's standard deviation in the data's own units, as given or as estimated. Where it varies with
        brightness, this is its typical value.
    noise : {"white", "correlated", "poisson"}
        The model of the noise that was used.
    """

    image: Floats
    sigma: float
    noise: str = "white"
    # The call, as plain arrays and numbers, so that a pickle names no private class.
    _given: dict[str, Any] | None = field(default=None, init=False, repr=False)

    @cached_property
    def std(self) -> Floats | None:
        """The posterior standard deviation of each sample, computed when it is first asked for.

        It is NaN where there were no data, and 0 for alpha. A result that was stored without its input has None.
        """
        if self._given is None:
            return None
        channels = Channels.of(self._given["data"], self._given["mask"])
        noise = noise_of(channels, self._given["sigma"], self._given["noise"])
        return uncertainty(channels, noise, self._given["quality"], self.image)


def denoise(
    data: ArrayLike,
    sigma: float | None = None,
    quality: str = "fast",
    noise: str = "auto",
    mask: ArrayLike | None = None,
    *,
    progress: Progress | None = None,
) -> Denoised:
    """Remove the noise from an image or a signal.

    Parameters
    ----------
    data : array-like of shape (samples,), (rows, columns) or (rows, columns, channels)
        Integers or floats, with 1 to 4 channels. The last of 2 or 4 channels is alpha, which is left as it is. An image
        of one row or one column is taken as a signal.
    sigma : float, optional
        The standard deviation of white noise, in the data's own units. By default the noise is estimated.
    quality : {"fast", "best"}, default "fast"
        "fast" shrinks trees of wavelet coefficients. "best" goes on to pool similar patches of an image, or averages
        over more shifts of a signal, which is slower.
    noise : {"auto", "white", "correlated", "poisson"}, default "auto"
        "correlated" is the grain of a camera or a JPEG file: its spectrum, its correlation between channels and its
        growth with brightness are estimated. "poisson" is photon counts, at any gain. "auto" chooses from the data.
    mask : array-like of bool, optional
        True where there are no data, as NaN also marks. Such samples have no effect on the rest, and come back as
        they were.
    progress : callable, optional
        Called with the fraction of the work that is done. Raise an exception from it to stop.

    Returns
    -------
    Denoised
        The data in their original shape, the noise, and the uncertainty. Integers come back as floats if the noise is
        under 6 of their steps, as for low counts, since rounding would then cost accuracy. Otherwise, and for an 8-bit
        photograph, they are rounded and clipped to the range of their type. Floats are not clipped.

    Raises
    ------
    ValueError
        If the data have another shape or infinite values, or if a setting is not valid.

    Examples
    --------
    >>> import numpy as np
    >>> import sparsecore as sc
    >>> clean = np.add.outer(np.arange(64.0), np.arange(64.0))
    >>> noisy = clean + 5 * np.random.default_rng(0).normal(size=clean.shape)
    >>> result = sc.denoise(noisy)
    >>> result.noise, round(result.sigma), bool(np.std(result.image - clean) < 2.5)
    ('white', 5, True)
    """
    if quality not in QUALITIES:
        raise ValueError(f"quality must be 'fast' or 'best', not {quality!r}.")
    channels = Channels.of(np.asanyarray(data), mask)
    model = noise_of(channels, sigma, noise)
    result = denoised(channels, model, quality, progress)
    missing = None if channels.missing is None else channels.missing.reshape(channels.original.shape[:2])
    given = {"data": channels.original.copy(), "mask": missing, "sigma": sigma, "noise": noise, "quality": quality}
    found = Denoised(result, model.sigma(channels.values) if sigma is None else float(sigma), model.kind)
    object.__setattr__(found, "_given", given)
    return found


def noise_of(channels: Channels, sigma: float | None = None, kind: str = "auto") -> Noise:
    if kind not in KINDS:
        raise ValueError(f"noise must be one of {', '.join(KINDS)}, not {kind!r}.")
    if sigma is None:
        return (estimate_signal_noise if channels.is_signal else estimate_noise)(channels, kind)
    if not isinstance(sigma, Real) or not 0 <= float(sigma) < np.inf:
        raise ValueError(f"sigma must be a number from 0 up, in the data's own units, not {sigma!r}.")
    if kind not in ("auto", "white"):
        raise ValueError(f"A given sigma means white noise; leave it out to have {kind} noise estimated.")
    return Noise.white(channels.values, float(sigma))


def denoised(channels: Channels, noise: Noise, quality: str, progress: Progress | None = None) -> Floats:
    """In the original's shape."""
    progress = progress or (lambda _: None)
    if not channels.is_signal:
        return _finished(apply_recipe(channels.values, noise, recipe_for(quality, noise), progress), channels, noise)
    return denoised_signal(channels, noise, N_SHIFTS[quality], progress)[0]


def uncertainty(channels: Channels, noise: Noise, quality: str, estimate: Floats) -> Floats:
    """The posterior standard deviations, in the original's shape."""
    if channels.is_signal:
        return denoised_signal(channels, noise, N_SHIFTS[quality])[1]
    return _in_original_shape(posterior_variances(channels.values, noise), channels, noise, estimate)


def denoised_signal(
    channels: Channels, noise: Noise, n_shifts: int, progress: Progress = lambda _: None
) -> tuple[Floats, Floats]:
    """The estimate and its standard deviations, which one pass gives together."""
    removed, variances = _along_signal(channels.values, noise, n_shifts, progress)
    estimate = _finished(noise.without(removed, channels.values), channels, noise)
    return estimate, _in_original_shape(variances, channels, noise, estimate)


def _finished(estimate: Floats, channels: Channels, noise: Noise) -> Floats:
    if noise.counts:
        for channel in np.flatnonzero(noise.mixing.any(axis=0)):
            estimate[channel] = with_peaks(channels.values[channel], estimate[channel], noise.counts)
    return channels.like_original(estimate, as_floats=needs_floats(channels, noise))


def needs_floats(channels: Channels, noise: Noise) -> bool:
    """Whether the data are integers whose rounding would undo much of the denoising.

    An 8-bit picture is for looking at, and stays as it is unless it holds counts or only a few levels.
    """
    original, values = channels.original, channels.values
    if original.dtype.kind == "f" or not 0 < noise.sigma(values) < _FINE_NOISE:
        return False
    if channels.is_signal or original.dtype != np.uint8 or noise.counts == Counts():
        return True
    return len(values) == 1 and bool(np.ptp(values) < _FEW_LEVELS)


def _in_original_shape(variances: Floats, channels: Channels, noise: Noise, estimate: Floats) -> Floats:
    """Each plane's variances, as standard deviations of the original's samples."""
    found = np.moveaxis(colour_channels(estimate), 2, 0)
    found = (
        found.astype(channels.values.dtype)
        if channels.missing is None
        else np.where(channels.missing, channels.values, found)
    )
    sds = noise.in_channels(variances, found)
    if noise.counts:
        for channel in np.flatnonzero(noise.mixing.any(axis=0)):
            sds[channel] = np.sqrt(
                sds[channel] ** 2 + variance_at_peaks(channels.values[channel], found[channel], noise.counts)
            )
    if channels.missing is not None:
        sds[:, channels.missing] = np.nan
    std = np.zeros(estimate.shape, np.result_type(estimate, np.float32))
    colour_channels(std)[...] = np.moveaxis(sds, 0, 2)
    return std


def _along_signal(values: Floats, noise: Noise, n_shifts: int, progress: Progress) -> Floats:
    """What is removed from each plane, and the variances that are left."""
    planes = noise.planes(values).astype(float)
    found = np.zeros((2, *planes.shape))
    for index, (plane, sigma) in enumerate(zip(planes, noise.sigmas, strict=True)):

        def report(fraction: float, done: int = index) -> None:
            progress((done + fraction) / len(planes))

        if not is_noiseless(plane, sigma):
            signal, spectrum = (
                (plane - plane.mean()).ravel() / sigma,
                None if noise.spectra is None else noise.spectra[index],
            )
            mean, variance = signal_posterior(signal, spectrum, n_shifts, report)
            found[:, index] = np.reshape([sigma * (signal - mean), sigma**2 * variance], found[:, index].shape)
        report(1.0)
    return found


def described(noise: Noise, values: Floats) -> str:
    """Which model was used, as a sentence."""
    sigma = noise.sigma(values)
    if counts := noise.counts:
        return f"The noise is that of photon counts, at {counts.gain:.3g} per photon, with a typical σ = {sigma:.3g}."
    if noise.spectra is None:
        return (
            f"The noise is white, with σ = {sigma:.3g}."
            if sigma
            else "No noise can be told from the data, so nothing is changed."
        )
    neighbours = np.mean(noise.spectra[0] * np.cos(np.pi * np.arange(len(noise.spectra[0])) / len(noise.spectra[0])))
    sentence = f"The noise is correlated, with σ = {sigma:.3g}: by {neighbours:.2f} between neighbours"
    if len(noise.sigmas) > 1:
        covariance = noise.channel_covariance
        correlation = covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))
        sentence += f" and by {correlation[np.triu_indices(len(correlation), 1)].mean():.2f} between channels"
    if noise.growth is not None:
        sentence += (
            f", and it varies with brightness by a factor of {noise.growth[1].max() / noise.growth[1].min():.1f}"
        )
    return f"{sentence}."
