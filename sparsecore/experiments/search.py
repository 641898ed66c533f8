"""Search a few hyperparameters for the least loss, without derivatives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from cobyqa import minimize
from scipy.special import expit, logit

from sparsecore.priors.base import Parameter

# A step of 1 is a factor of e in a variance or in odds. A rate that may reach 1, and a short range, need finer ones.
_FINE = 5.0
# Where zero is allowed, all values far below this act alike.
_NEAR_ZERO = 0.05


def _scale(parameter: Parameter) -> tuple[Callable[[float], float], Callable[[float], float]]:
    """From a value to its position in the search, and back."""
    if parameter.domain == "(0, 1)":
        return logit, expit
    offset = _NEAR_ZERO if parameter.domain == "[0, ∞)" else 0.0
    stretch = _FINE if parameter.domain == "(0, 1]" or parameter.high < 10 * parameter.low else 1.0
    return lambda value: stretch * np.log(value + offset), lambda position: np.exp(position / stretch) - offset


def least(
    loss: Callable[[Mapping[str, float]], float], parameters: Sequence[Parameter], n_trials: int
) -> dict[str, float]:
    """The best of at most ``n_trials`` settings, within each parameter's range and beginning at its start."""

    def values_at(point: Sequence[float]) -> dict[str, float]:
        return {
            each.name: float(np.clip(_scale(each)[1](at), each.low, each.high))
            for each, at in zip(parameters, point, strict=True)
        }

    # SciPy's copy of COBYQA holds one lock for a whole search, so every visitor would wait for the longest.
    result = minimize(
        lambda point: loss(values_at(point)),
        [_scale(each)[0](each.start) for each in parameters],
        bounds=[(_scale(each)[0](each.low), _scale(each)[0](each.high)) for each in parameters],
        options={"maxfev": n_trials, "radius_init": 0.7, "radius_final": 0.02},
    )
    return values_at(result.x)
