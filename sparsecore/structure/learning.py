"""``learn_structure``: check the arguments, and hand the tasks and their groups to a learner.

The model is set out in this package's docstring.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from sparsecore.arrays import Floats, Seed
from sparsecore.caveats import warn
from sparsecore.groups import Groups, Matching, Segments, match
from sparsecore.structure.inputs import checked_tasks
from sparsecore.structure.learners import ITERATIONS, run_learner, search_groups, sized_family
from sparsecore.structure.result import LearnedStructure
from sparsecore.structure.tails import TAILS

FEWEST_TASKS = 10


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
        Singletons give Shervashidze and Bach's weighted LASSO-like model.
    noise_var : float, optional
        The noise's variance. By default it is learned. Without designs that have spare rows, only the signal's heavy
        tails tell it from the noise, so give it if you know it.
    method : {"sampling", "variational"}, default "sampling"
        "variational" is Shervashidze and Bach's method. It is about three times as quick, but overstates weak groups
        and misses nested ones.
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
        The strength of Shervashidze and Bach's regulariser, per task. A larger one drops more groups.
    beta_by_size : bool, default False
        Whether to multiply ``beta`` by each group's size. Without this, the regulariser favours large groups.
    tied : bool, default False
        Whether all the groups share one weight. With no groups, this is the LASSO-like model.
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
        singletons = sized_family(tasks, Segments.singles(np.arange(tasks.n_variables)), tails, None)
        [last] = deque(run_learner("sampling", tol, rng, singletons, ITERATIONS["sampling"]), maxlen=1)
        noise = last.noise
    beta = _within("beta", beta, 0, 100)
    family_of = partial(sized_family, tasks, tails=tails, noise=noise, beta=beta, beta_by_size=beta_by_size, tied=tied)
    learn = partial(run_learner, method, _within("tol", tol, 0, 1), rng)
    labels, budget = columns or [f"x{i}" for i in range(tasks.n_variables)], max_iter or ITERATIONS[method]

    if groups is None and not tied:
        stages = search_groups(family_of, labels, learn, budget)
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
    if not result.converged:
        warn(f"The weights were still moving after {result.n_iter:,} iterations; raise max_iter.", ConvergenceWarning)
    return result


def _within(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def _reported(matched: Matching, fitted: Floats) -> Floats:
    """Of identical groups the first takes it all, so that the total stays right. An empty group gets 0."""
    reported = np.zeros(len(matched.slot))
    reported[matched.firsts] = fitted
    return reported
