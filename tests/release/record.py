"""Store what a user of this checkout would have: pickles, programs, links, lessons and results.

Run it once at each release, as ``python -m tests.release.record COMMIT``. What it wrote is never edited afterwards.
"""

import json
import pickle
import re
import shutil
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import sparsecore as sc
from sparsecore import experiments, shrinkage
from sparsecore.cli import main
from sparsecore.priors.registry import CARDS
from tests.links import charts_of, numbers_of, open_link, script_of, settings_of

ROOT = Path(__file__).parents[2]
# The numbers on these pages are fixed by the link's settings.
EXACT_LINKS = [
    "/?seed=3",
    "/gallery?prior=Student's+t&student-t.df=5&overlay=Spike+and+slab&y=4",
    "/gallery?prior=Continuous+set+cover&groups=1-3;3-5&others=y+=+3",
    "/gallery?prior=Group+counting&group-counting.slab_var=10",
    "/structure?groups=1-4;4-7&variables=9&compared=Set+cover&compared=Markov+random+field",
    "/section4?groups=1-3;3-5&b=1&y_max=50&y2=3&scp=min",
    "/section4?b=1&y_max=50&y2=3&scp=min",
    "/explaining-away?y1.196e=3.0&slab_var=5&direct.set-cover.p_within=0.8",
    "/signal?methods=SCP&methods=GSS&methods=CCR&rows=60&stray=20&mislabelled=10&correlation=0.5",
    "/design?designer=Group+counting+(GCP)&measured=53&seed=2",
    "/network?graph=Small+world&nodes=100&degree=4&priors=SCP&priors=MRF&fit.slab_var=2",
    "/network?graph=Karate+club&measurements=90&seed=5",
    "/background?sums=800&finders=SCP&frame=3&change=0.2",
    "/denoising?image=Cat&tuning=By+slider&child_rate=0.2",
]
# These learn their hyperparameters, which a later release may do better.
LEARNING_LINKS = [
    "/signal?groups=1-9;8-16;15-24&active=1&scheme=Learned+from+the+data&noise=0.5",
    "/denoising?image=Coins&sigma=40&wavelet=Symlet+4&graded=true",
    "/learning?truth=Singletons&tasks=300&beta=0.01&by_size=true",
    "/learning?example=One+variable&signals=1000&learner=Sampling&tails=Generalised+Gaussian",
    "/your-data?data=Synthetic+chain&method=Expectation+propagation&always=x1&fix.noise_var=true",
]

_rng = np.random.default_rng(0)
X = pd.DataFrame(_rng.normal(size=(40, 4)), columns=list("abcd"))
Y = 2 * X.a - X.b + _rng.normal(size=40)
TASKS = _rng.standard_t(3, (30, 3))
_FITTED = (
    "coef_ coef_std_ intercept_ inclusion_ group_inclusion_ group_effect_ slab_var_ noise_var_ converged_ n_iter_ "
    "residual_ r_hat_ ess_"
)


def objects():
    """One of each public kind."""
    cover = sc.SetCover({"first": ["a", "b"], "second": ["b", "c"]})
    stored = {f"prior {key}": card.build(sc.Groups([[0, 1], [2]])) for key, card in CARDS.items()}
    options = {"random_state": 0, "effort": 0.3}
    for method in "auto", "ep", "amp", "gibbs", "exact":
        stored[f"regressor {method}"] = sc.SparseRegressor(cover, method=method, **options).fit(X, Y)
    for method in "ep", "amp", "gibbs":
        model = sc.SparseClassifier(cover, method=method, always_in=["d"], **options)
        stored[f"classifier {method}"] = model.fit(X, np.where(Y > 0, "high", "low"))
    stored["regressor continuous"] = sc.SparseRegressor(sc.ContinuousSetCover(cover.groups), **options).fit(X, Y)
    for method in "variational", "sampling":
        stored[f"structure {method}"] = sc.learn_structure(TASKS, [[0, 1], [2]], method=method, random_state=0)
    edges = sc.Groups.from_graph(nx.path_graph(8))
    scores = experiments.planted_scores("sets", random_state=0).scores[:200]
    return stored | {
        "regressor student": sc.SparseRegressor(method="ep", noise="student").fit(X, Y),
        "discovery": sc.discover(scores, [list(scores.index[i : i + 20]) for i in range(0, 190, 10)]),
        "unfitted": sc.SparseRegressor(cover, slab_var=2.0),
        "groups": edges,
        "denoised": sc.denoise(np.random.default_rng(0).normal(size=(16, 16))),
        "problem": experiments.network_problem(edges, 0),
        "tasks": experiments.draw_tasks([[0], [0, 1]], [1.0, 0.5], 12, random_state=0),
    }


def answers(stored):
    """What a program could read from a stored object, or work out with it, by name."""
    if hasattr(stored, "get_params"):
        return _model_answers(stored)
    if isinstance(stored, sc.Groups):
        return {"members": stored.members, "n_features": stored.n_features}
    if isinstance(stored, sc.Discovery):
        return {"inclusion": stored.inclusion, "groups": stored.summary("groups").to_numpy(), "effect": stored.effect}
    if isinstance(stored, sc.Denoised):
        return {"image": stored.image, "sigma": stored.sigma}
    if isinstance(stored, sc.LearnedStructure):
        return {"signal_var": stored.signal_var, "coef": stored.coef, "new": stored.apply(TASKS[:3], random_state=0)}
    if hasattr(stored, "coef"):
        return {name: getattr(stored, name) for name in ("coef", "X", "y", "Y", "noise_var") if hasattr(stored, name)}
    return {"mean": shrinkage.posterior_mean(stored, [3.0, 1.0, -2.0])}


def _model_answers(model):
    found = {name: value for name in _FITTED.split() if (value := getattr(model, name, None)) is not None}
    if not found:
        return {"slab_var": model.slab_var}
    found |= {"interval": model.coef_interval(), "draws": model.sample_coef(3, random_state=0)}
    if model.method_ == "gibbs" and "inclusion_" in found:
        found["groups"] = model.sample_groups().mean(axis=0)
    is_classifier = hasattr(model, "classes_")
    return found | {"new": model.predict_proba(X[:3]) if is_classifier else model.predict(X[:3], return_std=True)}


def _link(link):
    app = open_link(link)
    script, is_exact = script_of(app), link in EXACT_LINKS
    return {
        "settings": settings_of(app),
        "charts": charts_of(app),
        "numbers": numbers_of(app) if is_exact else dict.fromkeys(numbers_of(app)),
        "script": script.code,
        "prints": script.shown if is_exact else dict.fromkeys(script.shown),
    }


def _write_json(path, content):
    """An entry to a line."""
    entries = (f"{json.dumps(key)}: {json.dumps(each, default=lambda v: v.tolist())}" for key, each in content.items())
    path.write_text("{\n" + ",\n".join(entries) + "\n}\n", "utf-8")


def record(folder):
    folder.mkdir()
    stored = objects()
    (folder / "objects.pickle").write_bytes(pickle.dumps(stored))
    _write_json(folder / "answers.json", {name: answers(each) for name, each in stored.items()})
    _write_json(folder / "links.json", {link: _link(link) for link in EXACT_LINKS + LEARNING_LINKS})

    pages = {page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
    programs = {name: "".join(re.findall(r"```python\n(.*?)```", text, re.S)) for name, text in pages.items()}
    _write_json(folder / "programs.json", {name: code for name, code in programs.items() if code})

    (folder / "lessons").mkdir()
    [example] = re.findall(r"```toml\n(.*?)```", pages["teaching.md"], re.S)
    (folder / "lessons/noise.toml").write_text(example, "utf-8")
    shutil.copy(ROOT / "assets/lessons/4-explaining-away.toml", folder / "lessons")

    main(["reproduce", "figure10", "--runs", "2", "--out", str(folder / "results")])
    (folder / "results/figure10.html").unlink()  # mostly Plotly's script, and nothing reads it


if __name__ == "__main__":
    record(Path(__file__).with_name(sys.argv[1]))
