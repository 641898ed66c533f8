"""Minimise a loss over a few hyperparameters, without derivatives.

The search is COBYQA, a trust-region method on quadratic models of the loss, from the ``cobyqa`` package. It runs on the
log of a variance and the log-odds of a rate, so that one step means about as much in each.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from cobyqa import minimize
from scipy.special import expit, logit

from sparsecore.arrays import Callback
from sparsecore.priors.base import Parameter

# A step of 1 is a factor of e in a variance or in odds. A rate that may reach 1, and a short range, need finer ones.
_FINE = 5.0
# Where zero is allowed, all values far below this act alike.
_NEAR_ZERO = 0.05


class _Scale(NamedTuple):
    """From a value to its position in the search, and back."""

    position: Callable[[float], float]
    value: Callable[[float], float]


def _scale(parameter: Parameter) -> _Scale:
    if parameter.domain == "(0, 1)":
        return _Scale(logit, expit)
    offset = _NEAR_ZERO if parameter.domain == "[0, ∞)" else 0.0
    stretch = _FINE if parameter.domain == "(0, 1]" or parameter.high < 10 * parameter.low else 1.0
    return _Scale(lambda value: stretch * np.log(value + offset), lambda position: np.exp(position / stretch) - offset)


def minimise(
    loss: Callable[[Mapping[str, float]], float], parameters: Sequence[Parameter], n_trials: int, tick: Callback
) -> dict[str, float]:
    """The best of at most ``n_trials`` settings, within each parameter's range and beginning at its start."""
    scales = {each: _scale(each) for each in parameters}

    def values_at(point: Sequence[float]) -> dict[str, float]:
        tick()
        placed = zip(parameters, point, strict=True)
        return {each.name: float(np.clip(scales[each].value(at), each.low, each.high)) for each, at in placed}

    start = [scale.position(each.start) for each, scale in scales.items()]
    bounds = [(scale.position(each.low), scale.position(each.high)) for each, scale in scales.items()]
    options = {"maxfev": n_trials, "radius_init": 0.7, "radius_final": 0.02}
    # SciPy's copy of COBYQA holds one lock for a whole search, so every visitor would wait for the longest.
    return values_at(minimize(lambda point: loss(values_at(point)), start, bounds=bounds, options=options).x)
