"""Image denoising with the set cover prior on the wavelet quad-tree (section 5.5 of the paper).

The paper's model is y = x + σε with white Gaussian ε. An orthonormal wavelet transform keeps the noise white, so each
coefficient is one observation of its own signal. Under any other ``Noise``, each coefficient is divided by its own
standard deviation, and their correlation is ignored. So each plane is transformed (``wavelets``), shrunk to its
posterior mean (``rules``) and transformed back. That may then be refined over stacks of similar patches (``patches``).
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter

from sparsecore.arrays import Floats, Progress
from sparsecore.imaging.noise import Noise
from sparsecore.imaging.rules import Rule, SlabRule
from sparsecore.imaging.wavelets import QuadTree

_PASS_COST = 10  # of one pass over similar patches, in wavelet trees
_N_THREADS, _WORTH_THREADS = 2, 1_000_000  # pixels; each thread holds several copies of a plane
_BEYOND_A_PATCH = 4.0  # the width of a Gaussian blur, in pixels
# Under correlated noise the coefficients err together, and a camera has already smoothed some of the picture away.
_SHARED_ERRORS = 1.4


@dataclass(frozen=True)
class Recipe:
    """The ingredients of a denoiser. The defaults are the paper's."""

    rule: Rule = field(default_factory=SlabRule)
    wavelet: str = "haar"
    n_shifts: int = 1
    similar_patches: bool = False
    second_pass: bool = False


_FAST = Recipe(SlabRule(graded=True), "sym8")
QUALITIES = {"fast": _FAST, "best": replace(_FAST, similar_patches=True, second_pass=True)}


def recipe_for(quality: str, noise: Noise) -> Recipe:
    """Real noise is gathered at coarser scales, where the grid of one tree would show."""
    return QUALITIES[quality] if noise.kind == "white" else replace(QUALITIES[quality], wavelet="sym4", n_shifts=3)


@dataclass(frozen=True, eq=False)
class NoisyPlane:
    """``values`` are centred and in units of the noise, so that single precision is enough."""

    values: Floats
    unit: float
    noise: Noise
    index: int
    local_factor: Floats | None

    @classmethod
    def each_of(cls, values: Floats, noise: Noise) -> list[NoisyPlane]:
        """A plane with no noise is left out."""
        planes, found = noise.planes(values), []
        local_factor = noise.local_factor(planes[0])
        for index, (plane, sigma) in enumerate(zip(planes, noise.sigmas, strict=True)):
            if not is_noiseless(plane, sigma):
                plane -= plane.mean()
                plane /= (unit := sigma * noise.margin)
                found.append(cls(plane.astype(np.float32, copy=False), unit, noise, index, local_factor))
        return found

    def tree(self, wavelet: str, shift: int = 0) -> QuadTree:
        """With each detail divided by its own noise."""
        tree = QuadTree.of(self.values, wavelet, (shift, (3 * shift + shift // 2) % 8))
        self.scale(tree.details, wavelet, -1)
        return tree

    def scale(self, levels: list[Floats], wavelet: str, power: int) -> list[Floats]:
        """Multiply each detail, in place, by this power of its noise's standard deviation."""
        for level, details in enumerate(reversed(levels), 1):
            if self.noise.spectra is not None:
                details *= self.noise.band_sds(self.index, wavelet, level) ** power
            if (local := self.local_factor) is not None:
                middles = ((np.arange(side) + 0.5) * 2 ** (level - 1) for side in details.shape[1:])
                rows, columns = (
                    np.minimum(at, side - 1).astype(int) for at, side in zip(middles, local.shape, strict=True)
                )
                details *= local[rows][:, columns] ** power
        return levels


def apply_recipe(values: Floats, noise: Noise, recipe: Recipe, progress: Progress) -> Floats:
    """The denoised channels."""
    planes = NoisyPlane.each_of(values, noise)
    passes = [name for name in ("similar_patches", "second_pass") if getattr(recipe, name) and planes]
    costs = [recipe.n_shifts] + [_PASS_COST] * len(passes)

    def report(stage: int, fraction: float) -> None:
        progress((sum(costs[:stage]) + fraction * costs[stage]) / sum(costs))

    estimates = on_trees = _on_trees(planes, recipe, partial(report, 0))
    for stage, name in enumerate(passes, 1):
        from sparsecore.imaging.patches import Stacker  # numba takes a second to load

        noisy, indices = [each.values for each in planes], [each.index for each in planes]
        stacker = Stacker(noisy, noise, indices, planes[0].local_factor)
        refine = stacker.first_pass if name == "similar_patches" else stacker.second_pass
        estimates = refine(estimates, partial(report, stage))
        if noise.spectra is not None:
            # A patch cannot see noise that is wider than itself, so the coarse scales come from the tree.
            estimates = [
                new + gaussian_filter(old - new, _BEYOND_A_PATCH) for new, old in zip(estimates, on_trees, strict=True)
            ]
    removed = np.zeros((len(noise.sigmas), *values.shape[1:]), np.float32)
    for plane in planes:
        removed[plane.index] = (plane.values - estimates.pop(0)) * plane.unit
    progress(1.0)
    return noise.without(removed, values) if planes else values


def _on_trees(planes: list[NoisyPlane], recipe: Recipe, progress: Progress) -> list[Floats]:
    """For each plane, the mean of the rule's estimates over shifts of the grid. The first shift fits the rule."""
    totals, rules = [np.zeros_like(each.values) for each in planes], [recipe.rule] * len(planes)

    def estimate(job: tuple[int, int]) -> Floats:
        shift, k = job
        tree = planes[k].tree(recipe.wavelet, shift)
        rules[k] = rules[k].fitted(tree.details)
        tree.details[:] = rules[k].shrink(tree.details)
        return tree.plane(planes[k].scale(tree.details, recipe.wavelet, 1))

    jobs = list(np.ndindex(recipe.n_shifts, len(planes)))
    with ThreadPoolExecutor(_N_THREADS) as pool, ExitStack() as leaving:
        leaving.callback(pool.shutdown, cancel_futures=True)  # if progress raises, to stop the work
        run = pool.map if planes and planes[0].values.size > _WORTH_THREADS else map
        for batch in jobs[: len(planes)], jobs[len(planes) :]:
            for (shift, k), found in zip(batch, run(estimate, batch), strict=True):
                totals[k] += found
                progress((shift * len(planes) + k + 1) / len(jobs))
    return [np.divide(total, recipe.n_shifts, out=total) for total in totals]


def posterior_variances(values: Floats, noise: Noise) -> Floats:
    """Of each pixel in each plane, under the tree prior with graded slabs."""
    variances, wavelet = np.zeros((len(noise.sigmas), *values.shape[1:]), np.float32), "sym4"
    for plane in NoisyPlane.each_of(values, noise):
        tree = plane.tree(wavelet)
        by_level = SlabRule(graded=True).fitted(tree.details).variances(tree.details)
        coarsest = float(np.mean(noise.band_sds(plane.index, wavelet, len(by_level)) ** 2))
        unit = plane.unit * (1 if noise.spectra is None else _SHARED_ERRORS)
        variances[plane.index] = unit**2 * tree.variances(plane.scale(by_level, wavelet, 2), coarsest)
    return variances


def is_noiseless(plane: Floats, sigma: float) -> bool:
    """Whether the noise is down at the size of rounding errors."""
    return bool(sigma <= max(1e-6 * np.ptp(plane), 1e-9 * np.abs(plane).max()))
