"""Image denoising with the set cover prior on the wavelet quad-tree (section 5.5 of the paper).

The paper's model is y = x + σε with white Gaussian ε. An orthonormal wavelet transform keeps the noise white, so each
coefficient is one observation of its own signal. Under any other ``Noise``, each coefficient is divided by its own
standard deviation, and their correlation is ignored. So each plane is transformed (``wavelets``), shrunk to its
posterior mean (``rules``) and transformed back. That may then be refined over stacks of similar patches (``patches``).
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter

from sparsecore.arrays import Floats
from sparsecore.imaging.noise import Noise
from sparsecore.imaging.rules import Rule, SlabRule
from sparsecore.imaging.wavelets import QuadTree

Progress = Callable[[float], object]

_PASS_COST = 10  # of one pass over similar patches, in wavelet trees
_BEYOND_A_PATCH = 4.0  # the width of a Gaussian blur, in pixels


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

    def tree(self, wavelet: str, shift: int = 0) -> tuple[QuadTree, list[Floats]]:
        """The tree with each detail divided by its own noise, and those divisors."""
        tree, sds = QuadTree.of(self.values, wavelet, (shift, (3 * shift + shift // 2) % 8)), []
        for level, details in zip(range(len(tree.details), 0, -1), tree.details, strict=True):
            sds.append(self.noise.band_sds(self.index, wavelet, level))
            if (local := self.local_factor) is not None:
                middles = ((np.arange(side) + 0.5) * 2 ** (level - 1) for side in details.shape[1:])
                rows, columns = (
                    np.minimum(at, side - 1).astype(int) for at, side in zip(middles, local.shape, strict=True)
                )
                sds[-1] = sds[-1] * local[rows][:, columns]
            details /= sds[-1]
        return tree, sds


def apply_recipe(values: Floats, noise: Noise, recipe: Recipe, progress: Progress | None = None) -> Floats:
    """The denoised channels."""
    planes = NoisyPlane.each_of(values, noise)
    passes = [name for name in ("similar_patches", "second_pass") if getattr(recipe, name) and planes]
    costs = [recipe.n_shifts] * len(planes) + [_PASS_COST * len(planes)] * len(passes)

    def report(stage: int, fraction: float) -> None:
        if progress:
            progress((sum(costs[:stage]) + fraction * costs[stage]) / sum(costs))

    estimates = on_trees = [_on_the_tree(plane, recipe, partial(report, stage)) for stage, plane in enumerate(planes)]
    for stage, name in enumerate(passes, len(planes)):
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
    if progress:
        progress(1.0)
    return noise.without(removed, values) if planes else values


def _on_the_tree(plane: NoisyPlane, recipe: Recipe, progress: Progress) -> Floats:
    """The mean of the rule's estimates over shifts of the wavelet grid."""
    total, rule = np.zeros_like(plane.values), recipe.rule
    for shift in range(recipe.n_shifts):
        tree, sds = plane.tree(recipe.wavelet, shift)
        progress((shift + 0.4) / recipe.n_shifts)
        rule = rule.fitted(tree.details)
        details = [level * sd for level, sd in zip(rule.shrink(tree.details), sds, strict=True)]
        progress((shift + 0.7) / recipe.n_shifts)
        total += tree.plane(details)
        progress((shift + 1) / recipe.n_shifts)
    return total / recipe.n_shifts


def posterior_variances(values: Floats, noise: Noise) -> Floats:
    """Of each pixel in each plane, under the tree prior with graded slabs."""
    variances, wavelet = np.zeros((len(noise.sigmas), *values.shape[1:]), np.float32), "sym4"
    for plane in NoisyPlane.each_of(values, noise):
        tree, sds = plane.tree(wavelet)
        by_level = SlabRule(graded=True).fitted(tree.details).variances(tree.details)
        details = [level * sd**2 for level, sd in zip(by_level, sds, strict=True)]
        variances[plane.index] = plane.unit**2 * tree.variances(details, float(np.mean(sds[0] ** 2)))
    return variances


def is_noiseless(plane: Floats, sigma: float) -> bool:
    """Whether the noise is down at the size of rounding errors."""
    return bool(sigma <= max(1e-6 * np.ptp(plane), 1e-9 * np.abs(plane).max()))
