"""The images that the denoising page can run on, each with the Python that loads it."""

from dataclasses import dataclass, field, replace

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.experiments.denoising import GRAIN, add_grain, add_noise, count_photons
from sparsecore.imaging.channels import Channels, white_level
from sparsecore.imaging.denoising import noise_of
from sparsecore.imaging.noise import Noise
from sparsecore.io.examples import PHOTO_NAMES, PHOTOS
from sparsecore.io.images import Look

WINDOW = 512  # pixels each way; a larger upload is compared on a part of this size
WHITE, GRAINY, COUNTS = "White", "Grainy", "Counts"


@dataclass(frozen=True)
class NoisyImage:
    """``noisy`` is the part of ``whole`` that methods are compared on. ``identity`` tells images apart.

    ``given_sigma`` and ``kind`` are the arguments of `denoise` that led to ``noise``.
    """

    identity: object
    whole: Floats = field(compare=False, repr=False)
    noisy: Floats = field(compare=False, repr=False)
    noise: Noise = field(compare=False, repr=False)
    white: float
    code: tuple[str, ...] = ()  # sets ``noisy``, and ``clean`` if there is one
    given_sigma: float | None = None
    kind: str = "auto"
    clean: Floats | None = field(default=None, compare=False, repr=False)
    look: Look = field(default_factory=Look, compare=False, repr=False)

    @property
    def file_key(self) -> object:
        """For a cache, which must not keep the pixels alive through its keys."""
        return self.identity, self.given_sigma, self.kind

    @property
    def key(self) -> object:
        """The code says which part is compared."""
        return self.file_key, self.code

    @property
    def sigma(self) -> float:
        return self.noise.sigma(Channels.of(self.noisy).values)


def noisy_photo(name: str = "Camera", level: float = 25, seed: int = 0, added: str = WHITE) -> NoisyImage:
    """``level`` is σ, or the photons in a white pixel. As in the paper, the level of white noise is known."""
    clean, rng = PHOTOS[name](), f"np.random.default_rng({seed})"
    lines = {
        WHITE: [f"noisy = clean + {level:g} * {rng}.standard_normal(clean.shape)"],
        GRAINY: [
            f"grain = ndimage.gaussian_filter({rng}.standard_normal(clean.shape), {GRAIN}, axes=(0, 1))",
            f"noisy = clean + {level:g} * grain / grain.std()",
        ],
        COUNTS: [f"noisy = {rng}.poisson(clean * ({level:g} / 255)) * (255 / {level:g})"],
    }[added]
    noisy = {WHITE: add_noise, GRAINY: add_grain, COUNTS: count_photons}[added](clean, level, seed)
    code, sigma = (f"clean = skimage.data.{PHOTO_NAMES[name]}()", *lines), level if added == WHITE else None
    return NoisyImage(name, noisy, noisy, noise_of(Channels.of(noisy), sigma), 255.0, code, sigma, clean=clean)


def own_image(identity: object, pixels: Floats, sigma: float | None = None, kind: str = "auto") -> NoisyImage:
    """Pass it through ``window`` before showing it."""
    noise = noise_of(Channels.of(pixels), sigma, kind)
    # On the scale of their type, a few photons would all look black.
    white = min(white_level(pixels), float(np.nanmax(pixels))) if noise.counts else white_level(pixels)
    return NoisyImage(identity, pixels, pixels, noise, white, (), sigma, kind)


def window(image: NoisyImage, file_name: str, top: int = 0, left: int = 0) -> NoisyImage:
    """The image with the part to compare chosen."""
    part = image.whole[top : top + WINDOW, left : left + WINDOW]
    code = [f"noisy = io.read_image({file_name!r})[{top}:{top + WINDOW}, {left}:{left + WINDOW}]"]
    if image.given_sigma is None and part.shape != image.whole.shape:
        code.append("# The page estimates the noise from the whole image, so it may differ a little.")
    return replace(image, noisy=part, code=tuple(code))
