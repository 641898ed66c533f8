import re

import pytest

from tests.links import press


def checked(app, name):
    app.button_group[0].set_value(name).run()
    assert not app.exception
    assert not app.error
    return app


def test_it_opens_on_the_two_true_groups(visit):
    app = visit("your_data")
    assert "2 of 10 pass ½" in app.caption[0].value
    assert all("learned" in cell for cell in app.table[0].value.iloc[0])


def test_a_fixed_value_is_used(visit):
    app = visit("your_data", **{"fix.p_within": "true", "data.p_within": "0.5"})
    assert app.table[0].value.iloc[0, 1] == "0.5 (fixed)"


def test_the_checks_on_the_synthetic_chain(visit):
    app = visit("your_data")
    assert checked(app, "Which groups compete?").dataframe[0].value["Both on"].max() > 0.95
    assert len(checked(app, "Does a setting matter?").get("plotly_chart")) == 2
    gap = re.search(r"differ by up to (\d\.\d+)", checked(app, "Does EP agree with the sampler?").caption[2].value)
    assert float(gap[1]) < 0.1
    scores = checked(app, "Which prior predicts best?").table[1].value["Held-out R²"].astype(float)
    assert scores["Set cover"] > max(scores["Spike and slab"], scores["Lasso"])


def test_a_continuous_prior_ranks_the_true_groups_without_probabilities(visit):
    app = visit("your_data", fitted_prior="Continuous set cover with min", live_effort="0.3")
    press(app, "Fit")
    assert re.match(r"x(25 to x34|33 to x42) has the largest.*no inclusion probabilities", app.caption[0].value)


@pytest.mark.parametrize("name", ["Diabetes", "Breast cancer"])
def test_real_examples_report_first_and_fit_on_request(visit, name):
    app = visit("your_data", data=name, effort="0.3")
    assert "in no group" in app.markdown[0].value
    assert not app.get("plotly_chart")
    press(app, "Fit")
    assert "the sampler (R-hat" in app.caption[0].value
