"""The talk's synthetic studies: tasks drawn from known weights, and the four models that learn them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sparsecore.arrays import Callback, Floats, Seed
from sparsecore.caveats import collected
from sparsecore.groups import Groups
from sparsecore.groups.matching import covering
from sparsecore.structure.learning import learn_structure
from sparsecore.structure.result import LearnedStructure
from sparsecore.structure.tails import TAILS

LASSO_LIKE, WEIGHTED, STRUCTURED, ACTIVE_SET = MODELS = ("LASSO-like", "Weighted", "Structured", "Active set")
FAMILY = Groups({str(q): [q - 1] for q in range(1, 11)} | {f"1–{q}": range(q) for q in range(2, 11)})
TOYS = {
    "Singletons": ("1", "2", "3", "4", "5"),
    "One group": ("1–5",),
    "Overlapping": ("1", "1–2", "1–3", "1–4", "1–5"),
}
RELEVANT_WEIGHT = 0.2
TRUE_WEIGHTS = np.geomspace(0.02, 50, 14)
PAIR_VARIANCES = np.geomspace(0.3, 30, 5)
_PAIR = Groups([[0], [1], [0, 1]])

# Called with the fit so far, after each iteration.
Watch = Callable[[LearnedStructure], object] | None


@dataclass(frozen=True)
class Learner:
    """The arguments of ``learn_structure`` that the studies vary. The defaults are the talk's."""

    method: str = "variational"
    prior: str = "student"
    beta: float = 0.0
    beta_by_size: bool = False
    centre: bool = False

    def arguments(self, model: str, groups: Groups | None, n_variables: int) -> dict[str, Any]:
        singletons = Groups([[i] for i in range(n_variables)])
        chosen = {LASSO_LIKE: singletons, WEIGHTED: singletons, STRUCTURED: groups, ACTIVE_SET: None}[model]
        return vars(self) | {"groups": chosen, "tied": model == LASSO_LIKE}

    @collected()
    def fit(
        self,
        model: str,
        Y: Any,
        groups: Groups | None,
        noise: float | None,
        seed: Seed,
        watch: Watch = None,
        **more: Any,
    ) -> LearnedStructure:
        """Callers report ``converged`` themselves."""
        arguments = self.arguments(model, groups, Y.shape[1]) | more
        return learn_structure(Y, noise_var=noise, random_state=seed, progress=watch, **arguments)


@dataclass(frozen=True, eq=False)
class Drawn:
    """Tasks drawn from known group weights, as :func:`draw_tasks` returns them.

    Attributes
    ----------
    groups : Groups
        The groups that the tasks were drawn on.
    weights : ndarray of shape (n_groups,)
        Each group's precision f(A), infinite for a group that is not used.
    signal_var : ndarray of shape (n_groups,)
        E‖v_A‖², the variance that each group adds to a task.
    coef : ndarray of shape (n_tasks, n_variables)
        The true coefficients.
    Y : ndarray of shape (n_tasks, n_variables)
        The coefficients with noise added, ready for ``learn_structure``.
    noise_var : float
        The variance of that noise.
    """

    groups: Groups
    weights: Floats
    signal_var: Floats
    coef: Floats
    Y: Floats
    noise_var: float

    def error(self, fit: LearnedStructure) -> tuple[float, float]:
        """The squared error per task, and the half-width of its 95% interval."""
        errors = np.sum((fit.coef - self.coef) ** 2, axis=1)
        return float(errors.mean()), float(1.96 * errors.std(ddof=1) / np.sqrt(len(errors)))

    def share_found(self, fit: LearnedStructure) -> float:
        """How much of the learned signal variance lies on groups that are truly relevant."""
        true = {frozenset(group) for group, variance in zip(self.groups, self.signal_var, strict=True) if variance}
        return float(fit.signal_var @ [frozenset(group) in true for group in fit.groups] / (fit.signal_var.sum() or 1))


def draw_tasks(
    groups: Groups,
    weights: ArrayLike,
    n_tasks: int,
    prior: str = "student",
    random_state: Seed = None,
    noise_var: float | None = None,
) -> Drawn:
    """Draw many tasks from known group weights, to try ``learn_structure`` on.

    A task's coefficients are a sum of one heavy-tailed part v_A per group, whose scale is 1 / √f(A). This is the model
    of Shervashidze and Bach (2015).

    Parameters
    ----------
    groups : Groups or list of lists
        Groups of positions, counted from 0.
    weights : array-like of shape (n_groups,)
        Each group's precision f(A). A larger one is a weaker group, and ``np.inf`` leaves the group out.
    n_tasks : int
        How many tasks to draw.
    prior : {"student", "generalised-gaussian"}, default="student"
        The tails of each part.
    random_state : int, Generator, RandomState or None, default=None
        The seed.
    noise_var : float or None, default=None
        The variance of the noise. By default there is as much noise as signal.

    Returns
    -------
    Drawn
        The tasks ``Y``, with their true ``coef``, ``signal_var`` and ``noise_var``.

    Examples
    --------
    >>> from sparsecore import experiments
    >>> experiments.draw_tasks([[0, 1], [2]], [0.5, 2.0], n_tasks=100, random_state=0).Y.shape
    (100, 3)
    """
    groups, f = Groups(groups), np.asarray(weights, dtype=float)
    if f.shape != (len(groups),) or not (f > 0).all() or prior not in TAILS:
        raise ValueError(f"Give one positive weight per group, and a prior among {', '.join(map(repr, TAILS))}.")
    rng, tails, sizes = np.random.default_rng(random_state), TAILS[prior](), np.array([len(each) for each in groups])
    coef = np.zeros((n_tasks, covering(groups).incidence.n_variables))
    for group, weight in zip(groups, f, strict=True):
        if np.isfinite(weight):
            coef[:, group] += tails.draw(n_tasks, len(group), rng) / np.sqrt(weight)
    signal_var = sizes * tails.mean_scale(sizes) / f
    noise = noise_var or float(signal_var.sum()) / coef.shape[1]
    return Drawn(groups, f, signal_var, coef, coef + np.sqrt(noise) * rng.standard_normal(coef.shape), noise)


def toy(name: str, n_tasks: int, seed: Seed, prior: str = "student") -> Drawn:
    weights = np.where(np.isin(FAMILY.names, TOYS[name]), RELEVANT_WEIGHT, np.inf)
    return draw_tasks(FAMILY, weights, n_tasks, prior, seed)


def single_variables(n_tasks: int, seed: Seed, prior: str) -> Drawn:
    """P = 1 at each of ``TRUE_WEIGHTS``. The problems share nothing, so they are solved side by side."""
    return draw_tasks(Groups([[i] for i in range(len(TRUE_WEIGHTS))]), TRUE_WEIGHTS, n_tasks, prior, seed, 1.0)


def two_variables(pair_var: float, singles_var: float, n_tasks: int, seed: Seed, prior: str) -> Drawn:
    weights = 2 * TAILS[prior]().mean_scale(np.array([1, 1, 2])) / [singles_var, singles_var, pair_var]
    return draw_tasks(_PAIR, weights, n_tasks, prior, seed, 1.0)


def pair_shares(learner: Learner, n_tasks: int, seed: int, tick: Callback) -> Iterator[Mapping[str, Floats]]:
    """P = 2: the pair's share of the signal variance, over its true variance (rows) and the singletons' (columns).

    Yields after each cell. One that is not done, or where every group was dropped, is NaN.
    """
    pair, singles = np.meshgrid(PAIR_VARIANCES, PAIR_VARIANCES, indexing="ij")
    learned = np.full_like(pair, np.nan)
    for cell in np.ndindex(pair.shape):
        drawn = two_variables(pair.item(cell), singles.item(cell), n_tasks, seed, learner.prior)
        variances = learner.fit(STRUCTURED, drawn.Y, _PAIR, 1.0, seed, lambda _: tick()).signal_var
        learned[cell] = variances[2] / variances.sum() if variances.any() else np.nan
        yield {"Truth": pair / (pair + singles), "Learned": learned}
