"""The factor graphs against the priors' formulas, written out separately here."""

import dataclasses
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

import sparsecore as sc
from sparsecore.catalogue import CARDS
from sparsecore.groups import match
from sparsecore.inference import elimination
from sparsecore.inference.enumeration import allowed_states
from sparsecore.inference.particles import sample
from sparsecore.inference.propagation import propagate
from sparsecore.inference.support import SupportModel

pytestmark = pytest.mark.quick

TREE = sc.Groups([[0, 1, 2], [2, 3], [2, 4], [4, 5], [5]], 6)
NESTED = sc.Groups([range(6), [0, 1, 2], [3, 4], [1]], 6)
LOOPS = sc.Groups([[0, 1, 2], [1, 2, 3], [3, 4], [0, 4, 5]], 6)


def coin(rate, on):
    return np.prod(np.where(on, rate, 1 - np.asarray(rate)))


def disagreement(prior, z):
    couplings = np.broadcast_to(getattr(prior, "coupling", 0), len(prior.groups))
    return sum(
        coupling * (z[i] != z[j]) / (len(group) - 1)
        for coupling, group in zip(couplings, prior.groups, strict=True)
        for i, j in combinations(group, 2)
    )


def written_out(prior, z, u):
    groups = [set(group) for group in prior.groups]
    if isinstance(prior, sc.GroupCounting | sc.MarkovField):
        if list(u) != [max(z[i] for i in group) for group in groups]:
            return 0.0
        on_groups = coin(prior.p_group, u) if isinstance(prior, sc.GroupCounting) else 1
        return coin(prior.p_on, z) * on_groups * np.exp(-disagreement(prior, z))
    combine, rates = min if getattr(prior, "combine", "") == "min" else max, prior.p_group
    if isinstance(prior, sc.TreeSetCover):
        ancestors_on = [all(u[h] for h, other in enumerate(groups) if other > group) for group in groups]
        combine, rates = min, np.multiply(rates, ancestors_on)
    allowed = np.array([combine(u[g] for g, group in enumerate(groups) if i in group) for i in range(len(z))])
    within_cap = all(sum(z[i] for i in group) <= getattr(prior, "cap", 6) for group in groups)
    return coin(rates, u) * coin(prior.p_within * allowed, z) * np.exp(-disagreement(prior, z)) * within_cap


def priors(groups):
    varied = np.linspace(0.1, 0.7, len(groups))
    return [
        sc.SetCover(groups, 0.3, 1.0),
        sc.SetCover(groups, varied, 0.6),
        sc.SetCover(groups, 0.6, 0.8, combine="min"),
        sc.GroupCounting(groups, varied, 0.4),
        sc.MarkovField(groups, 0.3, 3 * varied),
        sc.TreeSetCover(NESTED, [0.8, 0.5, 0.4, 0.3], 0.9),
    ]


def restrained(groups):
    return [sc.SmoothSetCover(groups, 0.3, 0.7, 1.5), sc.CappedSetCover(groups, 0.4, 0.6, 2)]


def graph_of(prior):
    return SupportModel.bind(prior, match(prior.structure, 6)).graph


def enumerated(graph, evidence):
    states, log_weight = allowed_states(graph)
    return softmax(log_weight + states[:, graph.variables] @ evidence) @ states


@pytest.mark.parametrize("prior", priors(LOOPS) + restrained(LOOPS))
def test_the_factor_graph_is_the_formula(prior):
    evidence = np.random.default_rng(0).normal(0, 2, 6)
    states = np.array(list(product([0, 1], repeat=10)))
    weights = np.array([written_out(prior, state[:6], state[6:]) for state in states]) * np.exp(
        states[:, :6] @ evidence
    )
    np.testing.assert_allclose(enumerated(graph_of(prior), evidence)[:10], weights @ states / weights.sum(), atol=1e-12)


@pytest.mark.parametrize("prior", priors(TREE))
@pytest.mark.parametrize("strength", [1, 30, 3000])
def test_messages_are_exact_on_a_tree_however_strong_the_evidence(prior, strength):
    graph = graph_of(prior)
    for evidence in np.random.default_rng(1).normal(0, strength, (20, 6)):
        marginals = propagate(graph, evidence, sweeps=8).marginals
        np.testing.assert_allclose(marginals, enumerated(graph, evidence), atol=1e-9)


@pytest.mark.parametrize("prior", restrained(TREE))
def test_each_message_of_a_restrained_prior_is_a_sum_over_its_factor(prior):
    """Their two families form loops together, so the messages are checked factor by factor."""
    rng = np.random.default_rng(2)
    for family in graph_of(prior).families:
        incoming = rng.normal(0, 3, len(family.nodes))
        outgoing = family.send(incoming)
        for index, size in enumerate(family.inputs.sizes):
            edges = [*(family.inputs.starts[index] + np.arange(size)), len(family.inputs.items) + index]
            states = np.array(list(product([False, True], repeat=size + 1)))
            weights = np.exp(
                family.log_potential(index, states[:, :-1].sum(axis=1), states[:, -1]) + states @ incoming[edges]
            )
            np.testing.assert_allclose(
                outgoing[edges], np.log(weights @ states / (weights @ ~states)) - incoming[edges]
            )


@pytest.mark.parametrize("prior", priors(LOOPS) + restrained(LOOPS))
@pytest.mark.parametrize("whole_up_to", [1, 12])
def test_elimination_and_particles_against_enumeration(prior, whole_up_to, monkeypatch):
    monkeypatch.setattr(elimination, "_WHOLE_UP_TO", (whole_up_to,))
    graph, rng = graph_of(prior), np.random.default_rng(3)
    evidence = rng.normal(0, 2, 6)
    states, log_weight = allowed_states(graph)
    log_total, expected = logsumexp(log_weight + states[:, :6] @ evidence), enumerated(graph, evidence)
    for found, tolerance in [(elimination.eliminate(graph, evidence), 1e-10), (sample(graph, evidence, rng), 0.04)]:
        np.testing.assert_allclose(found.marginals, expected, atol=tolerance)
        np.testing.assert_allclose(found.draw(20_000, rng).mean(axis=0), expected, atol=tolerance + 0.015)
        assert found.log_normaliser == pytest.approx(log_total, abs=tolerance)


@pytest.mark.parametrize("card", CARDS.values(), ids=list(CARDS))
def test_priors_are_frozen_values_that_check_their_parameters(card):
    groups = sc.Groups([[0, 1], [2, 3]])
    prior = card.build(groups)
    assert prior == card.build(groups)
    assert hash(prior) == hash(card.build(groups))
    assert card.story.count(". ") == 1
    assert set(card.relatives) <= set(CARDS)
    for parameter in card.parameters:
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(prior, parameter.name, 0.5)
        for bad in [-1, np.nan, "half", [0.1] * 5, *([] if parameter.optional else [None])]:
            with pytest.raises(ValueError, match=parameter.name):
                card.build(groups, {parameter.name: bad})
