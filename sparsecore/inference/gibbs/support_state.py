"""A binary prior and a chain as flat arrays, which is what the compiled kernels take."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.groups import Segments
from sparsecore.inference.gibbs.evidence import Fit
from sparsecore.inference.support import SupportModel
from sparsecore.priors.binary import group_nodes
from sparsecore.priors.factors import Gates


class Network(NamedTuple):
    """The prior. Factors are numbered across families; a ``_starts`` array indexes the list after it."""

    n_variables: int
    n_groups: int
    selects_groups: bool  # groups switch on first, rather than following their members
    member_starts: Indices
    members: Indices
    holder_starts: Indices  # for each variable, its groups
    holders: Indices
    feed_starts: Indices  # for each node, the factors that it is an input of
    feeds: Indices
    source: Indices  # the factor that a node is the target of, or -1
    target: Indices
    size: Indices
    level: Indices  # a factor comes after those that decide its inputs
    opens_at: Indices  # a gate's count of inputs; 0 for a tally
    coupling: Floats
    cap: Floats
    roots: Indices  # the variables that no factor decides and that may be off
    group_nodes: Indices
    node_rate: Indices  # which sampled rate sets a node's bias or a gate's chance, or -1
    gate_rate: Indices
    rate_prior: Floats  # each rate is Beta(1, this)


class Chain(NamedTuple):
    on: Mask
    counts: Indices  # inputs that are on, for each factor
    bias: Floats
    chance: Floats
    rates: Floats
    fit: Fit


def network_of(model: SupportModel, sampled: tuple[str, ...]) -> Network:
    graph, members = model.graph, model.incidence.members
    families, n_nodes = graph.families, len(graph.bias)
    inputs = Segments(
        _joined([each.inputs.items for each in families]), _joined([each.inputs.sizes for each in families])
    )
    target = _joined([each.targets for each in families])
    source = np.full(n_nodes, -1)
    source[target] = np.arange(len(target))
    level = np.zeros(len(target), dtype=np.intp)
    while (
        len(level)
        and (level != (deeper := inputs.reduce(np.maximum, np.append(level + 1, 0)[source[inputs.items]]))).any()
    ):
        level = deeper

    def per_factor(name: str, default: float) -> Floats:
        return _joined([np.broadcast_to(getattr(each, name, default), len(each.targets)) for each in families], float)

    # A rate acts wherever the graph changes with it, so priors need not say where that is.
    node_rate, gate_rate = np.full(n_nodes, -1), np.full(len(target), -1)
    for index, name in enumerate(sampled):
        one, other = (model.with_values({name: probe}) for probe in (0.25, 0.75))
        node_rate[one.graph.bias != other.graph.bias] = index
        gate_rate[chances(one) != chances(other)] = index
    opens_at = [
        np.where(each.needs_all, each.inputs.sizes, 1) if isinstance(each, Gates) else 0 * each.targets
        for each in families
    ]
    return Network(
        n_variables=graph.n_variables,
        n_groups=graph.n_groups,
        selects_groups=bool((source[graph.variables] >= 0).any()),
        member_starts=np.append(0, np.cumsum(members.sizes)),
        members=members.items,
        holder_starts=np.append(0, np.cumsum(model.incidence.degree)),
        holders=model.incidence.memberships.items,
        feed_starts=np.append(0, np.cumsum(np.bincount(inputs.items, minlength=n_nodes))),
        feeds=inputs.owner[np.argsort(inputs.items, kind="stable")],
        source=source,
        target=target,
        size=inputs.sizes,
        level=level,
        opens_at=_joined(opens_at),
        coupling=per_factor("coupling", 0.0),
        cap=per_factor("cap", np.inf),
        roots=np.setdiff1d(np.flatnonzero(source[graph.variables] < 0), model.always_on),
        group_nodes=group_nodes(model.incidence),
        node_rate=node_rate,
        gate_rate=gate_rate,
        # A rate over n independent things expects about one of them on; a rate behind a gate is uniform.
        rate_prior=np.array([1.0 if k in gate_rate else float((node_rate == k).sum()) for k in range(len(sampled))]),
    )


def chances(model: SupportModel) -> Floats:
    return _joined(
        [np.broadcast_to(getattr(each, "p_on", 1.0), len(each.targets)) for each in model.graph.families], float
    )


def _joined(parts: list[Floats], dtype: type = np.intp) -> Floats:
    return np.concatenate([np.empty(0), *parts]).astype(dtype)


def empty_chain(model: SupportModel, network: Network, fit: Fit) -> Chain:
    """Nothing is on, which every prior allows."""
    return Chain(
        on=np.isin(np.arange(len(model.graph.bias)), model.always_on),
        counts=np.zeros(len(network.target), dtype=np.intp),
        bias=model.graph.bias.copy(),
        chance=chances(model),
        rates=np.zeros(len(network.rate_prior)),
        fit=fit,
    )
