"""``sparsecore fit``."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from tqdm import tqdm

from sparsecore.cli.output import write_whole
from sparsecore.experiments.own_data import hyperparameters, model_for, value_of
from sparsecore.inference.fitting import METHODS
from sparsecore.io import read_groups, read_table
from sparsecore.io.datasets import prepare
from sparsecore.io.groups import KINDS
from sparsecore.io.reports import coefficient_table, group_table, to_csv
from sparsecore.priors.registry import CARDS

PRIORS = list(CARDS)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="a CSV, TSV, xlsx or GCT table")
    add("--target", required=True, metavar="COLUMN", help="what to predict: numbers, or two classes")
    add("--groups", metavar="FILE", type=Path, help="GMT, a two-column table, JSON or a graph")
    add("--out", required=True, metavar="DIR", type=Path, help="gets coefficients.csv and groups.csv")
    add("--prior", choices=PRIORS, metavar="NAME", help=f"{', '.join(PRIORS)} (default: set-cover, given groups)")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--method", choices=METHODS, default="auto", help="default: auto")
    add("--effort", type=float, default=1.0, metavar="X", help="multiplies the sampler's work (default: 1)")
    add("--always-in", action="append", default=[], metavar="COLUMN", help="a covariate to keep; may be repeated")
    add("--classes", metavar="FILE", type=Path, help="a CLS file, whose labels become the column 'class'")
    add("--transpose", action="store_true", help="the samples are in columns")
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', where the file could mean either")
    add("--groups-kind", choices=KINDS, help="the layout of the groups file, where it is ambiguous")
    add("--log2", action="store_true", help="take log2 of every numeric predictor")
    add("--missing", choices=["drop", "fill"], help="drop rows with gaps, or fill them with the column's median")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if arguments.seed < 0:
        raise ValueError("--seed must be 0 or more.")
    outputs = {arguments.out / "coefficients.csv": coefficient_table, arguments.out / "groups.csv": group_table}
    if clash := {path.resolve() for path in outputs} & {
        each.resolve() for each in (arguments.data, arguments.groups) if each
    }:
        raise ValueError(f"The results would overwrite the input {clash.pop().name}; choose another --out.")
    table = read_table(
        arguments.data, transpose=arguments.transpose, classes=arguments.classes, decimal=arguments.decimal
    )
    groups = read_groups(arguments.groups, kind=arguments.groups_kind) if arguments.groups else None
    dataset = prepare(table, arguments.target, groups, log2=arguments.log2, missing=arguments.missing)
    card = CARDS[arguments.prior or ("set-cover" if dataset.groups else "spike-slab")]
    settings = {"method": arguments.method, "random_state": arguments.seed, "effort": arguments.effort}
    model = model_for(dataset, card, {}, arguments.always_in, **settings)
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"Cannot make the folder {arguments.out}: {error.strerror}.") from None
    for note in dataset.notes:
        print(note, flush=True)

    steps = tqdm(model.iter_fit(dataset.X, dataset.y), "Fitting", disable=None, leave=False, unit=" steps")
    for _ in steps:
        steps.set_postfix_str(f"{model.method_}, within {model.residual_:.1g}", refresh=False)
    for path, tabulate in outputs.items():
        write_whole(path, to_csv(tabulate(model)))

    if dataset.has_classes:
        print(f"Positive coefficients favour the class {dataset.y.max()}.")
    learned = ", ".join(f"{each.name} {value_of(model, each):.3g}" for each in hyperparameters(card, dataset))
    print(f"Fitted {card.key} by {model.method_}: {learned}.")
    if not card.prior.is_binary:
        print("A continuous prior has no inclusion probabilities, so that column is empty; rank groups by effect.")
    print(f"Wrote {' and '.join(map(str, outputs))}.")
    if not model.converged_:
        print(f"sparsecore: warning: {model.why_not_converged()}", file=sys.stderr)
