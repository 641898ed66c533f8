"""Factors over on/off nodes, with their sum-product messages. Each binary prior is a few families of these.

A family holds many factors of one kind. Its ``nodes`` list the inputs of all its factors, then their targets, and
messages are log-odds in that order.

A gate is a noisy OR (Pearl, 1988). Let Q be the probability that all its inputs are off, and A = 1 − p_on + p_on·e^m
the Bayes factor for its being open, where m is the message from its target. The target is sent the probability
p_on (1 − Q). An input is sent the ratio A / (Q' + (1 − Q') A), where Q' is Q without that input. So if another
input already opens the gate, this one gets no credit: it is explained away.

A leak λ is one more input, which is always on and opens nothing. It is summed out: the gate sees the Bayes factor
e^m / (1 − λ + λe^m) in place of e^m, and the target is also sent λ times the probability that is left.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.groups import Segments

# Below this, log(1 + e^x) and 1 - exp(-e^x) both equal e^x to double precision.
_LINEAR_BELOW = -36.0
_UNDERFLOWS_BELOW = -650.0
MAX_COUNTED_GROUP = 2000


@dataclass(frozen=True, eq=False)
class Factors:
    inputs: Segments
    targets: Indices

    @cached_property
    def nodes(self) -> Indices:
        return np.concatenate([self.inputs.items, self.targets])

    def send(self, incoming: Floats) -> Floats:
        """The sum-product message to each of ``nodes``, given the message from each."""
        raise NotImplementedError

    def log_potential(self, index: int, n_on: Indices, target: Mask) -> Floats:
        """The value of one factor when ``n_on`` of its inputs are on."""
        raise NotImplementedError

    def summarised(self, n_on: Indices, n_seen: int) -> Indices:
        """Counts of the inputs so far that are on, with those merged that the factor need not tell apart."""
        return n_on


@dataclass(frozen=True, eq=False)
class Gates(Factors):
    """A target is off while its gate is shut, and on with probability ``p_on`` once it opens.

    A gate opens when any input is on or, with ``needs_all``, when all are. A target that its gate leaves off is on
    all the same with probability ``leak``.
    """

    p_on: float | Floats = 1.0
    needs_all: bool = False
    leak: float | Floats = 0.0

    @cached_property
    def _log_leak(self) -> tuple[Floats, Floats]:
        leak = np.broadcast_to(self.leak, self.targets.shape)
        with np.errstate(divide="ignore"):
            return np.log(leak), np.log1p(-leak)

    def _past_leak(self, incoming: Floats) -> Floats:
        """The messages as they reach the gates, once the leak has taken its share of each target's."""
        if not np.any(self.leak):
            return incoming
        (log_leak, log_tight), (odds, from_target) = self._log_leak, np.split(incoming, [len(self.inputs.items)])
        return np.concatenate([odds, -np.logaddexp(log_leak, log_tight - from_target)])

    @cached_property
    def _log_on_off(self) -> tuple[Floats, Floats]:
        p_on = np.broadcast_to(self.p_on, self.targets.shape)
        with np.errstate(divide="ignore"):
            return np.log(p_on), np.log1p(-p_on)

    def _states(self, incoming: Floats) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
        """log P(open) and log P(shut): for each gate, and for each gate without one of its inputs."""
        odds = incoming[: len(self.inputs.items)] * (-1 if self.needs_all else 1)
        # Hazards add across inputs, and their logs survive odds that probabilities would round away.
        hazards = np.where(odds < _LINEAR_BELOW, odds, np.log(np.logaddexp(0, np.maximum(odds, _LINEAR_BELOW))))
        whole, others = (_some_and_none(total) for total in _log_sums(self.inputs, hazards))
        return (whole[::-1], others[::-1]) if self.needs_all else (whole, others)

    def send(self, incoming: Floats) -> Floats:
        outgoing = self._send_without_leak(self._past_leak(incoming))
        if np.any(self.leak):
            (log_leak, log_tight), to_targets = self._log_leak, outgoing[len(self.inputs.items) :]
            to_targets[:] = np.logaddexp(to_targets, log_leak) - log_tight
        return outgoing

    def _send_without_leak(self, incoming: Floats) -> Floats:
        if self.needs_all or incoming.min() < _UNDERFLOWS_BELOW:
            return self.send_in_logs(incoming)
        (log_on, log_off), n_inputs = self._log_on_off, len(self.inputs.items)
        odds, from_target = incoming[:n_inputs], incoming[n_inputs:]
        # A hazard is −log P(off), so hazards add to −log Q.
        hazards, owner = _exact_softplus(odds), self.inputs.owner
        whole = self.inputs.reduce(np.add, hazards)
        # Subtracting a hazard that is most of its sum would cancel, so the rest are summed afresh.
        dominant = hazards > 0.75 * whole[owner]
        others = np.where(
            dominant, self.inputs.reduce(np.add, np.where(dominant, 0, hazards))[owner], whole[owner] - hazards
        )
        log_bayes, is_open = np.logaddexp(log_off, log_on + from_target), np.log(-np.expm1(-whole))
        # With no other input the sum can underflow, and the message is then the whole Bayes factor.
        left_to_others = np.maximum(np.exp(-others - log_bayes[owner]) - np.expm1(-others), 1e-300)
        to_inputs = np.where(others > 0, -np.log(left_to_others), log_bayes[owner])
        return np.concatenate([to_inputs, log_on + is_open - np.logaddexp(-whole, log_off + is_open)])

    def send_in_logs(self, incoming: Floats) -> Floats:
        """The same messages at any odds, at several times the cost."""
        log_on, log_off = self._log_on_off
        (is_open, is_shut), (others_open, others_shut) = self._states(incoming)
        log_bayes = np.logaddexp(log_off, log_on + incoming[len(self.inputs.items) :])[self.inputs.owner]
        left_to_others = np.logaddexp(others_shut, others_open + log_bayes)
        to_inputs = left_to_others if self.needs_all else log_bayes - left_to_others
        return np.concatenate([to_inputs, log_on + is_open - np.logaddexp(is_shut, log_off + is_open)])

    def _open_and_shut(self, incoming: Floats) -> tuple[Floats, Floats]:
        if self.needs_all or incoming.min() < _UNDERFLOWS_BELOW:
            return self._states(incoming)[0]
        whole = self.inputs.reduce(np.add, _exact_softplus(incoming[: len(self.inputs.items)]))
        return np.log(-np.expm1(-whole)), -whole

    def open_and_through(self, incoming: Floats) -> tuple[Floats, Floats]:
        """The posterior probabilities that each gate is open, and that it is what switched its target on."""
        (log_on, log_off), incoming = self._log_on_off, self._past_leak(incoming)
        is_open, is_shut = self._open_and_shut(incoming)
        through = is_open + log_on + incoming[len(self.inputs.items) :]
        weight = np.logaddexp(is_open + log_off, through)
        total = np.logaddexp(weight, is_shut)
        return np.exp(weight - total), np.exp(through - total)

    def summarised(self, n_on: Indices, n_seen: int) -> Indices:
        return np.where(n_on == n_seen, n_seen, 0) if self.needs_all else np.minimum(n_on, 1)

    def log_potential(self, index: int, n_on: Indices, target: Mask) -> Floats:
        log_on, log_off, log_leak, log_tight = (each[index] for each in (*self._log_on_off, *self._log_leak))
        is_open = n_on >= (self.inputs.sizes[index] if self.needs_all else 1)
        if_open = np.where(target, np.logaddexp(log_on, log_off + log_leak), log_off + log_tight)
        return np.where(is_open, if_open, np.where(target, log_leak, log_tight))


@dataclass(frozen=True, eq=False)
class CountFactors(Factors):
    """A weight on how many inputs are on. The target records whether any is.

    With k of n inputs on, the log weight is -coupling · k(n - k)/(n - 1): one term per pair that
    disagrees. More than ``cap`` on is forbidden. A whole group is one factor, so messages are exact
    within it.
    """

    coupling: float | Floats = 0.0
    cap: float = np.inf

    def __post_init__(self) -> None:
        if self.inputs.sizes.max() > MAX_COUNTED_GROUP:
            raise ValueError(
                f"This prior takes groups of up to {MAX_COUNTED_GROUP:,} variables, and one has "
                f"{self.inputs.sizes.max():,}; split it or use SetCover."
            )

    def _log_weight(self, index: int | Indices, n_on: Indices) -> Floats:
        size = self.inputs.sizes[index]
        coupling = np.broadcast_to(self.coupling, self.targets.shape)[index]
        allowed = n_on <= np.minimum(size, self.cap)
        return np.where(allowed, -coupling * n_on * (size - n_on) / np.maximum(size - 1, 1), -np.inf)

    def send(self, incoming: Floats) -> Floats:
        outgoing = np.empty_like(incoming)
        # Factors of similar size are padded with inputs that are off, and run together.
        size_class = np.ceil(np.log2(self.inputs.sizes))
        for each in np.unique(size_class):
            factors = np.flatnonzero(size_class == each)
            sizes = self.inputs.sizes[factors]
            places = np.arange(sizes.max())[:, None]
            real = places < sizes
            edges = np.where(real, self.inputs.starts[factors] + places, 0)
            target_edges = len(self.inputs.items) + factors
            weights = self._log_weight(factors, np.arange(sizes.max() + 1)[:, None])
            to_inputs, outgoing[target_edges] = _count_messages(
                np.where(real, incoming[edges], -np.inf), weights, incoming[target_edges]
            )
            outgoing[edges[real]] = to_inputs[real]
        return outgoing

    def summarised(self, n_on: Indices, n_seen: int) -> Indices:
        return np.minimum(n_on, self.cap + 1)

    def log_potential(self, index: int, n_on: Indices, target: Mask) -> Floats:
        return np.where(target == (n_on > 0), self._log_weight(index, n_on), -np.inf)


@dataclass(frozen=True, eq=False)
class FactorGraph:
    """A distribution over on/off nodes: ``bias`` log-odds times the factors. Variables come first."""

    bias: Floats
    families: tuple[Factors, ...]
    n_variables: int
    n_groups: int

    @property
    def variables(self) -> slice:
        return slice(self.n_variables)

    @property
    def groups(self) -> slice:
        return slice(self.n_variables, self.n_variables + self.n_groups)


def _exact_softplus(odds: Floats) -> Floats:
    return np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))


def _some_and_none(log_hazard: Floats) -> tuple[Floats, Floats]:
    hazard = np.exp(np.maximum(log_hazard, _LINEAR_BELOW))
    return np.where(log_hazard < _LINEAR_BELOW, log_hazard, np.log(-np.expm1(-hazard))), -np.exp(log_hazard)


def _log_sums(segments: Segments, logs: Floats) -> tuple[Floats, Floats]:
    """log Σ exp over each list, and over each item's list without that item."""
    whole = segments.reduce(np.logaddexp, logs)
    share = np.exp(logs - whole[segments.owner])
    # Subtracting an item that dominates its list would cancel, so the rest is summed afresh.
    dominant = share > 0.75
    rest = segments.reduce(np.logaddexp, np.where(dominant, -np.inf, logs))
    subtracted = whole[segments.owner] + np.log1p(-np.minimum(share, 0.75))
    return whole, np.where(dominant, rest[segments.owner], subtracted)


def _count_messages(odds: Floats, weights: Floats, from_target: Floats) -> tuple[Floats, Floats]:
    """Forward-backward over the running count. ``odds`` is (inputs, factors)."""
    nothing = np.full_like(odds[:1], -np.inf)
    counts = [np.zeros_like(nothing)]
    for each in odds:
        counts.append(np.logaddexp(np.vstack([counts[-1], nothing]), np.vstack([nothing, counts[-1] + each])))
    to_target = logsumexp(counts[-1][1:] + weights[1:], axis=0) - weights[0]

    ahead = np.vstack([weights[:1], weights[1:] + from_target])
    to_inputs = np.empty_like(odds)
    for place in reversed(range(len(odds))):
        on, off = (np.logaddexp.reduce(counts[place] + rest, axis=0) for rest in (ahead[1:], ahead[:-1]))
        to_inputs[place] = on - off
        ahead = np.logaddexp(ahead[:-1], ahead[1:] + odds[place])
    return to_inputs, to_target
