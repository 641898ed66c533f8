"""§5.1 to §5.4: tune each method on extra runs, then score it on fresh ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.experiments import sequential
from sparsecore.experiments.background import foreground_problem
from sparsecore.experiments.problems import Problem, Signal, network_problem
from sparsecore.experiments.recovery import PRIORS, Values
from sparsecore.experiments.reliability import ep_check
from sparsecore.experiments.tuning import METHODS, fit_at, tuned_values
from sparsecore.groups import Groups
from sparsecore.reproduce.protocol import Outcome, Plan, digest

FOREGROUND_ROWS = (600, 900, 1200, 1800, 2400)
DESIGN_ROWS = range(sequential.FIRST, sequential.LAST + 1, 5)
_PAPERS_PRIORS = {card.short: card for card in PRIORS if card.short != "GSS"}
_MOST_NODES_FOR_EP_CHECK = 200

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Setting:
    name: str
    identity: str
    draw: Callable[[int], Problem]
    methods: Sequence[str]
    extra_seeds: range
    n_trials: int

    @property
    def key(self) -> tuple[Any, ...]:
        return self.name, self.identity, *self.extra_seeds


_CHAIN = Setting("Chain", "", Signal().draw, tuple(METHODS), range(0), 40)


def _tune(setting: Setting, method: str) -> dict[str, float]:
    return tuned_values(METHODS[method], [setting.draw(seed) for seed in setting.extra_seeds], setting.n_trials)


def _tuned(plan: Plan, settings: Sequence[Setting]) -> dict[Setting, dict[str, Values]]:
    jobs = {(*each.key, method): partial(_tune, each, method) for each in settings for method in each.methods}
    found = plan.run("Tuning", jobs)
    return {each: {method: found[*each.key, method] for method in each.methods} for each in settings}


def _table(
    plan: Plan, label: str, tuned: Mapping[Setting, Mapping[str, Values]], one_run: Callable[..., list[Row]]
) -> pd.DataFrame:
    jobs = {
        (*setting.key, *values, seed): partial(one_run, setting, values, seed)
        for setting, values in tuned.items()
        for seed in plan.seeds
    }
    return pd.DataFrame([row for rows in plan.run(label, jobs).values() for row in rows])


def _scores(setting: Setting, tuned: Mapping[str, Values], seed: int) -> list[Row]:
    problem = setting.draw(seed)
    fits = {method: fit_at(METHODS[method], problem, values) for method, values in tuned.items()}
    about = {"setting": setting.name, "n": len(problem.y), "seed": seed}
    return [about | {"method": name, "score": fit.error, "converged": fit.converged} for name, fit in fits.items()]


def _ep_checks(setting: Setting, tuned: Mapping[str, Values], seed: int) -> list[Row]:
    problem = setting.draw(seed)
    return [
        {"setting": setting.name, "seed": seed, "method": name} | ep_check(problem, _PAPERS_PRIORS[name], values, seed)
        for name, values in tuned.items()
    ]


def _designs(_: Setting, tuned: Mapping[str, Values], seed: int) -> list[Row]:
    pool, rows = sequential.pool_problem(seed), []
    for name, values in tuned.items():
        design = sequential.Design(pool, _PAPERS_PRIORS[name], values, sequential=True)
        chosen = design.extend([], sequential.LAST)
        for n in DESIGN_ROWS:
            stages = {"sequential": chosen[n - sequential.FIRST], "random": design.stage(tuple(range(n)))}
            for setting, stage in stages.items():
                about = {"setting": setting, "n": n, "seed": seed, "method": name}
                rows.append(about | {"score": stage.fit.error, "converged": stage.fit.converged})
    return rows


def _named(tuned: Mapping[Setting, Mapping[str, Values]]) -> dict[str, Any]:
    return {setting.name: values for setting, values in tuned.items()}


def figure10(plan: Plan, _: Mapping[str, Any]) -> Outcome:
    tuned = _tuned(plan, [replace(_CHAIN, extra_seeds=plan.extra_seeds)])
    priors = {setting: {name: values[name] for name in _PAPERS_PRIORS} for setting, values in tuned.items()}
    tables = {"": _table(plan, "Runs", tuned, _scores), "_ep": _table(plan, "Checks of EP", priors, _ep_checks)}
    return Outcome(tables, _named(tuned))


def figure11(plan: Plan, _: Mapping[str, Any]) -> Outcome:
    tuned = _tuned(plan, [replace(_CHAIN, methods=tuple(_PAPERS_PRIORS), extra_seeds=plan.extra_seeds)])
    return Outcome({"": _table(plan, "Designs", tuned, _designs)}, _named(tuned))


def table1(plan: Plan, networks: Mapping[str, Groups]) -> Outcome:
    methods = tuple(name for name in METHODS if name != "GSS")
    settings = [
        Setting(name, digest(edges.members), partial(network_problem, edges), methods, plan.extra_seeds, 18)
        for name, edges in networks.items()
    ]
    tuned = _tuned(plan, settings)
    small = {
        setting: {"SCP": values["SCP"]}
        for setting, values in tuned.items()
        if (networks[setting.name].n_features or 0) <= _MOST_NODES_FOR_EP_CHECK
    }
    tables = {"": _table(plan, "Runs", tuned, _scores), "_ep": _table(plan, "Checks of EP", small, _ep_checks)}
    return Outcome(tables, _named(tuned))


def figure12(plan: Plan, scenes: Mapping[str, Floats]) -> Outcome:
    """The extra runs are shared out among the sizes, and each size is tuned on its own."""
    [(name, truth)] = scenes.items()
    extra, n_sizes = plan.extra_seeds, len(FOREGROUND_ROWS)
    settings = {
        n: Setting(
            name, f"{digest(truth)} at {n}", partial(foreground_problem, truth, n), tuple(METHODS),
            extra[index::n_sizes] or extra[:1], 14,
        )
        for index, n in enumerate(FOREGROUND_ROWS)
    }  # fmt: skip
    tuned = _tuned(plan, list(settings.values()))
    by_size = {f"n = {n}": tuned[each] for n, each in settings.items()}
    return Outcome({"": _table(plan, "Runs", tuned, _scores)}, by_size)
