"""``sparsecore fit``."""

import argparse
import sys

from tqdm import tqdm

from sparsecore.cli.output import make_folder, write_whole
from sparsecore.experiments.own_data import hyperparameters, model_for, value_of
from sparsecore.io import read_groups, read_table
from sparsecore.io.datasets import prepare
from sparsecore.io.reports import summary_files
from sparsecore.priors.registry import CARDS
from sparsecore.views import answer

_FILES = ("coefficients.csv", "groups.csv", "selected.csv", "credible_sets.csv")


def run(arguments: argparse.Namespace) -> None:
    if arguments.seed < 0:
        raise ValueError("--seed must be 0 or more.")
    if not 0 <= arguments.fdr < 1:
        raise ValueError("--fdr must be at least 0 and under 1.")
    outputs = [arguments.out / name for name in _FILES]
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
    if arguments.expected_size is not None:
        settings["expected_size"] = arguments.expected_size
    model = model_for(dataset, card, {}, arguments.always_in, arguments.noise, **settings)
    make_folder(arguments.out)
    for note in dataset.notes:
        print(note, flush=True)

    steps = tqdm(model.iter_fit(dataset.X, dataset.numbered_y), "Fitting", disable=None, leave=False, unit=" steps")
    for _ in steps:
        steps.set_postfix_str(f"{model.method_}, within {model.residual_:.1g}", refresh=False)
    with tqdm(desc="Finding credible sets", disable=None, leave=False, unit=" steps") as bar:
        sets = answer.sets_of(model, len(dataset.y), bar.update)
    contents = summary_files(model) | answer.files(model, sets, arguments.fdr)
    for path in outputs:
        write_whole(path, contents[path.name])

    print(*answer.selection(model, arguments.fdr), *answer.ambiguities(model, sets), sep="\n")
    if dataset.has_classes:
        print(f"Positive coefficients favour the class {dataset.y.max()}.")
    learned = ", ".join(f"{each.name} {value_of(model, each):.3g}" for each in hyperparameters(card, dataset))
    print(f"Fitted {card.key} by {model.method_}: {learned}.")
    if not card.prior.is_binary:
        print("A continuous prior has no inclusion probabilities, so that column is empty; rank groups by effect.")
    print(f"Wrote {', '.join(map(str, outputs))}.")
    for warning in answer.warnings_of(model, sets):
        print(f"sparsecore: warning: {warning}", file=sys.stderr)
