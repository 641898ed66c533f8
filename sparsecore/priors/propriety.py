"""Bound the variances of an improper prior where the quantity asked for would not exist, and only there."""

import warnings
from dataclasses import replace
from typing import TypeVar

from sparsecore.arrays import Mask
from sparsecore.groups import Incidence
from sparsecore.priors.base import Prior
from sparsecore.priors.continuous import BOUND

AnyPrior = TypeVar("AnyPrior", bound=Prior)


def bounded_if_needed(
    prior: AnyPrior, incidence: Incidence, *, observed: bool | Mask = False, held: tuple[int, ...] = ()
) -> AnyPrior:
    """The prior without its bound, wherever the answer exists without one."""
    if getattr(prior, "bound", None) and prior.is_proper(incidence, observed=observed, held=held):
        return replace(prior, bound=None)  # type: ignore[call-arg]
    return prior


def default_bound(
    prior: AnyPrior, incidence: Incidence, *, observed: bool = False, held: tuple[int, ...] = ()
) -> tuple[AnyPrior, str | None]:
    """The prior as it is if the answer exists; otherwise with a bound, and a sentence that says so."""
    if getattr(prior, "bound", None) or prior.is_proper(incidence, observed=observed, held=held):
        return prior, None
    return replace(prior, bound=BOUND.start), (  # type: ignore[call-arg]
        f"{type(prior).__name__} is improper here, so each variance is kept between 1/{BOUND.start:g} and "
        f"{BOUND.start:g}, and the result depends on that bound."
    )


def with_default_bound(
    prior: AnyPrior, incidence: Incidence, *, observed: bool = False, held: tuple[int, ...] = (), stacklevel: int
) -> AnyPrior:
    """The same, with the sentence as a warning."""
    bounded, note = default_bound(prior, incidence, observed=observed, held=held)
    if note:
        warnings.warn(f"{note} Pass bound= to choose it.", stacklevel=stacklevel + 1)
    return bounded
