"""The talk's image study: each 32 × 32 patch is a task, and its Haar coefficients are the variables."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from sparsecore.arrays import Callback, Floats, Seed
from sparsecore.experiments.denoising import add_noise
from sparsecore.experiments.many_tasks import Learner, Watch
from sparsecore.experiments.search import minimise
from sparsecore.experiments.tree_methods import TREE_METHODS
from sparsecore.groups import Groups
from sparsecore.imaging.rival_rules import root_paths
from sparsecore.structure.result import LearnedStructure

SIDE, STRIDE, SIGMA = 32, 16, 20.0
SHAPES = [(3, 2**level, 2**level) for level in range(5)]
RIVALS = {"Tree-ℓ2": TREE_METHODS["GLasso"], "Lasso": TREE_METHODS["Lasso"]}
# The error settles long before the last of two thousand weights does.
TOL = 0.01


@cache
def path_groups() -> Groups:
    """Every coefficient alone, then every path from the root, which is the patch's mean and comes first."""
    paths = [[0, *(1 + path).tolist()] for path in root_paths(SHAPES)]
    return Groups([*([i] for i in range(SIDE**2)), *paths], SIDE**2)


def haar_patches(image: Floats) -> Floats:
    """(patches, coefficients), from the coarsest level to the finest."""
    patches = sliding_window_view(image, (SIDE, SIDE))[::STRIDE, ::STRIDE].reshape(-1, SIDE, SIDE)
    mean, *levels = pywt.wavedec2(patches, "haar")
    return np.hstack([each.reshape(len(patches), -1) for each in (mean, *(np.stack(bands, 1) for bands in levels))])


def levels_of(coef: Floats) -> list[Floats]:
    """The details of all the patches, one below the other, as a rule on the quad-tree takes them."""
    parts = np.split(coef, 4 ** np.arange(5), axis=1)[1:]
    return [
        part.reshape(-1, *shape).swapaxes(0, 1).reshape(3, -1, shape[2])
        for part, shape in zip(parts, SHAPES, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Patches:
    clean: Floats
    noisy: Floats

    @classmethod
    def of(cls, image: Floats, seed: Seed) -> Patches:
        return cls(haar_patches(image), haar_patches(add_noise(image, SIGMA, seed)))

    def learn(self, learner: Learner, model: str, seed: int, watch: Watch = None) -> LearnedStructure:
        return learner.fit(model, self.noisy, path_groups(), SIGMA**2, seed, watch, tol=TOL)

    def error(self, fit: LearnedStructure) -> float:
        """The mean squared error per pixel."""
        return float(np.mean((fit.coef - self.clean) ** 2))

    def rival_error(self, name: str, values: dict[str, float]) -> float:
        """The patch's mean is not penalised."""
        shrunk = RIVALS[name].build(**values).shrink(levels_of(self.noisy / SIGMA))
        levels = zip(shrunk, levels_of(self.clean), strict=True)
        misfit = sum(np.sum((SIGMA * estimate - truth) ** 2) for estimate, truth in levels)
        return float(misfit + np.sum((self.noisy[:, 0] - self.clean[:, 0]) ** 2)) / self.clean.size

    def tuned_rival(self, name: str, tick: Callback = lambda: None) -> dict[str, float]:
        parameters = RIVALS[name].parameters
        return minimise(lambda values: self.rival_error(name, dict(values)), parameters, 15 * len(parameters), tick)


def relevance(fit: LearnedStructure) -> tuple[Floats, Floats]:
    """Each coefficient's variance from its singleton, and from the larger groups that it is in."""
    alone, shared = np.zeros((2, fit.coef.shape[1]))
    for group, variance in zip(fit.groups, fit.signal_var, strict=True):
        (alone if len(group) == 1 else shared)[list(group)] += variance / len(group)
    return alone, shared


def as_pyramid(values: Floats) -> Floats:
    """One value per coefficient, laid out with the root in the top left corner and finer levels further out."""
    return pywt.coeffs_to_array([values[:1, None], *map(tuple, levels_of(values[None]))])[0]


def haar_tasks(image: ArrayLike, random_state: Seed = None) -> tuple[Floats, Floats, Groups]:
    """Turn an image into tasks for ``learn_structure``: one for each 32 × 32 patch.

    Patches are taken every 16 pixels, and a patch's variables are its 1,024 Haar wavelet coefficients.

    Parameters
    ----------
    image : array-like of shape (rows, columns)
        A grey image with levels from 0 to 255, at least 32 pixels each way.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the noise.

    Returns
    -------
    clean : ndarray of shape (n_patches, 1024)
        The coefficients of each patch, from the coarsest level to the finest.
    noisy : ndarray of shape (n_patches, 1024)
        The same after noise of σ = 20 is added to the image.
    groups : Groups
        Every coefficient alone, then every path from the root of the wavelet tree.
    """
    grey = np.asarray(image, dtype=float)
    if grey.ndim != 2 or min(grey.shape) < 32:
        raise ValueError("The image must be grey, and at least 32 pixels each way.")
    patches = Patches.of(grey, random_state)
    return patches.clean, patches.noisy, path_groups()
