"""``sparsecore fit``."""

import argparse
import sys

from tqdm import tqdm

from sparsecore.cli.output import make_folder, write_whole
from sparsecore.experiments.own_data import hyperparameters, model_for, value_of
from sparsecore.io import read_groups, read_table
from sparsecore.io.datasets import prepare
from sparsecore.io.reports import coefficient_table, group_table, to_csv
from sparsecore.priors.registry import CARDS


def run(arguments: argparse.Namespace) -> None:
    if arguments.seed < 0:
        raise ValueError("--seed must be 0 or more.")
    outputs = {arguments.out / "coefficients.csv": coefficient_table, arguments.out / "groups.csv": group_table}
    inputs = {each.resolve() for each in (arguments.data, arguments.groups) if each}
    if clash := inputs & {path.resolve() for path in outputs}:
        raise ValueError(f"The results would overwrite the input {clash.pop().name}; choose another --out.")
    table = read_table(
        arguments.data, transpose=arguments.transpose, classes=arguments.classes, decimal=arguments.decimal
    )
    groups = read_groups(arguments.groups, kind=arguments.groups_kind) if arguments.groups else None
    dataset = prepare(table, arguments.target, groups, log2=arguments.log2, missing=arguments.missing)
    card = CARDS[arguments.prior or ("set-cover" if dataset.groups else "spike-slab")]
    settings = {"method": arguments.method, "random_state": arguments.seed, "effort": arguments.effort}
    model = model_for(dataset, card, {}, arguments.always_in, **settings)
    make_folder(arguments.out)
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
