"""A problem and a chain as flat arrays, which is what the compiled kernels take."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.groups import Segments
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel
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
    node_rate: Indices  # which sampled rate sets a node's bias or a gate's chance, or -1
    gate_rate: Indices
    rate_prior: Floats  # each rate is Beta(1, this)


class Evidence(NamedTuple):
    """The data, with no more rows than columns."""

    columns: Floats  # (variables, rows)
    basis: Floats  # (rows, observations) if rows were compressed away; else empty
    signs: Floats  # ±1 for each observation under the probit; else empty
    left_over: float  # the sum of squares that compression removed
    left_over_count: int
    slab_share: Floats  # a variable's variance is slab_share × slab + fixed_var
    fixed_var: Floats
    log_centres: Floats  # of the log-normal priors on the slab and the noise
    log_spreads: Floats  # 0 for one that is given


class Chain(NamedTuple):
    on: Mask
    counts: Indices  # inputs that are on, for each factor
    bias: Floats
    chance: Floats
    rates: Floats
    scales: Floats  # slab and noise
    y: Floats
    latent: Floats
    inverse: Floats  # of the covariance of y given the support
    pull: Floats  # inverse @ y
    draw: Floats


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


def evidence_of(problem: Regression) -> tuple[Evidence, Floats]:
    """The evidence, and the response in its rows."""
    data = problem.data
    X, y, basis, left_over = data.X, data.y, np.empty((0, 0)), 0.0
    if len(y) > X.shape[1]:
        orthonormal, X = np.linalg.qr(X)
        y = data.y @ orthonormal
        left_over = 0.0 if problem.probit else float(np.sum((data.y - orthonormal @ y) ** 2))
        basis = np.ascontiguousarray(orthonormal.T) if problem.probit else basis
    (slab, slab_spread), (noise, noise_spread) = problem.slab_prior, problem.noise_prior
    evidence = Evidence(
        columns=np.ascontiguousarray(X.T),
        basis=basis,
        signs=data.y if problem.probit else np.empty(0),
        left_over=left_over,
        left_over_count=0 if problem.probit else data.n_free - len(y),
        slab_share=problem.slab_share,
        fixed_var=problem.fixed_var,
        log_centres=np.log([slab, noise]),
        log_spreads=np.array([slab_spread, noise_spread]),
    )
    return evidence, y


def empty_chain(
    model: SupportModel, network: Network, evidence: Evidence, y: Floats, rng: np.random.Generator
) -> Chain:
    """Nothing is on, which every prior allows. The scales start scattered, so that chains differ."""
    on = np.isin(np.arange(len(model.graph.bias)), model.always_on)
    return Chain(
        on=on,
        counts=np.zeros(len(network.target), dtype=np.intp),
        bias=model.graph.bias.copy(),
        chance=chances(model),
        rates=np.zeros(len(network.rate_prior)),
        scales=np.exp(evidence.log_centres + 0.5 * evidence.log_spreads * rng.standard_normal(2)),
        y=y.copy(),
        latent=evidence.signs.copy(),
        inverse=np.zeros((len(y), len(y))),
        pull=np.zeros(len(y)),
        draw=np.zeros(network.n_variables),
    )
