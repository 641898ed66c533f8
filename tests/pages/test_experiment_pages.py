import pytest

from sparsecore.experiments.structures import EXAMPLE
from sparsecore.experiments.tuning import METHODS
from sparsecore.reproduce import verdicts
from sparsecore.reproduce.results import read_results
from sparsecore.reproduce.studies import STUDIES
from sparsecore.views.denoising import RIVALS
from sparsecore.views.signal import MANY, MODES
from tests.links import press, words


@pytest.mark.parametrize(
    "link",
    [
        {"rows": "5", "stray": "100", "mislabelled": "100", "correlation": "0.99", "active": "10", "noise": "10"},
        {"rows": "200", "active": "1", "noise": "0.01", "scheme": "Learned from the data"},
    ],
)
def test_every_method_at_the_ends_of_the_signal_controls(visit, finished, link):
    finished(visit("signal", methods=list(METHODS), **link), 3)


@pytest.mark.parametrize("view", list(MODES)[1:])
def test_each_view_of_a_users_structure(visit, finished, view):
    runs = {"runs": "10"} if view == MANY else {}
    app = visit("signal", view=view, groups=EXAMPLE.text, methods="SCP", rows="10", **runs)
    assert "of 3 variables" in words(app)
    finished(app, 1)


def test_set_cover_is_seen_to_lose_when_the_support_strays(visit):
    link = {"view": "Run many", "runs": "10", "methods": ["SCP", "SS"]}
    assert "The groups help over 10 draws" in words(visit("signal", **link))
    assert "The groups hurt over 10 draws" in words(visit("signal", stray="50", **link))


def test_a_measurement_is_taken_and_they_can_all_be_played(visit, finished):
    app = visit("design", measured="50")
    press(app, "Take one measurement")
    assert "At n = 51" in words(app)
    app.toggle(key="play").set_value(True).run()
    assert "At n = 100" in words(app)
    finished(app, 2)


@pytest.mark.parametrize(
    "link",
    [
        {"sums": "600", "change": "0.5", "sensor": "0.1", "frame": "1", "finders": ["MRF", "GSS", "CCR"]},
        {"sums": "2400", "change": "0.02", "sensor": "0.001", "frame": "30", "finders": ["GCP"]},
    ],
)
@pytest.mark.slow
def test_background_at_the_ends_of_its_controls(visit, finished, link):
    finished(visit("background", **link), 1)


@pytest.mark.parametrize("tuning", ["Learned", "By slider"])
@pytest.mark.parametrize(
    "rivals", [["Group counting", "Tree-ℓ2", "CCR"], ["Group spike and slab", "Latent group Lasso"]]
)
@pytest.mark.slow
def test_every_rival_removes_noise(visit, finished, rivals, tuning):
    rivals = [title for title, each in RIVALS.items() if {title, each.short} & set(rivals)]
    app = visit("denoising", image="Coins", rivals=rivals, tuning=tuning, map=rivals[-1])
    scores = app.table[0].value["PSNR, dB"].astype(float)
    assert (scores[rivals] > scores["Noisy"] + 3).all()
    finished(app, 2)


@pytest.mark.parametrize("study", [each for each in STUDIES.values() if each.measure], ids=lambda each: each.name)
def test_the_scoreboard_shows_each_studys_verdicts_and_command(visit, finished, study):
    app = visit("scoreboard", study=study.title)
    assert app.code[0].value == f"sparsecore reproduce {study.name} --runs {study.n_runs}"
    findings = verdicts.findings(study.name, read_results(only=study.name)[study.name])
    marks = {True: ":blue-badge[= reproduced]", False: ":orange-badge[✕ not reproduced]"}
    assert findings
    assert app.table[-1].value["Verdict"].to_dict() == {claim: marks[each.holds] for claim, each in findings.items()}
    finished(app, 1)
