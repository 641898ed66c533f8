"""What the pages compute, behind plain arguments that can stay the same while the insides change."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsecore.arrays import Floats, Seed
from sparsecore.experiments.background import SCENE_FRAMES, synthetic_scene
from sparsecore.experiments.denoising import run_recipe
from sparsecore.experiments.marginals import REACH, marginal_prior
from sparsecore.experiments.patch_tasks import Patches, path_groups
from sparsecore.experiments.problems import CHAIN, Problem, Signal
from sparsecore.experiments.section4 import LEAST_REACH, Study
from sparsecore.experiments.structures import Structure
from sparsecore.experiments.tables import TABLES
from sparsecore.groups import Groups, match
from sparsecore.groups.matching import covering
from sparsecore.imaging.channels import Channels
from sparsecore.imaging.denoising import noise_of
from sparsecore.imaging.foreground import THRESHOLD, foreground, small_pair
from sparsecore.imaging.recipes import Recipe
from sparsecore.imaging.rules import SlabRule
from sparsecore.priors.base import Prior
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.shrinkage.analysis import LARGEST_Y
from sparsecore.shrinkage.sampling import FOR_PICTURES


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
    """Draw the problem of §5.1 of the set cover paper: a signal that fills a few groups.

    The last three arguments each break one assumption of the structured priors.

    Parameters
    ----------
    groups : Groups, list of lists or None, default=None
        Groups of positions. By default, the paper's chain of ten groups of ten, on 82 variables.
    random_state : int, Generator, RandomState or None, default=None
        The seed.
    n_rows : int, default=50
        The number of measurements.
    n_active : int, default=2
        How many groups are on. They are consecutive, and near the middle.
    noise_sd : float, default=1.0
        The standard deviation of the noise.
    stray : float, default=0.0
        The share of the active variables that move to random places outside their groups.
    mislabelled : float, default=0.0
        The share of the variables that swap places in the groups that the problem reports.
    correlation : float, default=0.0
        The correlation between neighbouring columns of X.

    Returns
    -------
    Problem
        With ``X``, ``y``, ``coef``, ``groups`` and ``error(estimate)``.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import experiments
    >>> problem = experiments.signal_problem(random_state=0)
    >>> model = sc.SparseRegressor(sc.SetCover(problem.groups), method="ep").fit(problem.X, problem.y)
    >>> problem.error(model.coef_) < 0.3
    True
    """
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
    """Measure the three properties by which Section 4 of the set cover paper compares priors.

    Where the groups form loops the numbers are sampled, from the same samples as the app's Section 4 page.

    Parameters
    ----------
    prior : continuous prior
        Such as ``ContinuousSetCover(groups)``.
    y : sequence of float
        An observation of every variable, at unit noise. The first of ``variables`` moves, and the others stay here.
    variables : sequence of three int, default=(0, 1, 2)
        The positions of the variables whose shrinkage factors are κ1, κ2 and κ3.
    y_max : float, default=20
        The observation that counts as a large signal.
    random_state : int, default=0
        The seed, where sampling is needed.

    Returns
    -------
    list of three float
        Explaining away: how far E[κ3] falls as κ1 goes from 0.1 to 0.9, at κ2 = 0.8. Noise removed: the first
        variable's y − E[β | y] at y = 1. Signal lost: the same at ``y_max``.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import experiments
    >>> numbers = experiments.three_properties(sc.ContinuousSetCover([[0, 1], [1, 2]]), y=[1, 1, 1])
    >>> [round(each, 2) for each in numbers]
    [0.07, 0.69, 0.1]
    """
    if len(variables) != 3 or len(set(variables) & set(range(len(y)))) != 3:
        raise ValueError(f"variables must be three different positions in y, not {variables!r}.")
    if not (np.abs(y) <= LARGEST_Y).all() or not 0 < y_max <= LARGEST_Y:
        raise ValueError(f"y_max must be positive, and neither it nor y above {LARGEST_Y:,.0f} in size.")
    incidence = covering(prior.structure, len(y), exactly=True).incidence
    study = Study(prior, incidence, tuple(variables), random_state, FOR_PICTURES)
    profiles = study.profiles(tuple(y), max(y_max, LEAST_REACH))
    return [float(each.value) for each in (study.explain_away().fall(), profiles.at(1), profiles.at(y_max))]


def synthetic_foreground(frame: int = SCENE_FRAMES // 2, threshold: float = THRESHOLD) -> Floats:
    """The foreground of the built-in scene, in which a horse crosses a wall as a coin rolls back.

    Parameters
    ----------
    frame : int, default=15
        Which frame, from 0 to 29.
    threshold : float, default=0.08
        The smallest change that counts, where white is 1.

    Returns
    -------
    ndarray of shape (80, 80)
        The frame minus the background, and zero where the change is too small. Pass it to :func:`foreground_problem`.
    """
    if frame not in range(SCENE_FRAMES):
        raise ValueError(f"frame must be from 0 to {SCENE_FRAMES - 1}, not {frame!r}.")
    frames, background = synthetic_scene()
    return foreground(*small_pair(frames[frame], background), threshold)


def example_table(name: str) -> tuple[pd.DataFrame, pd.Series, Groups | None]:
    """Load a built-in table, as the app's Your data page fits it.

    Parameters
    ----------
    name : {"Synthetic chain", "Diabetes", "Breast cancer"}
        The first is a draw of §5.1's problem, and the others come with scikit-learn.

    Returns
    -------
    X : DataFrame
        The predictors.
    y : Series
        The target. For "Breast cancer" it has two classes.
    groups : Groups
        Groups of the columns of X.

    Examples
    --------
    >>> from sparsecore import experiments
    >>> X, y, groups = experiments.example_table("Diabetes")
    >>> X.shape
    (442, 10)
    """
    if name not in TABLES:
        raise ValueError(f"The built-in tables are {', '.join(map(repr, TABLES))}.")
    dataset = TABLES[name]()
    return dataset.X, dataset.y, dataset.groups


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


def shrinkage_profile(
    prior: Prior,
    y: ArrayLike,
    variable: int = 0,
    *,
    others: float | None = None,
    slab_var: float = 1.0,
    random_state: Seed = None,
) -> Floats:
    """One variable's posterior mean as its own observation moves, at unit noise.

    Parameters
    ----------
    prior : prior
        Any prior. A binary one needs values for its hyperparameters.
    y : array-like
        Observations of the variable, each within ±30.
    variable : int, default=0
        The variable's position.
    others : float or None, default=None
        The value at which every other variable is observed. None leaves them unobserved.
    slab_var : float, default=1.0
        Under a binary prior, the variance of a coefficient that is on.
    random_state : int, Generator, RandomState or None, default=None
        The seed, where sampling is needed.

    Returns
    -------
    ndarray, shaped like y
        E[β | y] at each observation.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import experiments
    >>> experiments.shrinkage_profile(sc.SpikeSlab(0.2), [1, 10], slab_var=4).round(2).tolist()
    [0.11, 8.0]
    """
    size, observed = covering(prior.structure, variable + 1).incidence.n_variables, np.asarray(y, dtype=float)
    if variable < 0 or not (np.abs(observed) <= REACH).all():
        raise ValueError(f"variable counts from 0, and y must be within ±{REACH:g}.")
    groups = Groups(prior.structure, size) if prior.structure else match(None, size).groups
    structure = Structure(groups, tuple(map(str, range(size))))
    marginal = marginal_prior(prior, structure, variable, others, slab_var, random_state).marginal
    return observed - marginal.shrinkage(observed).value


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
