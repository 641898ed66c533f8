"""Bound the variances of an improper prior where the quantity asked for would not exist, and only there."""

from dataclasses import replace
from typing import TypeVar

from sparsecore.arrays import Mask
from sparsecore.caveats import warn
from sparsecore.groups import Incidence
from sparsecore.priors.base import Prior

DEFAULT_BOUND = 1e4
AnyPrior = TypeVar("AnyPrior", bound=Prior)


def bounded_if_needed(
    prior: AnyPrior, incidence: Incidence, *, observed: bool | Mask = False, held: tuple[int, ...] = ()
) -> AnyPrior:
    """The prior without its bound, wherever the answer exists without one."""
    if getattr(prior, "bound", None) and prior.is_proper(incidence, observed=observed, held=held):
        return replace(prior, bound=None)  # type: ignore[call-arg]
    return prior


def with_default_bound(
    prior: AnyPrior, incidence: Incidence, *, observed: bool = False, held: tuple[int, ...] = (), stacklevel: int = 1
) -> AnyPrior:
    """The prior as it is if the answer exists; otherwise with a bound, and a warning that says so."""
    if getattr(prior, "bound", None) or prior.is_proper(incidence, observed=observed, held=held):
        return prior
    caveat = f"{type(prior).__name__} is improper here, so each variance is kept between 1/{DEFAULT_BOUND:g} and "
    warn(f"{caveat}{DEFAULT_BOUND:g}, and the result depends on that bound.", stacklevel=stacklevel + 1)
    return replace(prior, bound=DEFAULT_BOUND)  # type: ignore[call-arg]
