"""``sparsecore discover``."""

import argparse
from typing import Any

import pandas as pd

from sparsecore.caveats import collected
from sparsecore.cli.inputs import groups_from, reported, table_from
from sparsecore.cli.output import check_writable, make_folder, naming, printing_last, save, warn
from sparsecore.discovery.discovering import discover
from sparsecore.io.datasets import prepare_samples
from sparsecore.io.scores import kind_of, scores_of, scores_reading
from sparsecore.io.tables import CLASS_COLUMN
from sparsecore.progress import fraction_bar
from sparsecore.reports import discovery as findings

_OF_SAMPLES = ("covariate", "transpose", "leave_out", "categorical", "class_order", "missing")
_OF_SCORES = ("column", "names", "contrast", "kind", "df", "universe")


@printing_last()
def run(arguments: argparse.Namespace) -> None:
    if not 0 <= arguments.fdr < 1:
        raise ValueError("--fdr must be at least 0 and under 1.")
    if arguments.seed < 0:
        raise ValueError("--seed must be 0 or more.")
    condition = arguments.condition or (CLASS_COLUMN if arguments.classes else None)
    for name in _OF_SCORES if condition else _OF_SAMPLES:
        if getattr(arguments, name):
            needs = (
                "scores, so leave it out with --condition" if condition else "a table of samples, so give --condition"
            )
            raise ValueError(f"--{name.replace('_', '-')} is for {needs}.")
    data, options = _samples(arguments, condition) if condition else _scores(arguments)
    groups = groups_from(arguments, data.columns if condition else data.index)
    make_folder(arguments.out)
    outputs = [arguments.out / name for name in findings.FILES]
    check_writable(outputs, [arguments.scores, arguments.groups, arguments.universe, arguments.classes])
    with fraction_bar("Fitting") as progress, collected():
        found = discover(
            data, groups, **options, alternative=arguments.alternative, null=arguments.null, progress=progress
        )
    print(*found.notes, findings.headline(found, arguments.fdr), sep="\n")
    save({arguments.out / name: content for name, content in findings.files(found, arguments.fdr).items()})
    warn(found.caveats)


def _samples(arguments: argparse.Namespace, condition: str) -> tuple[pd.DataFrame, dict[str, Any]]:
    table = table_from(arguments.scores, arguments)
    table, notes = prepare_samples(table, condition, arguments.covariate, missing=arguments.missing)
    print(*notes, f"Read {len(table):,} samples.", sep="\n")
    return table, {"condition": condition, "covariates": arguments.covariate, "random_state": arguments.seed}


def _scores(arguments: argparse.Namespace) -> tuple[pd.Series, dict[str, Any]]:
    kind, universe = arguments.kind or ("hit" if arguments.universe else None), None
    if arguments.universe:
        if kind != "hit":
            raise ValueError("--universe goes with a list of hits; leave it out, or use --kind hit.")
        with naming(arguments.universe):
            universe = reported(arguments.universe, scores_reading(arguments.universe))
    with naming(arguments.scores):
        table = reported(arguments.scores, scores_reading(arguments.scores, arguments.header_line, arguments.decimal))
        scores = scores_of(table, kind, arguments.column, arguments.names, universe, arguments.df, arguments.contrast)
    kind = kind or kind_of(scores.name) or "z"
    origin = "" if "source" in scores.attrs else f" from the column '{scores.name}'"
    print(f"Read {len(scores):,} scores of the kind {kind}{origin}.")
    return scores, {"kind": kind}
