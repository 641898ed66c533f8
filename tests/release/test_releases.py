"""What users stored with a release still opens. ``record.py`` made each folder here."""

import json
import pickle
import shutil
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from sklearn.base import clone

from pages.shell.lesson import Bookmark, lessons
from pages.shell.replay import OpenedLink
from sparsecore.cli import main
from sparsecore.io.lessons import read_lessons
from sparsecore.views.course import LIVE_ROUTES
from sparsecore.views.host import Host
from tests.links import sent_charts
from tests.release.record import X, Y, answers

PAPERS = "The paper's priors, side by side"
RELEASES = sorted(each.parent for each in Path(__file__).parent.glob("*/objects.pickle"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def entries(file):
    return [
        pytest.param(release, name, entry, id=f"{release.name} {name}")
        for release in RELEASES
        if (release / file).exists()
        for name, entry in json.loads((release / file).read_text("utf-8")).items()
    ]


def assert_holds(found, recorded, tolerance):
    """Everything that was there still is. A value of None was free to improve."""
    assert recorded.keys() <= found.keys()
    for name, value in recorded.items():
        if value is not None:
            np.testing.assert_allclose(found[name], value, rtol=tolerance, atol=tolerance / 5, err_msg=name)


@pytest.mark.parametrize(("release", "name", "recorded"), entries("answers.json"))
def test_a_pickle_opens_and_gives_the_same_answers(release, name, recorded):
    stored = pickle.loads((release / "objects.pickle").read_bytes())[name]
    assert_holds(answers(stored), recorded, 1e-4)
    assert_holds(answers(pickle.loads(pickle.dumps(stored))), recorded, 1e-4)


@each_release
def test_a_stored_model_can_be_fitted_again(release):
    stored = pickle.loads((release / "objects.pickle").read_bytes())["regressor ep"]
    for model in clone(stored), stored:
        assert model.fit(X, Y).coef_ == pytest.approx([2, -1, 0, 0], abs=0.4)


@pytest.mark.parametrize("name", ["regressor ep", "regressor gibbs", "classifier gibbs"])
def test_a_model_from_before_the_decision_methods_answers_them_or_asks_for_a_refit(name):
    stored = pickle.loads((Path(__file__).with_name("1c90182") / "objects.pickle").read_bytes())[name]
    assert repr(stored) == repr(clone(stored))
    assert stored.summary().index[stored.discoveries(0.05)[0]] == "a"
    assert len(stored.caveats()) == (0 if stored.converged_ else 1)
    if stored.method_ == "ep":  # its sets all have one member, so they need no rows
        assert [each.names for each in stored.credible_sets()] == [("a",), ("b",)]
    for question in [stored.loo] if stored.method_ == "ep" else [stored.loo, stored.credible_sets]:
        with pytest.raises(ValueError, match="fit it again"):
            question()


@each_release
def test_a_lecturers_lessons_run_and_their_answers_hold(follow, release, monkeypatch, request):
    monkeypatch.setenv("SPARSECORE_LESSONS", str(release / "lessons"))
    lessons.clear()
    request.addfinalizer(lessons.clear)
    found, troubles = lessons()
    assert not troubles
    for key in "noise", "explaining-away":
        for number, step in enumerate(found[key].steps, 1):
            app = follow(Bookmark(key, found[key], number).link(number, False))
            next(each for each in app.main.button if each.label == step.answer).click().run()
            assert "as you predicted" in app.success[0].value


@each_release
def test_a_results_folder_is_shown_and_can_be_added_to(follow, release, tmp_path, monkeypatch):
    folder = shutil.copytree(release / "results", tmp_path / "results")
    assert main(["reproduce", "figures7-9", "--out", str(folder)]) == 0
    before, after = (json.loads((each / "manifest.json").read_bytes()) for each in (release / "results", folder))
    assert after["studies"]["figure10"] == before["studies"]["figure10"]
    monkeypatch.setenv("SPARSECORE_RESULTS", str(folder))
    app = follow("/scoreboard")
    assert app.code[0].value == "sparsecore reproduce figure10 --runs 2"
    assert sent_charts(app)


@pytest.mark.parametrize(
    ("link", "now", "chart"),
    [
        ("/gallery?gallery_sweep=Scale,+d&y=2", {"y": "2"}, "card"),
        ("/your-data?seed=1", {"seed": "1", "data": "Synthetic chain"}, "rankings"),
        ("/denoising?added=Grainy&shifts=true", {"added": "Grainy", "shifts": "true", "result": PAPERS}, "pictures"),
    ],
)
def test_a_lesson_of_format_1_is_translated(tmp_path, link, now, chart):
    step = f'[[step]]\nlink = "{link}"\ncharts = ["{chart}_sweep"]\nquestion = "?"\nanswer = "a"\n'
    (tmp_path / "old.toml").write_text(f'title = "Old"\n{step}choices = {{a = "", b = ""}}', "utf-8")
    [step] = read_lessons(tmp_path, LIVE_ROUTES).content["old"].steps
    assert dict(step.settings) == now
    assert chart in OpenedLink.of(step.route, urlencode(step.settings), Host()).view(step.charts).charts
