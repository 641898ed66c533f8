"""Shrink stacks of similar patches together. Planes are single precision, in units of the noise.

The stacks, their transform and the weighted average back into the image follow BM3D (Dabov, Foi, Katkovnik and
Egiazarian, 2007). Each coefficient c of a transformed stack is multiplied by a shrinkage factor:

- In the first pass it is P(on | stack) · c² / (c² + 1), in place of BM3D's hard threshold. The probability is under
  the nested spike and slab prior (eq. 7 of the paper), where one frequency across the whole stack is a group.
- In the second pass it is Wiener's factor ĉ² / (ĉ² + 1), where ĉ is the coefficient of the first pass's estimate.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct
from scipy.special import logit

from sparsecore.arrays import Floats
from sparsecore.imaging.patch_search import SIDE, find_similar, put_back
from sparsecore.priors.variances.logspace import softplus

STRIDE = 4
P_GROUP, P_WITHIN, SLAB = 0.2, 0.15, 12.0
_STACKS_AT_ONCE = 96
_COSINES = dct(np.eye(SIDE, dtype=np.float32), norm="ortho", axis=0)
_WITHIN = np.kron(_COSINES, _COSINES)
_WINDOW = np.outer(*[np.kaiser(SIDE, 2)] * 2).astype(np.float32)


def nested_factors(spectra: Floats) -> Floats:
    """How much of each coefficient to keep, when one frequency across all the patches of a stack is a group."""
    squares = spectra**2
    # Each coefficient's log-odds of being on, given that its group is, and then the group's own log-odds.
    log_odds = squares * (0.5 * SLAB / (1 + SLAB)) + float(logit(P_WITHIN) - 0.5 * np.log1p(SLAB))
    normaliser = softplus(log_odds)
    group = normaliser.sum(axis=1, keepdims=True) + float(logit(P_GROUP) + spectra.shape[1] * np.log1p(-P_WITHIN))
    return np.exp(log_odds - normaliser - softplus(-group)) * wiener_factors(spectra)


def wiener_factors(spectra: Floats) -> Floats:
    """The posterior mean's factor when each slab is as wide as this estimate of its coefficient."""
    squares = spectra**2
    return squares / (squares + 1)


def first_pass(noisy: Sequence[Floats], rough: Sequence[Floats], progress: Callable[[float], object]) -> list[Floats]:
    # Matching on an estimate alone would pair up the patches whose noise it kept.
    stacked = _shrink_stacks(noisy, None, 0.6 * noisy[0] + 0.4 * rough[0], progress, depth=16, offset=0)
    return [0.85 * new + 0.15 * old for new, old in zip(stacked, rough, strict=True)]


def second_pass(noisy: Sequence[Floats], rough: Sequence[Floats], progress: Callable[[float], object]) -> list[Floats]:
    return _shrink_stacks(noisy, rough, 0.2 * noisy[0] + 0.8 * rough[0], progress, depth=32, offset=STRIDE // 2)


def _haar(size: int) -> Floats:
    if size == 1:
        return np.ones((1, 1), np.float32)
    halves = [np.kron(_haar(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])]
    return (np.vstack(halves) / np.sqrt(2)).astype(np.float32)


def _shrink_stacks(
    noisy: Sequence[Floats],
    pilots: Sequence[Floats] | None,
    guide: Floats,
    progress: Callable[[float], object],
    depth: int,
    offset: int,
) -> list[Floats]:
    """All the planes use the stacks that are found in ``guide``, each of ``depth`` patches.

    ``pilots`` are earlier estimates for Wiener's factor. ``offset`` shifts the grid of patches that stacks start from.
    """
    if min(guide.shape) < 2 * SIDE:
        padding = [(0, max(2 * SIDE - side, 0)) for side in guide.shape]
        noisy, pilots = ([np.pad(each, padding, "symmetric") for each in part or ()] for part in (noisy, pilots))
        whole = _shrink_stacks(noisy, pilots, np.pad(guide, padding, "symmetric"), progress, depth, offset)
        return [each[: guide.shape[0], : guide.shape[1]] for each in whole]

    haar, guide = _haar(depth), np.ascontiguousarray(guide)
    lines = (np.unique(np.r_[0, offset : side - SIDE : STRIDE, side - SIDE]) for side in guide.shape)
    corners = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1).reshape(-1, 2)
    totals, weights = np.zeros((2, len(noisy), *guide.shape), np.float32)

    def spectra_of(plane: Floats) -> Floats:
        patches = sliding_window_view(plane, (SIDE, SIDE))[found[..., 0], found[..., 1]]
        return haar @ (patches.reshape(-1, SIDE**2) @ _WITHIN.T).reshape(-1, depth, SIDE**2)

    for start in range(0, len(corners), _STACKS_AT_ONCE):
        some = corners[start : start + _STACKS_AT_ONCE]
        found = np.empty((len(some), depth, 2), np.intp)
        find_similar(guide, some, found)
        for index, plane in enumerate(noisy):
            spectra = spectra_of(plane)
            factors = wiener_factors(spectra_of(pilots[index])) if pilots else nested_factors(spectra)
            factors[:, 0, 0] = 1  # the stack's mean is never shrunk
            stacks = ((haar.T @ (factors * spectra)).reshape(-1, SIDE**2) @ _WITHIN).reshape(spectra.shape)
            # A stack that keeps little keeps little noise, so it counts for more.
            precision = 1 / np.einsum("nkf,nkf->n", factors, factors)
            put_back(totals[index], weights[index], stacks, precision, _WINDOW, found)
        progress((start + len(some)) / len(corners))
    return list(totals / weights)
