"""The speed figures in docs/results.md: ours and a peer's in one process. Needs SPARSECORE_DATA.

uv run python tests/benchmarks/speed.py [STUDY ...]
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import skimage.data
from sklearn.linear_model import LassoCV

import sparsecore as sc
from sparsecore.catalogue import CARDS
from sparsecore.experiments.denoising import add_noise
from sparsecore.experiments.many_tasks import FAMILY, toy
from sparsecore.experiments.problems import network_problem, signal_problem
from sparsecore.experiments.properties import Study
from sparsecore.experiments.recovery import implied_fit
from sparsecore.groups.matching import covering
from sparsecore.imaging.foreground import foreground, small_grey
from sparsecore.io import read_graph, read_image
from sparsecore.io.networks import NETWORKS
from sparsecore.views.network.figures import Drawing, truth_and_recovery

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.benchmarks.baseline import ROOT, checked_out

DATA = Path(os.environ["SPARSECORE_DATA"])


def timed(work, repeats=3):
    """The median time in seconds, and the result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return float(np.median(times)), result


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def seconds_on_new_install(code, source=ROOT):
    with tempfile.TemporaryDirectory() as folder:
        empty = os.environ | {"NUMBA_CACHE_DIR": folder, "PYTHONPATH": str(source)}
        command = [sys.executable, "-c", code]
        return timed(partial(subprocess.run, command, cwd=folder, env=empty, check=True, capture_output=True), 1)[0]


def first_answer():
    """Whole processes, each with an empty cache."""
    readme = (ROOT / "README.md").read_text("utf-8").split("```python")[1].split("```")[0]
    lasso = "from sklearn.linear_model import LassoCV" + readme.split("groups =")[0].replace(
        "import sparsecore as sc", ""
    )
    programs = {
        "LassoCV": lasso + "LassoCV().fit(X, y)",
        "the README's example": readme,
        "Your data's first view": (
            "from sparsecore.views import your_data as p; p.view(p.Settings(check=p.SENSITIVITY))"
        ),
        "the same example by the sampler": readme.replace("(groups))", "(groups), method='gibbs')"),
    }
    seconds = {name: np.median([seconds_on_new_install(code) for _ in range(3)]) for name, code in programs.items()}
    print(", ".join(f"{name} {each:.1f} s ({each / seconds['LassoCV']:.2f}×)" for name, each in seconds.items()))


def compiling():
    """A whole process that compiles the sampler, by turns with one from a commit that compiles in numba's own way."""
    code = "import sparsecore as sc; sc.SparseRegressor(method='gibbs').fit([[0.0], [1.0], [2.0]], [0.0, 1.0, 3.0])"
    with checked_out("81bbf40") as plain:
        rounds = np.array([[seconds_on_new_install(code, source) for source in (ROOT, plain)] for _ in range(5)])
    ours, theirs = np.median(rounds, axis=0)
    print(f"compiling: {ours:.1f} s, {ours / theirs:.2f}×; by round {(rounds[:, 0] / rounds[:, 1]).round(2)}")


def small_fits():
    rows = []
    for seed in range(201):
        problem = signal_problem(random_state=seed)
        models = LassoCV(), sc.SparseRegressor(sc.SetCover(problem.groups), random_state=seed)
        seconds = [timed(partial(each.fit, problem.X, problem.y), 1)[0] for each in models]
        rows.append([*seconds, problem.error(models[1].coef_)])
    for average in np.median, np.mean:
        lasso, ours, error = average(rows[1:], axis=0)
        print(f"§5.1, {average.__name__}: {ours:.2f} s, {ours / lasso:.1f}× LassoCV; error {error:.3f}")


def wide_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 100_000))
    y = X[:, :3] @ [2, 2, 2] + rng.normal(size=100)
    seconds, model = timed(partial(sc.SparseRegressor(random_state=0).fit, X, y), 1)
    peer = timed(partial(LassoCV().fit, X, y), 1)[0]
    print(f"100 × 100,000: {seconds:.0f} s, {seconds / peer:.1f}× LassoCV; {model.converged_=}, {model.discoveries()=}")


def export():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "sparsecore", "export", folder]
        print(
            f"The static site: {timed(partial(subprocess.run, command, check=True, capture_output=True), 1)[0]:.0f} s"
        )


def section4():
    groups, rng = sc.Groups([[0, 1], [1, 2]]), np.random.default_rng(0)

    def panels():
        for prior in (sc.ContinuousSetCover, sc.ContinuousGroupCounting, sc.ContinuousMarkovField):
            study = Study(prior(groups, *rng.uniform(0.3, 0.9, 3)), covering(groups).incidence, (0, 1, 2), 0, 1)
            study.explain_away(), study.joint_density()
            for marginal in study.profiles((1, 1, 1), 20).marginals:
                marginal.shrinkage(np.linspace(0, 20, 80))

    print(f"Section 4, nine panels: {1000 * timed(panels, 21)[0]:.0f} ms")


def networks():
    for name in ("Email", "NetScience"):
        edges, rows = sc.Groups.from_graph(read_graph(NETWORKS[name].find())), []
        for problem in (network_problem(edges, seed) for seed in range(5)):
            given = (sc.SetCover(edges, len(problem.picked) / len(edges), 1), 1, 1)
            fits = [
                timed(partial(model.fit, problem.X, problem.y), repeats)
                for model, repeats in [
                    (LassoCV(), 1),
                    (sc.SparseRegressor(*given, "ep"), 1),
                    (sc.SparseRegressor(*given), 3),
                    (sc.SparseRegressor(sc.SetCover(edges)), 3),
                ]
            ]
            rows.append([(seconds, problem.error(model.coef_)) for seconds, model in fits])
        lasso, ep, given, learned = np.mean(rows, axis=0)
        print(f"{name}: LassoCV {lasso[0]:.2f} s, full EP {ep[0]:.2f} s")
        print(f"  given: {given[0]:.2f} s, {given[0] / lasso[0]:.3f}× LassoCV; error {given[1] / ep[1]:.3f}× EP's")
        print(f"  learned: {learned[0] / lasso[0]:.3f}× LassoCV; error {learned[1] / lasso[1]:.3f}× the Lasso's")


def measured_foreground():
    frame, background = (read_image(DATA / "video" / f"{each}.png") for each in ("frame_0070", "background_median"))
    truth = foreground(*(small_grey(each, (40, 14, 170, 144)) for each in (frame, background))).ravel()
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2400, 6400)) / 2400**0.5
    fit = partial(
        sc.SparseRegressor(sc.SetCover(sc.Groups.patches((80, 80)))).fit, X, X @ truth + rng.normal(0, 3e-3, 2400)
    )
    seconds, model = timed(fit)
    print(
        f"Foreground, everything learned: {seconds:.2f} s, {peak_megabytes(fit) + X.nbytes / 1e6:.0f} MB with X, "
        f"error {np.linalg.norm(model.coef_ - truth) / np.linalg.norm(truth):.3f}, converged {model.converged_}"
    )


def large_graph():
    def recover_and_draw():
        drawing = Drawing.of(read_graph(DATA / "graph_formats" / "CA-GrQc.txt"))
        problem = network_problem(drawing.groups, 0)
        fit = implied_fit(CARDS["set-cover"], problem)
        truth_and_recovery(drawing, problem.picked, fit, "set cover", "#000000").described()
        return fit

    seconds, fit = timed(recover_and_draw)
    print(f"CA-GrQc, from file to figure: {seconds:.2f} s, error {fit.error:.3f}, converged {fit.converged}")


def structure():
    seconds = {}
    for n_tasks in 1_000, 10_000, 100_000:
        drawn = toy("Overlapping", n_tasks, 0)
        learn = partial(sc.learn_structure, drawn.Y, FAMILY, drawn.noise_var)
        if n_tasks == 10_000:
            for method in "variational", "sampling":
                print(f"K = 10,000, P = 10, {method}: {timed(partial(learn, method), 1)[0]:.2f} s")
        seconds[f"K = {n_tasks:,}"] = timed(partial(learn, "variational", max_iter=20, tol=0))[0]
    for width in 100, 1000:
        groups = [range(first, first + 5) for first in range(width - 4)]
        Y = np.random.default_rng(0).standard_t(3, (1000, width))
        seconds[f"{width} variables"] = timed(
            partial(sc.learn_structure, Y, groups, 1.0, "variational", max_iter=20, tol=0)
        )[0]
    print("20 iterations:", ", ".join(f"{name} {each:.3f} s" for name, each in seconds.items()))


def scaling():
    def photo(rows, columns):
        clean = np.tile(skimage.data.astronaut(), (6, 8, 1))[:rows, :columns]
        return partial(sc.denoise, add_noise(clean, 20, 0).clip(0, 255).astype(np.uint8))

    def grouped(n_groups):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(400, 800))
        groups = sc.Groups([range(10), *(rng.choice(800, 5, replace=False) for _ in range(n_groups))], 800)
        model = sc.SparseRegressor(sc.SetCover(groups, 1 / n_groups, 1), 1, 1)
        return partial(model.fit, X, X[:, :10] @ rng.normal(size=10) + rng.normal(size=400))

    for label, small, large in [
        ("1.2 to 12 colour megapixels", photo(949, 1265), photo(3000, 4000)),
        ("5,000 to 50,000 groups", grouped(5000), grouped(50_000)),
    ]:
        before, after = (np.array([timed(each)[0], peak_megabytes(each)]) for each in (small, large))
        print(f"{label}: {after[0]:.1f} s and {after[1]:.0f} MB; {(after / before).round(1)}× the time and memory")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for study in (
        first_answer,
        compiling,
        small_fits,
        wide_table,
        export,
        section4,
        networks,
        measured_foreground,
        large_graph,
        structure,
        scaling,
    ):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
