import re

import pytest

from tests.links import press, sent_charts, words


def checked(app, name):
    app.button_group[0].set_value(name).run()
    assert not app.exception
    assert not app.error
    return app


def test_it_opens_on_a_real_table_with_an_answer(visit):
    app = visit("your_data")
    assert app.selectbox("data").value == "Diabetes"
    assert re.search(r"at most 10%.*variables: .*bmi \(1.00\)", words(app), re.DOTALL)


def test_a_seed_does_not_change_the_table(visit):
    assert visit("your_data", seed="1").selectbox("data").value == "Diabetes"


def test_the_chain_shows_its_two_true_groups(visit):
    app = visit("your_data", data="Synthetic chain")
    assert "**2 groups: " in words(app)
    assert all("learned" in cell for cell in app.table[0].value["Value"])


def test_a_fixed_value_is_used(visit):
    app = visit("your_data", **{"fix.p_within": "true", "data.p_within": "0.5"})
    assert app.table[0].value.iloc[1, 0] == "0.5 (fixed)"


@pytest.mark.slow
def test_the_checks_on_the_synthetic_chain(visit):
    app = visit("your_data", data="Synthetic chain")
    assert checked(app, "Which groups compete?").dataframe[0].value["Both on"].max() > 0.95
    assert len(sent_charts(checked(app, "Does a setting matter?"))) == 3
    gap = re.search(r"They agree, to within (\d\.\d+)", words(checked(app, "Do the two methods agree?")))
    assert float(gap[1]) < 0.1
    scores = checked(app, "Which prior predicts best?").table[1].value["Held-out R²"].astype(float)
    assert scores["Set cover"] > max(scores["Spike and slab"], scores["Lasso"], scores["Ridge"])
    assert scores["Ridge"] > 0


@pytest.mark.slow
def test_a_continuous_prior_ranks_the_true_groups_without_probabilities(visit):
    app = visit("your_data", data="Synthetic chain", fitted_prior="Continuous set cover with min", live_effort="0.3")
    press(app, "Fit")
    assert re.search(r"x(25 to x34|33 to x42) has the largest.*no inclusion probabilities", words(app))


def test_a_slow_example_reports_first_and_fits_on_request(visit):
    app = visit("your_data", data="Breast cancer", effort="0.3")
    assert "569 samples of 30 variables" in words(app)
    assert not sent_charts(app)
    press(app, "Fit")
    assert "the sampler (R-hat" in words(app)
