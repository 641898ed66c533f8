import pytest

from pages.components.ingredients import RIVALS
from pages.components.signal_views import VIEWS
from sparsecore.experiments.tuning import METHODS
from sparsecore.reproduce.studies import STUDIES


def captions(app):
    return " ".join(each.value for each in app.caption)


@pytest.mark.parametrize(
    "link",
    [
        {"rows": "5", "stray": "100", "mislabelled": "100", "correlation": "0.99", "active": "10", "noise": "10"},
        {"rows": "200", "active": "1", "noise": "0.01", "scheme": "Learned from the data"},
    ],
)
def test_every_method_at_the_ends_of_the_signal_controls(visit, finished, link):
    finished(visit("signal", methods=list(METHODS), **link), 3)


@pytest.mark.parametrize("view", list(VIEWS)[1:])
def test_each_view_of_a_users_structure(visit, finished, view):
    finished(visit("signal", view=view, structure="The paper's example", methods="SCP", rows="10", runs="10"), 1)


def test_set_cover_is_seen_to_lose_when_the_support_strays(visit):
    link = {"view": "Run many", "runs": "10", "methods": ["SCP", "SS"]}
    assert "SCP has the lowest mean error" in captions(visit("signal", **link))
    assert "SS has the lowest mean error" in captions(visit("signal", stray="50", **link))


def test_a_measurement_is_taken_and_they_can_all_be_played(visit, finished):
    app = visit("design", measured="50")
    app.button[0].click().run()
    assert "At n = 51" in captions(app)
    app.toggle(key="play").set_value(True).run()
    assert "At n = 100" in captions(app)
    finished(app, 2)


@pytest.mark.parametrize(
    "link",
    [
        {"sums": "600", "change": "0.5", "sensor": "0.1", "frame": "1", "finders": ["MRF", "GSS", "CCR"]},
        {"sums": "2400", "change": "0.02", "sensor": "0.001", "frame": "30", "finders": ["GCP"]},
    ],
)
def test_background_at_the_ends_of_its_controls(visit, finished, link):
    finished(visit("background", **link), 1)


@pytest.mark.parametrize("tuning", ["Learned", "By slider"])
@pytest.mark.parametrize(
    "rivals", [["Group counting", "Tree-ℓ2", "CCR"], ["Group spike and slab", "Latent group Lasso"]]
)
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
    assert app.table[-1].value["Verdict"].str.contains("reproduced").all()
    finished(app, 1)
