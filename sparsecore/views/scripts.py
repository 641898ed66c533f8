"""What the pages' scripts share: writing calls, groups, priors and models as Python on the public interface.

Users' text enters a script only through ``repr``.
"""

import json
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.catalogue.card import Card
from sparsecore.estimators.base import SparseEstimator
from sparsecore.experiments.problems import CHAIN, Problem, Signal
from sparsecore.experiments.recovery import Recovery, Values, model_for
from sparsecore.groups import Groups
from sparsecore.priors.base import Prior

_IMPORTS = {
    "json.loads": "import json",
    "nx.": "import networkx as nx",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "skimage.": "import skimage.data",
    "ndimage.": "from scipy import ndimage",
    "pywt.": "import pywt",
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
    parts = [*arguments, *(f"{key}={value_code(value)}" for key, value in options.items())]
    if len(line := f"{name}({', '.join(parts)})") < 90:
        return line
    rows = [""]
    for part in parts:
        if rows[-1] and len(rows[-1] + part) > 90:
            rows.append("")
        rows[-1] += f"{part}, "
    return "\n".join([f"{name}(", *(textwrap.indent(row.rstrip(), "    ") for row in rows), ")"])


def value_code(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(f"{value:.8g}"))
    return repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)


def groups_code(groups: Groups) -> str:
    def listed(group: Sequence[Any]) -> str:
        is_run = len(group) > 2 and not groups.by_name and group == tuple(range(group[0], group[-1] + 1))
        return f"range({group[0]}, {group[-1] + 1})" if is_run else repr(list(group))

    members = call("", *map(listed, groups))[1:-1]
    return f"sc.Groups([{members}]" + (f", n_features={groups.n_features})" if groups.n_features else ")")


def prior_code(prior: Prior, groups: str = "groups") -> str:
    values = {each.name: value for each in fields(prior) if (value := getattr(prior, each.name)) is not None}
    arguments = [groups] if values.pop("groups", None) else []
    return call(f"sc.{type(prior).__name__}", *arguments, **values)


def model_lines(model: SparseEstimator, groups: str = "groups", **changes: Any) -> list[str]:
    """Lines that set ``prior`` and ``model``, leaving out the settings that are defaults."""
    defaults, settings = type(model)().get_params(deep=False), model.get_params(deep=False) | changes
    options = {key: value for key, value in settings.items() if key != "prior" and value not in (defaults[key], [])}
    estimator = call(f"sc.{type(model).__name__}", "prior", **options)
    return [f"prior = {prior_code(settings['prior'], groups)}", f"model = {estimator}"]


def exact_model_lines(prior: Prior, slab_var: float) -> list[str]:
    """The same for enumeration at unit noise."""
    options = {"noise_var": 1.0, "method": "exact", "fit_intercept": False, "standardize": False, "noise": "gaussian"}
    estimator = call("sc.SparseRegressor", "prior", slab_var=slab_var, **options)
    return [f"prior = {prior_code(prior)}", f"model = {estimator}"]


def signal_code(signal: Signal, seed: int) -> str:
    changed = {key: value for key, value in vars(signal).items() if key != "groups" and value != getattr(Signal(), key)}
    is_the_papers = (signal.groups.members, signal.groups.n_features) == (CHAIN.members, CHAIN.n_features)
    groups = [] if is_the_papers else [groups_code(signal.groups)]
    return call("experiments.signal_problem", *groups, random_state=seed, **changed)


def recovery(
    source: str, problem: Problem, values: Mapping[Card, Values], fits: Mapping[Any, Recovery], stop_early: bool = False
) -> Script:
    """The relative error of each prior in ``values``. ``source`` is the code that draws the problem."""
    lines, shown = [f"problem = {source}"], {}
    for card in values:
        groups = problem.groups_for(card)
        code = "problem.groups" if groups is problem.groups else "problem.neighbours"
        if groups is not problem.groups and groups is not problem.neighbours:
            if sum(map(len, groups)) > _MOST_LISTED_MEMBERS:
                lines.append(f"# {card.short} is left out: its disjoint groups are too many to list.")
                continue
            code = groups_code(groups)
        limit = {"max_iter": len(fits[card].errors)} if stop_early else {}
        lines += model_lines(model_for(problem, card, values[card]), code, **limit)
        lines.append(f"numbers[{card.short!r}] = problem.error(model.fit(problem.X, problem.y).coef_)")
        shown[card.short] = fits[card].error
    return Script(lines, shown)


def reading_table(table: pd.DataFrame, groups: Groups | None) -> Script:
    """The start of a script, which sets ``table`` and ``groups``. JSON keeps names as text, and numbers whole."""
    files = {"table.json": lambda: json.dumps(table.to_dict("list")).encode()}
    files |= {"groups.json": lambda: json.dumps(groups.members).encode()} if groups else {}
    read = "json.loads(open('{}.json', encoding='utf-8').read())"
    lines = [f"table = pd.DataFrame({read.format('table')})", f"groups = {read.format('groups') if groups else None}"]
    return Script(lines, {}, files)
