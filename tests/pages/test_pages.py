import pytest

from sparsecore.io.examples import GENERATORS, GRAPHS, PHOTOS
from tests.links import move, press, sent_charts, settings_of

ALL_PRIORS = ["SCP", "GCP", "MRF", "SS"]


def test_section4_table_holds_the_reference_values(visit):
    table = visit("section4", y_max="20").table[0].value
    assert table.loc["Set cover"].tolist() == ["0.073", "0.692", "0.101"]
    assert table.loc["Group counting"].tolist() == ["0.000", "0.442", "0.097"]


@pytest.mark.parametrize(
    "link",
    [
        {"a": "0.1", "b": "0.1", "d": "0.1", "alpha": "0.001", "y_max": "2", "y1": "0", "y2": "0", "y3": "0"},
        {"a": "5", "b": "5", "d": "5", "alpha": "1", "y_max": "100", "y2": "100", "difference": "true"},
    ],
)
def test_section4_at_the_ends_of_its_controls(visit, finished, link):
    app = visit("section4", **link)
    assert settings_of(app)["a"] == float(link["a"])
    finished(app, 7)


@pytest.mark.parametrize("graph", [*GRAPHS, *GENERATORS])
def test_every_graph_with_every_prior(visit, finished, graph):
    size = {"nodes": "50"} if graph in GENERATORS else {}
    app = visit("network", graph=graph, priors=ALL_PRIORS, **size)
    assert app.table[0].value.index.tolist() == [
        "Set cover",
        "Group counting",
        "Markov random field",
        "Spike and slab",
        "Lasso",
    ]
    finished(app, 2)


@pytest.mark.parametrize(("support", "rows", "noise"), [("5", "10", "10"), ("80", "150", "0.01"), ("80", "10", "0.01")])
def test_network_at_the_ends_of_its_controls(visit, finished, support, rows, noise):
    link = {"support": support, "measurements": rows, "noise": noise, "priors": ALL_PRIORS}
    finished(visit("network", graph="Florentine families", **link), 2)


def test_hyperparameters_follow_the_problem_until_moved(visit):
    app = visit("network", graph="Karate club")
    rate = "fit.spike-slab.p_on"
    assert round(settings_of(app)[rate] * 34, 6) in (8, 9)
    move(app, "support", 50)
    assert round(settings_of(app)[rate] * 34, 6) in (17, 18)
    move(app, rate, 0.1)
    move(app, "support", 25)
    assert settings_of(app)[rate] == 0.1
    assert settings_of(visit("network", **app.query_params))[rate] == 0.1
    press(app, "Back to the implied values")
    assert round(settings_of(app)[rate] * 34, 6) in (8, 9)


def test_a_large_graph_waits_for_run_and_keeps_its_result(visit, finished):
    app = visit("network", nodes="1000", measurements="10", support="5")
    assert not sent_charts(app)
    next(button for button in app.button if button.label == "Run").click().run()
    finished(app.run(), 2)


def test_an_absent_network_offers_a_download(visit, monkeypatch, tmp_path):
    monkeypatch.delenv("SPARSECORE_DATA", raising=False)
    monkeypatch.setenv("SPARSECORE_CACHE", str(tmp_path))
    app = visit("network", graph="Jazz")
    assert "Download it" in [each.label for each in app.button]
    assert "by hand" in app.info[0].value


@pytest.mark.parametrize("photo", PHOTOS)
@pytest.mark.slow
def test_the_tree_helps_on_every_photo(visit, finished, photo):
    app = visit("denoising", image=photo)
    scores = app.table[0].value["PSNR, dB"].astype(float)
    assert scores["Set cover"] > scores["Spike and slab"] > scores["Noisy"]
    finished(app, 2)


@pytest.mark.parametrize(
    "link",
    [
        {
            "sigma": "1",
            "child_rate": "0.01",
            "rate": "0.01",
            "slab_sd": "0.5",
            "growth": "1",
            "threshold": "0",
        },
        {
            "sigma": "100",
            "child_rate": "0.99",
            "rate": "0.99",
            "slab_sd": "20",
            "growth": "3",
            "threshold": "5",
        },
    ],
)
def test_denoising_at_the_ends_of_its_sliders(visit, finished, link):
    finished(visit("denoising", image="Coins", tuning="By slider", **link), 2)


def test_the_best_ingredients_gain_and_the_papers_setting_is_one_click_away(visit, finished):
    app = visit("denoising", image="Coins")
    paper = app.table[0].value["PSNR, dB"]["Set cover"]
    next(each for each in app.button if each.label == "Best").click().run()
    assert float(app.table[0].value["PSNR, dB"]["Set cover + extras"]) > float(paper) + 1
    finished(app, 3)
    next(each for each in app.button if each.label == "Tree only").click().run()
    assert app.table[0].value["PSNR, dB"]["Set cover"] == paper
