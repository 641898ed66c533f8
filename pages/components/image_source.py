"""The controls that choose an image to denoise."""

import io
from dataclasses import dataclass

import streamlit as st

from pages.components import controls, room
from pages.components.memory import Kept
from pages.components.text import plain
from pages.components.uploads import Upload, kept_upload
from sparsecore.arrays import Floats
from sparsecore.experiments.denoising import add_noise
from sparsecore.imaging.denoising import noise_levels, overall
from sparsecore.imaging.planes import Planes, white_level
from sparsecore.io import read_image
from sparsecore.io.examples import PHOTO_NAMES, PHOTOS
from sparsecore.io.images import MAX_MEGAPIXELS
from sparsecore.io.source import MAX_MEGABYTES

UPLOAD = "Upload your own"
PREVIEW_SIDE = 640


@dataclass(frozen=True, eq=False)
class Subject:
    """``noisy`` is the part of ``whole`` that the page compares methods on."""

    identity: tuple[object, ...]
    whole: Floats
    noisy: Floats
    sigmas: tuple[float, ...]
    white: float
    code: list[str]  # sets ``noisy``, and ``clean`` if there is one
    given_sigma: float | None
    clean: Floats | None = None


def choose_image() -> Subject | str:
    """The chosen image, or a sentence on what is still needed."""
    name = st.selectbox("Image", [*PHOTOS, UPLOAD], key="image", **controls.LINKED)
    if name in PHOTOS:
        sigma = st.slider(
            "Added noise, σ", 1, 100, 25, key="sigma", help="In grey levels, out of 255.", **controls.LINKED
        )
        seed = controls.seed()
        clean = PHOTOS[name]()
        noisy = add_noise(clean, sigma, seed)
        code = [
            f"clean = skimage.data.{PHOTO_NAMES[name]}()",
            f"noisy = clean + {sigma} * np.random.default_rng({seed}).standard_normal(clean.shape)",
        ]
        sigmas = noise_levels(Planes.of(noisy), sigma)
        return Subject((name, sigma, seed), noisy, noisy, sigmas, 255.0, code, sigma, clean)

    upload = kept_upload("A noisy PNG, JPEG or TIFF", "image_file", MAX_MEGABYTES)
    if upload is None:
        return "Upload a noisy image in the sidebar. Its noise level is estimated for you."
    try:
        whole, sigmas, white = Kept("uploaded image", 1).get(upload.identity, _read, upload)
    except ValueError as error:
        st.error(plain(error))
        return "That file could not be used; the message under it says why. Try another, or pick a built-in photo."

    st.caption(f"Estimated noise: σ = {overall(sigmas):.3g}, where white is {white:g}.")
    given = st.number_input("Noise level, σ", 0.0, value=None, format="%g", placeholder="as estimated")
    if given is not None:
        sigmas = (given,) * len(sigmas)
    top, left = (_offset(label, side) for label, side in zip(("Top", "Left"), whole.shape, strict=False))
    part = whole[top : top + PREVIEW_SIDE, left : left + PREVIEW_SIDE]
    code = [f"noisy = io.read_image({upload.name!r})[{top}:{top + PREVIEW_SIDE}, {left}:{left + PREVIEW_SIDE}]"]
    code += ["# The page estimates the noise from the whole image, so it may differ a little."] * (
        given is None and part.shape != whole.shape
    )
    return Subject((upload.identity, sigmas, top, left), whole, part, sigmas, white, code, given)


def _offset(label: str, side: int) -> int:
    spare = side - PREVIEW_SIDE
    return st.slider(f"{label} edge of the preview, pixels", 0, spare, spare // 2) if spare > 0 else 0


def uploaded_image(upload: Upload) -> Floats:
    return read_image(io.BytesIO(upload.content), megapixels=room.MOST_MEGAPIXELS if room.IS_SHARED else MAX_MEGAPIXELS)


def _read(upload: Upload) -> tuple[Floats, tuple[float, ...], float]:
    image = uploaded_image(upload)
    return image, noise_levels(Planes.of(image)), white_level(image)
