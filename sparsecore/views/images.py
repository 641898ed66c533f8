"""The images that the denoising page can run on, each with the Python that loads it."""

from dataclasses import dataclass, field, replace

from sparsecore.arrays import Floats
from sparsecore.experiments.denoising import add_noise
from sparsecore.imaging.denoising import noise_levels
from sparsecore.imaging.planes import Planes, white_level
from sparsecore.io.examples import PHOTO_NAMES, PHOTOS

WINDOW = 640  # pixels each way; a larger upload is compared on a part of this size


@dataclass(frozen=True)
class NoisyImage:
    """``noisy`` is the part of ``whole`` that methods are compared on. ``identity`` tells images apart."""

    identity: object
    whole: Floats = field(compare=False, repr=False)
    noisy: Floats = field(compare=False, repr=False)
    sigmas: tuple[float, ...]  # the noise level of each plane
    white: float
    code: tuple[str, ...] = ()  # sets ``noisy``, and ``clean`` if there is one
    given_sigma: float | None = None
    clean: Floats | None = field(default=None, compare=False, repr=False)

    @property
    def key(self) -> object:
        """For a cache, which must not keep the pixels alive through its keys. The code says which part is compared."""
        return self.identity, self.sigmas, self.code


def noisy_photo(name: str = "Camera", sigma: float = 25, seed: int = 0) -> NoisyImage:
    clean = PHOTOS[name]()
    noisy = add_noise(clean, sigma, seed)
    code = (
        f"clean = skimage.data.{PHOTO_NAMES[name]}()",
        f"noisy = clean + {sigma:g} * np.random.default_rng({seed}).standard_normal(clean.shape)",
    )
    return NoisyImage(name, noisy, noisy, noise_levels(Planes.of(noisy), sigma), 255.0, code, sigma, clean)


def own_image(identity: object, pixels: Floats) -> NoisyImage:
    """With its noise estimated. Pass it through ``window`` before showing it."""
    return NoisyImage(identity, pixels, pixels, noise_levels(Planes.of(pixels)), white_level(pixels))


def window(image: NoisyImage, file_name: str, top: int = 0, left: int = 0, sigma: float | None = None) -> NoisyImage:
    """The image with the part to compare chosen, and with ``sigma``, if given, in place of the estimate."""
    part = image.whole[top : top + WINDOW, left : left + WINDOW]
    code = [f"noisy = io.read_image({file_name!r})[{top}:{top + WINDOW}, {left}:{left + WINDOW}]"]
    if sigma is None and part.shape != image.whole.shape:
        code.append("# The page estimates the noise from the whole image, so it may differ a little.")
    sigmas = image.sigmas if sigma is None else (sigma,) * len(image.sigmas)
    return replace(image, noisy=part, sigmas=sigmas, code=tuple(code), given_sigma=sigma)
