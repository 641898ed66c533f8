"""How a fit's probabilities change when a hyperparameter is held at another value.

A draw's weight is the density of that value given the rest of the draw, over its prior density. That takes a
likelihood with a closed form: that of a plain rate given the states, or of a variance given the coefficients. The
weights are used only for the change in each probability, since the fit knows the probability itself far better than
its thousand draws do. Where that change is unsure, the model is fitted again.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from sparsecore.arrays import Callback, Floats
from sparsecore.caveats import warn
from sparsecore.estimators import derived
from sparsecore.estimators.importance import smoothed
from sparsecore.estimators.state import FitState
from sparsecore.inference import hyperpriors
from sparsecore.inference.hyperpriors import Hyperprior
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.rate_terms import RateTerms
from sparsecore.inference.support import SINGLETON_RATE
from sparsecore.priors.base import Parameter
from sparsecore.priors.binary import LEAK, NOISE_VAR, P_GROUP, SLAB_VAR

PLAUSIBLE = (0.05, 0.95)  # the quantiles of a hyperparameter's posterior
_LARGEST_ERROR = 0.015  # the standard error of a change in a probability
_REFIT_EFFORT = 2  # a difference between two fits has the errors of both
_NODES, _BATCHES = 200, 32


class Learned(NamedTuple):
    """A hyperparameter's prior, and its posterior draws as places on that prior's line."""

    prior: Hyperprior
    places: Floats

    @property
    def plausible(self) -> Floats:
        return self.prior.value(np.quantile(self.places, PLAUSIBLE))

    @property
    def width_left(self) -> float:
        """The width of the plausible range, as a share of what it was under the prior."""
        return float(np.ptp(np.quantile(self.places, PLAUSIBLE)) / np.ptp(self.prior.quantiles(PLAUSIBLE)))

    @property
    def overlap(self) -> float:
        """The probability that the prior and the posterior have in common, judged on the prior's tenths."""
        tenth = np.searchsorted(self.prior.quantiles(np.arange(1, 10) / 10), self.places)
        return float(np.minimum(np.bincount(tenth) / len(tenth), 0.1).sum())


class Held(NamedTuple):
    """Each variable's and group's probability at one value, or under a continuous prior its effect's size."""

    variables: Floats
    groups: Floats
    by: str  # "reweighting" or "refit"
    converged: bool = True


def parameters(model: Any) -> dict[str, Parameter]:
    """Every hyperparameter that can be held, by name."""
    scales = (SLAB_VAR, NOISE_VAR) if hasattr(model, "noise_var") else (SLAB_VAR,)
    return {each.name: each for each in (*model.prior_.parameters, *model.prior_.extensions, *scales)}


def learned(model: Any, tick: Callback = lambda: None) -> dict[str, Learned]:
    """After a method that makes no draws, the sampler is run now, once."""
    state, traces = derived.fitted_rows(model), derived.joint_draws(model, tick)["traces"]
    priors = _hyperpriors(state)
    found = {name: Learned(priors[name], priors[name].place(traces[name].ravel())) for name in priors if name in traces}
    if state.student_var and NOISE_VAR.name in found:
        # The draws are of the pseudo-observations' variance, which is in proportion to the t's squared scale.
        prior, places = found[NOISE_VAR.name]
        found[NOISE_VAR.name] = Learned(prior, places + np.log(state.student_var) - places.mean())
    return found


def _hyperpriors(state: FitState) -> dict[str, Hyperprior]:
    problem, posterior = state.problem, state.posterior
    if not isinstance(posterior, Posterior):
        return hyperpriors.of_scales(problem.scale_prior, problem)
    rates = (name for name in posterior.model.sampled if name != SINGLETON_RATE)
    of_rates = {name: hyperpriors.of_rate(posterior.model, name) for name in rates}
    return of_rates | hyperpriors.of_scales(problem.slab_prior, problem)


def table(model: Any, name: str, values: ArrayLike | None, tick: Callback) -> pd.DataFrame:
    derived.fitted_rows(model)
    if name not in (known := parameters(model)):
        raise ValueError(f"This model has no hyperparameter {name!r}; it has {', '.join(known)}.")
    if values is None:
        chosen = _usual_values(model, known[name], tick)
    elif not (chosen := [known[name].checked(each) for each in np.ravel(np.array(values, dtype=object))]):
        raise ValueError("Give at least one value, or None for the plausible range.")
    found = [held_at(model, name, each, _REFIT_EFFORT, tick) for each in chosen]
    if failed := [f"{value:.3g}" for value, each in zip(chosen, found, strict=True) if not each.converged]:
        warn(f"The refit did not converge at {name} = {', '.join(failed)}, so do not trust it there; raise effort.")
    rows = [(of, each) for of in ("variables", "groups") for each in model._names(of)]
    frame = pd.DataFrame(
        np.column_stack([np.concatenate(each[:2]) for each in found]),
        pd.MultiIndex.from_tuples(rows, names=["of", "name"]),
        pd.Index(chosen, name=name),
    )
    frame.attrs["by"] = [each.by for each in found]
    return frame


def _usual_values(model: Any, parameter: Parameter, tick: Callback) -> list[Any]:
    """Across the plausible range of one that was learned, and otherwise from a quarter to four times its odds."""
    name = parameter.name
    given = getattr(model if name.endswith("_var") else model.prior, name, None)
    if given is None and (found := learned(model, tick).get(name)):
        prior, places = found
        low, high = np.quantile(places, PLAUSIBLE)
        return prior.value(np.linspace(low, high, 5)).tolist()
    if given is None or np.ndim(given) or not given:
        raise ValueError(f"{name} has no one value in this fit to move from, so give the values to try.")
    return around(parameter, given)


def around(parameter: Parameter, given: float) -> list[Any]:
    moved = given * np.geomspace(0.25, 4, 5)
    if parameter.is_rate:
        moved = moved / (moved + 1 - given) if given < 1 else np.linspace(0.6, 1, 5)
    moved = np.maximum(moved.round(), 1) if parameter.domain == "{1, 2, …}" else moved
    return np.unique(np.maximum(moved, 100) if parameter.domain == "[100, ∞)" else moved).tolist()


def held_at(model: Any, name: str, value: Any, effort: float, tick: Callback) -> Held:
    """What was learned is learned again, except for the leak: stating the groups' rate would take it away."""
    held, leak = {name: value}, getattr(model.prior_, LEAK.name, None)
    if name == P_GROUP.name and leak and model.prior.leak is None:
        held[LEAK.name] = leak
    if reweighted := _reweighted(model, held):
        return reweighted
    changes = {each if each.endswith("_var") else f"prior__{each}": at for each, at in held.items()}
    if model.expected_size is not None and name == model._state.posterior.model.sparsity_rate:
        changes["expected_size"] = None
    refit = derived.refitted(model, slice(None), tick, effort=effort * model.effort, **changes)
    return as_fitted(refit)


def as_fitted(model: Any) -> Held:
    if not model.prior_.is_binary:
        return Held(np.abs(model.coef_ * model._scale), model.group_effect_, "refit", model.converged_)
    return Held(model.inclusion_, model.group_inclusion_, "refit", model.converged_)


def _reweighted(model: Any, held: dict[str, float]) -> Held | None:
    """None where it cannot be trusted. A refit by enumeration is exact and quick, so that is never reweighted."""
    state = derived.fitted_rows(model)
    if state.method != "gibbs" or not model.converged_ or (log_weights := _log_weights(state, held)) is None:
        return None
    if not (weights := smoothed(log_weights)).is_reliable:
        return None
    excess, moved = weights.weights - 1 / len(log_weights), []
    draws = model._draws[:, : model.n_features_in_] != 0, model._group_draws
    for on, own in zip(draws, (model.inclusion_, model.group_inclusion_), strict=True):
        # Neighbouring draws are alike, so the error comes from the sums over batches of them.
        places = np.array_split(np.arange(len(excess)), _BATCHES)
        parts = np.array([excess[each] @ on[each] - excess[each].sum() * own for each in places])
        if parts.std(axis=0, ddof=1).max() * _BATCHES**0.5 > _LARGEST_ERROR:
            return None
        moved.append(np.clip(own + parts.sum(axis=0), 0, 1))
    return Held(moved[0], moved[1], "reweighting")


def _log_weights(state: FitState, held: dict[str, float]) -> Floats | None:
    posterior, priors = state.posterior, _hyperpriors(state)
    if not isinstance(posterior, Posterior) or not held.keys() <= priors.keys():
        return None
    assert posterior.traces
    model, total = posterior.model, np.zeros(posterior.traces["size"].size)
    for name, value in held.items():
        prior = priors[name]
        places, place = prior.place(posterior.traces[name].ravel()), prior.place(value)
        # Past the draws there may be states that they have never seen, and that no weight can bring in.
        low, high = np.quantile(places, [0.01, 0.99])
        if not low <= place <= high or (likelihood := _likelihood(state, posterior, name)) is None:
            return None
        line = np.linspace(places.min() - places.std(), places.max() + places.std(), _NODES)
        total += likelihood(np.array([value]))[:, 0]
        total -= logsumexp(likelihood(prior.value(line)) + prior.log_density(line), axis=1)
    # Holding one rate can change the prior of another.
    after = replace(model, free=tuple(name for name in model.free if name not in held))
    for name in (each for each in after.sampled if after.rate_prior(each) != model.rate_prior(each)):
        places = priors[name].place(posterior.traces[name].ravel())
        total += hyperpriors.of_rate(after, name).log_density(places) - priors[name].log_density(places)
    return total


def _likelihood(state: FitState, posterior: Posterior, name: str) -> Callable[[Floats], Floats] | None:
    """From values of a hyperparameter to their log likelihood given the rest of each draw, as (draws, values)."""
    problem, model, draws = state.problem, posterior.model, posterior.draws
    assert draws is not None
    assert posterior.traces

    def of_variance(n: Floats | int, squares: Floats) -> Callable[[Floats], Floats]:
        return lambda values: -0.5 * (np.reshape(n, (-1, 1)) * np.log(values) + squares[:, None] / values)

    if name == SLAB_VAR.name:
        optional = draws[:, problem.optional]
        return of_variance(np.count_nonzero(optional, axis=1), np.square(optional).sum(axis=1, dtype=float))
    if name == NOISE_VAR.name:
        used = draws.any(axis=0)
        misfit = np.square(problem.data.y - draws[:, used] @ problem.data.X[:, used].T).sum(axis=1)
        return None if state.student_var else of_variance(problem.data.n_free, misfit + problem.least_misfit)
    if not model.prior.generative:
        return None
    assert posterior.group_draws is not None
    terms = RateTerms(model)
    counts = terms.counts(np.hstack([draws != 0, posterior.group_draws]))
    rates = np.column_stack([posterior.traces[each].ravel() for each in model.sampled])

    def of_rate(values: Floats) -> Floats:
        moved = np.repeat(rates[:, None], len(values), axis=1)
        moved[..., model.sampled.index(name)] = values
        return np.einsum("dk,dvk->dv", counts, terms.terms(moved))

    return of_rate
