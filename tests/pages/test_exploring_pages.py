import json
import re

import pytest

from sparsecore.experiments.structures import PRESETS
from sparsecore.priors.registry import CARDS


def figures(app):
    assert not app.exception
    return [json.loads(each.proto.spec) for each in app.get("plotly_chart")]


@pytest.mark.parametrize("card", CARDS.values(), ids=list(CARDS))
def test_every_prior_has_a_card_at_both_ends_of_its_controls(visit, finished, card):
    for end in ("low", "high"):
        link = {f"{card.key}.{each.name}": f"{getattr(each, end):g}" for each in card.parameters}
        app = visit("gallery", prior=card.title, **link)
        assert (len(figures(app)), card.title in app.title[0].value, app.latex[0].value.count("$$")) == (3, True, 2)
        finished(app, 3)


def test_a_pinned_setting_stays_as_a_ghost(visit):
    app = visit("gallery", overlay="Student's t")
    next(button for button in app.button if button.label == "Pin").click().run()
    app.slider(key="horseshoe.d").set_value(3.0).run()
    curves = {trace["name"]: trace["y"] for trace in figures(app)[1]["data"] if trace.get("showlegend")}
    assert list(curves) == ["Horseshoe", "Student's t", "pin 1, Horseshoe: d = 1"]
    assert curves["Horseshoe"] != curves["pin 1, Horseshoe: d = 1"]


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
    caption = next(each.value for each in visit("explaining_away", groups="1-3; 1-2").caption if "a fall" in each.value)
    before, after = map(float, re.search(r"from (\S+) to (\S+) \(SCP", caption).groups())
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


@pytest.mark.parametrize(
    ("page", "link", "count"),
    [
        ("gallery", {"gallery_sweep": "Scale, d"}, 1),
        ("section4", {"sweep": "MRF coupling, α"}, 3),
        ("explaining_away", {"direct_sweep": "Group rate, π"}, 1),
    ],
)
def test_sweeps_carry_their_frames(visit, page, link, count):
    swept = [each for each in figures(visit(page, **link)) if each.get("frames")]
    assert len(swept) == count
    assert all(each["frames"][0]["data"] != each["frames"][-1]["data"] for each in swept)


def test_section4_on_loops_shows_errors_and_the_bound(visit):
    app = visit("section4", groups="1-4; 4-5; 5, 1")
    assert all("±" in cell for cell in app.table[0].value.loc["MRF"])
    assert "improper" in app.warning[0].value
    # Streamlit repaints colours from #000001 up as placeholders for its own theme.
    colours = [each["layout"].get("coloraxis", {}).get("colorscale") for each in figures(app)]
    assert not re.search("#0000", str(colours))
