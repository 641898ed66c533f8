"""Short programs on the public interface that yield a page's numbers. Users' text enters them only through repr."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.estimators.base import SparseEstimator
from sparsecore.experiments.many_tasks import Drawn, Learner
from sparsecore.experiments.patch_tasks import SIGMA, TOL
from sparsecore.experiments.problems import CHAIN, Problem, Signal
from sparsecore.experiments.recovery import Recovery, Values, model_for
from sparsecore.groups import Groups
from sparsecore.imaging.denoising import Recipe
from sparsecore.imaging.rules import SlabRule
from sparsecore.io.datasets import Dataset
from sparsecore.io.examples import PHOTO_NAMES, PHOTOS
from sparsecore.priors.base import Card, Prior

_IMPORTS = {
    "json.loads": "import json",
    "nx.": "import networkx as nx",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "skimage.": "import skimage.data",
    "sc.": "import sparsecore as sc",
    "experiments.": "from sparsecore import experiments",
    "io.read_": "from sparsecore import io",
    "shrinkage.": "from sparsecore import shrinkage",
}
_MOST_LISTED_MEMBERS = 600


@dataclass(frozen=True, eq=False)
class Script:
    """``lines`` fill a dict called ``numbers``. ``shown`` is what the page has, and ``files`` are read by name."""

    lines: Sequence[str]
    shown: Mapping[str, Any]
    files: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)

    @property
    def code(self) -> str:
        body = "\n".join(self.lines)
        imports = [line for use, line in _IMPORTS.items() if use in body]
        return "\n".join([*imports, "", "numbers = {}", body, "print(numbers)", ""])


def call(name: str, *arguments: str, **options: Any) -> str:
    """``arguments`` are code already, and ``options`` are values."""
    parts = [*arguments, *(f"{key}={_literal(value)}" for key, value in options.items())]
    if len(line := f"{name}({', '.join(parts)})") < 90:
        return line
    rows = [""]
    for part in parts:
        rows += [""] * (len(rows[-1] + part) > 90 and bool(rows[-1]))
        rows[-1] += f"{part}, "
    return "\n".join([f"{name}(", *(textwrap.indent(row.rstrip(), "    ") for row in rows), ")"])


def _literal(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(f"{value:.8g}"))
    return repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)


def _groups(groups: Groups) -> str:
    def listed(group: Sequence[Any]) -> str:
        is_run = len(group) > 2 and not groups.by_name and group == tuple(range(group[0], group[-1] + 1))
        return f"range({group[0]}, {group[-1] + 1})" if is_run else repr(list(group))

    members = call("", *map(listed, groups))[1:-1]
    return f"sc.Groups([{members}]" + (f", n_features={groups.n_features})" if groups.n_features else ")")


def _prior(prior: Prior, groups: str = "groups") -> str:
    values = {each.name: value for each in fields(prior) if (value := getattr(prior, each.name)) is not None}
    return call(f"sc.{type(prior).__name__}", *[groups] * bool(values.pop("groups", None)), **values)


def _model(model: SparseEstimator, groups: str = "groups", **changes: Any) -> list[str]:
    defaults, settings = type(model)().get_params(deep=False), model.get_params(deep=False) | changes
    options = {key: value for key, value in settings.items() if key != "prior" and value not in (defaults[key], [])}
    return [
        f"prior = {_prior(settings['prior'], groups)}",
        "model = " + call(f"sc.{type(model).__name__}", "prior", **options),
    ]


def profiles(
    priors: Mapping[Card, tuple[Prior, float]], groups: Groups, variable: int, others: float | None, seed: int,
    shown: Mapping[str, Any],
) -> Script:  # fmt: skip
    lines = [f"groups = {_groups(groups)}"] * any(card.takes_groups for card in priors)
    for card, (prior, slab_var) in priors.items():
        slab = {"slab_var": slab_var} if prior.is_binary else {}
        if card.takes_groups:
            where = {"variable": variable, "others": others, "random_state": seed}
            means = call("experiments.shrinkage_profile", "prior", "[1, 10]", **where, **slab)
        else:
            means = call("shrinkage.posterior_mean", "prior", "[[1], [10]]", **slab) + "[:, 0]"
        lines += [f"prior = {_prior(prior)}", f"numbers[{card.key!r}] = {means}  # E[β] at y = 1 and 10"]
    return Script(lines, shown)


def _exactly(prior: Prior, slab_var: float) -> list[str]:
    options = {"noise_var": 1.0, "method": "exact", "fit_intercept": False, "standardize": False}
    return [f"prior = {_prior(prior)}", "model = " + call("sc.SparseRegressor", "prior", slab_var=slab_var, **options)]


def expected_sizes(priors: Mapping[str, Prior], groups: Groups, shown: Mapping[str, Any]) -> Script:
    lines = [f"groups = {_groups(groups)}", "# Data that say nothing leave the prior as it is."]
    lines.append(f"X, y = 1e-6 * np.eye({groups.n_features}), np.resize([1.0, -1.0], {groups.n_features})")
    for name, prior in priors.items():
        lines += [*_exactly(prior, 1.0), f"numbers[{name!r}] = model.fit(X, y).inclusion_.sum()  # expected size"]
    return Script(lines, shown)


def beliefs(
    priors: Mapping[str, Prior], groups: Groups, y: Floats, slab_var: float, shown: Mapping[str, Any]
) -> Script:
    lines = [f"groups = {_groups(groups)}", f"y = {y.tolist()}"]
    for name, prior in priors.items():
        lines += [*_exactly(prior, slab_var), f"numbers[{name!r}] = model.fit(np.eye(len(y)), y).inclusion_"]
    return Script(lines, shown)


def three_properties(
    priors: Mapping[str, Prior], groups: Groups, variables: Sequence[int], held: Sequence[float], y_max: float,
    seed: int, shown: Mapping[str, Any], *, sampled: bool,
) -> Script:  # fmt: skip
    lines = [f"groups = {_groups(groups)}", "priors = {"]
    lines += [textwrap.indent(f"{name!r}: {_prior(prior)},", "    ") for name, prior in priors.items()]
    if sampled:
        # The shrinkage functions would draw more samples than the page did, and so differ from it.
        lines += [
            "}",
            f"y = {[float(each) for each in held]}",
            "for name, prior in priors.items():  # explained away, noise removed, signal lost",
            f"    numbers[name] = experiments.three_properties(prior, y, {tuple(variables)}, {y_max:g}, {seed})",
        ]
        return Script(lines, shown)
    lines += [
        "}",
        f"y = np.array([{[float(each) for each in held]}] * 2)",
        f"y[:, {variables[0]}] = 1, {y_max:g}",
        "for name, prior in priors.items():",
        f"    kappa3 = shrinkage.explain_away(prior, [0.1, 0.9], [0.8], {tuple(variables)}, random_state={seed})",
        f"    lost = (y - shrinkage.posterior_mean(prior, y, random_state={seed}))[:, {variables[0]}]",
        "    numbers[name] = [kappa3[0, 0] - kappa3[1, 0], *lost]  # explained away, noise removed, signal lost",
    ]
    return Script(lines, shown)


def signal_source(signal: Signal, seed: int) -> str:
    changed = {key: value for key, value in vars(signal).items() if key != "groups" and value != getattr(Signal(), key)}
    groups = [_groups(signal.groups)] * (signal.groups.members != CHAIN.members or signal.groups.n_features != 82)
    return call("experiments.signal_problem", *groups, random_state=seed, **changed)


def recovery(
    source: str, problem: Problem, fits: Mapping[Card, tuple[Values, Recovery]], *, stop_early: bool = False,
    files: Mapping[str, Callable[[], bytes]] | None = None,
) -> Script:  # fmt: skip
    """The relative error of each prior. ``source`` is the code that draws the problem."""
    lines, shown = [f"problem = {source}"], {}
    for card, (values, fit) in fits.items():
        groups = problem.groups_for(card)
        code = "problem.groups" if groups is problem.groups else "problem.neighbours"
        if groups is not problem.groups and groups is not problem.neighbours:
            if sum(map(len, groups)) > _MOST_LISTED_MEMBERS:
                lines.append(f"# {card.short} is left out: its disjoint groups are too many to list.")
                continue
            code = _groups(groups)
        lines += _model(model_for(problem, card, values), code, **{"max_iter": len(fit.errors)} if stop_early else {})
        lines.append(f"numbers[{card.short!r}] = problem.error(model.fit(problem.X, problem.y).coef_)")
        shown[card.short] = fit.error
    return Script(lines, shown, files or {})


def foreground(
    frame: int | None, threshold: float, truth: Floats, seed: int, problem: Problem,
    fits: Mapping[Card, tuple[Values, Recovery]],
) -> Script:  # fmt: skip
    """``frame`` is of the built-in scene. Any other foreground comes as a file."""
    own = {"foreground.csv": lambda: pd.DataFrame(truth).to_csv(header=False, index=False).encode()}
    picture = call("experiments.synthetic_foreground", frame=frame, threshold=threshold)
    picture = "np.loadtxt('foreground.csv', delimiter=',')" if frame is None else picture
    options = {"n_rows": len(problem.y), "random_state": seed, "noise_sd": problem.noise_sd}
    source = call("experiments.foreground_problem", picture, **options)
    return recovery(source, problem, fits, stop_early=True, files=own if frame is None else None)


def design(
    pool: Problem, card: Card, values: Values, first: int, n_rows: int, seed: int, errors: Iterable[float]
) -> Script:
    groups = pool.groups_for(card)
    lines = [
        f"pool = {call('experiments.signal_problem', random_state=seed, n_rows=len(pool.y))}",
        *_model(
            model_for(Signal().draw(seed), card, values), "pool.groups" if groups is pool.groups else _groups(groups)
        ),
        f"rows = list(range({first}))",
        f"while len(rows) < {n_rows}:",
        "    doubt = model.fit(pool.X[rows], pool.y[rows]).predict(pool.X, return_std=True)[1]",
        "    doubt[rows] = 0",
        "    rows.append(doubt.argmax())",
        f"for name, chosen in ('sequential', rows), ('random', range({n_rows})):",
        "    numbers[name] = pool.error(model.fit(pool.X[chosen], pool.y[chosen]).coef_)",
    ]
    return Script(lines, dict(zip(("sequential", "random"), errors, strict=True)))


def denoising(
    source: Sequence[str], sigma: float | None, recipes: Mapping[str, Recipe], shown: Mapping[str, Any]
) -> Script:
    """``source`` sets ``noisy``, and ``clean`` too if the numbers are to be PSNR and not the spread removed."""
    lines = list(source)
    for name, recipe in recipes.items():
        assert isinstance(recipe.rule, SlabRule)
        plain, settings = vars(Recipe()) | vars(SlabRule()), vars(recipe) | vars(recipe.rule)
        changed = {key: value for key, value in settings.items() if key != "rule" and value != plain[key]}
        lines.append(f"image = {call('experiments.denoise_with', 'noisy', sigma=sigma, **changed)}")
        score = "10 * np.log10(255**2 / np.mean((image - clean) ** 2))  # PSNR"
        lines.append(f"numbers[{name!r}] = {score if source[0].startswith('clean') else 'np.std(1.0 * noisy - image)'}")
    return Script(lines, shown)


def tasks_source(drawn: Drawn, prior: str, seed: int) -> list[str]:
    listed = "[" + ", ".join("np.inf" if np.isinf(each) else _literal(each) for each in drawn.weights) + "]"
    tasks = call(
        "experiments.draw_tasks",
        "groups",
        listed,
        n_tasks=len(drawn.Y),
        prior=prior,
        random_state=seed,
        noise_var=drawn.noise_var,
    )
    return [f"groups = {_groups(drawn.groups)}", f"tasks = {tasks}", "Y, noise_var = tasks.Y, tasks.noise_var"]


def learning(
    source: Sequence[str], learner: Learner, seed: int, signal_var: Floats,
    files: Mapping[str, Callable[[], bytes]] | None = None, **more: Any,
) -> Script:  # fmt: skip
    """``source`` sets ``Y``, ``groups`` and ``noise_var``."""
    changed = {key: value for key, value in vars(learner).items() if value != getattr(Learner(), key)}
    fit = call("sc.learn_structure", "Y", "groups", "noise_var", **changed, **more, random_state=seed)
    return Script(
        [*source, f"fit = {fit}", "numbers['signal_var'] = fit.signal_var"], {"signal_var": signal_var}, files or {}
    )


def patches(photo: str, learner: Learner, seed: int, signal_var: Floats) -> Script:
    source = [
        f"photo = skimage.data.{PHOTO_NAMES[photo]}()",
        "top, left = ((side - 256) // 2 for side in photo.shape[:2])",
        "grey = photo[top : top + 256, left : left + 256]"
        + " @ [0.2125, 0.7154, 0.0721]" * (PHOTOS[photo]().ndim == 3),
        f"clean, Y, groups = experiments.haar_tasks(grey, random_state={seed})",
        f"noise_var = {SIGMA**2}",
    ]
    return learning(source, learner, seed, signal_var, tol=TOL)


def prepared_files(table: pd.DataFrame, groups: Groups | None) -> tuple[list[str], dict[str, Callable[[], bytes]]]:
    """Lines that set ``table`` and ``groups`` from files. JSON keeps names as text, and numbers whole."""
    files = {"table.json": lambda: json.dumps(table.to_dict("list")).encode()}
    files |= {"groups.json": lambda: json.dumps(groups.members).encode()} if groups else {}
    read = "json.loads(open('{}.json').read())"
    return [
        f"table = pd.DataFrame({read.format('table')})",
        f"groups = {read.format('groups') if groups else None}",
    ], files


def fit(example: str | None, dataset: Dataset, model: SparseEstimator) -> Script:
    source, files = prepared_files(pd.concat([dataset.X, dataset.y], axis=1), dataset.groups)
    source.append("X, y = table.iloc[:, :-1], table.iloc[:, -1]")
    if example:
        source, files = [f"X, y, groups = experiments.example_table({example!r})"], {}
    shown = {"coef": model.coef_} | ({"groups": model.group_inclusion_} if model.prior_.is_binary else {})
    lines = [*source, *_model(model), "numbers['coef'] = model.fit(X, y).coef_"]
    return Script(lines + ["numbers['groups'] = model.group_inclusion_"] * ("groups" in shown), shown, files)
