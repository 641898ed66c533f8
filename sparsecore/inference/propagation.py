"""Belief propagation (Pearl, 1988) on a binary prior's factor graph, in log-odds.

A node's log-odds are its bias, plus its log Bayes factor if it is a variable, plus the messages from its factors.
It sends each factor those log-odds less that factor's own message. ``priors.factors`` has what the factors send back.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from sparsecore.arrays import Floats
from sparsecore.priors.factors import FactorGraph, Gates


@dataclass(frozen=True, eq=False)
class Beliefs:
    """The messages from each family of factors, and the log-odds they add up to at each node."""

    messages: tuple[Floats, ...]
    log_odds: Floats

    @cached_property
    def marginals(self) -> Floats:
        return expit(self.log_odds)

    def incoming(self, graph: FactorGraph) -> list[Floats]:
        """The messages into each family."""
        return [self.log_odds[family.nodes] - sent for family, sent in zip(graph.families, self.messages, strict=True)]


def propagate(
    graph: FactorGraph,
    log_bayes: Floats,
    start: Beliefs | None = None,
    *,
    sweeps: int = 1,
    step: float = 1.0,
    in_turn: bool = False,
) -> Beliefs:
    """Pass messages given each variable's log Bayes factor for "on". Exact on a tree, with enough sweeps.

    ``in_turn`` updates gates one at a time, in compiled code, which is worth loading for a large problem.
    """
    messages = (
        [each.copy() for each in start.messages]
        if start
        else [np.zeros(len(family.nodes)) for family in graph.families]
    )
    log_odds = graph.bias.copy()
    log_odds[graph.variables] += log_bayes
    for family, sent in zip(graph.families, messages, strict=True):
        log_odds += np.bincount(family.nodes, sent, len(log_odds))
    for _ in range(sweeps):
        for index, family in enumerate(graph.families):
            if in_turn and isinstance(family, Gates) and not family.needs_all:
                from sparsecore.inference.gate_sweep import sweep_gates

                sweep_gates(family, log_odds, messages[index], step)
            else:
                change = step * (family.send(log_odds[family.nodes] - messages[index]) - messages[index])
                messages[index] += change
                log_odds += np.bincount(family.nodes, change, len(log_odds))
    return Beliefs(tuple(messages), log_odds)
