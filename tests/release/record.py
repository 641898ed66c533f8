"""Store what a user of this checkout would have: pickles, lessons and results.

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
from sparsecore.catalogue import CARDS
from sparsecore.cli import main

ROOT = Path(__file__).parents[2]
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
        groups = stored.summary("groups")[["inclusion", "size", "hits", "p_value"]]
        return {"inclusion": stored.inclusion, "groups": groups.to_numpy(), "effect": stored.effect}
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


def _write_json(path, content):
    """An entry to a line."""
    entries = (f"{json.dumps(key)}: {json.dumps(each, default=lambda v: v.tolist())}" for key, each in content.items())
    path.write_text("{\n" + ",\n".join(entries) + "\n}\n", "utf-8")


def record(folder):
    folder.mkdir()
    stored = objects()
    (folder / "objects.pickle").write_bytes(pickle.dumps(stored))
    _write_json(folder / "answers.json", {name: answers(each) for name, each in stored.items()})

    (folder / "lessons").mkdir()
    [example] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/teaching.md").read_text("utf-8"), re.S)
    (folder / "lessons/noise.toml").write_text(example, "utf-8")
    shutil.copy(ROOT / "assets/lessons/4-explaining-away.toml", folder / "lessons")

    main(["reproduce", "figure10", "--runs", "2", "--out", str(folder / "results")])
    (folder / "results/figure10.html").unlink()  # mostly Plotly's script, and nothing reads it


if __name__ == "__main__":
    record(Path(__file__).with_name(sys.argv[1]))
