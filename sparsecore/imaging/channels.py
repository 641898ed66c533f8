"""An image or a signal as channels of floats with no gaps, and back again."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from sparsecore.arrays import Floats, Mask
from sparsecore.limits import MAX_SIGNAL, check_limit


@dataclass(frozen=True, eq=False)
class Channels:
    """``values`` is (1 or 3, rows, columns), with one row for a signal. Alpha is set aside.

    Samples with no data are ``missing``, and ``values`` has a smooth guess from their neighbours there.
    """

    original: Floats
    values: Floats
    missing: Mask | None = None

    @classmethod
    def of(cls, data: ArrayLike, mask: ArrayLike | None = None) -> Channels:
        original = np.asarray(data)
        if original.dtype.kind not in "uif":
            raise ValueError(f"An image or a signal must hold integers or floats, not {original.dtype}.")
        if original.size == 0 or not (original.ndim in (1, 2) or (original.ndim == 3 and original.shape[2] <= 4)):
            raise ValueError(
                f"The shape must be (samples,), (rows, columns) or (rows, columns, 1 to 4), not {original.shape}."
            )
        if min(shape := colour_channels(original).shape[:2]) == 1:
            check_limit(max(shape), MAX_SIGNAL, "The signal", "samples")
        values = np.moveaxis(colour_channels(original), 2, 0).astype(np.result_type(original, np.float32), order="C")
        missing = np.isnan(values).any(axis=0)
        for each in mask, np.ma.getmask(data) if np.ma.is_masked(data) else None:
            missing |= False if each is None else _as_mask(each, original)
        if missing.all():
            raise ValueError("Every sample is missing or masked, so there is nothing to denoise.")
        if np.isinf(values).any(axis=0)[~missing].any():
            raise ValueError("Some samples are infinite; mask them, or set them to NaN.")
        if not missing.any():
            return cls(original, values)
        return cls(original, np.array([_filled(each, missing) for each in values]), missing)

    @property
    def is_signal(self) -> bool:
        """A single row or column is a signal too."""
        return min(self.values.shape[1:]) == 1

    def like_original(self, values: Floats, *, as_floats: bool = False) -> Floats:
        """In the original's shape and type, with its alpha and its gaps. Integers are rounded and clipped."""
        kind = self.values.dtype if as_floats else self.original.dtype
        if kind.kind != "f":
            limits = np.iinfo(self.original.dtype)
            values = np.rint(values)
            values.clip(limits.min, limits.max, out=values)
        result, has_data = self.original.astype(kind), True if self.missing is None else ~self.missing[..., None]
        np.copyto(colour_channels(result), np.moveaxis(values, 0, 2), "unsafe", has_data)
        return result


def _as_mask(mask: ArrayLike, original: Floats) -> Mask:
    given = np.asarray(mask)
    if given.shape not in (original.shape, original.shape[:2]) or not np.isin(given, (0, 1)).all():
        raise ValueError(f"mask must be True where there are no data, with the shape {original.shape[:2]}.")
    return colour_channels(given.astype(bool)).max(axis=2)


def _filled(plane: Floats, missing: Mask) -> Floats:
    """Normalised convolution on a pyramid, so that a wide gap is filled from a coarser level."""
    if not missing.any():
        return plane
    total, weight = (gaussian_filter(np.where(missing, 0, each), 1) for each in (plane, np.ones_like(plane)))
    guess, is_far = total / np.maximum(weight, 1e-12), weight < 0.05 * weight.max()
    if is_far.any():
        coarse = _filled(guess[::2, ::2], is_far[::2, ::2]).repeat(2, axis=0).repeat(2, axis=1)
        guess = np.where(is_far, gaussian_filter(coarse, 1)[: len(plane), : plane.shape[1]], guess)
    return np.where(missing, guess, plane)


def colour_channels(image: Floats) -> Floats:
    """A view of shape (rows, columns, 1 or 3), without any alpha channel."""
    channels = np.atleast_3d(image)
    return channels[..., : 3 if channels.shape[2] >= 3 else 1]


def white_level(image: Floats) -> float:
    """The value of white: the type's limit for 8 and 16 bits, otherwise the usual scale that holds the image."""
    if image.dtype.kind == "u" and image.dtype.itemsize <= 2:
        return float(np.iinfo(image.dtype).max)
    brightest = float(np.nanpercentile(image, 99))
    return next((white for white in (1.0, 255.0, 65535.0) if brightest <= 1.5 * white), brightest)
