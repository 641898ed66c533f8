"""What links mean. These links are released: add to them, and never edit one.

The numbers that they give are checked in tests/release, and the scripts and downloads in tests/views.
"""

import importlib
from dataclasses import replace

import pytest

from sparsecore.catalogue import CARDS
from sparsecore.experiments.denoising import INGREDIENTS, fixed_rule
from sparsecore.experiments.many_tasks import Learner
from sparsecore.experiments.structures import Structure
from sparsecore.experiments.tuning import FROM_DATA, METHODS
from sparsecore.imaging.rules import SoftThreshold
from sparsecore.views import (
    background,
    denoising,
    design,
    explaining_away,
    gallery,
    home,
    learning,
    network,
    section4,
    signal,
    structure,
    your_data,
)
from sparsecore.views.course import TOPICS
from sparsecore.views.denoising import images
from sparsecore.views.home.ways_in import ways_in
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import ChosenPrior
from sparsecore.views.network import graphs
from tests.links import drawn, numbers_of, sent_charts, unglossed, view_of, view_settings


def prior(key, **values):
    return ChosenPrior.of(CARDS[key], values)


def methods(*names):
    return tuple(METHODS[name] for name in names)


TWO_GROUPS, MIN = Structure.typed("1-3; 3-5"), CARDS["continuous-set-cover-min"]
LINKS = {
    "/?seed=3": home.Settings(seed=3),
    "/gallery?prior=Student's+t&student-t.df=5&overlay=Spike+and+slab&y=4": gallery.Settings(
        prior("student-t", df=5), (prior("spike-slab"),), y=4
    ),
    "/gallery?prior=Continuous+set+cover&groups=1-3;3-5&others=y+=+3": gallery.Settings(
        prior("continuous-set-cover"), structure=TWO_GROUPS, variable=1, others=3
    ),
    "/gallery?prior=Group+counting&group-counting.slab_var=10": gallery.Settings(
        prior("group-counting", slab_var=10), variable=1
    ),
    "/structure?groups=1-4;4-7&variables=9&compared=Set+cover&compared=Markov+random+field": structure.Settings(
        Structure.typed("1-4; 4-7", 9),
        (prior("set-cover"), prior("markov-field")),
        selected=tuple(range(7)),
        expected_size=3,
        graphed=CARDS["set-cover"],
    ),
    "/section4?groups=1-3;3-5&b=1&y_max=50&y2=3&scp=min": section4.Settings(
        TWO_GROUPS, (0, 2, 4), held=(1, 1, 3, 1, 1), scp=MIN, b=1, y_max=50
    ),
    "/section4?groups=1-2;2-3;3-4;4,1&seed=2": section4.Settings(
        Structure.typed("1-2; 2-3; 3-4; 4, 1"), held=(1, 1, 1, 1), seed=2
    ),
    "/section4?b=1&y_max=50&y2=3&scp=min": section4.Settings(held=(1, 3, 1), scp=MIN, b=1, y_max=50),
    "/explaining-away?y1.196e=3.0&slab_var=5&direct.set-cover.p_within=0.8": explaining_away.Settings(
        y=(3, 4, 0),
        priors=(
            prior("set-cover", p_within=0.8, slab_var=5),
            prior("group-counting", slab_var=5),
            prior("markov-field", slab_var=5),
        ),
    ),
    "/signal?methods=SCP&methods=GSS&methods=CCR&rows=60&stray=20&mislabelled=10&correlation=0.5": signal.Settings(
        methods=methods("SCP", "GSS", "CCR"), n_rows=60, stray=0.2, mislabelled=0.1, correlation=0.5
    ),
    "/signal?groups=1-9;8-16;15-24&active=1&scheme=Learned+from+the+data&noise=0.5": signal.Settings(
        Structure.typed("1-9; 8-16; 15-24"), n_active=1, noise_sd=0.5, scheme=FROM_DATA
    ),
    "/signal?view=EP+step+by+step": signal.Settings(mode=signal.STEPS, prior=CARDS["set-cover"]),
    "/signal?view=Run+many&runs=10": signal.Settings(mode=signal.MANY, n_runs=10),
    "/design?designer=Group+counting+(GCP)&measured=53&seed=2": design.Settings(CARDS["group-counting"], 53, seed=2),
    "/background?sums=800&finders=SCP&frame=3&change=0.2": background.Settings(
        background.built_in_scene(2), 800, methods("SCP"), threshold=0.2
    ),
    "/denoising?image=Coins&sigma=40&wavelet=Symlet+4&graded=true": denoising.Settings(
        images.noisy_photo("Coins", 40), wavelet="sym4", ingredients=INGREDIENTS[:1]
    ),
    "/denoising?image=Cat&tuning=By+slider&child_rate=0.2": denoising.Settings(
        images.noisy_photo("Cat"),
        by_hand=(
            ("Set cover", fixed_rule(tree=True, rate=0.2, slab_sd=1.5, growth=2)),
            ("Spike and slab", fixed_rule(tree=False, rate=0.05, slab_sd=1.5, growth=2)),
            ("Soft threshold", SoftThreshold(1.5)),
        ),
    ),
    "/learning?truth=Singletons&tasks=300&beta=0.01&by_size=true": learning.Settings(
        learner=Learner(beta=0.01, beta_by_size=True), truth="Singletons", n_tasks=300
    ),
    "/learning?example=One+variable&signals=1000&learner=Sampling&tails=Generalised+Gaussian": learning.Settings(
        learning.ONE, Learner("sampling", "generalised-gaussian"), n_signals=1000
    ),
    "/learning?example=Two+variables&signals=100": learning.Settings(learning.TWO, n_signals=100),
    "/learning?example=Image+patches&patched=Cat&beta=0.01": learning.Settings(
        learning.PATCHES, Learner(beta=0.01), photo="Cat"
    ),
    "/your-data?data=Synthetic+chain&method=Expectation+propagation"
    "&always=x1&fix.noise_var=true&check=No+check": your_data.Settings(
        your_data.built_in("Synthetic chain"),
        fixed=(("noise_var", 1),),
        always_in=("x1",),
        method="ep",
        effort=0.3,
        check=None,
    ),
    "/your-data?noise_kind=Student's+t,+for+outliers&fdr=0.05&check=No+check": your_data.Settings(
        noise="student", fdr=0.05, check=None
    ),
}


@pytest.mark.parametrize("link", LINKS)
def test_a_link_gives_its_settings(link):
    assert view_settings(link) == LINKS[link]


@pytest.mark.parametrize(
    ("link", "draw", "names", "moved"),
    [
        (
            "/network?graph=Small+world&nodes=100&degree=4&priors=SCP&priors=MRF&fit.slab_var=2",
            network.Draw(graphs.generated("Small world", 100, 4)),
            ["SCP", "MRF", "Lasso"],
            {"slab_var": 2},
        ),
        (
            "/network?graph=Karate+club&measurements=90&seed=5",
            network.Draw(graphs.built_in("Karate club"), measurements=0.9, seed=5),
            ["SCP", "SS", "Lasso"],
            {},
        ),
    ],
)
def test_a_network_link_gives_its_settings(link, draw, names, moved):
    """The page hands over every hyperparameter, most at the value that the problem implies."""
    found = view_settings(link)
    assert replace(found, moved=()) == network.Settings(draw, methods(*names), shown=METHODS["SCP"])
    implied = network.implied(METHODS["SCP"], draw, Host())
    assert {name: dict(found.moved)[name] for name in ("slab_var", "noise_var")} == {
        "slab_var": 1,
        "noise_var": 1,
    } | moved
    assert dict(found.moved)["set-cover.p_group"] == implied["p_group"]


@pytest.mark.parametrize("route", [each.route for each in TOPICS if each.route not in ("lessons", "glossary")])
def test_a_page_opens_on_its_views_defaults_and_shows_what_the_view_returns(follow, route):
    module = importlib.import_module(f"sparsecore.views.{route.replace('-', '_') or 'home'}")
    expected, app = module.view(module.Settings()), follow(f"/{route}")
    assert not any("link" in each.value for each in app.warning)
    assert numbers_of(app) == expected.numbers
    assert [*map(drawn, view_of(app).charts.values())] == [*map(drawn, expected.charts.values())]
    ways = [each.chart for each in ways_in()] if route == "" else []
    alts = [each.alt for each in [*expected.charts.values(), *ways]]
    assert sorted(each["alt"] for each in sent_charts(app)) == sorted(alts)
    captions = {each.caption for each in [*expected.charts.values(), *expected.tables.values()]} - {""}
    assert captions <= {unglossed(each.value) for each in app.caption}
    assert len(app.table) + len(app.dataframe) == len(expected.tables)

    app.session_state["python"] = app.session_state["downloads"] = True
    assert not app.run().exception
    assert [each.label for each in app.get("download_button")].count("CSV") == len(expected.charts)
    if expected.write_script:
        assert app.code[0].value == expected.write_script().code.strip()


@pytest.mark.parametrize(
    ("link", "named"),
    [
        ("/gallery?prior=Horsesho&y=99", "prior=Horsesho; y=99"),
        ("/section4?b=![x](/x.png)", r"b=!\[x\]"),
        ("/network?nodes=1000000&seed=-1&fit.slab_var=nan", "nodes=1000000; seed=-1; fit.slab"),
        ("/signal?rows=1e9&methods=Magic&vie", "rows=1e9; methods=Magic; vie="),
        ("/gallery?lesson=../../README&step=1", "lesson step"),
        ("/gallery?lesson=horseshoe&step=99", "lesson step"),
    ],
)
def test_a_mangled_link_opens_on_defaults_with_a_notice(follow, link, named):
    app, plain = follow(link), follow(link.partition("?")[0])
    assert named in app.warning[0].value
    assert numbers_of(app) == numbers_of(plain)
    assert sent_charts(app)


@pytest.mark.parametrize(
    "link",
    [
        "/network?graph=Upload+your+own",
        "/network?nodes=2000",
        "/signal?view=EP+step+by+step&methods=Lasso",
        "/your-data?fitted_prior=Group+counting",
    ],
)
def test_a_page_that_stops_to_ask_for_something_still_gives_the_notice(follow, link):
    app = follow(f"{link}&seed=-1")
    assert app.info
    assert not sent_charts(app)
    assert [each.value.rpartition(": ")[2] for each in app.warning] == ["seed=-1."]


def test_a_parameter_whose_control_was_not_reached_is_judged_when_the_page_runs_on(follow):
    app = follow("/signal?view=EP+step+by+step&methods=Lasso&typo=1")
    assert not app.warning
    app.multiselect("methods").set_value(["Set cover"])
    assert app.run().warning[0].value.endswith(": typo=1.")
    assert not any("link" in each.value for each in app.run().warning)


def test_a_link_that_spells_out_defaults_gets_no_notice(follow):
    assert not follow("/gallery?prior=Horseshoe&y=2.50&seed=0&present=false&utm_source=mail").warning


def test_a_link_to_an_upload_says_that_the_file_did_not_come(follow):
    assert any("cannot bring a file" in each.value for each in follow("/network?graph=Upload+your+own").caption)


@pytest.mark.parametrize("seed", ["inf", "-Infinity", "1e999", "nan"])
def test_a_seed_that_is_no_number_gives_way_to_the_default(follow, seed):
    app = follow(f"/explaining-away?seed={seed}")
    assert app.number_input("seed").value == 0
    assert "could not be used" in app.warning[0].value
