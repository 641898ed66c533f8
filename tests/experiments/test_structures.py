from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import sparsecore as sc
from sparsecore.experiments.marginals import supports_on
from sparsecore.experiments.structures import EXAMPLE, PRESETS, Structure
from sparsecore.groups.cover import greedy_cover, smallest_cover
from sparsecore.views.explaining_away import beliefs
from sparsecore.views.structure import expectation

pytestmark = pytest.mark.quick

CHAIN = PRESETS["Overlapping chain"]


@pytest.mark.parametrize("text", ["1-3; 3,5", "1 2 3\n3 5;", "1 – 3;\n\n5, 3", "g1: 1..3; 3, 5, 5"])
def test_ways_of_typing_the_same_groups(text):
    structure = Structure.typed(text)
    assert ([set(group) for group in structure.groups], structure.text) == ([{0, 1, 2}, {2, 4}], "1-3; 3, 5")


@pytest.mark.parametrize(
    "structure", [*PRESETS.values(), Structure.of(sc.Groups({'a; "b"': ["0", "x: y"], "c": ["<i>", "1-2"]}))]
)
def test_the_text_carries_the_structure(structure):
    assert Structure.typed(structure.text, None, structure.columns) == structure


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "at least one group"),
        ("1-1o; 3", "'1-1o' in group 1 is not a number"),
        ("1, l; 3", "all numbers or all names"),
        ("1:4", "hyphen"),
        ("x1-x3; x3-x5", "a range such as 9-18"),
        ("5-2", "write 2-5"),
        ("0-3", "numbered from 1"),
        ("1-999999999", "out of range"),
        ("1-3; 9", "raise the number of variables from 8"),
        ("1-2;; 3", "Group 2 is empty"),
        ("1-2; 2, 1", "Group 2 repeats group 1"),
        ('a, "b', "double quotes"),
        ("1;" * 5000, "characters"),
    ],
)
def test_mistakes_say_what_to_change(text, advice):
    with pytest.raises(ValueError, match=advice):
        Structure.typed(text, 8)


def test_editing():
    assert EXAMPLE.edited(None, [0, 2]).text == "1-2; 2-3; 1, 3"
    assert EXAMPLE.edited("g1", [0]).text == "1; 2-3"
    assert (EXAMPLE.edited("g2", []).text, EXAMPLE.edited("g2", []).size) == ("1-2", 3)
    assert EXAMPLE.edited("g1", []).edited(None, [0]).groups.names == ("g2", "g3")
    assert Structure.typed("wnt: a, b; p53: b, c").edited("wnt", []).text == "p53: b, c"


def test_the_smallest_cover_against_trying_every_subset():
    rng, greedy_lost = np.random.default_rng(0), 0
    for _ in range(40):
        groups = sc.Groups([rng.choice(12, 4, replace=False) for _ in range(9)])
        support = {i for group in groups for i in group if rng.random() < 0.6}
        fewest = next(k for k in range(10) if any(support <= {*sum(some, ())} for some in combinations(groups, k)))
        best, greedy = smallest_cover(groups, support), greedy_cover(groups, support)
        assert (len(best.groups), best.proven) == (fewest, True)
        assert all(support <= {i for g in each.groups for i in groups[g]} for each in (best, greedy))
        greedy_lost += len(greedy.groups) > fewest
    assert greedy_lost


def test_expected_size_and_costs_in_closed_form():
    independent = expectation(sc.SpikeSlab(0.5), CHAIN, 5.5, 0)
    assert independent.rate == pytest.approx(0.25, abs=1e-4)
    assert independent.size_distribution @ np.arange(23) == pytest.approx(5.5, abs=0.05)
    cover = expectation(sc.SetCover(CHAIN.groups, 0.5, 1), CHAIN, 8, 0)
    rate = cover.rate
    assert 14 * rate + 8 * (1 - (1 - rate) ** 2) == pytest.approx(8, abs=0.01)
    assert cover.unions == 1
    assert cover.supports.cost_in_bits(np.arange(22) < 6) == pytest.approx(-np.log2(rate * (1 - rate) ** 4))
    assert cover.supports.cost_in_bits(np.arange(22) < 5) == np.inf
    assert expectation(sc.GroupCounting(CHAIN.groups, 0.5, 0.99999), CHAIN, 8, 0).complements > 0.98


def test_an_unreachable_size_gives_the_nearest():
    assert expectation(sc.SetCover(CHAIN.groups, 0.5, 0.5), CHAIN, 20, 0).supports.expected_size == pytest.approx(
        11, abs=0.01
    )


def test_one_group_explains_another_away():
    supports = supports_on(sc.SetCover(EXAMPLE.groups, 0.2, 1), EXAMPLE, 4.0)
    shared, explained = (beliefs(supports, np.array([y, 6.0, 0])).groups[1] for y in (0, 8))
    quiet = 0.25 / 5**0.5
    assert (shared, explained) == pytest.approx([(1 + quiet) / (2 + quiet), quiet / (1 + quiet)], abs=1e-4)


def test_a_structure_too_dense_to_sum_is_sampled():
    structure = Structure.of(sc.Groups.from_graph(nx.gnm_random_graph(60, 150, seed=0), by_name=True))
    found = beliefs(supports_on(sc.SetCover(structure.groups, 0.1, 0.8), structure), np.full(structure.size, np.nan))
    assert not found.exact
    np.testing.assert_allclose(found.variables, 0.8 * (1 - 0.9**structure.matching.incidence.degree), atol=0.06)
