import numpy as np
import pytest

import sparsecore as sc
from sparsecore import plots, shrinkage
from sparsecore.views import section4

pytestmark = pytest.mark.quick
GROUPS = [[0, 1], [1, 2]]
PRIORS = sc.ContinuousSetCover(GROUPS), sc.ContinuousGroupCounting(GROUPS), sc.ContinuousMarkovField(GROUPS)


def test_a_notebook_gets_the_pages_figures():
    charts, priors = section4.view(section4.Settings()).charts, (*PRIORS, sc.GeneralisedBeta(0.5, 0.5, 0.5))
    for key, plot, name in (
        ("profiles", plots.profiles, "y"),
        ("explain_away", plots.explain_away, "z"),
        ("joint", plots.joint_density, "z"),
    ):
        shown = [each[name] for each in charts[key].figure.data if name in each]
        np.testing.assert_allclose([each[name] for each in plot(*priors).data], shown, atol=1e-6)


def test_profiles_take_independent_and_binary_priors_and_tell_twins_apart():
    priors = sc.SpikeSlab(0.2), sc.StudentT(3), sc.StudentT(9)
    figure = plots.profiles(*priors, y_max=6)
    assert [each.name for each in figure.data[:3]] == ["Spike and slab", "Student's t 2", "Student's t 3"]
    assert figure.data[2].y[-1] == pytest.approx(6 - shrinkage.posterior_mean(priors[2], [6.0])[0], abs=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (plots.profiles, "one or more priors"),
        (lambda: plots.explain_away(sc.SpikeSlab(0.2)), "no density"),
        (lambda: plots.explain_away(PRIORS[0], variables=(0, 1, 7)), "none at position 7"),
        (lambda: plots.joint_density(PRIORS[0], variables=(1, 1)), "different positions"),
    ],
)
def test_what_cannot_be_drawn_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
