"""How the prior weight of a state of the nodes depends on the rates that are learned.

Its log is a sum of a few counts, such as the number of groups on, each times a function of the rates. So many states
can be weighed at many values of the rates by one matrix product.
"""

import numpy as np
from scipy.sparse import csr_array

from sparsecore.arrays import Floats, Mask
from sparsecore.inference.gibbs.support_state import flattened, per_factor
from sparsecore.inference.support import SupportModel

_CELLS_AT_ONCE = 2**22


class RateTerms:
    """``counts(states) @ terms(rates)`` is the log weight, up to a part that the rates do not change.

    The rates are those of ``model.sampled``, in that order. Under a generative prior the weight needs no normaliser.
    """

    def __init__(self, model: SupportModel) -> None:
        self._graph = graph = flattened(model)
        self._rates = range(len(model.sampled))
        # Gates are of one kind if they have the same chance and the same leak, each learned or given.
        gates = np.column_stack(
            [graph.gate_rate, per_factor(model, "p_on", 1.0), graph.leak_rate, per_factor(model, "leak", 0.0)]
        )
        self._kinds = np.unique(gates[(graph.gate_rate >= 0) | (graph.leak_rate >= 0)], axis=0)
        self._of_kind = [(gates == each).all(axis=1) for each in self._kinds]

    def counts(self, states: Mask) -> Floats:
        """A row for each state."""
        return np.vstack([self._counts(each) for each in np.array_split(states, 1 + states.size // _CELLS_AT_ONCE)])

    def _counts(self, states: Mask) -> Floats:
        graph, columns = self._graph, [np.zeros(len(states))]
        feeds = csr_array(
            (np.ones(len(graph.feeds), np.float32), graph.feeds, graph.feed_starts),
            (states.shape[1], len(graph.target)),
        )
        n_inputs_on = states @ feeds
        for which in self._rates:
            trials, tied = states[:, graph.node_rate == which], graph.coupling_rate == which
            n_on, size = n_inputs_on[:, tied], graph.size[tied]
            disagreement = (n_on * (size - n_on) / np.maximum(size - 1, 1)).sum(axis=1)
            columns += [disagreement] if graph.is_coupling[which] else [trials.sum(axis=1), (~trials).sum(axis=1)]
        for gates in self._of_kind:
            is_open, on = n_inputs_on[:, gates] >= graph.opens_at[gates], states[:, graph.target[gates]]
            columns += [(gate & target).sum(axis=1) for gate in (is_open, ~is_open) for target in (on, ~on)]
        return np.column_stack(columns)

    def terms(self, rates: Floats) -> Floats:
        """The last axis has the rates, and then the terms."""
        values, zero = np.moveaxis(rates, -1, 0), np.zeros(rates.shape[:-1])
        terms = [zero]
        for which in self._rates:
            rate = values[which]
            terms += [-rate] if self._graph.is_coupling[which] else [_log(rate), _log(1 - rate)]
        for gate_rate, given_chance, leak_rate, given_leak in self._kinds:
            chance = values[int(gate_rate)] if gate_rate >= 0 else zero + given_chance
            leak = values[int(leak_rate)] if leak_rate >= 0 else zero + given_leak
            terms += map(_log, [chance + (1 - chance) * leak, (1 - chance) * (1 - leak), leak, 1 - leak])
        return np.stack(terms, axis=-1)


def _log(chance: Floats) -> Floats:
    """Finite, since an outcome that cannot happen is multiplied by a count of 0."""
    return np.log(np.maximum(chance, 1e-300))
