"""From a wanted shape of the posterior mean back to hyperparameters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import TypeVar

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit, logit

from sparsecore.arrays import Floats, Seed
from sparsecore.groups import Matching
from sparsecore.groups.matching import covering
from sparsecore.priors.base import Parameter, Prior
from sparsecore.priors.binary import SLAB_VAR
from sparsecore.priors.propriety import with_default_bound
from sparsecore.shrinkage.sampling import FOR_PICTURES
from sparsecore.shrinkage.solvers import marginal_given_others

Family = TypeVar("Family", bound=Prior)
LARGEST_Y = 100.0
# The range of each search, by name. Any other positive hyperparameter has the last.
_RANGES = {"a": (0.02, 20), "b": (0.02, 20), "df": (0.05, 100), "alpha": (1e-4, 1), "coupling": (1e-3, 20)}
_RATES, _SCALES = (1e-6, 1 - 1e-6), (1e-4, 1e4)
# Among settings that fit equally well, this weight picks the nearest to the start.
_PULL = 1e-4


def match(
    prior: Family, targets: Mapping[float, float], variable: int = 0, *, slab_var: float = 1.0, random_state: Seed = 0
) -> Family:
    """The prior of the same family whose posterior mean comes closest to these points.

    A family cannot take every shape. Check what was reached with `posterior_mean`.

    Parameters
    ----------
    prior : prior
        The family, with its groups. The search starts from its hyperparameters, and moves all but a bound, a cap, a
        leak, and rates that are given for each group.
    targets : mapping of float to float
        The estimate that is wanted for each observation, in units of the noise. Observations are at most 100 in size.
    variable : int, default 0
        The position of the variable that is observed. Every other observation is 0.
    slab_var : float, default 1.0
        The variance of a coefficient that is on, under a binary prior. It is not moved.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed, for structures whose loops call for sampling.

    Returns
    -------
    prior
        The one with the least sum of squared errors at the targets.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import shrinkage
    >>> found = shrinkage.match(sc.GeneralisedBeta(), {1.0: 0.2, 3.0: 1.9, 8.0: 7.8})
    >>> shrinkage.posterior_mean(found, [[1], [3], [8]])[:, 0].round(1)
    array([0.2, 1.9, 7.8])
    """
    if not isinstance(prior, Prior):
        raise ValueError(f"Give a prior such as GeneralisedBeta(), not {type(prior).__name__}.")
    if not isinstance(variable, Integral) or variable < 0:
        raise ValueError(f"variable is a position from 0, not {variable!r}.")
    y, wanted = _points(targets)
    SLAB_VAR.checked(slab_var)
    matching, seed = covering(prior.structure, variable + 1), int(np.random.default_rng(random_state).integers(2**32))
    free = [each for each in prior.parameters if is_adjustable(each) and not np.ndim(getattr(prior, each.name))]
    free = [
        replace(each, low=low, high=high)
        for each in free
        for low, high in [_RATES if each.is_rate else _RANGES.get(each.name, _SCALES)]
    ]
    start = {each.name: 0.2 if (value := getattr(prior, each.name)) is None else value for each in free}

    def errors(values: dict[str, float]) -> Floats:
        return estimates(replace(prior, **values), matching, variable, y, 0.0, seed, slab_var=slab_var) - wanted

    found = replace(prior, **closest(errors, free, start))
    with_default_bound(found, matching.incidence, observed=True, stacklevel=2)  # warns if the fit leans on a bound
    return found


def _points(targets: Mapping[float, float]) -> tuple[Floats, Floats]:
    try:
        y, wanted = np.array(list(dict(targets).items()), dtype=float).T
    except (TypeError, ValueError):
        raise ValueError("Give targets as {observation: estimate}, such as {1.0: 0.2, 8.0: 7.8}.") from None
    if not (np.isfinite(wanted).all() and (np.abs(y) <= LARGEST_Y).all()):
        raise ValueError(f"Each target must be finite, with an observation of at most {LARGEST_Y:g} in size.")
    return y, wanted


def is_adjustable(parameter: Parameter) -> bool:
    return parameter.name != "bound" and parameter.domain != "{1, 2, …}"


def estimates(
    prior: Prior, matching: Matching, variable: int, y: Floats, others: Floats | float, seed: int, **options: float
) -> Floats:
    """One variable's posterior mean at each y. ``options`` are those of its solver."""
    reach = max(float(np.abs(y).max()), 10)
    marginal, _ = marginal_given_others(prior, matching, variable, others, reach, seed, effort=FOR_PICTURES, **options)
    return y - marginal.shrinkage(y).value


def closest(
    errors: Callable[[dict[str, float]], Floats],
    free: Sequence[Parameter],
    start: Mapping[str, float],
    most_steps: int = 60,
) -> dict[str, float]:
    """Least squares within each parameter's range, in the log of a scale and the log-odds of a rate."""
    if not free:
        return {}
    is_rate = np.array([each.is_rate for each in free])

    def place(values: Sequence[float]) -> Floats:
        return np.where(is_rate, logit(np.clip(values, *_RATES)), np.log(np.maximum(values, 1e-300)))

    def values_at(at: Floats) -> dict[str, float]:
        return dict(zip((each.name for each in free), np.where(is_rate, expit(at), np.exp(at)).tolist(), strict=True))

    low, high = place([each.low for each in free]), place([each.high for each in free])
    # A rate of exactly 1 lies where nothing changes, and a search would never leave it.
    first = np.clip(
        place([min(start[each.name], 0.95) if each.is_rate else start[each.name] for each in free]), low, high
    )

    def residuals(at: Floats) -> Floats:
        return np.concatenate([errors(values_at(at)), _PULL * (at - first)])

    def slopes(at: Floats) -> Floats:
        # The step is wide, because quadrature's grid and a sampler's draws both jump a little with the settings.
        steps = np.where(at + 0.02 < high, 0.02, -0.02)
        here = known[1] if np.array_equal(known[0], at) else residuals(at)
        return np.column_stack([(residuals(at + each) - here) / each.sum() for each in np.diag(steps)])

    def remembered(at: Floats) -> Floats:
        known[:] = at.copy(), residuals(at)
        return known[1]

    known: list[Floats] = []
    options = {"max_nfev": most_steps, "xtol": 1e-4, "ftol": 1e-4, "gtol": 1e-9, "method": "dogbox"}
    return values_at(least_squares(remembered, first, slopes, (low, high), **options).x)
