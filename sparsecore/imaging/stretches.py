"""Denoise a signal whose sampling has breaks, one even stretch at a time."""

import numpy as np

from sparsecore.arrays import Floats, Indices, Progress
from sparsecore.imaging.channels import Channels
from sparsecore.imaging.denoising import denoised_signal, noise_of
from sparsecore.imaging.noise import Noise

OWN_NOISE_FROM = 64  # samples; a shorter stretch takes the whole signal's σ


def denoised_stretches(
    values: Floats, breaks: Indices, sigma: float | None, kind: str, n_shifts: int, progress: Progress
) -> tuple[Floats, Floats, Noise]:
    """The estimate, its standard deviations, and the noise of the whole signal."""
    whole = Channels.of(values)
    noise, estimates, stds = noise_of(whole, sigma, kind), [], []
    for number, piece in enumerate(np.split(values, breaks)):

        def report(done: float, before: int = number) -> None:
            progress((before + done) / (len(breaks) + 1))

        if not (n_seen := np.count_nonzero(~np.isnan(piece))):
            estimate = std = piece
        else:
            channels, own = Channels.of(piece), noise
            if len(breaks):
                given = (sigma, kind) if n_seen >= OWN_NOISE_FROM else (noise.sigma(whole.values), "white")
                own = noise_of(channels, *given)
            estimate, std = denoised_signal(channels, own, n_shifts, report)
        estimates.append(estimate)
        stds.append(std)
    return np.concatenate(estimates), np.concatenate(stds), noise
