"""What the pages compute, behind plain arguments that can stay the same while the insides change."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsecore.arrays import Floats, Seed
from sparsecore.experiments.background import SCENE_FRAMES, synthetic_scene
from sparsecore.experiments.denoising import attempt
from sparsecore.experiments.gallery import REACH, portrait
from sparsecore.experiments.patch_tasks import Patches, path_groups
from sparsecore.experiments.problems import CHAIN, Problem, Signal
from sparsecore.experiments.section4 import LEAST_REACH, Study
from sparsecore.experiments.structures import Structure
from sparsecore.experiments.tables import TABLES
from sparsecore.groups import Groups, match
from sparsecore.groups.matching import covering
from sparsecore.imaging.denoising import Recipe, noise_levels
from sparsecore.imaging.foreground import THRESHOLD, foreground, small_pair
from sparsecore.imaging.planes import Planes
from sparsecore.imaging.rules import SlabRule
from sparsecore.io.datasets import prepare
from sparsecore.priors.base import Prior
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.shrinkage.analysis import LARGEST_Y
from sparsecore.shrinkage.sampling import FULL


def signal_problem(
    groups: Groups | None = None,
    random_state: Seed = None,
    *,
    n_rows: int = 50,
    n_active: int = 2,
    noise_sd: float = 1.0,
    stray: float = 0.0,
    mislabelled: float = 0.0,
    correlation: float = 0.0,
) -> Problem:
    """§5.1, with ``X``, ``y``, ``coef`` and ``groups``. The last three arguments each break an assumption."""
    groups = CHAIN if groups is None else Groups(groups)
    groups = Groups(groups, covering(groups).incidence.n_variables)
    if not 1 <= n_active <= len(groups) or n_rows < 1:
        raise ValueError(f"n_active must be from 1 to {len(groups)}, and n_rows at least 1.")
    if not all(0 <= share <= 1 for share in (stray, mislabelled, correlation)):
        raise ValueError("stray, mislabelled and correlation must each be from 0 to 1.")
    return Signal(groups, n_rows, n_active, noise_sd, stray, mislabelled, correlation).draw(random_state)


def three_properties(
    prior: ContinuousPrior,
    y: Sequence[float],
    variables: Sequence[int] = (0, 1, 2),
    y_max: float = 20,
    random_state: int = 0,
) -> list[float]:
    """Section 4's explaining away, and the first variable's shrinkage at 1 and ``y_max`` with the others at ``y``."""
    if len(variables) != 3 or len(set(variables) & set(range(len(y)))) != 3:
        raise ValueError(f"variables must be three different positions in y, not {variables!r}.")
    if not (np.abs(y) <= LARGEST_Y).all() or not 0 < y_max <= LARGEST_Y:
        raise ValueError(f"y_max must be positive, and neither it nor y above {LARGEST_Y:,.0f} in size.")
    study = Study(
        prior, covering(prior.structure, len(y), exactly=True).incidence, tuple(variables), random_state, FULL
    )
    profiles = study.profiles(tuple(y), max(y_max, LEAST_REACH))
    return [float(each.value) for each in (study.explain_away().fall(), profiles.at(1), profiles.at(y_max))]


def synthetic_foreground(frame: int = SCENE_FRAMES // 2, threshold: float = THRESHOLD) -> Floats:
    """What differs from the background in one frame of the built-in scene, as 80 × 80."""
    if frame not in range(SCENE_FRAMES):
        raise ValueError(f"frame must be from 0 to {SCENE_FRAMES - 1}, not {frame!r}.")
    frames, background = synthetic_scene()
    return foreground(*small_pair(frames[frame], background), threshold)


def example_table(name: str) -> tuple[pd.DataFrame, pd.Series, Groups | None]:
    """X, y and the groups of a built-in table."""
    if name not in TABLES:
        raise ValueError(f"The built-in tables are {', '.join(map(repr, TABLES))}.")
    dataset = prepare(*TABLES[name]())
    return dataset.X, dataset.y, dataset.groups


def haar_tasks(image: ArrayLike, random_state: Seed = None) -> tuple[Floats, Floats, Groups]:
    """The clean and the noisy Haar coefficients of a grey image's 32 × 32 patches at σ = 20, and the path groups."""
    grey = np.asarray(image, dtype=float)
    if grey.ndim != 2 or min(grey.shape) < 32:
        raise ValueError("The image must be grey, and at least 32 pixels each way.")
    patches = Patches.of(grey, random_state)
    return patches.clean, patches.noisy, path_groups()


def shrinkage_profile(
    prior: Prior,
    y: ArrayLike,
    variable: int = 0,
    *,
    others: float | None = None,
    slab_var: float = 1.0,
    random_state: Seed = None,
) -> Floats:
    """One variable's E[β | y] at each y, with every other variable observed at ``others``, or not at all."""
    size, observed = covering(prior.structure, variable + 1).incidence.n_variables, np.asarray(y, dtype=float)
    if variable < 0 or not (np.abs(observed) <= REACH).all():
        raise ValueError(f"variable counts from 0, and y must be within ±{REACH:g}.")
    groups = Groups(prior.structure, size) if prior.structure else match(None, size).groups
    marginal = portrait(
        prior, Structure(groups, tuple(map(str, range(size)))), variable, others, slab_var, random_state
    )
    return observed - marginal.marginal.shrinkage(observed).value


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
) -> Floats:
    """Denoise with chosen ingredients; the defaults are the paper's.

    ``rates`` and ``slab_vars`` (in σ²) are for six levels, the finest first. Left out, they are learned.
    """
    if {len(rates), len(slab_vars)} not in ({0}, {6}) or n_shifts < 1:
        raise ValueError("Give six rates and six slab_vars, or neither, and at least one shift.")
    rule = SlabRule(tree, tuple(rates), tuple(slab_vars), graded)
    recipe = Recipe(rule, wavelet, n_shifts, similar_patches, second_pass)
    return attempt(np.asarray(image), noise_levels(Planes.of(image), sigma), recipe).image
