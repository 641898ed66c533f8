"""The other ways to set hyperparameters: a belief, the handles on a curve, and the map."""

import numpy as np
import pytest

import sparsecore as sc
from sparsecore import experiments, shrinkage
from sparsecore.catalogue import CARDS
from sparsecore.experiments.structures import EXAMPLE, PRESETS, TEN_GROUPS
from sparsecore.views.belief import Belief
from sparsecore.views.host import Host
from sparsecore.views.section4 import plane
from tests.links import numbers_of, press, settings_of, view_of, words


@pytest.mark.parametrize("structure", [PRESETS["Overlapping chain"], TEN_GROUPS], ids=["22", "82"])
@pytest.mark.parametrize("key", ["set-cover", "group-counting", "markov-field", "horseshoe", "continuous-set-cover"])
def test_a_belief_holds_on_each_structure_and_its_table_says_what_draws_do(structure, key):
    belief = Belief.from_text("k:8,size:3,group-counting.p_on:0.95")
    chosen, n_large = belief.solved(CARDS[key], structure, Host())
    draws = chosen.on(structure.groups).sample(structure.size, 4000, 0, slab_var=chosen.values.get("slab_var", 1))
    assert (np.abs(draws) > belief.threshold).sum(axis=1).mean() == pytest.approx(n_large, rel=0.08)
    assert n_large == pytest.approx(4, rel=0.01) or chosen.values["d"] == 0.1  # the end of its slider


def test_a_belief_is_solved_again_on_other_pages_and_is_shown_only_where_it_is_in_force(follow):
    app = press(follow("/structure?effect=3"), "Use this belief on other pages")
    stated = {"belief": app.query_params["belief"]}
    explaining = follow("/explaining-away", **stated)
    assert settings_of(explaining)["slab_var"] == 9
    assert "about 2 of 3 variables are on, of size 3. There is no room here for 8" in words(explaining)
    assert numbers_of(explaining)["group.1.GCP"] > 0.9
    assert settings_of(follow("/gallery?prior=Spike+and+slab", **stated))["spike-slab.p_on"] == pytest.approx(8 / 22)
    assert "about 8 of 82" in words(follow("/design", **stated))
    geometry = follow("/geometry", **stated)
    assert "belief" not in words(geometry)
    assert numbers_of(geometry) == numbers_of(follow("/geometry"))

    app.session_state["route"] = "section4"
    app.query_params.clear()
    assert settings_of(app.run())["d"] != 0.5
    del app.query_params["belief"]  # as the Back button does
    assert settings_of(app.run())["d"] == 0.5


def test_a_link_may_state_the_settings_outright(follow):
    app = follow("/gallery?prior=Set+cover&belief=slab_var:9,set-cover.p_group:0.3")
    assert [settings_of(app)[f"set-cover.{name}"] for name in ("slab_var", "p_group")] == [9, 0.3]
    assert settings_of(press(app, "Forget it"))["set-cover.p_group"] == 0.2


def test_handles_set_the_sliders_and_a_family_that_falls_short_says_who_does_not(follow):
    wishes = "handles=true&estimate1=0.15&estimate3=1.8&estimate8=7.8"
    said = words(follow(f"/gallery?prior=Bayesian+Lasso&{wishes}"))
    assert "It cannot both remove the small and spare the large." in said
    assert "can take it" in said
    assert "None of the usual" not in said
    kept = settings_of(press(follow(f"/section4?{wishes}"), "Keep these settings"))
    assert not kept["handles"]
    prior = sc.ContinuousSetCover(EXAMPLE.groups, kept["a"], kept["b"], kept["d"])
    reached = shrinkage.posterior_mean(prior, [[1, 1, 1], [3, 1, 1], [8, 1, 1]])[:, 0]
    np.testing.assert_allclose(reached, [0.15, 1.8, 7.8], atol=0.02)


@pytest.mark.parametrize(("shown", "place"), [(plane.EXPLAINING, 0), (plane.NOISE, 1), (plane.SIGNAL, 2)])
def test_the_maps_cells_are_the_pages_three_properties(follow, shown, place):
    table = view_of(follow("/section4?picture=Map", property=shown)).charts["plane"].table
    for a, b, value, _ in table.sample(3, random_state=place).to_numpy():
        exact = experiments.three_properties(sc.ContinuousSetCover(EXAMPLE.groups, a, b), [1, 1, 1], y_max=10)
        assert value == pytest.approx(exact[place], abs=1e-3)


def test_the_map_marks_where_group_counting_is_improper(follow):
    table = view_of(follow("/section4?picture=Map&mapped=Group+counting")).charts["plane"].table
    assert table["improper"].tolist() == (table["b"] <= 0.5).tolist()
