"""``learn_structure`` and its result: check the arguments, choose the groups, and run one of the two learners.

The model is set out in this package's docstring.
"""

import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from sparsecore.arrays import Floats, Seed
from sparsecore.groups import Groups, Matching, Segments, match
from sparsecore.pickling import PickledByPublicName
from sparsecore.structure import active_set, sampling, variational
from sparsecore.structure.family import Estimate, Family
from sparsecore.structure.inputs import checked_tasks
from sparsecore.structure.tails import TAILS
from sparsecore.structure.tasks import Tasks

ITERATIONS = {"variational": 2000, "sampling": 300}
FEWEST_TASKS, MOST_CELLS = 10, 50_000_000
_ROUNDS, _SEARCH_ITERATIONS = 3, 100

Learner = Callable[[Family, int], Iterator[Estimate]]


@dataclass(frozen=True, eq=False)
class LearnedStructure(PickledByPublicName):
    """The result of `learn_structure`.

    Attributes
    ----------
    groups : Groups
        The groups by position: those that were found, or those that were given and then a singleton for each
        variable in none.
    weights : ndarray of shape (n_groups,)
        The weights f(A). They are precisions, so a small one marks a relevant group, and a dropped group's is
        infinite. Of identical groups, only the first is kept finite.
    signal_var : ndarray of shape (n_groups,)
        E‖v_A‖², the variance that each group contributes. Rank the groups by this.
    coef : ndarray of shape (n_tasks, n_features)
        The posterior mean of each task's coefficients.
    noise_var : float
        The noise's variance, as given or as learned.
    converged : bool
        Whether the weights had stopped moving.
    n_iter : int
        The number of iterations or sweeps, over all the rounds of a search.
    bound : float or None
        The variational bound, up to a constant. It is None after sampling.
    method : str
        The method that was used.
    prior : str
        The density of each group's part.
    shape : float
        That density's shape.
    columns : tuple of str, or None
        The variables' names, if a DataFrame gave any.
    mean : ndarray of shape (n_features,), or None
        The coefficients that all the tasks have in common, which ``coef`` includes. None if they were not centred.
    intercept : float
        What was taken off every response besides. It is 0 unless there are designs.
    """

    groups: Groups
    weights: Floats
    signal_var: Floats
    coef: Floats
    noise_var: float
    converged: bool
    n_iter: int
    bound: float | None
    method: str
    prior: str
    shape: float
    columns: tuple[str, ...] | None
    mean: Floats | None = None
    intercept: float = 0.0

    @property
    def lasso_weights(self) -> Floats:
        """The square roots of ``weights``, which `baselines.latent_group_lasso` takes as its weights."""
        return np.sqrt(self.weights)

    def apply(self, Y: Any, X: Any = None, *, random_state: Seed = None) -> Floats:
        """Estimate the coefficients of new tasks, with the weights and the noise held at what was learned.

        Parameters
        ----------
        Y : array-like, or list of array-like
            The new tasks' responses, laid out as for `learn_structure`. One task is enough.
        X : array-like, or list of array-like, optional
            Their design or designs, as for `learn_structure`.
        random_state : int, numpy.random.Generator or numpy.random.RandomState, optional
            The seed, if the weights were learned by sampling.

        Returns
        -------
        ndarray of shape (n_tasks, n_features)
            The posterior mean of each new task's coefficients.

        Raises
        ------
        ValueError
            If the new tasks do not have the same variables, in the same order.
        """
        tasks, columns = checked_tasks(Y, X)
        if tasks.n_variables != self.coef.shape[1] or (columns and self.columns and tuple(columns) != self.columns):
            raise ValueError(f"The new tasks must have the same {self.coef.shape[1]} variables, in the same order.")
        kept, mean = (
            np.flatnonzero(np.isfinite(self.weights)),
            np.zeros(tasks.n_variables) if self.mean is None else self.mean,
        )
        if not kept.size:
            return np.tile(mean, (len(tasks), 1))
        tasks = tasks.without(mean, self.intercept)
        members = Segments.of([self.groups[index] for index in kept.tolist()])
        family, group_vars = _family(tasks, members, TAILS[self.prior](self.shape), None), 1 / self.weights[kept]
        n_steps, rng = ITERATIONS[self.method], np.random.default_rng(random_state)
        if self.method == "sampling":
            coef = sampling.average_draws(family, group_vars, self.noise_var, rng, n_sweeps=n_steps)
        else:
            coef = variational.settle_scales(family, group_vars, self.noise_var, max_iter=n_steps)
        return np.hstack(coef).T + mean


def learn_structure(
    Y: Any,
    groups: Any = None,
    noise_var: float | None = None,
    method: str = "sampling",
    X: Any = None,
    *,
    centre: bool = True,
    prior: str = "student",
    shape: float | None = None,
    beta: float = 0.0,
    beta_by_size: bool = False,
    tied: bool = False,
    max_iter: int | None = None,
    tol: float = 1e-4,
    random_state: Seed = None,
    progress: Callable[[LearnedStructure], object] | None = None,
) -> LearnedStructure:
    """Learn from many related tasks how relevant each group of variables is, or find the groups themselves.

    Each task is a regression y = Xw + noise. Its w is a sum of one heavy-tailed part v_A for each group A, whose
    precision f(A) is the same in every task (Shervashidze and Bach, 2015).

    Parameters
    ----------
    Y : array-like, or list of array-like
        The responses of at least 10 tasks. With no X, its shape is (n_tasks, n_features). With one shared design
        it is (n_tasks, n_rows). With a list of designs, it is a list of responses of any lengths.
    groups : Groups, or what `Groups` takes, optional
        The candidate groups, matched to the variables as for `SparseRegressor`. By default they are searched for.
        Singletons give the slides' weighted LASSO-like model.
    noise_var : float, optional
        The noise's variance. By default it is learned. Without designs that have spare rows, only the signal's heavy
        tails tell it from the noise, so give it if you know it.
    method : {"sampling", "variational"}, default "sampling"
        "variational" is the slides' method. It is about three times as quick, but overstates weak groups and misses
        nested ones.
    X : array-like of shape (n_rows, n_features), or a list of them, optional
        One design for all the tasks, or one for each. By default each task observes each variable once.
    centre : bool, default True
        Whether to take out what all the tasks have in common first. The groups then describe how the tasks vary.
    prior : {"student", "generalised-gaussian"}, default "student"
        The density of each group's part.
    shape : float, optional
        For "student", half its degrees of freedom: 1.5 by default, from 1.01 to 100. For "generalised-gaussian", its
        exponent: 1 by default, from 0.3 to 1.9. A smaller shape gives heavier tails.
    beta : float, default 0.0
        The strength of the slides' regulariser, per task. A larger one drops more groups.
    beta_by_size : bool, default False
        Whether to multiply ``beta`` by each group's size. Without this, the regulariser favours large groups.
    tied : bool, default False
        Whether all the groups share one weight. With no groups, this is the slides' LASSO-like model.
    max_iter : int, optional
        The most iterations of the variational method (2,000 by default), or the exact number of sweeps (300).
    tol : float, default 1e-4
        The variational method stops when the groups' variances move by less than this share.
    random_state : int, numpy.random.Generator or numpy.random.RandomState, optional
        The seed for "sampling".
    progress : callable, optional
        Called after each iteration with the result so far. Raise an exception from it to stop.

    Returns
    -------
    LearnedStructure
        The groups, their weights, and each task's coefficients.

    Raises
    ------
    ValueError
        If there are too few tasks, the shapes disagree, a value is missing, or a setting is out of range.

    Warns
    -----
    ConvergenceWarning
        If the weights are still moving after ``max_iter`` iterations.

    Examples
    --------
    In these tasks the first three variables share a scale, so they are large together.

    >>> import numpy as np
    >>> import sparsecore as sc
    >>> rng = np.random.default_rng(0)
    >>> Y = rng.normal(size=(2000, 6))
    >>> Y[:, :3] += 2 * rng.standard_t(3, size=(2000, 1)) * rng.normal(size=(2000, 3))
    >>> fit = sc.learn_structure(Y, random_state=0)
    >>> fit.groups[int(fit.signal_var.argmax())]
    (0, 1, 2)
    >>> fit.apply(Y[:5]).shape
    (5, 6)
    """
    result = learned_structure(
        Y, groups, noise_var, method, X, centre, prior, shape, beta, beta_by_size, tied, max_iter, tol, random_state,
        progress,
    )  # fmt: skip
    if not result.converged:
        message = f"The weights were still moving after {result.n_iter:,} iterations; raise max_iter."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return result


def learned_structure(
    Y: Any,
    groups: Any = None,
    noise_var: float | None = None,
    method: str = "sampling",
    X: Any = None,
    centre: bool = True,
    prior: str = "student",
    shape: float | None = None,
    beta: float = 0.0,
    beta_by_size: bool = False,
    tied: bool = False,
    max_iter: int | None = None,
    tol: float = 1e-4,
    random_state: Seed = None,
    progress: Callable[[LearnedStructure], object] | None = None,
) -> LearnedStructure:
    """`learn_structure` with no warning, for callers that report ``converged`` themselves."""
    tasks, columns = checked_tasks(Y, X)
    for name, value, options in ("method", method, ITERATIONS), ("prior", prior, TAILS):
        if not isinstance(value, str) or value not in options:
            raise ValueError(f"{name} must be {' or '.join(map(repr, options))}, not {value!r}.")
    tails = TAILS[prior]() if shape is None else TAILS[prior](_within("shape", shape, *TAILS[prior].LIMITS))
    if max_iter is not None and not (isinstance(max_iter, Integral) and max_iter > 0):
        raise ValueError(f"max_iter must be a positive whole number, not {max_iter!r}.")
    if len(tasks) < FEWEST_TASKS:
        raise ValueError(f"Weights are learned across tasks: it takes at least {FEWEST_TASKS}, and Y has {len(tasks)}.")
    mean, intercept = tasks.common_part() if centre else (None, 0.0)
    tasks, rng = tasks if mean is None else tasks.without(mean, intercept), np.random.default_rng(random_state)
    noise = None if noise_var is None else _within("noise_var", noise_var, 1e-100, 1e200)
    if noise is None and not tasks.mean_square:
        noise = 1.0  # nothing varies, and any value gives the same answer
    elif noise is None and method == "variational" and not tasks.identify_noise():
        # The bound would take the noise for signal, so sampling finds it.
        singletons = _family(tasks, Segments.singles(np.arange(tasks.n_variables)), tails, None)
        [last] = deque(_learn("sampling", tol, rng, singletons, ITERATIONS["sampling"]), maxlen=1)
        noise = last.noise
    beta = _within("beta", beta, 0, 100)
    family_of = partial(_family, tasks, tails=tails, noise=noise, beta=beta, beta_by_size=beta_by_size, tied=tied)
    learn = partial(_learn, method, _within("tol", tol, 0, 1), rng)
    labels, budget = columns or [f"x{i}" for i in range(tasks.n_variables)], max_iter or ITERATIONS[method]

    if groups is None and not tied:
        stages = _search(family_of, labels, learn, budget)
    else:
        given = match(None if groups is None else Groups(groups), tasks.n_variables, columns)
        matched = match(given.groups, tasks.n_variables)
        family = family_of(matched.incidence.members)
        stages = ((matched, family, each) for each in learn(family, budget))
    for n_iter, (matched, family, estimate) in enumerate(stages, 1):
        group_vars = _reported(matched, estimate.group_vars)
        result = LearnedStructure(
            groups=matched.groups,
            weights=np.divide(1, group_vars, out=np.full(len(group_vars), np.inf), where=group_vars > 0),
            signal_var=_reported(matched, family.signal_var(estimate.group_vars)),
            coef=np.hstack(estimate.coef).T + (0 if mean is None else mean),
            noise_var=float(estimate.noise),
            converged=bool(estimate.converged),
            n_iter=n_iter,
            bound=estimate.bound,
            method=method,
            prior=prior,
            shape=tails.shape,
            columns=tuple(columns) if columns else None,
            mean=mean,
            intercept=intercept,
        )
        if progress:
            progress(result)
    return result


def _within(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def _family(tasks: Tasks, members: Segments, tails: Any, noise: float | None, **regulariser: Any) -> Family:
    if len(tasks) * len(members) > MOST_CELLS:
        raise ValueError(f"{len(tasks):,} tasks times {len(members):,} groups passes the limit of {MOST_CELLS:,}.")
    return Family(tasks, members, tails, noise, **regulariser)


def _learn(method: str, tol: float, rng: np.random.Generator, family: Family, budget: int) -> Iterator[Estimate]:
    group_vars, noise = family.first_group_vars(), family.first_noise()
    if method == "sampling":
        return sampling.stochastic_em(family, group_vars, noise, rng, n_sweeps=budget)
    return variational.ascend(family, group_vars, noise, max_iter=budget, tol=tol)


def _reported(matched: Matching, fitted: Floats) -> Floats:
    """Of identical groups the first takes it all, so that the total stays right. An empty group gets 0."""
    reported = np.zeros(len(matched.slot))
    reported[matched.firsts] = fitted
    return reported


def _search(
    family_of: Callable[[Segments], Family], labels: Sequence[str], learn: Learner, budget: int
) -> Iterator[tuple[Matching, Family, Estimate]]:
    """Fit, drop the irrelevant groups, add unions of the rest, and fit again."""
    present: list[active_set.Group] = [(i,) for i in range(len(labels))]
    tried, coactivity, is_last = set(present), None, False
    for number in range(_ROUNDS + 2):
        present.sort(key=lambda group: (len(group), group))
        names = (" + ".join(labels[i] for i in group) for group in present)
        matched = match(Groups._named(zip(names, present, strict=True), len(labels)), len(labels))
        family = family_of(matched.incidence.members)
        for estimate in learn(family, budget if is_last else min(budget, _SEARCH_ITERATIONS)):
            yield matched, family, estimate
        if is_last:
            return
        # Only singletons leave the coefficients' sizes untied by the model itself.
        coactivity = coactivity or active_set.Coactivity(np.hstack(estimate.coef))
        present = active_set.relevant(family, estimate.group_vars)
        new = coactivity.unions(present, tried) if number < _ROUNDS else []
        present, tried, is_last = present + new, tried | set(new), not new
