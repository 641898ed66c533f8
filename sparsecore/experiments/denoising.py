"""§5.5: shrinkage rules side by side on one noisy image."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import ceil

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from sparsecore.arrays import Callback, Floats, Seed
from sparsecore.imaging.channels import Channels
from sparsecore.imaging.denoising import needs_floats, noise_of
from sparsecore.imaging.noise import Noise
from sparsecore.imaging.recipes import NoisyPlane, Recipe, apply_recipe
from sparsecore.imaging.rules import Rule, SlabRule
from sparsecore.imaging.wavelets import LEVELS

GRAIN = 0.7  # pixels
_FEWEST_TREES = 16  # to learn from
WAVELETS = {"Haar (the paper's)": "haar", "Symlet 4": "sym4", "Symlet 8": "sym8"}


@dataclass(frozen=True)
class Ingredient:
    key: str
    label: str
    story: str
    added: Callable[[Recipe], Recipe]


def _graded(recipe: Recipe) -> Recipe:
    assert isinstance(recipe.rule, SlabRule)
    return replace(recipe, rule=replace(recipe.rule, graded=True))


INGREDIENTS = (
    Ingredient("graded", "Graded slabs", "Each coefficient's slab is as wide as its neighbours suggest.", _graded),
    Ingredient(
        "shifts", "Eight shifts", "Average over shifts of the wavelet grid, which hides its blocks.",
        partial(replace, n_shifts=8),
    ),
    Ingredient(
        "patches", "Similar patches", "Stack patches that look alike. One frequency across a stack is a group.",
        partial(replace, similar_patches=True),
    ),
    Ingredient(
        "second_pass", "Second pass", "Shrink stacks of similar patches with slabs taken from the result so far.",
        partial(replace, second_pass=True),
    ),
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class RecipeResult:
    """One rule's result. ``rule`` and ``inclusion`` are for the brightness plane, finest level first."""

    image: Floats
    rule: Rule
    inclusion: list[Floats]


def add_noise(clean: Floats, sigma: float, random_state: Seed) -> Floats:
    """As in the paper, the result is not clipped."""
    return clean + sigma * np.random.default_rng(random_state).standard_normal(clean.shape)


def add_grain(clean: Floats, sigma: float, random_state: Seed) -> Floats:
    """Like a camera's: white noise, blurred over about a pixel."""
    grain = gaussian_filter(np.random.default_rng(random_state).standard_normal(clean.shape), GRAIN, axes=(0, 1))
    return clean + sigma * grain / grain.std()


def count_photons(clean: Floats, peak: float, random_state: Seed) -> Floats:
    """White gets ``peak`` photons on average, and the counts are scaled back to grey levels."""
    return np.random.default_rng(random_state).poisson(clean * (peak / 255)) * (255 / peak)


def psnr(clean: Floats, estimate: Floats) -> float:
    """10 log10(255² / MSE); the paper's formula omits the 10."""
    return float(10 * np.log10(255**2 / np.mean((clean.astype(float) - estimate) ** 2)))


def ssim(clean: Floats, estimate: Floats) -> float:
    """Wang et al.'s index over 7 × 7 windows, as scikit-image defines it but several times quicker."""
    x, y = clean.astype(np.float32), estimate.astype(np.float32)
    mean_x, mean_y = _window_means(x), _window_means(y)
    product, squares = mean_x * mean_y, mean_x**2 + mean_y**2
    # Sample variances, from 49 pixels.
    covariance, variances = 49 / 48 * (_window_means(x * y) - product), 49 / 48 * (_window_means(x**2 + y**2) - squares)
    dim, flat = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    return float(np.mean((2 * product + dim) * (2 * covariance + flat) / ((squares + dim) * (variances + flat))))


def _window_means(image: Floats) -> Floats:
    for _ in range(2):
        pairs = image[:-1] + image[1:]
        image = (pairs[:-5] + pairs[2:-3] + pairs[4:-1] + image[6:]).swapaxes(0, 1)
    return image / 49


def fixed_rule(*, tree: bool, rate: float, slab_sd: float, growth: float) -> SlabRule:
    """One rate for all levels, and a slab that is ``growth`` times wider at each coarser one."""
    return SlabRule(tree, (rate,) * LEVELS, tuple((slab_sd * growth**level) ** 2 for level in range(LEVELS)))


def with_ingredients(recipe: Recipe, ingredients: Sequence[Ingredient]) -> Recipe:
    return reduce(lambda so_far, each: each.added(so_far), ingredients, recipe)


def steps_towards(recipe: Recipe) -> dict[str, Recipe]:
    """From the paper's setting to this recipe, adding one ingredient at a time."""
    assert isinstance(recipe.rule, SlabRule)
    so_far = Recipe(replace(recipe.rule, graded=False))
    steps = {"Set cover on the Haar tree": so_far}
    if recipe.wavelet != so_far.wavelet:
        steps["+ a smoother wavelet"] = so_far = replace(so_far, wavelet=recipe.wavelet)
    for each in INGREDIENTS:
        if each.added(recipe) == recipe:
            steps[f"+ {each.label.lower()}"] = so_far = each.added(so_far)
    return steps


def brightness_details(noisy: Floats, noise: Noise, wavelet: str) -> list[Floats]:
    """The coefficients that a rule learns from, in units of the noise."""
    channels = Channels.of(noisy)
    if channels.is_signal:
        raise ValueError("An image of one row or column has no quad-tree; denoise it as a signal.")
    if not (planes := NoisyPlane.each_of(channels.values, noise)):
        raise ValueError("No noise was found in this image; set its level by hand to denoise it anyway.")
    return planes[0].tree(wavelet).details


def _a_quarter_of(details: list[Floats]) -> list[Floats]:
    """Every fourth tree, along diagonals so that all parts of the image have a say. They are stacked in one column."""
    _, n_rows, n_columns = details[0].shape
    rows, columns = np.nonzero(np.add.outer(np.arange(n_rows), np.arange(n_columns)) % 4 == 0)
    if len(rows) < _FEWEST_TREES:
        return details
    trees = (each.reshape(3, n_rows, 2**depth, n_columns, 2**depth) for depth, each in enumerate(details))
    return [each.swapaxes(2, 3)[:, rows, columns].reshape(3, -1, each.shape[-1]) for each in trees]


def run_recipe(
    noisy: Floats, noise: Noise, recipe: Recipe, tick: Callback = lambda: None, *, is_draft: bool = False
) -> RecipeResult:
    """A draft learns its hyperparameters from a part of the image."""
    channels, details = Channels.of(noisy), brightness_details(noisy, noise, recipe.wavelet)
    fitted = recipe.rule.fitted(_a_quarter_of(details) if is_draft else details)
    recipe = replace(recipe, rule=fitted) if len(noise.sigmas) == 1 else recipe
    estimate = apply_recipe(channels.values, noise, recipe, lambda _: tick())
    image = channels.like_original(estimate, as_floats=needs_floats(channels, noise))
    maps = []
    for level, on in enumerate(reversed(fitted.inclusion(details)), 1):
        rows, columns = (ceil(side / 2**level) for side in noisy.shape[:2])
        maps.append(on[:, :rows, :columns].mean(axis=0))
    return RecipeResult(image, fitted, maps)


def denoise_with(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    wavelet: str = "haar",
    tree: bool = True,
    graded: bool = False,
    n_shifts: int = 1,
    similar_patches: bool = False,
    second_pass: bool = False,
    rates: Sequence[float] = (),
    slab_vars: Sequence[float] = (),
    noise: str = "white",
) -> Floats:
    """Denoise an image with chosen ingredients. The defaults are §5.5 of the set cover paper.

    Parameters
    ----------
    image : array-like of shape (rows, columns) or (rows, columns, channels)
        The noisy image.
    sigma : float or None, default=None
        The standard deviation of the noise, in the image's own units. None estimates it.
    wavelet : str, default="haar"
        The wavelet, such as "haar", "sym4" or "sym8".
    tree : bool, default=True
        Whether a coefficient can be on only if its parent is. False gives spike and slab.
    graded : bool, default=False
        Whether each coefficient's slab is as wide as its neighbours suggest.
    n_shifts : int, default=1
        How many shifts of the wavelet grid to average over.
    similar_patches : bool, default=False
        Whether to stack patches that look alike, and shrink each frequency across a stack as one group.
    second_pass : bool, default=False
        Whether to shrink stacks of similar patches again, with slabs taken from the result so far.
    rates, slab_vars : sequence of six float, default=()
        P(on), and the slab's variance in units of σ², for each level from the finest. Left out, they are learned.
    noise : str, default="white"
        The model of the noise, as for `sparsecore.denoise`.

    Returns
    -------
    ndarray
        The denoised image, in the shape and type of ``image``.
    """
    if {len(rates), len(slab_vars)} not in ({0}, {6}) or n_shifts < 1:
        raise ValueError("Give six rates and six slab_vars, or neither, and at least one shift.")
    rule = SlabRule(tree, tuple(rates), tuple(slab_vars), graded)
    recipe = Recipe(rule, wavelet, n_shifts, similar_patches, second_pass)
    return run_recipe(np.asarray(image), noise_of(Channels.of(image), sigma, noise), recipe).image
