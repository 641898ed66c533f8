"""Sets whose members move together with nothing on, as correlated genes do.

A set that is off may shift all its scores by one random δ. Most sets are off, so together they show how large δ tends
to be, and for independent scores that comes out as 0. Each set is then judged by itself: is it on, or only shifted?
One in which some members stand out is on, since a shift moves them all alike. A set that is only shifted loses the
evidence that its shift gave it.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logsumexp, softmax

from sparsecore.arrays import Floats
from sparsecore.groups import Incidence

_SHIFTS = np.linspace(0, 1.5, 31)
_SPREADS = np.array([1e-3, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4])
_EFFECTS, _SHARES_ON = np.array([2, 2.5, 3, 4.5]), (0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)
_FEWEST_SETS, _FEWEST_MEMBERS = 10, 8
_EVIDENCE = 3.0  # in log probability, before the sets are taken to shift at all
_LARGE_SHIFT, _USUAL_EFFECT = 1.5, 2.5  # in typical shifts, and as a z-score


class Shifts(NamedTuple):
    handicaps: Floats  # to take off each set's log-odds
    false_members: float  # the share of a set that a large shift would pass off as on


def membership_matrix(incidence: Incidence) -> csr_array:
    """A row for each group, with 1 at its members."""
    members, shape = incidence.members, (incidence.n_groups, incidence.n_variables)
    return csr_array((np.ones(len(members.items)), members.items, members.bounds), shape)


def find_shifts(z: Floats, is_signed: bool, incidence: Incidence, group_on: Floats, on: Floats) -> Shifts | None:
    """None if the sets do not shift. A missing score is NaN, and the probabilities are from a first fit."""
    holds, is_scored, z = membership_matrix(incidence), ~np.isnan(z[:, None]), np.nan_to_num(z[:, None])
    if np.count_nonzero(is_large := holds @ is_scored[:, 0] >= _FEWEST_MEMBERS) < _FEWEST_SETS:
        return None

    def log_ratios(means: Floats) -> list[Floats]:
        """Of each score's density at each mean, over the null's: up, down, and either way."""
        up, down = (is_scored * (sign * z * means - means**2 / 2) for sign in (1, -1))
        return [up, down, np.logaddexp(up, down) - np.log(2)]

    by_node = log_ratios(_SHIFTS)[:2] if is_signed else log_ratios(_SHIFTS)[2:]

    def of_each_shift(weights: Floats) -> Floats:
        return logsumexp([holds @ (weights[:, None] * each) for each in by_node], axis=0) - np.log(len(by_node))

    # Effects are no shifts, so the nodes that may be on, and those of sets that may be, have no say in the spread.
    is_left = 1 - on
    is_left[incidence.covered] *= 1 - incidence.memberships.reduce(np.maximum, group_on[incidence.memberships.items])
    if not (spread := _spread(of_each_shift(is_left)[is_large])):
        return None

    if_shifted = np.maximum(logsumexp(of_each_shift(np.ones(len(z))) + _log_prior(spread), axis=1), 0)
    effects = np.hstack(log_ratios(_EFFECTS)[0 if is_signed else 2 :])
    by_share = np.hstack([holds @ np.logaddexp(np.log1p(-each), np.log(each) + effects) for each in _SHARES_ON])
    if_on = logsumexp(by_share, axis=1) - np.log(by_share.shape[1])
    prior_odds = (group_on.sum() + 1) / incidence.n_groups
    return Shifts(if_shifted * expit(if_shifted - if_on - np.log(prior_odds)), _LARGE_SHIFT * spread / _USUAL_EFFECT)


def _log_prior(spread: float) -> Floats:
    """Of the size of δ. Some sets are far more correlated than the rest, so the tail is heavy."""
    narrow, wide = (softmax(-0.5 * (_SHIFTS / (each * spread)) ** 2) for each in (1, 2.5))
    return np.log(0.8 * narrow + 0.2 * wide + 1e-300)


def _spread(by_set: Floats) -> float:
    """The likeliest typical δ, or 0. ``by_set`` has each set's log likelihood of each shift."""
    # A tenth of the sets may do anything, so that a few odd ones do not set the spread.
    anything = logsumexp(by_set, axis=1) + np.log(0.1 / len(_SHIFTS))
    fits = [np.logaddexp(logsumexp(by_set + _log_prior(each), axis=1), anything).sum() for each in _SPREADS]
    return float(_SPREADS[np.argmax(fits)]) if max(fits) > fits[0] + _EVIDENCE else 0.0
