import re

import pytest

from sparsecore.catalogue import CARDS
from sparsecore.experiments.structures import PRESETS
from sparsecore.views.wording import in_sentence
from tests.links import sent_charts, words


def figures(app):
    assert not app.exception
    return [each["figure"] for each in sent_charts(app)]


@pytest.mark.parametrize("card", CARDS.values(), ids=list(CARDS))
@pytest.mark.slow
def test_every_prior_has_a_card_at_both_ends_of_its_controls(visit, finished, card):
    for end in ("low", "high"):
        link = {f"{card.key}.{each.name}": f"{getattr(each, end):g}" for each in card.parameters}
        app = visit("gallery", prior=card.in_links or card.title, **link)
        assert (len(figures(app)), in_sentence(card.title) in app.title[0].value, app.latex[0].value.count("$$")) == (
            3,
            True,
            2,
        )
        finished(app, 3)


def test_a_prior_that_does_not_fit_says_what_to_change(visit):
    app = visit("gallery", prior="Group horseshoe", groups="1-3; 3-5")
    assert "remove the overlap" in app.error[0].value


@pytest.mark.parametrize(
    ("page", "link"),
    [
        ("gallery", {"prior": "Set cover", "overlay": "Group spike and slab"}),
        ("explaining_away", {"binary": ["Set cover", "Group spike and slab"]}),
    ],
)
def test_the_priors_that_fit_are_still_drawn(visit, page, link):
    app = visit(page, groups="1-3; 3-5", **link)
    assert "Group spike and slab" in app.error[0].value
    assert len(figures(app)) == 3


def test_an_outer_group_explains_a_nested_one_away(visit):
    said = words(visit("explaining_away", groups="1-3; 1-2"))
    before, after = map(float, re.search(r"Yes, under set cover.* takes g2 from (\d\.\d+) to (\d\.\d+)", said).groups())
    assert after < before - 0.3


def test_a_mangled_structure_in_a_link_is_ignored_with_a_notice(visit):
    app = visit("explaining_away", groups="1-x")
    assert "ignored" in app.warning[0].value
    assert len(figures(app)) == 3


@pytest.mark.parametrize("structure", PRESETS.values(), ids=list(PRESETS))
def test_every_preset_shows_explaining_away(visit, structure):
    app = visit("explaining_away", groups=structure.text)
    assert len(figures(app)) == 3
    assert any("are exact" in caption.value for caption in app.caption)


@pytest.mark.slow
def test_section4_on_loops_shows_errors_and_the_bound(visit):
    app = visit("section4", groups="1-4; 4-5; 5, 1")
    assert all("±" in cell for cell in app.table[0].value.loc["Markov field"])
    assert "improper" in app.warning[0].value
