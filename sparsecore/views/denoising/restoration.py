"""Denoising in full: what `denoise` makes of an image, what it learned of the noise, and how sure it is."""

from dataclasses import dataclass, field

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.experiments.denoising import psnr
from sparsecore.imaging.channels import Channels, colour_channels
from sparsecore.imaging.denoising import denoised, described, uncertainty
from sparsecore.io.images import encode_image, lossless_suffix
from sparsecore.plots import images as figures
from sparsecore.views.denoising.images import GRAINY, NoisyImage, noisy_photo
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Download, Numbers, Parts, Python, SideBySide, view_of
from sparsecore.views.scripts import Script, call


@dataclass(frozen=True)
class Settings:
    image: NoisyImage = field(default_factory=lambda: noisy_photo(added=GRAINY))
    quality: str = "best"


def _denoised(pixels: Floats, settings: Settings, host: Host) -> Floats:
    host.take_turn()
    noise = settings.image.noise
    return denoised(Channels.of(pixels), noise, settings.quality, lambda done: host.progress(done, "Denoising"))


def _result(settings: Settings, host: Host) -> Floats:
    key = settings.image.key, settings.quality
    return host.cache("restored", 4).fetch(key, _denoised, settings.image.noisy, settings, host)


def before_and_after(settings: Settings, host: Host) -> Parts:
    image, channels = settings.image, Channels.of(settings.image.noisy)
    answer = f"**{described(image.noise, channels.values)}**"
    result = _result(settings, host)
    removed = colour_channels(image.noisy.astype(float) - result)
    caption, shown = (
        "Move the slider to wipe between them, and drag across the picture to zoom.",
        {"removed": float(np.nanstd(removed))},
    )
    if image.clean is not None:
        shown = {"noisy": psnr(image.clean, image.noisy), "denoised": psnr(image.clean, result)}
        answer += f" Denoising takes the PSNR from {shown['noisy']:.2f} to {shown['denoised']:.2f} dB."
        yield Numbers("psnr", shown)
    if image.whole.shape != image.noisy.shape:
        caption += f" This is {image.noisy.size / image.whole.size:.0%} of the image, at full resolution."
    yield Chart(
        "wipe", figures.wipe(image.noisy, result, image.white), "The image before and after denoising", caption, answer
    )
    yield Python(lambda: Script(_script_lines(settings), shown))


def _file_key(settings: Settings) -> object:
    return settings.image.file_key, settings.quality


def is_slow(settings: Settings, host: Host) -> bool:
    """Whether the file to download is larger than the part shown, and still to be denoised."""
    is_large = settings.image.whole.shape != settings.image.noisy.shape
    return is_large and _file_key(settings) not in host.cache("denoised file", 1)


def whole_file(settings: Settings, host: Host) -> Parts:
    """A user's own image, denoised whole."""
    image = settings.image

    def encoded() -> tuple[str, bytes]:
        is_shown_whole = image.whole.shape == image.noisy.shape
        result = _result(settings, host) if is_shown_whole else _denoised(image.whole, settings, host)
        name = f"denoised{lossless_suffix(result) if image.look.colours is None else '.tif'}"
        return name, encode_image(result, name, image.look)

    if image.clean is None:
        name, content = host.cache("denoised file", 1).fetch(_file_key(settings), encoded)
        yield Download("Download the denoised image", name, lambda: content)


def evidence(settings: Settings, host: Host) -> Parts:
    image, result, sigma = settings.image, _result(settings, host), settings.image.sigma
    if not sigma:
        return
    arguments = Channels.of(image.noisy), image.noise, settings.quality, result
    std = colour_channels(
        host.cache("restored", 4).fetch((image.key, settings.quality, "std"), uncertainty, *arguments)
    )
    removed = image.noisy.astype(float) - result
    spread = np.nanstd(colour_channels(removed))
    caption = f"Its spread is {spread:.3g}, against σ = {sigma:.3g}. Any shape in it is lost detail."
    left = Chart("removed", figures.removed(removed, sigma), "What was removed from the image", caption)
    caption = f"A typical pixel is known to ±{1.96 * np.nanmedian(std):.3g}, and edges less well."
    if image.clean is not None:
        inside = np.mean(np.abs(colour_channels(result - image.clean)) <= 1.96 * std)
        caption += f" The truth is inside these 95% intervals at {inside:.0%} of the pixels."
    yield SideBySide(
        [left], [Chart("uncertainty", figures.uncertainty(std), "Each pixel's standard deviation", caption)]
    )
    caption = "White noise has the same variance at every frequency, and so has this."
    if (spectra := image.noise.spectra) is not None:
        caption = (
            f"At the finest scale, where its level is usually measured, this noise has "
            f"{spectra[0, 16:, 16:].mean():.0%} of the variance that white noise of its size would have."
        )
    yield Chart("spectrum", figures.spectrum(image.noise), "The noise's spectrum beside that of white noise", caption)


def _script_lines(settings: Settings) -> list[str]:
    image = settings.image
    run = call("sc.denoise", "noisy", sigma=image.given_sigma, quality=settings.quality, noise=image.kind)
    if image.clean is None:
        return [
            *image.code,
            f"result = {run}",
            "numbers['removed'] = np.nanstd(np.atleast_3d(1.0 * noisy - result.image)[..., :3])",
        ]
    return [
        *image.code,
        f"for name, image in ('noisy', noisy), ('denoised', {run}.image):",
        "    numbers[name] = 10 * np.log10(255**2 / np.mean((image - clean) ** 2))  # PSNR",
    ]


view = view_of(before_and_after, whole_file, evidence)
