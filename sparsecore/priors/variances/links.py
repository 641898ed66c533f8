"""Factors between values on a grid, each with its sum-product messages. Arrays are logs, with the grid last."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sparsecore.arrays import Floats


@dataclass(frozen=True, eq=False)
class MaxLink:
    """The constraint that ``output`` is the largest of the inputs or, with ``smallest``, the smallest.

    Let F_j be the cumulative mass of input j, and F their product. The maximum has the mass m(t) = F(t) − F(t − 1).
    With F and m taken over the other inputs, and ψ the mass of the output, an input at t is sent
    F(t) ψ(t) + Σ_{s > t} m(s) ψ(s): either it is the maximum, or another input is. Cumulative sums make both
    messages linear in the size of the grid. A minimum is a maximum on the reversed grid.
    """

    inputs: tuple[int, ...]
    output: int
    smallest: bool = False

    @property
    def nodes(self) -> tuple[int, ...]:
        return (*self.inputs, self.output)

    def send(self, incoming: Mapping[int, Floats], receivers: Sequence[int]) -> list[Floats]:
        order = np.s_[..., :: -1 if self.smallest else 1]
        with np.errstate(divide="ignore", invalid="ignore"):
            mass = {node: incoming[node][order] for node in incoming.keys() - {self.output}}
            below = {node: np.logaddexp.accumulate(each, axis=-1) for node, each in mass.items()}
            # log F_j(t) − log F_j(t − 1)
            hazard = cache(lambda node: -np.log1p(-np.fmin(np.exp(mass[node] - below[node]), 1)))
            messages = []
            for receiver in receivers:
                others = [node for node in self.inputs if node != receiver]
                if not others:
                    messages.append(incoming[self.output])
                    continue
                all_below = sum(below[node] for node in others)
                message = mass[others[0]]
                if len(others) > 1:
                    # Differencing all_below would lose the far tail, which a large observation can revive.
                    message = all_below + np.log(-np.expm1(-sum(map(hazard, others))))
                if receiver != self.output:
                    potential = incoming[self.output][order]
                    above = np.logaddexp.accumulate((message + potential)[..., :0:-1], axis=-1)[..., ::-1]
                    message = all_below + potential
                    message[..., :-1] = np.logaddexp(message[..., :-1], above)
                messages.append(message[order])
        return messages


@dataclass(frozen=True, eq=False)
class PairLink:
    """A symmetric kernel between two nodes. ``apply`` sums it against the mass of one, giving the other's message."""

    nodes: tuple[int, ...]
    apply: Callable[[Floats], Floats]

    def send(self, incoming: Mapping[int, Floats], receivers: Sequence[int]) -> list[Floats]:
        one, other = self.nodes
        return [self.apply(incoming[other if receiver == one else one]) for receiver in receivers]
