"""Belief propagation through "any" gates one at a time, which settles on tight loops where parallel updates swing.

The messages are those of ``priors.factors.Gates``. A pass forwards over a gate's inputs finds the probability that
any before each is on, and a pass backwards does the same for those after it.
"""

import math

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import entry
from sparsecore.priors.factors import Gates

_TINY, _MOST_ODDS = 1e-290, 660.0


def sweep_gates(gates: Gates, log_odds: Floats, messages: Floats, step: float) -> None:
    """Move ``messages`` by ``step`` of the way to ``gates.send``'s, keeping ``log_odds`` up to date in place."""
    rates = np.empty((2, len(gates.targets)))
    rates[0], rates[1] = gates.p_on, gates.leak
    _sweep(gates.nodes, gates.inputs.sizes, rates, log_odds, messages, step, np.empty((4, gates.inputs.sizes.max())))


@entry
def _sweep(
    nodes: Indices, sizes: Indices, rates: Floats, log_odds: Floats, messages: Floats, step: float, work: Floats
) -> None:
    on, off, any_before, none_before = work[0], work[1], work[2], work[3]
    first = 0
    for gate in range(len(sizes)):
        # "Any" and "none" are both carried, as one minus the other would round away the small one.
        some, none = 0.0, 1.0
        for k in range(sizes[gate]):
            odds = math.exp(min(log_odds[nodes[first + k]] - messages[first + k], _MOST_ODDS))
            off[k] = 1 / (1 + odds)
            on[k], any_before[k], none_before[k] = odds * off[k], some, none
            some, none = some + none * on[k], none * off[k]

        out, rate, leak = len(nodes) - len(sizes) + gate, rates[0, gate], rates[1, gate]
        from_target = max(min(log_odds[nodes[out]] - messages[out], _MOST_ODDS), -_MOST_ODDS)
        inverse_bayes = 1 / (1 - rate + rate / (leak + (1 - leak) * math.exp(-from_target)))
        left_off = none + (1 - rate) * some
        wanted = math.log(max(rate * some + leak * left_off, _TINY) / max((1 - leak) * left_off, _TINY))
        change = step * (wanted - messages[out])
        messages[out] += change
        log_odds[nodes[out]] += change

        some, none = 0.0, 1.0
        for k in range(sizes[gate] - 1, -1, -1):
            wanted = -math.log(any_before[k] + none_before[k] * (some + none * inverse_bayes))
            change = step * (wanted - messages[first + k])
            messages[first + k] += change
            log_odds[nodes[first + k]] += change
            some, none = some + none * on[k], none * off[k]
        first += sizes[gate]
