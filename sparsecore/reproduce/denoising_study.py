"""Table 2: six Haar levels at σ = 25, with one slab for all of them."""

from collections.abc import Mapping
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.experiments.denoising import add_noise, psnr
from sparsecore.experiments.tree_methods import TREE_METHODS
from sparsecore.imaging.wavelets import QuadTree
from sparsecore.reproduce.protocol import Outcome, Plan, digest

SIGMA = 25
IMAGES = ("House", "Lena", "Peppers", "Boat", "Barbara")
_METHODS = {name: TREE_METHODS[name].with_one_slab() for name in ("SCP", "GCP", "SS", "Lasso", "GLasso", "CCR")}


def _tree(image: Floats) -> QuadTree:
    return QuadTree.of((image / SIGMA).astype(np.float32), "haar")


def _tune(clean: Floats, method: str, seeds: range) -> dict[str, float]:
    draws = [_tree(add_noise(clean, SIGMA, seed)).details for seed in seeds]
    return _METHODS[method].tuned_on_truth(_tree(clean).details, draws)


def _scores(clean: Floats, tuned: Mapping[str, Mapping[str, float]], seed: int) -> dict[str, float]:
    tree = _tree(add_noise(clean, SIGMA, seed))
    shrunk = {name: _METHODS[name].build(**values).shrink(tree.details) for name, values in tuned.items()}
    return {name: psnr(clean, SIGMA * tree.plane(details)) for name, details in shrunk.items()}


def table2(plan: Plan, images: Mapping[str, Floats]) -> Outcome:
    extra = plan.extra_seeds
    keys = {name: (name, digest(image), *extra) for name, image in images.items()}
    jobs = {(*keys[name], each): partial(_tune, images[name], each, extra) for name, each in product(images, _METHODS)}
    found = plan.run("Tuning", jobs)
    tuned = {name: {each: found[*keys[name], each] for each in _METHODS} for name in images}
    runs = {
        (*keys[name], seed): partial(_scores, images[name], tuned[name], seed)
        for name, seed in product(images, plan.seeds)
    }
    rows = [
        {"setting": name, "seed": seed, "method": method, "score": score}
        for (name, *_, seed), by_method in plan.run("Runs", runs).items()
        for method, score in by_method.items()
    ]
    return Outcome({"": pd.DataFrame(rows)}, tuned)
