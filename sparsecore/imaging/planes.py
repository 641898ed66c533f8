"""An image as planes that can be denoised one by one, and back again.

Red, green and blue are rotated to the opponent colours (R + G + B)/√3, (R − B)/√2 and (R − 2G + B)/√6.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import dct

from sparsecore.arrays import Floats

# Orthonormal, so white noise stays white while the picture gathers in the first plane.
_OPPONENT = dct(np.eye(3), norm="ortho", axis=0)


@dataclass(frozen=True, eq=False)
class Planes:
    """Brightness alone for a grey image; brightness and two colour differences otherwise. Alpha is set aside."""

    original: Floats
    planes: Floats

    @classmethod
    def of(cls, image: ArrayLike, *, colour: bool = False) -> Planes:
        """``colour`` keeps three planes for a grey-looking part of a colour image."""
        original = np.asarray(image)
        if original.dtype.kind not in "uif":
            raise ValueError(f"An image must hold integers or floats, not {original.dtype}.")
        if original.size == 0 or not (original.ndim == 2 or (original.ndim == 3 and original.shape[2] <= 4)):
            raise ValueError(f"An image has shape (rows, columns) or (rows, columns, 1 to 4), not {original.shape}.")
        colours = np.moveaxis(colour_channels(original), 2, 0).astype(np.result_type(original, np.float32), order="C")
        if not np.isfinite(colours).all():
            raise ValueError("The image has missing or infinite pixels; fill them in first.")
        # Grey saved as RGB repeats one noisy plane; it does not hold three independent ones.
        if not colour and (colours == colours[0]).all():
            return cls(original, colours[:1])
        return cls(original, np.tensordot(_OPPONENT.astype(colours.dtype), colours, 1))

    def image(self, planes: Sequence[Floats]) -> Floats:
        """The planes in the original's shape and type. Integers are rounded and clipped; floats are not."""
        colours = np.array(planes)
        if len(colours) == 3:
            colours = np.tensordot(_OPPONENT.T.astype(colours.dtype), colours, 1)
        if self.original.dtype.kind != "f":
            limits = np.iinfo(self.original.dtype)
            np.clip(np.rint(colours, out=colours), limits.min, limits.max, out=colours)
        result = self.original.copy()
        colour_channels(result)[...] = np.moveaxis(colours, 0, 2)
        return result


def colour_channels(image: Floats) -> Floats:
    """A view of shape (rows, columns, 1 or 3), without any alpha channel."""
    channels = np.atleast_3d(image)
    return channels[..., : 3 if channels.shape[2] >= 3 else 1]


def white_level(image: Floats) -> float:
    """The value of white: the type's limit for 8 and 16 bits, otherwise the usual scale that holds the image."""
    if image.dtype.kind == "u" and image.dtype.itemsize <= 2:
        return float(np.iinfo(image.dtype).max)
    brightest = float(np.percentile(image, 99))
    return next((white for white in (1.0, 255.0, 65535.0) if brightest <= 1.5 * white), brightest)
