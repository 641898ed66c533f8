"""The talk's toy and image studies. Each model's β, and each rival's strength, is tuned on an extra run."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.experiments.many_tasks import FAMILY, MODELS, STRUCTURED, TOYS, Learner, toy
from sparsecore.experiments.patch_tasks import RIVALS, Patches
from sparsecore.reproduce.protocol import Outcome, Plan, digest

N_TASKS = 10_000
IMAGES = ("Barbara", "House", "Fingerprint", "Lena")
SLIDES, BY_SIZE, SAMPLING = "the slides' β", "β by size", "sampling"
_TOY_BETAS, _IMAGE_BETAS = (0.0, 0.003, 0.01, 0.03, 0.1), (0.0, 0.001, 0.005)

Values = dict[str, float]


def _toy_row(name: str, model: str, learner: Learner, seed: int) -> dict[str, Any]:
    drawn = toy(name, N_TASKS, seed)
    fit = learner.fit(model, drawn.Y, FAMILY, drawn.noise_var, seed)
    top = np.argsort(-fit.signal_var)[: len(TOYS[name])].tolist()
    exact = {fit.groups[each] for each in top if fit.signal_var[each]} == {FAMILY[each] for each in TOYS[name]}
    return {"score": drawn.error(fit)[0], "share": drawn.share_found(fit), "exact": exact, "converged": fit.converged}


def _toy_beta(name: str, model: str, seed: int) -> Values:
    return {"beta": min(_TOY_BETAS, key=lambda beta: _toy_row(name, model, Learner(beta=beta), seed)["score"])}


def _image_row(image: Floats, method: str, values: Values, seed: int) -> dict[str, Any]:
    patches = Patches.of(image, seed)
    if method in RIVALS:
        return {"score": patches.rival_error(method, values), "converged": True}
    fit = patches.learn(Learner(beta=values["beta"]), method, seed)
    return {"score": patches.error(fit), "converged": fit.converged}


def _image_values(image: Floats, method: str, seed: int) -> Values:
    if method in RIVALS:
        return Patches.of(image, seed).tuned_rival(method)
    return {"beta": min(_IMAGE_BETAS, key=lambda beta: _image_row(image, method, {"beta": beta}, seed)["score"])}


def _rows(plan: Plan, label: str, jobs: Mapping[tuple[Any, ...], Callable[[int], Any]], *columns: str) -> pd.DataFrame:
    """Each job at each seed. A key begins with the setting and the method, and goes on with ``columns``."""
    found = plan.run(label, {(*key, seed): partial(job, seed) for key, job in jobs.items() for seed in plan.seeds})
    names = ("setting", "method", *columns)
    return pd.DataFrame([dict(zip(names, key, strict=False)) | {"seed": key[-1]} | row for key, row in found.items()])


def toys(plan: Plan, _: Mapping[str, Any]) -> Outcome:
    extra = plan.extra_seeds[0]
    found = plan.run("Tuning", {(*each, extra): partial(_toy_beta, *each, extra) for each in product(TOYS, MODELS)})
    tuned = {name: {model: found[name, model, extra] for model in MODELS} for name in TOYS}
    runs = {
        (name, model, values["beta"]): partial(_toy_row, name, model, Learner(beta=values["beta"]))
        for name in TOYS
        for model, values in tuned[name].items()
    }
    learners = {(SAMPLING, 0.0): Learner("sampling")} | {
        (label, beta): Learner(beta=beta, beta_by_size=label == BY_SIZE)
        for label, beta in product((SLIDES, BY_SIZE), _TOY_BETAS[1:])
    }
    searches = {
        (name, *key): partial(_toy_row, name, STRUCTURED, learner) for name in TOYS for key, learner in learners.items()
    }
    return Outcome(
        {"": _rows(plan, "Toy runs", runs, "beta"), "_found": _rows(plan, "Groups", searches, "beta")}, tuned
    )


def images(plan: Plan, pictures: Mapping[str, Floats]) -> Outcome:
    extra, methods = plan.extra_seeds[0], (*MODELS, *RIVALS)
    keys = {(name, method): (name, method, digest(pictures[name]), extra) for name in pictures for method in methods}
    jobs = {key: partial(_image_values, pictures[name], method, extra) for (name, method), key in keys.items()}
    found = plan.run("Tuning", jobs)
    runs = {key: partial(_image_row, pictures[name], method, found[key]) for (name, method), key in keys.items()}
    tuned = {name: {method: found[keys[name, method]] for method in methods} for name in pictures}
    return Outcome({"": _rows(plan, "Image runs", runs)}, tuned)
