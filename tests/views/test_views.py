"""Every view, called as Jupyter would call it."""

import doctest
import io
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sparsecore import Groups, views
from sparsecore.catalogue import CARDS
from sparsecore.experiments.denoising import INGREDIENTS
from sparsecore.experiments.many_tasks import Learner, toy
from sparsecore.experiments.structures import EXAMPLE, Structure
from sparsecore.experiments.tuning import FROM_DATA, METHODS
from sparsecore.io.datasets import prepare, prepare_tasks
from sparsecore.io.images import encode_image
from sparsecore.io.reports import to_csv
from sparsecore.io.signals import signal_reading
from sparsecore.views import (
    background,
    computation,
    denoising,
    design,
    discover,
    explaining_away,
    gallery,
    geometry,
    home,
    learning,
    network,
    scoreboard,
    section4,
    signal,
    structure,
    your_data,
)
from sparsecore.views.denoising import images, restoration, signal_denoising
from sparsecore.views.host import Host, NothingToShow
from sparsecore.views.hyperparameters import ChosenPrior
from sparsecore.views.network import graphs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SCP, GSS, CCR = (METHODS[name] for name in ("SCP", "GSS", "CCR"))
LOOP = section4.Settings(Structure.typed("1-2; 2-3; 3-4; 4, 1"), held=(1, 1, 1, 1), seed=2)

_rng = np.random.default_rng(0)
PIXELS = (np.add.outer(np.arange(64), np.arange(64)) + 60 + 8 * _rng.normal(size=(64, 64))).astype(np.uint8)
TIMED = pd.DataFrame({"time": np.r_[0:90, 200:220], "y": np.random.default_rng(0).normal(size=110)})
OWN_SIGNAL = signal_reading(io.BytesIO(TIMED.to_csv(index=False).encode())).content.signal(None)
TABLE = pd.DataFrame(_rng.normal(size=(40, 4)), columns=["α", "b", "c", "d"]).eval("y = 2 * b + d")
TABLE["y"] += _rng.normal(size=40)
TASKS = prepare_tasks(pd.DataFrame(toy("One group", 100, 0).Y, columns=list("αbcdefghij")), Groups([[*"αbcde"], ["f"]]))
SAMPLES = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 7)), columns=[*"abcdefg"]).assign(arm=[0, 1] * 6)
HITS = pd.Series(np.arange(26) < 4, [*"abcdefghijklmnopqrstuvwxyz"])
BLOCK = np.pad(np.full((8, 8), 0.5), 36)

QUICK = {
    "home": (home, home.Settings()),
    "gallery": (gallery, gallery.Settings()),
    "gallery, structured": (
        gallery,
        gallery.Settings(
            ChosenPrior.of(CARDS["group-counting"], {"slab_var": 10}),
            (ChosenPrior.of(CARDS["student-t"]),),
            variable=1,
            others=3,
        ),
    ),
    "structure": (structure, structure.Settings()),
    "structure, own": (structure, structure.Settings(Structure.typed("1-4; 4-7", 9), selected=(), expected_size=2)),
    "explaining away": (explaining_away, explaining_away.Settings()),
    "explaining away, moved": (explaining_away, explaining_away.Settings(y=(3, 4, 0), growing=2)),
    "section 4": (section4, section4.Settings()),
    "geometry": (geometry, geometry.Settings(("Ridge", "Group Lasso", "Markov field"), correlation=0.6)),
    "computation": (computation, computation.Settings(0.95)),
    "signal": (signal, signal.Settings()),
    "signal, broken": (signal, signal.Settings(methods=(SCP, GSS, CCR), stray=0.2, mislabelled=0.1, correlation=0.5)),
    "signal, learned": (signal, signal.Settings(Structure.typed("1-9; 8-16; 15-24"), (SCP,), scheme=FROM_DATA)),
    "signal, steps": (signal, signal.Settings(mode=signal.STEPS)),
    "signal, many": (signal, signal.Settings(methods=(SCP,), mode=signal.MANY, n_runs=5)),
    "signal, map": (signal, signal.Settings(EXAMPLE, (SCP,), n_rows=10, mode=signal.HYPERPARAMETERS)),
    "signal, phases": (signal, signal.Settings(EXAMPLE, (SCP,), mode="Map: measurements × sparsity")),
    "design": (design, design.Settings(CARDS["group-counting"], 53, seed=2)),
    "network": (network, network.Settings()),
    "network, moved": (
        network,
        network.Settings(
            network.Draw(graphs.built_in("Karate club"), seed=5),
            (SCP, GSS),
            (("slab_var", 2), ("set-cover.p_group", 0.3)),
            GSS,
        ),
    ),
    "background, own": (background, background.Settings(background.Scene("block", BLOCK, 0 * BLOCK), 600, (SCP,))),
    "denoising": (
        denoising,
        denoising.Settings(images.noisy_photo("Coins", 40), ("Spike and slab",), ingredients=INGREDIENTS[:1]),
    ),
    "denoising, own": (denoising, denoising.Settings(images.window(images.own_image("ramp", PIXELS), "ramp.png"))),
    "denoising, counts": (denoising, denoising.Settings(images.noisy_photo("Coins", 20, added=images.COUNTS), ())),
    "restoration": (restoration, restoration.Settings(images.noisy_photo("Coins", 15, added=images.GRAINY), "fast")),
    "restoration, own": (
        restoration,
        restoration.Settings(images.window(images.own_image("ramp", PIXELS), "ramp.png")),
    ),
    "signal denoising": (signal_denoising, signal_denoising.Settings("ECG")),
    "signal denoising, own": (signal_denoising, signal_denoising.Settings(signal_denoising.OwnSignal(1, OWN_SIGNAL))),
    "discovery": (discover, discover.Settings()),
    "discovery, sets": (discover, discover.Settings(discover.Simulated("sets"), null="empirical")),
    "discovery, samples": (discover, discover.Settings(discover.Simulated("table"))),
    "discovery, own samples": (
        discover,
        discover.Settings(discover.OwnScores(2, "z", SAMPLES, Groups([[*"abcd"], [*"defg"]]), "arm", ("g",))),
    ),
    "discovery, own": (
        discover,
        discover.Settings(discover.OwnScores(1, "hit", HITS, Groups([[*"abcd"], [*"defg"]]))),
    ),
    "learning": (learning, learning.Settings(learner=Learner(beta=0.01, beta_by_size=True), n_tasks=100)),
    "learning, one": (learning, learning.Settings(learning.ONE, Learner(prior="generalised-gaussian"), n_signals=100)),
    "learning, own": (learning, learning.Settings(learning.OWN, own=learning.OwnTasks("tasks", TASKS, 5.0))),
    "your data": (your_data, your_data.Settings(fixed=(("noise_var", 1),), always_in=("age",), method="ep")),
    "your data, own": (
        your_data,
        your_data.Settings(
            your_data.Data(("own",), prepare(TABLE, "y", Groups([["α", "b"], ["c"]]))),
            method="ep",
            check=your_data.SENSITIVITY,
        ),
    ),
    "scoreboard": (scoreboard, scoreboard.Settings(study="figure10")),
}
SLOW = {
    "section 4, loop": (section4, LOOP),
    "background": (background, background.Settings(background.built_in_scene(2), 800, (SCP,), threshold=0.2)),
    "learning, two": (learning, learning.Settings(learning.TWO, n_signals=100)),
    "learning, patches": (learning, learning.Settings(learning.PATCHES, Learner(beta=0.01), photo="Cat")),
}


class EagerHost(Host):
    """Draws every preview, and counts the ticks."""

    n_ticks = 0

    def ticker(self, label):
        def tick():
            self.n_ticks += 1

        return tick

    def preview(self, draw, alt, after=0.7):
        assert draw().described()["data"]


def contents(view):
    charts = {key: (each.figure.described(), each.alt, each.caption) for key, each in view.charts.items()}
    tables = {key: (each.frame.to_csv(), each.caption) for key, each in view.tables.items()}
    files = {name: write() for name, write in view.files.items()}
    return charts, tables, view.texts, view.numbers, files, view.write_script and view.write_script().code


@pytest.mark.parametrize("name", QUICK)
def test_the_same_settings_give_the_same_view_with_or_without_a_host(name):
    (page, settings), host = QUICK[name], EagerHost()
    assert hash(settings) == hash(replace(settings))
    alone = contents(page.view(settings))
    assert contents(page.view(settings, host)) == alone
    assert contents(page.view(settings, host)) == alone


@pytest.mark.parametrize(
    "name",
    [*(name for name in QUICK if name != "scoreboard"), *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW)],
)
def test_the_script_prints_the_views_numbers_and_each_chart_has_a_table(name, tmp_path, monkeypatch):
    page, settings = (QUICK | SLOW)[name]
    view, names = page.view(settings), {}
    script = view.write_script()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ramp.png").write_bytes(encode_image(PIXELS, "ramp.png"))
    for file, content in script.files.items():
        (tmp_path / file).write_bytes(content())
    assert len(script.code.splitlines()) < 40
    exec(script.code, names)
    assert names["numbers"].keys() == script.shown.keys() != set()
    for key, values in script.shown.items():
        assert names["numbers"][key] == pytest.approx(values, rel=2e-3, abs=2e-3, nan_ok=True)

    assert view.charts
    for chart in view.charts.values():
        assert len(chart.alt) > 15
        table = pd.read_csv(io.BytesIO(to_csv(chart.table.head(10_000))))
        assert len(table)
        assert not {"x", "y", "z", "Unnamed: 0"} & set(table)
        if "lower" in table:
            assert not (table["lower"] > table["upper"]).any()
        assert_holds_what_is_drawn(chart)


# These draw places, shapes, logs or clipped values, where their tables have names and the values themselves.
DRAWINGS = {
    "picker",
    "groups_picture",
    "draws",
    "factor_graph",
    "graph_picture",
    "planes",
    "balls",
    "trees",
    "single",
    "found",
}


def assert_holds_what_is_drawn(chart):
    """Along one axis or in colour, every value of every named trace is in the table."""
    if chart.key in DRAWINGS:
        return
    held = np.unique(chart.table.select_dtypes(["number", "bool"]).to_numpy(float))

    def is_held(values):
        values = np.asarray(values)
        if values.dtype.kind not in "fi":
            return False
        values = values[np.isfinite(values)].astype(float)
        nearest = held[np.searchsorted(held, values - 1e-4 * np.abs(values) - 1e-30).clip(max=len(held) - 1)]
        return np.allclose(nearest, values, rtol=3e-4)

    for trace in chart.figure.data:
        is_guide = trace.get("hoverinfo") == "skip" or (trace["type"] == "scatter" and not trace.get("name"))
        if not is_guide and trace["type"] != "image" and trace.get("name") not in ("learned", "implied by the truth"):
            assert any(is_held(trace[letter]) for letter in ("z" if "z" in trace else "xy") if letter in trace), (
                chart.key
            )


@pytest.mark.quick
def test_a_download_holds_what_is_drawn():
    view = learning.view(learning.Settings(n_tasks=300))
    table = view.charts["learned"].table.groupby("group").last()
    assert table["truth"]["1–5"] == 50
    assert table["signal variance"].sum() == pytest.approx(view.numbers["signal.learned"])
    view = design.view(design.Settings(n_rows=52))
    table = view.charts["designs"].table.query("design == 'sequential'")
    assert table["relative error"].iloc[-1] == view.numbers["error.sequential"]
    assert table["variable"].dropna().tolist() == list(range(1, 83))
    view = section4.view(section4.Settings())
    table = pd.read_csv(io.BytesIO(to_csv(view.charts["explain_away"].table)))
    cut = table[(table["panel"] == "Set cover") & (table["share removed, κ2"] == 0.8)].set_index("share removed, κ1")
    left, right = cut["expected share removed, κ3"][[0.1, 0.9]]
    assert left - right == pytest.approx(view.numbers["fall.SCP"], abs=1e-3)
    view = explaining_away.view(explaining_away.Settings())
    table = view.charts["probabilities"].table.set_index(["prior", "of", "name"])["P(on | y)"]
    assert table["Set cover", "variable", "2"] == view.numbers["variable.2.SCP"]
    table = (
        network.view(network.Settings(network.Draw(graphs.built_in("Florentine families"))))
        .charts["graph_picture"]
        .table
    )
    assert "Medici" in table["node"].tolist()


def test_a_ranking_has_names():
    assert your_data.view(your_data.Settings(method="ep")).charts["rankings"].table["name"].isin(["bmi"]).any()


@pytest.mark.quick
def test_captions_read_right_in_odd_states():
    answer = section4.view(section4.Settings(variables=(0, 2, 1)), until="explain_away").charts["explain_away"].answer
    assert "the two shrink alike" in answer
    assert "explaining away" not in answer
    assert "highest" not in signal.view(QUICK["signal, many"][1]).charts["many"].caption


def test_large_groups_open_on_observations_that_show_explaining_away():
    large = Structure.typed("1-16; 11-30")
    y = np.full(30, explaining_away.other_observations(large))
    y[list(large.overlap_triple)] = 0, 4, 0
    table = explaining_away.view(explaining_away.Settings(large, tuple(y))).charts["competition"].table
    rival = table[(table["series"] == "Set cover") & table["panel"].str.startswith("g2")]["probability of being on"]
    assert rival.iloc[0] - rival.iloc[-1] > 0.2


def test_one_chart_does_not_pay_for_those_after_it():
    host = Host()
    view = network.view(network.Settings(), host, until="graph_picture")
    assert list(view.charts) == ["graph_picture"]
    assert [key[2] for key in host.cache("network", 32) if key[0] == "fit"] == [SCP]


@pytest.mark.quick
def test_a_host_spares_the_work_that_it_has_seen_and_can_stop_new_work():
    host = EagerHost()
    signal.view(signal.Settings(), host)
    n_ticks = host.n_ticks
    signal.view(signal.Settings(), host)
    assert host.n_ticks == n_ticks > 0

    class Impatient(Host):
        def progress(self, share, label):
            raise TimeoutError(label)

    with pytest.raises(TimeoutError, match="Run 1 of 20"):
        signal.view(signal.Settings(mode=signal.MANY), Impatient())


@pytest.mark.quick
def test_settings_that_cannot_be_shown_say_why():
    with pytest.raises(NothingToShow, match="needs a Bayesian prior"):
        signal.view(signal.Settings(methods=(CCR,), mode=signal.STEPS))
    with pytest.raises(ValueError, match="remove the overlap"):
        gallery.view(gallery.Settings(ChosenPrior.of(CARDS["group-horseshoe"])))


def test_no_view_loads_streamlit():
    program = """
import importlib, pkgutil, sys
from sparsecore import views
for each in pkgutil.iter_modules(views.__path__):
    importlib.import_module(f"sparsecore.views.{each.name}")
assert "sparsecore.views.section4" in sys.modules and "streamlit" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.quick
def test_the_packages_example_holds():
    assert doctest.testmod(views) == (0, 3)


def test_the_manuals_example_holds():
    page, names = (Path(__file__).parents[2] / "docs/app.md").read_text("utf-8"), {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.S)), names)
    assert f"falls by {names['fall']:.2f}" in names["shown"].charts["explain_away"].answer
    assert [list(each.charts) for each in names["moved"]] == [
        ["groups_picture", "profiles", "observation", "explain_away", "slices"]
    ] * 3
