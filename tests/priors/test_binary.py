"""The factor graphs against the priors' formulas, written out separately here."""

import dataclasses
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import softmax

import sparsecore as sc
from sparsecore.groups import match
from sparsecore.inference.enumeration import allowed_states
from sparsecore.inference.propagation import propagate
from sparsecore.inference.support import SupportModel
from sparsecore.priors.binary import BinaryPrior
from sparsecore.priors.registry import CARDS

TREE = sc.Groups([[0, 1, 2], [2, 3], [2, 4], [4, 5], [5]], 6)
LOOPS = sc.Groups([[0, 1, 2], [1, 2, 3], [3, 4], [0, 4, 5]], 6)


def coin(rate, on):
    return np.prod(np.where(on, rate, 1 - np.asarray(rate)))


def written_out(prior, z, u):
    groups = prior.structure
    if isinstance(prior, sc.SetCover):
        combine = {"max": max, "min": min}[prior.combine]
        allowed = np.array([combine(u[g] for g, group in enumerate(groups) if i in group) for i in range(len(z))])
        return coin(prior.p_group, u) * coin(prior.p_within * allowed, z)
    if list(u) != [max(z[i] for i in group) for group in groups]:
        return 0.0
    if isinstance(prior, sc.GroupCounting):
        return coin(prior.p_on, z) * coin(prior.p_group, u)
    couplings = np.broadcast_to(prior.coupling, len(groups))
    penalty = sum(
        coupling * (z[i] != z[j]) / (len(group) - 1)
        for coupling, group in zip(couplings, groups, strict=True)
        for i, j in combinations(group, 2)
    )
    return coin(prior.p_on, z) * np.exp(-penalty)


def priors(groups):
    varied = np.linspace(0.1, 0.7, len(groups))
    return [
        sc.SetCover(groups, 0.3, 1.0),
        sc.SetCover(groups, varied, 0.6),
        sc.SetCover(groups, 0.6, 0.8, combine="min"),
        sc.GroupCounting(groups, varied, 0.4),
        sc.MarkovField(groups, 0.3, 3 * varied),
    ]


def graph_of(prior):
    return SupportModel.bind(prior, match(prior.structure, 6)).graph


def enumerated(graph, evidence):
    states, log_weight = allowed_states(graph)
    return softmax(log_weight + states[:, graph.variables] @ evidence) @ states


@pytest.mark.parametrize("prior", priors(LOOPS))
def test_the_factor_graph_is_the_formula(prior):
    evidence = np.random.default_rng(0).normal(0, 2, 6)
    states = np.array(list(product([0, 1], repeat=10)))
    weights = np.array([written_out(prior, state[:6], state[6:]) for state in states]) * np.exp(
        states[:, :6] @ evidence
    )
    np.testing.assert_allclose(enumerated(graph_of(prior), evidence), weights @ states / weights.sum(), atol=1e-12)


@pytest.mark.parametrize("prior", priors(TREE))
@pytest.mark.parametrize("strength", [1, 30, 3000])
def test_messages_are_exact_on_a_tree_however_strong_the_evidence(prior, strength):
    graph = graph_of(prior)
    for evidence in np.random.default_rng(1).normal(0, strength, (20, 6)):
        marginals = propagate(graph, evidence, sweeps=8).marginals
        np.testing.assert_allclose(marginals, enumerated(graph, evidence), atol=1e-9)


@pytest.mark.parametrize("card", CARDS.values(), ids=list(CARDS))
def test_priors_are_frozen_values_that_check_their_parameters(card):
    groups = sc.Groups([[0, 1], [2, 3]])
    prior = card.build(groups)
    assert prior == card.build(groups)
    assert hash(prior) == hash(card.build(groups))
    assert set(card.relatives) <= set(CARDS)
    for parameter in card.parameters:
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(prior, parameter.name, 0.5)
        for bad in [-1, np.nan, "half", [0.1] * 5, *([] if isinstance(prior, BinaryPrior) else [None])]:
            with pytest.raises(ValueError, match=parameter.name):
                card.build(groups, {parameter.name: bad})
