"""``sparsecore reproduce``."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from sparsecore.cli.output import write_whole
from sparsecore.reproduce.inputs import Inputs
from sparsecore.reproduce.jobs import Runner, on_cluster
from sparsecore.reproduce.protocol import Plan
from sparsecore.reproduce.results import files_of, read_manifest, read_results
from sparsecore.reproduce.studies import STUDIES

MOST_RUNS, MOST_JOBS, LARGEST_SEED = 10_000, 256, 900_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", choices=[*STUDIES, "all"], help=f"{', '.join(STUDIES)} or all")
    parser.add_argument("--runs", type=int, metavar="N", help="scored runs (default: each study's own)")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="processes; the numbers do not depend on it")
    parser.add_argument("--out", type=Path, default=Path("results"), metavar="DIR", help="default: results")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the first run's seed (default: 0)")
    parser.add_argument("--substitutes", action="store_true", help="use built-in data in place of the papers'")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send the runs to this Dask scheduler")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from sparsecore.figures.reproduced import web_page

    for flag, low, high in ("runs", 1, MOST_RUNS), ("jobs", 1, MOST_JOBS), ("seed", 0, LARGEST_SEED):
        if (value := getattr(arguments, flag)) is not None and not low <= value <= high:
            raise ValueError(f"--{flag} must be from {low} to {high}, not {value}.")
    out, studies = arguments.out, [each for each in STUDIES.values() if arguments.name in (each.name, "all")]
    # Whatever is wrong with the inputs or the folder is said now, not hours in.
    data = {each.name: each.load(Inputs(arguments.substitutes)) for each in studies}
    read_manifest(out)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"Cannot make the folder {out}: {error.strerror}.") from None

    with on_cluster(arguments.scheduler) if arguments.scheduler else nullcontext():
        for study in studies:
            runner = Runner(out, -1 if arguments.scheduler else arguments.jobs, partial(_with_bar, study.name))
            plan = Plan(runner, arguments.runs or study.n_runs, arguments.seed)
            command = f"sparsecore reproduce {study.name} --runs {plan.n_runs}"
            command += f" --seed {plan.first_seed}" * bool(plan.first_seed)
            command += " --substitutes" * bool(arguments.substitutes and data[study.name])
            outcome = study.perform(plan, data[study.name])
            for name, content in files_of(study.name, command, plan, data[study.name], outcome).items():
                write_whole(out / name, content)
            page = out / f"{study.name}.html"
            write_whole(page, web_page(study, read_results(out, study.name)[study.name]).encode())
            print(f"Wrote {page.with_suffix('.csv')} and {page}.", flush=True)


def _with_bar(study: str, results: Iterable[Any], label: str, done: int, total: int) -> Iterable[Any]:
    return tqdm(results, f"{study}: {label.lower()}", total, initial=done, leave=False, unit="job", smoothing=0)
