import numpy as np
import pytest

import sparsecore as sc
from sparsecore import shrinkage

pytestmark = pytest.mark.quick
GROUPS, Y = [[0, 1], [1, 2]], np.array([1.0, 3.0, 8.0])


def estimates(prior, variable=0, **options):
    return shrinkage.posterior_mean(prior, np.outer(Y, np.eye(3)[variable]), **options)[:, variable]


@pytest.mark.parametrize(
    ("truth", "start", "variable"),
    [
        (sc.ContinuousSetCover(GROUPS, 1.3, 0.3, 2), sc.ContinuousSetCover(GROUPS), 1),
        (sc.GeneralisedBeta(0.3, 2, 1.5), sc.GeneralisedBeta(), 0),
        (sc.StudentT(1.5, 0.4), sc.StudentT(), 0),
        (sc.SetCoverHorseshoe(GROUPS, 0.2), sc.SetCoverHorseshoe(GROUPS), 2),
        (sc.SpikeSlab(0.03), sc.SpikeSlab(), 0),
    ],
)
def test_three_points_give_back_the_prior_that_made_them(truth, start, variable):
    targets = dict(zip(Y, estimates(truth, variable, slab_var=9), strict=True))
    found = shrinkage.match(start, targets, variable, slab_var=9)
    assert type(found) is type(truth)
    for each in truth.parameters:
        assert getattr(found, each.name) == pytest.approx(getattr(truth, each.name), rel=0.01)


def test_a_shape_out_of_reach_gets_the_least_squares_member_of_the_family():
    wanted = np.array([0.1, 1.5, 7.9])
    found = shrinkage.match(sc.SpikeSlab(0.5), dict(zip(Y, wanted, strict=True)), slab_var=4)
    rates = np.linspace(0.001, 0.999, 2000)[:, None]
    odds = rates / (1 - rates) * np.exp(0.4 * Y**2) / 5**0.5
    squares = ((0.8 * Y * odds / (1 + odds) - wanted) ** 2).sum(axis=1)
    assert found.p_on == pytest.approx(rates[squares.argmin(), 0], abs=0.005)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((sc.GeneralisedBeta(), {}), "Give targets"),
        ((sc.GeneralisedBeta(), [1, 2]), "Give targets"),
        ((sc.GeneralisedBeta(), {1: np.nan}), "finite"),
        ((sc.GeneralisedBeta(), {1e9: 1}), "at most 100"),
        ((sc.GeneralisedBeta(), {1: 0.2}, -1), "position"),
        (("horseshoe", {1: 0.2}), "Give a prior"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        shrinkage.match(*arguments)
