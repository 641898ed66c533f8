"""Share probability among sets that explain the same scores, by enumerating their joint states.

Near-duplicate sets make many short loops, on which belief propagation gives one of them all the credit. So each likely
set is put in a block with its closest rivals, and the block is summed exactly, with the messages standing in for every
set outside it.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from sparsecore.arrays import Floats
from sparsecore.inference.propagation import Beliefs
from sparsecore.inference.support import SupportModel

_BLOCK, _MOST_BLOCKS = 10, 200
_LIKELY, _HOPELESS = 0.05, -8.0  # a probability, and log-odds


def shared_among_rivals(model: SupportModel, beliefs: Beliefs, log_bayes: Floats) -> Floats:
    """The marginals of a set cover prior's nodes."""
    graph, incidence, marginals = model.graph, model.incidence, beliefs.marginals.copy()
    memberships, p_within = incidence.memberships, float(model.values["p_within"])
    n_links, rows = len(memberships.items), incidence.covered[memberships.owner]

    def by_link(values: Floats) -> csr_array:
        return csr_array((values, (memberships.items, rows)), shape=(incidence.n_groups, incidence.n_variables))

    holds, sent = by_link(np.ones(n_links)), by_link(beliefs.messages[0][:n_links])
    hazards = by_link(np.logaddexp(0, beliefs.incoming(graph)[0][:n_links]))
    total_hazard, log_odds, group_on = hazards.sum(axis=0), beliefs.log_odds[graph.groups], marginals[graph.groups]
    if_open = 1 - p_within + p_within * np.exp(log_bayes)  # each node's Bayes factor for being covered
    is_free, is_settled = np.ones(incidence.n_groups, bool), np.zeros(incidence.n_variables, bool)
    for leader in np.argsort(-log_odds)[:_MOST_BLOCKS]:
        if not is_free[leader] or group_on[leader] < _LIKELY:
            continue
        inside = np.isin(np.arange(incidence.n_variables), incidence.members[leader])
        # A rival's log-odds if the leader's members were left to it alone.
        instead = log_odds + holds @ np.where(inside, np.log(if_open), 0) - sent @ inside
        instead[~is_free | (holds @ inside == 0)], instead[leader] = -np.inf, np.inf
        block = np.argsort(-instead)[: min(_BLOCK, np.sum(instead > _HOPELESS))]
        nodes = np.flatnonzero(holds[block].sum(axis=0))
        states = (np.arange(2 ** len(block))[:, None] >> np.arange(len(block))) & 1
        is_covered = states @ holds[block][:, nodes].toarray() > 0
        by_others = -np.expm1(-np.maximum(total_hazard[nodes] - hazards[block].sum(axis=0)[nodes], 0))
        otherwise = 1 - by_others + by_others * if_open[nodes]
        weights = softmax(states @ graph.bias[graph.groups][block] + is_covered @ np.log(if_open[nodes] / otherwise))
        covered = weights @ is_covered
        is_open = covered + (1 - covered) * by_others * if_open[nodes] / otherwise
        explained = is_open * (1 - (1 - p_within) / if_open[nodes])
        marginals[nodes] = np.where(is_settled[nodes], marginals[nodes], explained)
        group_on[block], is_free[block], is_settled[nodes] = weights @ states, False, True
    return np.clip(marginals, 0, 1)
