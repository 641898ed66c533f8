"""One level of PyWavelets' periodic transform of a plane, as products with small banded matrices.

On a large plane that is several times quicker than filtering line by line. The matrices are PyWavelets' own responses
to impulses, so the numbers are the same up to rounding. Haar's transform needs only sums and differences.
"""

from functools import cache
from typing import TypeAlias

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view

from sparsecore.arrays import Floats

MODE = "periodization"
_BLOCK, _REACH = 32, 8  # samples; the reach is half of the longest filter that fits
_LARGE = 2**16  # pixels

Wavelet: TypeAlias = str | pywt.Wavelet


def _suits(shape: tuple[int, ...], wavelet: Wavelet) -> bool:
    is_short = isinstance(wavelet, str) and pywt.Wavelet(wavelet).dec_len <= 2 * _REACH
    return is_short and shape[0] * shape[1] >= _LARGE and not (shape[0] % _BLOCK or shape[1] % _BLOCK)


@cache
def _matrices(wavelet: str) -> tuple[list[Floats], list[Floats]]:
    """For analysis and for synthesis, low-pass and high-pass: from a block with its margins to a block."""
    half, impulses = _BLOCK // 2, np.eye(3 * _BLOCK // 2)
    analysis = pywt.dwt(np.eye(3 * _BLOCK), wavelet, MODE)
    synthesis = pywt.idwt(impulses, None, wavelet, MODE), pywt.idwt(None, impulses, wavelet, MODE)
    return (
        [each[_BLOCK - _REACH : 2 * _BLOCK + _REACH, half : 2 * half] for each in analysis],
        [each[half - _REACH // 2 : 2 * half + _REACH // 2, _BLOCK : 2 * _BLOCK] for each in synthesis],
    )


def _blocks(plane: Floats, axis: int, block: int) -> Floats:
    """(blocks, the other axis, a block with its margins)."""
    margin = _REACH * block // _BLOCK
    padded = np.pad(plane, [(margin, margin) if each == axis else (0, 0) for each in (0, 1)], "wrap")
    return sliding_window_view(padded.T if axis else padded, block + 2 * margin, axis=0)[::block]


def _filtered(blocks: Floats, matrix: Floats, axis: int) -> Floats:
    matrix = matrix.astype(blocks.dtype, order="C")
    if axis == 0:
        return (matrix.T @ blocks.swapaxes(1, 2)).reshape(-1, blocks.shape[1])
    result = np.empty((blocks.shape[1], len(blocks), matrix.shape[1]), blocks.dtype)
    np.matmul(blocks, matrix, out=result.swapaxes(0, 1))
    return result.reshape(len(result), -1)


def _haar(first: Floats, below: Floats, beside: Floats, across: Floats) -> tuple[Floats, ...]:
    """From the corners of each 2 × 2 block to its four coefficients. It is its own inverse."""
    left, left_step, right, right_step = first + below, first - below, beside + across, beside - across
    return (left + right) / 2, (left_step + right_step) / 2, (left - right) / 2, (left_step - right_step) / 2


def split(plane: Floats, wavelet: Wavelet) -> tuple[Floats, Floats]:
    """The approximation, and the three orientations of detail."""
    if wavelet == "haar" and not (plane.shape[0] % 2 or plane.shape[1] % 2):
        approximation, *details = _haar(plane[::2, ::2], plane[1::2, ::2], plane[::2, 1::2], plane[1::2, 1::2])
        return approximation, np.stack(details)
    if not _suits(plane.shape, wavelet):
        approximation, details = pywt.dwt2(plane, wavelet, MODE)
        return approximation, np.stack(details)

    def halves(part: Floats, axis: int) -> list[Floats]:
        blocks = _blocks(part, axis, _BLOCK)
        return [_filtered(blocks, each, axis) for each in _matrices(wavelet)[0]]

    approximation, *details = (band for half in halves(plane, 1) for band in halves(half, 0))
    return approximation, np.stack(details)


def join(approximation: Floats, details: Floats, wavelet: Wavelet) -> Floats:
    shape = 2 * approximation.shape[0], 2 * approximation.shape[1]
    if wavelet == "haar":
        plane = np.empty(shape, np.result_type(approximation, details))
        plane[::2, ::2], plane[1::2, ::2], plane[::2, 1::2], plane[1::2, 1::2] = _haar(approximation, *details)
        return plane
    if not _suits(shape, wavelet):
        return pywt.idwt2((approximation, tuple(details)), wavelet, MODE)

    def whole(low: Floats, high: Floats, axis: int) -> Floats:
        one, other = (
            _filtered(_blocks(part, axis, _BLOCK // 2), each, axis)
            for part, each in zip((low, high), _matrices(wavelet)[1], strict=True)
        )
        return np.add(one, other, out=one)

    return whole(whole(approximation, details[0], 0), whole(details[1], details[2], 0), 1)
