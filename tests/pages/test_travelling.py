"""Links, downloads and scripts. The links are released: add to them, and never edit one."""

import io

import numpy as np
import pandas as pd
import pytest

from sparsecore.figures.numbers import table_of
from sparsecore.io.reports import to_csv

# Each with one number that its page must go on showing.
LINKS = {
    "/?seed=3": ("error.SCP", 0.1561),
    "/gallery?prior=Student's+t&student-t.df=5&overlay=Spike+and+slab&y=4": ("mean_at_y.student-t", 2.768),
    "/gallery?prior=Continuous+set+cover&groups=1-3;3-5&others=y+=+3": ("mean_at_1.continuous-set-cover", 0.475),
    "/gallery?prior=Group+counting&group-counting.slab_var=10": ("mean_at_10.group-counting", 10 * 10 / 11),
    "/structure?groups=1-4;4-7&variables=9&compared=Set+cover&compared=Markov+random+field": ("size.MRF", 3),
    "/section4?groups=1-3;3-5&b=1&y_max=50&y2=3&scp=min": ("removed.MRF", 0.7944),
    "/explaining-away?y1.196e=3.0&slab_var=5&direct.set-cover.p_within=0.8": ("group.2.SCP", 0.1445),
    "/signal?methods=SCP&methods=GSS&methods=CCR&rows=60&stray=20&mislabelled=10&correlation=0.5": (
        "error.GSS",
        0.5511,
    ),
    "/signal?groups=1-9;8-16;15-24&active=1&scheme=Learned+from+the+data&noise=0.5": ("error.SCP", 0.1073),
    "/design?designer=Group+counting+(GCP)&measured=53&seed=2": ("error.sequential", 0.2496),
    "/network?graph=Small+world&nodes=100&degree=4&priors=SCP&priors=MRF&fit.slab_var=2": ("error.MRF", 0.343),
    "/network?graph=Karate+club&measurements=90&seed=5": ("error.SCP", 0.2409),
    "/background?sums=800&finders=SCP&frame=3&change=0.2": ("error.SCP", 0.008888),
    "/denoising?image=Coins&sigma=40&wavelet=Symlet+4&graded=true": ("psnr.SCP", 24.67),
    "/denoising?image=Cat&tuning=By+slider&child_rate=0.2": ("psnr.SCP", 29.3),
    "/learning?truth=Singletons&tasks=300&beta=0.01&by_size=true": ("signal.learned", 76.42),
    "/learning?example=One+variable&signals=1000&learner=Sampling&tails=Generalised+Gaussian": ("weights.close", 13),
    "/your-data?method=Expectation+propagation&always=x1&fix.noise_var=true": ("group.4", 1),
}
OTHERS = [
    "/section4?groups=1-2;2-3;3-4;4,1&seed=2",
    "/section4?b=1&y_max=50&y2=3&scp=min",
    "/learning?example=Two+variables&signals=100",
    "/learning?example=Image+patches&patched=Cat&beta=0.01",
    "/signal?view=EP+step+by+step",
    "/signal?view=Run+many&runs=10",
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("link", [*LINKS, *OTHERS])
def test_a_link_gives_its_picture_and_the_script_and_the_downloads_give_its_numbers(follow, link):
    app = follow(link)
    sheet = app.session_state["sheet"]
    assert not any("link" in each.value for each in app.warning)
    if link in LINKS:
        assert sheet.facts[LINKS[link][0]] == pytest.approx(LINKS[link][1], rel=0.01, abs=0.002)

    app.session_state["python"] = app.session_state["downloads"] = True
    names, sheet = {}, app.run().session_state["sheet"]
    assert not app.exception
    assert len(app.code[0].value.splitlines()) < 40
    exec(app.code[0].value, names)
    shown = sheet.script().shown
    assert names["numbers"].keys() == shown.keys()
    for name, values in shown.items():
        assert names["numbers"][name] == pytest.approx(values, rel=2e-3, abs=2e-3)

    assert len(sheet.figures) == len(app.get("plotly_chart"))
    for alt, figure in sheet.figures.values():
        assert len(alt) > 15
        assert np.isfinite(pd.read_csv(io.BytesIO(to_csv(table_of(figure)))).select_dtypes("number")).any(axis=None)


def test_a_download_holds_what_is_drawn(follow):
    sheet = follow("/learning?tasks=300").session_state["sheet"]
    table = table_of(sheet.figures["learned"][1]).set_index(["series", "x"])["y"]
    assert table["Truth", "1–5"].item() == 50
    assert table["Learned"].sum() == pytest.approx(sheet.facts["signal.learned"])
    table = table_of(follow("/design?measured=52").session_state["sheet"].figures["designs"][1])
    ends = [table[table["series"] == f"95% interval ({end})"]["y"].to_numpy() for end in ("lower", "upper")]
    assert len(ends[0]) == 2 * 82
    assert (ends[0] <= ends[1]).all()
    assert set(table[table["series"] == "sequential"]["y_is"]) == {"relative error", "interval width"}
    sheet = follow("/section4").session_state["sheet"]
    table = pd.read_csv(io.BytesIO(to_csv(table_of(sheet.figures["explain_away"][1])))).dropna(subset="z")
    left, right = table[table["panel"].str.contains("SCP") & (table["y"] == 0.8) & table["x"].isin([0.1, 0.9])]["z"]
    assert left - right == pytest.approx(sheet.facts["fall.SCP"], abs=1e-3)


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
    assert app.session_state["sheet"].facts == plain.session_state["sheet"].facts
    assert app.get("plotly_chart")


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
    assert not app.get("plotly_chart")
    assert [each.value.rpartition(": ")[2] for each in app.warning] == ["seed=-1."]


def test_a_parameter_whose_control_was_not_reached_is_judged_when_the_page_runs_on(follow):
    app = follow("/signal?view=EP+step+by+step&methods=Lasso&typo=1")
    assert not app.warning
    app.session_state["methods"] = ["SCP"]
    assert app.run().warning[0].value.endswith(": typo=1.")
    assert not any("link" in each.value for each in app.run().warning)


def test_a_link_that_spells_out_defaults_gets_no_notice(follow):
    assert not follow("/gallery?prior=Horseshoe&y=2.50&seed=0&present=false&utm_source=mail").warning


def test_a_link_to_an_upload_says_that_the_file_did_not_come(follow):
    assert any("cannot bring a file" in each.value for each in follow("/network?graph=Upload+your+own").caption)
