"""A binary prior's factor graph, and one chain's state on it, as the flat arrays that the compiled moves take."""

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.groups import Segments
from sparsecore.inference.gibbs.linear_model import Gaussian
from sparsecore.inference.support import SINGLETON_RATE, SupportModel
from sparsecore.priors.binary import COUPLING, group_nodes
from sparsecore.priors.factors import CountFactors, Gates


class FlatGraph(NamedTuple):
    """The prior. Factors are numbered across families; a ``_starts`` array indexes the list after it."""

    n_variables: int
    n_groups: int
    selects_groups: bool  # groups switch on first, rather than following their members
    member_starts: Indices
    members: Indices
    membership_starts: Indices  # for each variable, its groups
    memberships: Indices
    feed_starts: Indices  # for each node, the factors that it is an input of
    feeds: Indices
    source: Indices  # the factor that a node is the target of, or -1
    target: Indices
    size: Indices
    level: Indices  # a factor comes after those that decide its inputs
    opens_at: Indices  # how many inputs must be on to open a gate; 0 marks a tally
    cap: Floats
    roots: Indices  # the variables that no factor decides and that may be off
    group_nodes: Indices
    node_rate: Indices  # which sampled rate sets a node's bias, a gate's probability, its leak or a coupling, or -1
    gate_rate: Indices
    leak_rate: Indices
    coupling_rate: Indices
    has_leak: bool
    is_coupling: Mask  # this and the next are for each sampled rate
    is_conjugate: Mask
    singleton_rate: int  # its place among the rates, or −1
    rate_a: Floats  # this and the next two are from each rate's ``RatePrior``
    rate_tail: Floats
    rate_knee: Floats
    rate_moves_states: Mask  # not for a rate whose trials depend on each other, as on a tree


class SupportState(NamedTuple):
    on: Mask
    counts: Indices  # inputs that are on, for each factor
    bias: Floats  # each node's own log prior odds
    gate_probability: Floats  # P(target on) for each gate that is open
    leak: Floats  # P(target on) where its gate has not switched it on
    coupling: Floats
    rates: Floats  # the hyperparameters that are sampled
    rate_b: Floats  # from their priors; the uncovered variables' follows the chain
    kept_on: Mask  # room for the states, while ``exchange`` draws others
    kept_counts: Indices
    gaussian: Gaussian


def flattened(model: SupportModel) -> FlatGraph:
    graph, members, sampled = model.graph, model.incidence.members, model.sampled
    families, n_nodes = graph.families, len(graph.bias)
    if not all(isinstance(each, Gates | CountFactors) for each in families):
        raise ValueError(f"{type(model.prior).__name__} has factors that the sampler cannot move; use method='ep'.")
    inputs = Segments(
        _joined([each.inputs.items for each in families]), _joined([each.inputs.sizes for each in families])
    )
    target = _joined([each.targets for each in families])
    source = np.full(n_nodes, -1)
    source[target] = np.arange(len(target))
    level = np.zeros(len(target), dtype=np.intp)
    while len(level):
        # A node that no factor decides has the source -1, which picks the 0 at the end.
        deeper = inputs.reduce(np.maximum, np.append(level + 1, 0)[source[inputs.items]])
        if (deeper == level).all():
            break
        level = deeper

    # A rate acts wherever the graph changes with it, so priors need not say where that is.
    node_rate, (gate_rate, leak_rate, coupling_rate) = np.full(n_nodes, -1), np.full((3, len(target)), -1)
    for index, name in enumerate(sampled):
        one, other = (model.with_values({name: probe}) for probe in (0.25, 0.75))
        node_rate[one.graph.bias != other.graph.bias] = index
        for rates, part in (gate_rate, "p_on"), (leak_rate, "leak"), (coupling_rate, "coupling"):
            rates[per_factor(one, part, 0.0) != per_factor(other, part, 0.0)] = index
    opens_at = [
        np.where(each.needs_all, each.inputs.sizes, 1) if isinstance(each, Gates) else np.zeros_like(each.targets)
        for each in families
    ]
    priors = [model.rate_prior(name) for name in sampled]
    return FlatGraph(
        n_variables=graph.n_variables,
        n_groups=graph.n_groups,
        selects_groups=bool((source[graph.variables] >= 0).any()),
        member_starts=members.bounds,
        members=members.items,
        membership_starts=model.incidence.membership_bounds,
        memberships=model.incidence.memberships.items,
        feed_starts=np.append(0, np.cumsum(np.bincount(inputs.items, minlength=n_nodes))),
        feeds=inputs.owner[np.argsort(inputs.items, kind="stable")],
        source=source,
        target=target,
        size=inputs.sizes,
        level=level,
        opens_at=_joined(opens_at),
        cap=per_factor(model, "cap", np.inf),
        roots=np.setdiff1d(np.flatnonzero(source[graph.variables] < 0), model.always_on),
        group_nodes=group_nodes(model.incidence),
        node_rate=node_rate,
        gate_rate=gate_rate,
        leak_rate=leak_rate,
        coupling_rate=coupling_rate,
        is_coupling=np.array([name == COUPLING.name for name in sampled], dtype=bool),
        is_conjugate=np.array([name in model.conjugate_rates for name in sampled], dtype=bool),
        has_leak=bool(per_factor(model, "leak", 0.0).any()),
        singleton_rate=sampled.index(SINGLETON_RATE) if SINGLETON_RATE in sampled else -1,
        rate_a=np.array([each.a for each in priors]),
        rate_tail=np.array([each.tail for each in priors]),
        rate_knee=np.array([each.knee for each in priors]),
        rate_moves_states=np.array([not (k in gate_rate and k in node_rate) for k in range(len(sampled))], dtype=bool),
    )


def per_factor(model: SupportModel, name: str, default: float) -> Floats:
    return _joined(
        [np.broadcast_to(getattr(each, name, default), len(each.targets)) for each in model.graph.families], float
    )


def _joined(parts: list[Floats], dtype: type = np.intp) -> Floats:
    return np.concatenate([np.empty(0), *parts]).astype(dtype)


def empty_support(model: SupportModel, graph: FlatGraph, gaussian: Gaussian) -> SupportState:
    """Nothing is on, which every prior allows."""
    return SupportState(
        on=np.isin(np.arange(len(model.graph.bias)), model.always_on),
        counts=np.zeros(len(graph.target), dtype=np.intp),
        bias=model.graph.bias.copy(),
        gate_probability=per_factor(model, "p_on", 1.0),
        leak=per_factor(model, "leak", 0.0),
        coupling=per_factor(model, "coupling", 0.0),
        rates=np.array([model.values[name] for name in model.sampled], dtype=float),
        rate_b=np.array([model.rate_prior(name).b for name in model.sampled], dtype=float),
        kept_on=np.zeros(len(model.graph.bias), dtype=bool),
        kept_counts=np.zeros(len(graph.target), dtype=np.intp),
        gaussian=gaussian,
    )
