"""Image denoising with the set cover prior on the wavelet quad-tree (section 5.5 of the paper).

The model is y = x + σε with white Gaussian ε. An orthonormal wavelet transform keeps the noise white, so each
coefficient is one observation of its own signal. Each plane of the image is therefore divided by σ, transformed
(``wavelets``), shrunk to its posterior mean (``rules``) and transformed back. That estimate may then be refined
over stacks of similar patches (``patches``).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from sparsecore.arrays import Floats
from sparsecore.imaging.planes import Planes
from sparsecore.imaging.rules import Rule, SlabRule
from sparsecore.imaging.wavelets import QuadTree, noise_level
from sparsecore.pickling import PickledByPublicName

Progress = Callable[[float], object]

_PASS_COST = 10  # of one pass over similar patches, in wavelet trees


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


@dataclass(frozen=True, eq=False)
class Denoised(PickledByPublicName):
    """The result of `denoise`.

    Attributes
    ----------
    image : ndarray
        The denoised image, with the shape and type of the input.
    sigma : float
        The noise's standard deviation in the image's own units, as given or as estimated.
    """

    image: Floats
    sigma: float


def denoise(
    image: ArrayLike, sigma: float | None = None, quality: str = "fast", *, progress: Progress | None = None
) -> Denoised:
    """Remove white Gaussian noise from a grey or colour image.

    Parameters
    ----------
    image : array-like of shape (rows, columns) or (rows, columns, channels)
        Integers or floats, with 1 to 4 channels. The last of 2 or 4 channels is alpha, which is left as it is.
    sigma : float, optional
        The noise's standard deviation, in the image's own units. By default it is estimated.
    quality : {"fast", "best"}, default "fast"
        "fast" shrinks one tree of wavelet coefficients. "best" goes on to pool similar patches, which is slower.
    progress : callable, optional
        Called with the fraction of the work that is done. Raise an exception from it to stop.

    Returns
    -------
    Denoised
        The image in its original shape and type, and the noise level. Integers are rounded and clipped to the range
        of their type. Floats are not clipped.

    Raises
    ------
    ValueError
        If the image has another shape or missing pixels, or if ``sigma`` or ``quality`` is not valid.

    Examples
    --------
    >>> import numpy as np
    >>> import sparsecore as sc
    >>> clean = np.add.outer(np.arange(64.0), np.arange(64.0))
    >>> noisy = clean + 5 * np.random.default_rng(0).normal(size=clean.shape)
    >>> result = sc.denoise(noisy)
    >>> round(result.sigma), bool(np.std(result.image - clean) < 2.5)
    (5, True)
    """
    if quality not in QUALITIES:
        raise ValueError(f"quality must be 'fast' or 'best', not {quality!r}.")
    planes = Planes.of(image)
    sigmas = noise_levels(planes, sigma)
    result = apply_recipe(planes, sigmas, QUALITIES[quality], progress)
    return Denoised(result, overall(sigmas) if sigma is None else float(sigma))


def noise_levels(planes: Planes, sigma: float | None = None) -> tuple[float, ...]:
    """σ for each plane. Estimates are separate, as cameras and JPEG leave less noise in colour than in brightness."""
    if sigma is None:
        return tuple(noise_level(plane) for plane in planes.planes)
    if not isinstance(sigma, Real) or not 0 <= float(sigma) < np.inf:
        raise ValueError(f"sigma must be a number from 0 up, in the image's own units, not {sigma!r}.")
    return (float(sigma),) * len(planes.planes)


def overall(sigmas: Sequence[float]) -> float:
    """The noise's standard deviation in one channel of one pixel, from that of each plane."""
    return float(np.sqrt(np.mean(np.square(sigmas))))


def apply_recipe(planes: Planes, sigmas: Sequence[float], recipe: Recipe, progress: Progress | None = None) -> Floats:
    """The denoised image. A plane with no noise is left as it is."""
    results = list(planes.planes)
    noisy = [k for k, sigma in enumerate(sigmas) if not is_noiseless(results[k], sigma)]
    passes = [name for name in ("similar_patches", "second_pass") if getattr(recipe, name) and noisy]
    costs = [recipe.n_shifts] * len(noisy) + [_PASS_COST * len(noisy)] * len(passes)

    def report(stage: int, fraction: float) -> None:
        if progress:
            progress((sum(costs[:stage]) + fraction * costs[stage]) / sum(costs))

    estimates = [
        _on_the_tree(in_noise_units(results[k], sigmas[k]), recipe, partial(report, stage))
        for stage, k in enumerate(noisy)
    ]
    for stage, name in enumerate(passes, len(noisy)):
        from sparsecore.imaging import patches  # numba takes a second to load

        refine = patches.first_pass if name == "similar_patches" else patches.second_pass
        estimates = refine([in_noise_units(results[k], sigmas[k]) for k in noisy], estimates, partial(report, stage))
    for k in noisy:
        results[k] = estimates.pop(0).astype(planes.planes.dtype) * sigmas[k] + results[k].mean()
    if progress:
        progress(1.0)
    return planes.image(results)


def _on_the_tree(plane: Floats, recipe: Recipe, progress: Progress) -> Floats:
    """The mean of the rule's estimates over shifts of the wavelet grid."""
    total, rule = np.zeros_like(plane), recipe.rule
    for shift in range(recipe.n_shifts):
        tree = QuadTree.of(plane, recipe.wavelet, (shift, (3 * shift + shift // 2) % 8))
        progress((shift + 0.4) / recipe.n_shifts)
        rule = rule.fitted(tree.details)
        details = rule.shrink(tree.details)
        progress((shift + 0.7) / recipe.n_shifts)
        total += tree.plane(details)
        progress((shift + 1) / recipe.n_shifts)
    return total / recipe.n_shifts


def in_noise_units(plane: Floats, sigma: float) -> Floats:
    """Centred, so that single precision is enough."""
    return ((plane - plane.mean()) / sigma).astype(np.float32, order="C")


def is_noiseless(plane: Floats, sigma: float) -> bool:
    """Whether the noise is down at the size of rounding errors."""
    return bool(sigma <= max(1e-6 * np.ptp(plane), 1e-9 * np.abs(plane).max()))
