"""``sparsecore reproduce``."""

import argparse
from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial
from typing import Any

from tqdm import tqdm

from sparsecore.cli.output import make_folder, write_whole
from sparsecore.plots.reproduced import web_page
from sparsecore.reproduce.inputs import Inputs
from sparsecore.reproduce.jobs import Runner, in_processes, on_cluster
from sparsecore.reproduce.protocol import Plan
from sparsecore.reproduce.results import files_of, read_manifest, read_results
from sparsecore.reproduce.studies import STUDIES

MOST_RUNS, MOST_JOBS, LARGEST_SEED = 10_000, 256, 900_000


def run(arguments: argparse.Namespace) -> None:
    for flag, low, high in ("runs", 1, MOST_RUNS), ("jobs", 1, MOST_JOBS), ("seed", 0, LARGEST_SEED):
        if (value := getattr(arguments, flag)) is not None and not low <= value <= high:
            raise ValueError(f"--{flag} must be from {low} to {high}, not {value}.")
    out, studies = arguments.out, [each for each in STUDIES.values() if arguments.name in (each.name, "all")]
    # Whatever is wrong with the inputs or the folder is said now, not hours in.
    data = {each.name: each.load(Inputs(arguments.substitutes)) for each in studies}
    read_manifest(out)
    make_folder(out)

    with on_cluster(arguments.scheduler) if arguments.scheduler else nullcontext(in_processes(arguments.jobs)) as work:
        for study in studies:
            runner = Runner(out, work, partial(_with_bar, study.name))
            plan = Plan(runner, arguments.runs or study.n_runs, arguments.seed)
            command = f"sparsecore reproduce {study.name} --runs {plan.n_runs}"
            if plan.first_seed:
                command += f" --seed {plan.first_seed}"
            if arguments.substitutes and data[study.name]:
                command += " --substitutes"
            outcome = study.perform(plan, data[study.name])
            for name, content in files_of(study.name, command, plan, data[study.name], outcome).items():
                write_whole({out / name: content})
            page = out / f"{study.name}.html"
            write_whole({page: web_page(study, read_results(out, study.name)[study.name]).encode()})
            print(f"Wrote {page.with_suffix('.csv')} and {page}.", flush=True)


def _with_bar(study: str, results: Iterable[Any], label: str, done: int, total: int) -> Iterable[Any]:
    return tqdm(results, f"{study}: {label.lower()}", total, initial=done, leave=False, unit="job", smoothing=0)
