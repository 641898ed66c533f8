"""Denoising a signal: the clearest picture of the tree prior, as its tree can be drawn whole."""

import json
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import pywt.data

from sparsecore.arrays import Floats, Indices
from sparsecore.imaging.channels import Channels
from sparsecore.imaging.denoising import described
from sparsecore.imaging.signals import N_SHIFTS, inclusion_along
from sparsecore.imaging.stretches import OWN_NOISE_FROM, denoised_stretches
from sparsecore.io.reading import Reading
from sparsecore.io.signals import Signal
from sparsecore.views.denoising.signal_figures import signal_and_tree
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Download, Numbers, Parts, Python, Text, view_of
from sparsecore.views.scripts import Script
from sparsecore.views.wording import plain

ECG = "ECG"
SIGNALS = ("Blocks", "Bumps", "HeaviSine", "Doppler", ECG)
MOST_SHOWN = 8192  # samples
_LENGTH, _DRAFT_SHIFTS = 1024, 2


@dataclass(frozen=True)
class OwnSignal:
    identity: object
    reading: Reading[Signal] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Settings:
    """``noise`` is σ as a share of the signal's standard deviation. ``wavelet`` is that of the tree that is drawn."""

    signal: str | OwnSignal = "Blocks"
    noise: float = 0.25
    wavelet: str = "haar"
    seed: int = 0


def _built_in(name: str, settings: Settings) -> tuple[Floats, Floats, list[str]]:
    clean = pywt.data.ecg().astype(float) if name == ECG else pywt.data.demo_signal(name, _LENGTH)
    noisy = clean + settings.noise * clean.std() * np.random.default_rng(settings.seed).standard_normal(len(clean))
    lines = [
        "clean = "
        + ("pywt.data.ecg().astype(float)" if name == ECG else f"pywt.data.demo_signal({name!r}, {_LENGTH})"),
        f"rng = np.random.default_rng({settings.seed})",
        f"noisy = clean + {settings.noise} * clean.std() * rng.standard_normal(len(clean))",
    ]
    return clean, noisy, lines


def _fitted(noisy: Floats, breaks: Indices, wavelet: str, host: Host) -> tuple[str, Floats, Floats, list[Floats]]:
    channels = Channels.of(noisy)
    n_shifts = _DRAFT_SHIFTS if host.dragged else N_SHIFTS["fast"]
    report = partial(host.progress, label="Denoising")
    estimate, std, noise = denoised_stretches(noisy, breaks, None, "auto", n_shifts, report)
    plane = noise.planes(channels.values).ravel()
    spectrum, unit = None if noise.spectra is None else noise.spectra[0], noise.sigmas[0] or 1e-6 * (np.ptp(plane) or 1)
    on = inclusion_along((plane - plane.mean()) / unit, spectrum, wavelet)
    return described(noise, channels.values), estimate, std, on


def _denoising_lines(breaks: Indices) -> list[str]:
    if not len(breaks):
        return ["found = sc.denoise(noisy).image"]
    return [
        f"sigma, pieces = sc.denoise(noisy).sigma, np.split(noisy, {breaks.tolist()})",
        f"sigmas = [None if np.isfinite(each).sum() >= {OWN_NOISE_FROM} else sigma for each in pieces]",
        "found = np.concatenate([sc.denoise(*each).image for each in zip(pieces, sigmas)])",
    ]


def estimate(settings: Settings, host: Host) -> Parts:
    signal, clean, files, breaks = settings.signal, None, {}, np.zeros(0, np.intp)
    if isinstance(signal, str):
        clean, noisy, lines = _built_in(signal, settings)
    else:
        noisy, breaks = signal.reading.content.values, signal.reading.content.breaks
        lines = ["noisy = np.array(json.loads(open('signal.json').read()))"]
        yield Text(plain(" ".join(signal.reading.doubts)), "warning")
        files = {"signal.json": lambda: json.dumps(noisy.tolist()).encode()}
    key = (
        getattr(signal, "identity", signal),
        settings.noise,
        settings.seed,
        settings.wavelet,
        bool(host.dragged),
    )
    about, found, std, on = host.cache("signal trees", 4).fetch(key, _fitted, noisy, breaks, settings.wavelet, host)
    answer = f"**It is the blue line,** and the band says how sure that is. {about}"
    caption = (
        "The strip is the signal's wavelet tree, coarse above and fine below. A detail can be on only if the one "
        f"above it is, and {on[-1].mean():.0%} of the finest are."
    )
    shown, score = {"removed": np.nanstd(noisy - found)}, "numbers['removed'] = np.nanstd(noisy - found)"
    if clean is not None:
        kept, inside = (
            np.mean((found - clean) ** 2) / np.mean((noisy - clean) ** 2),
            np.mean(abs(found - clean) <= 1.96 * std),
        )
        answer = (
            f"**{1 - kept:.0%} of the noise's squared error is gone,** and the band holds {inside:.0%} of the truth. "
            f"{about}"
        )
        shown, score = (
            {"kept": kept},
            "numbers['kept'] = np.mean((found - clean) ** 2) / np.mean((noisy - clean) ** 2)",
        )
        yield Numbers("signal", {"kept": float(kept), "inside": float(inside)})
    yield Numbers("on", {"finest": on[-1].mean(), "coarsest": on[0].mean()})
    if len(noisy) > MOST_SHOWN:
        yield Text(
            f"The picture has the first {MOST_SHOWN:,} of the {len(noisy):,} samples; the download has all.", "caption"
        )
    part = slice(MOST_SHOWN)
    own_times = None if isinstance(signal, str) else signal.reading.content.times
    times = pd.Series(np.arange(len(noisy)) + 1, name="sample") if own_times is None else own_times
    figure = signal_and_tree(times.iloc[part], noisy[part], clean, found[part], std[part], [each[part] for each in on])
    yield Chart("signal_tree", figure, "The noisy signal, its tree of coefficients, and the estimate", caption, answer)
    yield Python(lambda: Script([*lines, *_denoising_lines(breaks), score], shown, files))
    if isinstance(signal, OwnSignal):
        yield Download(
            "Download the denoised signal",
            "denoised.csv",
            partial(signal.reading.content.file, found, std),
        )


view = view_of(estimate)
