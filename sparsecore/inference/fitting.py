"""Run the methods that ``choice`` picks for a regression, one after another."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from sparsecore.arrays import Floats, Seed
from sparsecore.groups import Incidence
from sparsecore.inference.amp import message_passing
from sparsecore.inference.choice import choose_stages, independent_entries, strongly_correlated
from sparsecore.inference.enumeration import exact_posterior
from sparsecore.inference.ep import expectation_propagation
from sparsecore.inference.posterior import Coefficients, Posterior
from sparsecore.inference.quadrature import PATIENT, QUICK, integrated_posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel
from sparsecore.priors.continuous import ContinuousPrior

_SETTLED_WITHIN = 0.1  # in the log of a hyperparameter
_STILL = 1e-3  # of the largest coefficient
_TOO_SURE = (
    "The columns are strongly correlated, and too many are on for the sampler to be quick. This fit by EP should "
    "predict well, but may be too sure of which columns matter; to select, fit by the sampler with more effort."
)


def fit_posterior(
    problem: Regression,
    model: SupportModel,
    method: str,
    random_state: Seed,
    *,
    max_iter: int,
    tol: float,
    effort: float,
) -> Iterator[tuple[str, Posterior]]:
    """Yield the name of the method at work and its posterior so far. The last is the answer."""
    held = [name for name in model.free if name not in model.sampled]
    learns = bool(model.free) or problem.slab_var is None or problem.noise_var is None
    budget = QUICK if method == "auto" else PATIENT if method == "exact" and learns else 0
    if small := integrated_posterior(problem, model, random_state, budget):
        yield "exact", small
        return
    stages = choose_stages(
        method,
        problem.data.X.shape,
        learns=learns,
        needs_ep=bool(held),
        is_correlated=partial(strongly_correlated, problem),
        is_independent=partial(independent_entries, problem),
    )
    unsettled: tuple[str, ...] = ()
    fallback: list[tuple[str, Posterior]] = []
    for stage in stages:
        n_steps = int(min(max_iter, stage.max_iter))
        if stage.method == "exact":
            yield "exact", _exact(problem, model, n_steps, tol)
        elif stage.method == "gibbs":
            from sparsecore.inference.gibbs.supports import sample_supports  # numba takes a second to load

            for each in sample_supports(problem, model, random_state, effort):
                yield "gibbs", replace(each, converged=each.converged and not unsettled, unsettled=unsettled)
                if each.traces and np.median(each.traces["size"]) > stage.most_on:
                    break
            else:
                return
            if stage is stages[-1]:  # chains that stopped early are worse than EP's unsettled answer
                yield from fallback
        elif stage.method == "amp":
            means: deque[Floats] = deque(maxlen=2)
            for last in message_passing(problem, model, max_iter=n_steps, tol=tol):
                means.append(last.mean)
                yield "amp", last
            # If only the prior's messages still swing, they would swing under EP too, at far greater cost.
            if last.converged or np.ptp(means, axis=0).max() < _STILL * np.abs(last.mean).max():
                return
        else:
            history = []
            for last in expectation_propagation(problem, model, max_iter=n_steps, tol=tol):
                history.append([last.model.values[name] for name in held])
                converged = last.converged and not stage.only_prepares
                yield "ep", replace(last, converged=converged, doubt=_TOO_SURE if stage.is_last_resort else None)
            if last.converged and not stage.only_prepares:
                return
            fallback = [("ep", last)]
            model, unsettled = last.model, () if last.converged else _still_moving(held, history)


def _still_moving(names: list[str], history: list[list[float | Floats]]) -> tuple[str, ...]:
    """The hyperparameters that swung over the second half of their history."""
    swings = np.ptp(np.log(np.array(history[len(history) // 2 - 1 :])), axis=0)
    return tuple(name for name, swing in zip(names, swings, strict=True) if swing > _SETTLED_WITHIN)


def fit_continuous(
    problem: Regression, prior: ContinuousPrior, incidence: Incidence, random_state: Seed, *, effort: float
) -> Iterator[tuple[str, Coefficients]]:
    """As ``fit_posterior``, for a prior that only the sampler can fit."""
    from sparsecore.inference.gibbs.variances import sample_variances

    for each in sample_variances(problem, prior, incidence, random_state, effort):
        yield "gibbs", each


def _exact(problem: Regression, model: SupportModel, max_iter: int, tol: float) -> Posterior:
    if problem.probit:
        raise ValueError("The probit has no closed form to enumerate; choose the method gibbs.")
    slab, noise, learned = problem.slab_var, problem.noise_var, None
    if model.free or slab is None or noise is None:
        [learned] = deque(expectation_propagation(problem, model, max_iter=max_iter, tol=tol), maxlen=1)
        model, slab, noise = learned.model, learned.slab_var, learned.noise_var
    exact = replace(exact_posterior(problem.data, model, problem.variances(slab), noise), slab_var=slab)
    if learned is None:
        return exact
    return replace(exact, n_iter=learned.n_iter, residual=learned.residual, converged=learned.converged)
