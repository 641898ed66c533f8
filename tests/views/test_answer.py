import numpy as np
import pandas as pd
import pytest

import sparsecore as sc
from sparsecore import plots
from sparsecore.catalogue import CARDS
from sparsecore.io.datasets import prepare
from sparsecore.views import your_data

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 7)), columns=[*"abcdef", "noise"])
GROUPS = sc.Groups({"first": ["a", "b"], "second": ["c", "d"], "third": ["e", "f"]})


def shown(table, **settings):
    return your_data.view(your_data.Settings(your_data.Data(("own",), prepare(table, "noise", GROUPS)), **settings))


def words(view):
    return " ".join([view.charts["rankings"].answer, *(each.body for each in view.texts)])


@pytest.mark.parametrize("prior", ["set-cover", "group-horseshoe"])
def test_pure_noise_has_no_leader(prior):
    said = shown(TABLE, prior=CARDS[prior], effort=0.3).charts["rankings"].answer
    assert "Nothing stands out" in said
    assert not any(name in said for name in GROUPS.names)


def test_twin_groups_are_said_to_be_undecided():
    said = words(shown(TABLE.assign(c=TABLE.a, noise=TABLE.noise + TABLE.a), fixed=(("p_group", 0.05),)))
    assert "cannot tell apart the groups first and second" in said


def test_the_method_is_named_and_a_wild_row_is_shown():
    view = shown(TABLE.assign(noise=TABLE.noise.mask(TABLE.index == 9, 1e4)), method="amp")
    assert "by approximate message passing" in words(view)
    assert any("row 10 is an outlier" in each.body for each in view.texts if each.style == "warning")


def test_the_notebooks_figure_is_the_pages():
    table = TABLE.assign(noise=TABLE.noise + TABLE.d)
    model = sc.SparseRegressor(sc.SetCover(GROUPS), method="ep").fit(table.drop(columns="noise"), table.noise)
    ours, pages = plots.fit(model), shown(table, method="ep").charts["rankings"].figure.to_plotly()
    assert ours.layout == pages.layout
    assert ours.data[0].marker.color == pages.data[0].marker.color
    np.testing.assert_allclose([*ours.data[0].x, *ours.data[1].x], np.sort(model.group_inclusion_)[::-1], atol=1e-3)


def test_the_figure_needs_no_column_names_but_does_need_a_fit():
    model = sc.SparseRegressor(method="ep")
    with pytest.raises(ValueError, match="not fitted"):
        plots.fit(model)
    figure = plots.fit(model.fit(TABLE.to_numpy()[:, :6], TABLE.noise + TABLE.d))
    assert figure.layout.yaxis2.ticktext[0] == "x3 (1.00)"
