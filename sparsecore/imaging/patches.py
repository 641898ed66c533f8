"""Shrink stacks of similar patches together. Planes are single precision, in units of the noise.

The stacks, their transform and the weighted average back into the image follow BM3D (Dabov, Foi, Katkovnik and
Egiazarian, 2007). Each coefficient c of a transformed stack is multiplied by a shrinkage factor:

- In the first pass it is P(on | stack) · c² / (c² + 1), in place of BM3D's hard threshold. The probability is under
  the nested spike and slab prior (eq. 7 of the paper), where one frequency across the whole stack is a group. The
  results in a cosine basis and in a wavelet basis are averaged.
- In the second pass it is Wiener's factor ĉ² / (ĉ² + 1), where ĉ is the coefficient of the first pass's estimate.

The second pass also learns a basis for each of some deeper stacks: every patch becomes a ridge regression on the
others, fitted to the estimate so far (Herbreteau and Kervrann, 2022). It errs in other ways, so the two are averaged.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pywt
from scipy.fft import dct

from sparsecore.arrays import Floats, Indices, Progress
from sparsecore.imaging.noise import Noise
from sparsecore.imaging.patch_search import SIDE, cut_out, find_similar, put_back, solve_positive

# From a plane's number and some stacks' corners, to the shrunk stacks and a weight for each, in one or more versions.
Shrinker = Callable[[int, Indices], list[tuple[Floats, Floats]]]

P_GROUP, P_WITHIN, SLAB = 0.2, 0.15, 12.0
_RIDGE = 0.7 * SIDE**2  # under a patch's noise energy, since the estimate that it is fitted to is too smooth
_SURE = 16.0  # log-odds
_PATCHES_AT_ONCE = 1024
_WINDOW = np.outer(*[np.kaiser(SIDE, 2)] * 2).astype(np.float32)
_SHARED_NOISE = 1.3  # patches that overlap or lie close share correlated noise, which stacking does not average out


@dataclass(frozen=True, eq=False)
class Basis:
    """A separable transform of a patch. ``functions`` has the one-dimensional ones as rows, each of unit length."""

    functions: Floats
    forward: Floats
    inverse: Floats

    @classmethod
    def of(cls, functions: Floats) -> "Basis":
        functions = functions / np.linalg.norm(functions, axis=1, keepdims=True)
        both = np.kron(functions, functions).T
        return cls(functions, both.astype(np.float32, order="C"), np.linalg.inv(both).astype(np.float32))


def _times(stacks: Floats, matrix: Floats) -> Floats:
    return (stacks.reshape(-1, SIDE**2) @ matrix).reshape(stacks.shape)


def _spline_wavelets() -> Floats:
    rows = np.eye(SIDE)
    details: list[Floats] = []
    while rows.shape[1] > 1:
        rows, detail = pywt.dwt(rows, "bior1.5", "periodization")
        details.insert(0, detail)
    return np.hstack([rows, *details]).T


_COSINES, _WAVELETS = Basis.of(dct(np.eye(SIDE), axis=0)), Basis.of(_spline_wavelets())


def nested_factors(spectra: Floats) -> Floats:
    """How much of each coefficient to keep, when one frequency across all the patches of a stack is a group."""
    squares = spectra**2
    # Each coefficient's P(off), given that its group is on. Their product says how little the group is needed.
    odds = np.exp(np.minimum(squares * (0.5 * SLAB / (1 + SLAB)), _SURE))
    odds *= float(P_WITHIN / (1 - P_WITHIN) / np.sqrt(1 + SLAB))
    off = np.reciprocal(odds + 1)
    against = float((1 - P_GROUP) / P_GROUP / (1 - P_WITHIN) ** spectra.shape[1])
    odds *= off
    odds /= 1 + against * off.prod(axis=1, keepdims=True)
    odds *= squares
    squares += 1
    return np.divide(odds, squares, out=odds)


def wiener_factors(spectra: Floats) -> Floats:
    """The posterior mean's factor when each slab is as wide as this estimate of its coefficient."""
    squares = spectra**2
    return np.divide(squares, squares + 1, out=squares)


class Stacker:
    """The noisy planes, with what is known of their noise. ``indices`` are their places in ``noise``."""

    def __init__(self, planes: Sequence[Floats], noise: Noise, indices: Sequence[int], local: Floats | None) -> None:
        self.shape, self.local = planes[0].shape, local
        self.noisy = [self._padded(each) for each in planes]
        factor = 1.0 if noise.spectra is None else _SHARED_NOISE
        self.sds = {
            basis: [factor * noise.patch_sds(k, basis.functions) for k in indices] for basis in (_COSINES, _WAVELETS)
        }

    def _padded(self, plane: Floats) -> Floats:
        """Large enough to hold the deepest stack."""
        padding = [(0, max(2 * SIDE - side, 0)) for side in self.shape]
        return np.pad(plane, padding, "symmetric") if np.any(padding) else np.ascontiguousarray(plane)

    def _sds(self, plane: int, basis: Basis, found: Indices) -> Floats:
        if self.local is None:
            return self.sds[basis][plane]
        rows, columns = np.minimum((found[:, 0] + SIDE // 2) // 2, np.subtract(self.local.shape, 1)).T
        return self.sds[basis][plane] * self.local[rows, columns, None, None]

    def _shrunk(
        self, plane: int, found: Indices, stacks: Floats, basis: Basis, pilot: Floats | None
    ) -> tuple[Floats, Floats]:
        haar, sds = _haar(found.shape[1]), self._sds(plane, basis, found)
        spectra = haar @ _times(stacks, basis.forward)
        if pilot is None:
            factors = nested_factors(spectra / sds)
        else:
            factors = wiener_factors(haar @ _times(_stacks(pilot, found), basis.forward) / sds)
        factors[:, 0, 0] = 1  # the stack's mean is never shrunk
        # A stack that keeps little keeps little noise, so it counts for more.
        kept_noise = np.sum(np.einsum("nkf,nkf->nf", factors, factors) * sds.reshape(-1, SIDE**2) ** 2, axis=1)
        return _times(haar.T @ (factors * spectra), basis.inverse), 1 / kept_noise

    def first_pass(self, rough: Sequence[Floats], progress: Progress) -> list[Floats]:
        def shrink(plane: int, found: Indices) -> list[tuple[Floats, Floats]]:
            stacks = _stacks(self.noisy[plane], found)
            return [self._shrunk(plane, found, stacks, basis, None) for basis in (_COSINES, _WAVELETS)]

        return self._over_stacks(shrink, self._guide(rough[0], 0.6), progress, depth=16, stride=4, offset=0)

    def second_pass(self, rough: Sequence[Floats], progress: Progress) -> list[Floats]:
        pilots = [self._padded(each) for each in rough]

        def by_wiener(plane: int, found: Indices) -> list[tuple[Floats, Floats]]:
            return [self._shrunk(plane, found, _stacks(self.noisy[plane], found), _COSINES, pilots[plane])]

        def by_ridge(plane: int, found: Indices) -> list[tuple[Floats, Floats]]:
            sds = self._sds(plane, _COSINES, found)
            noisy, pilot = (
                _times(_stacks(each[plane], found), _COSINES.forward) / sds for each in (self.noisy, pilots)
            )
            pilot -= pilot.mean(axis=1, keepdims=True)
            gram = pilot @ pilot.swapaxes(1, 2)
            removed = noisy - noisy.mean(axis=1, keepdims=True)
            n_kept = solve_positive(gram, _RIDGE, removed)
            return [(_times((noisy - _RIDGE * removed) * sds, _COSINES.inverse), 1 / (1 + n_kept))]

        guide = self._guide(rough[0], 0.25)
        wiener = self._over_stacks(by_wiener, guide, lambda done: progress(0.6 * done), depth=32, stride=4, offset=2)
        pilots = [(old + self._padded(new)) / 2 for old, new in zip(pilots, wiener, strict=True)]
        guide = self._guide(wiener[0], 0.2)
        ridge = self._over_stacks(
            by_ridge, guide, lambda done: progress(0.6 + 0.4 * done), depth=64, stride=8, offset=1
        )
        return [(one + other) / 2 for one, other in zip(wiener, ridge, strict=True)]

    def _guide(self, estimate: Floats, share_noisy: float) -> Floats:
        """Matching on an estimate alone would pair up the patches whose noise it kept."""
        return share_noisy * self.noisy[0] + (1 - share_noisy) * self._padded(estimate)

    def _over_stacks(
        self, shrink: Shrinker, guide: Floats, progress: Progress, *, depth: int, stride: int, offset: int
    ) -> list[Floats]:
        """All the planes use the stacks that are found in ``guide``, starting from a grid of its patches."""
        lines = (np.unique(np.r_[0, offset : side - SIDE : stride, side - SIDE]) for side in guide.shape)
        corners = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1).reshape(-1, 2)
        sums: list[dict[int, Floats]] = [{} for _ in self.noisy]
        for start in range(0, len(corners), at_once := _PATCHES_AT_ONCE // depth):
            some = corners[start : start + at_once]
            find_similar(guide, some, found := np.empty((len(some), depth, 2), np.intp))
            for plane, by_version in enumerate(sums):
                for version, (stacks, precision) in enumerate(shrink(plane, found)):
                    if version not in by_version:
                        by_version[version] = np.zeros((2, *guide.shape), np.float32)
                    put_back(*by_version[version], stacks, precision, _WINDOW, found)
            progress((start + len(some)) / len(corners))
        means = (np.mean([total / weight for total, weight in each.values()], axis=0) for each in sums)
        return [each[: self.shape[0], : self.shape[1]] for each in means]


def _stacks(plane: Floats, found: Indices) -> Floats:
    cut_out(plane, found, stacks := np.empty((*found.shape[:2], SIDE**2), np.float32))
    return stacks


@cache
def _haar(size: int) -> Floats:
    if size == 1:
        return np.ones((1, 1), np.float32)
    halves = [np.kron(_haar(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])]
    return (np.vstack(halves) / np.sqrt(2)).astype(np.float32)
