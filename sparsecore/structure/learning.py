"""``learn_structure`` and its result."""

from __future__ import annotations

import warnings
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
    """``weights`` are f(A), which are precisions and infinite for a dropped group. Rank groups by ``signal_var``."""

    groups: Groups
    weights: Floats
    signal_var: Floats  # E‖v_A‖²
    coef: Floats  # (tasks, variables)
    noise_var: float
    converged: bool
    n_iter: int
    bound: float | None  # the variational bound, up to a constant
    method: str
    prior: str
    shape: float
    columns: tuple[str, ...] | None

    @property
    def lasso_weights(self) -> Floats:
        """√f, for ``baselines.latent_group_lasso``."""
        return np.sqrt(self.weights)

    def apply(self, Y: Any, X: Any = None, *, random_state: Seed = None) -> Floats:
        """The coefficients of new tasks, as (tasks, variables), under the weights and noise that were learned."""
        tasks, columns = checked_tasks(Y, X)
        if tasks.n_variables != self.coef.shape[1] or (columns and self.columns and tuple(columns) != self.columns):
            raise ValueError(f"The new tasks must have the same {self.coef.shape[1]} variables, in the same order.")
        kept = np.flatnonzero(np.isfinite(self.weights))
        if not kept.size:
            return np.zeros((len(tasks), tasks.n_variables))
        members = Segments.of([self.groups[index] for index in kept.tolist()])
        held = _family(tasks, members, TAILS[self.prior](self.shape), None), 1 / self.weights[kept], self.noise_var
        if self.method == "sampling":
            coef = sampling.average_draws(*held, np.random.default_rng(random_state), n_sweeps=ITERATIONS["sampling"])
        else:
            coef = variational.settle_scales(*held, max_iter=ITERATIONS["variational"])
        return np.hstack(coef).T


def learn_structure(
    Y: Any,
    groups: Any = None,
    noise_var: float | None = 1.0,
    method: str = "variational",
    X: Any = None,
    *,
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
    """Learn how relevant each group is from many tasks y = Xw + noise, where w is a sum of one part per group.

    With no ``X``, ``Y`` is (tasks, variables). With one design it is (tasks, rows), and with a list of designs, a
    list of responses. With no ``groups`` they are searched for; ``tied`` instead gives all groups one weight.
    ``noise_var=None`` learns it. ``progress`` is called with the result so far; raise from it to stop.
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
    if noise_var is None and not (tasks.identify_noise() and tasks.power):
        raise ValueError(
            "These tasks cannot tell noise from signal, which takes a design with more rows; give noise_var."
        )
    noise = None if noise_var is None else _within("noise_var", noise_var, 1e-100, 1e200)
    family_of = partial(
        _family,
        tasks,
        tails=tails,
        noise=noise,
        beta=_within("beta", beta, 0, 100),
        beta_by_size=beta_by_size,
        tied=tied,
    )
    learn = partial(_learn, method, _within("tol", tol, 0, 1), np.random.default_rng(random_state))
    labels, budget = columns or [f"x{i}" for i in range(tasks.n_variables)], max_iter or ITERATIONS[method]

    if groups is None and not tied:
        stages = _search(family_of, labels, learn, budget)
    else:
        given = match(None if groups is None else Groups(groups), tasks.n_variables, columns)
        matched = match(given.groups, tasks.n_variables)
        family = family_of(matched.incidence.members)
        stages = ((matched, family, each) for each in learn(family, budget))
    for n_iter, (matched, family, estimate) in enumerate(stages, 1):
        spreads, signal_var = (
            _reported(matched, each) for each in (estimate.spreads, family.signal_var(estimate.spreads))
        )
        result = LearnedStructure(
            matched.groups, np.divide(1, spreads, out=np.full(len(spreads), np.inf), where=spreads > 0), signal_var,
            np.hstack(estimate.coef).T, float(estimate.noise), bool(estimate.converged), n_iter, estimate.bound,
            method, prior, tails.shape, tuple(columns) if columns else None,
        )  # fmt: skip
        if progress:
            progress(result)
    if not result.converged:
        message = f"The weights were still moving after {budget:,} iterations; raise max_iter."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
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
    start = family, family.first_spreads(), family.first_noise()
    if method == "sampling":
        return sampling.stochastic_em(*start, rng, n_sweeps=budget)
    return variational.ascend(*start, max_iter=budget, tol=tol)


def _reported(matched: Matching, fitted: Floats) -> Floats:
    """Of identical groups the first takes it all, so that the total stays right. An empty group gets 0."""
    reported = np.zeros(len(matched.slot))
    slots, firsts = np.unique(matched.slot, return_index=True)
    reported[firsts[slots >= 0]] = fitted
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
        present = active_set.relevant(family, estimate.spreads)
        new = coactivity.unions(present, tried) if number < _ROUNDS else []
        present, tried, is_last = present + new, tried | set(new), not new
