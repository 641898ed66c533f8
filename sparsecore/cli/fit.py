"""``sparsecore fit``."""

import argparse

from sparsecore.catalogue import CARDS
from sparsecore.cli.inputs import groups_from, table_from
from sparsecore.cli.output import check_writable, make_folder, printing_last, save, warn
from sparsecore.experiments.own_data import hyperparameters, model_for, value_of
from sparsecore.io.datasets import prepare
from sparsecore.io.reports import SUMMARY_FILES, summary_files
from sparsecore.progress import progress_bar
from sparsecore.reports import fit as answer


@printing_last()
def run(arguments: argparse.Namespace) -> None:
    if arguments.seed < 0:
        raise ValueError("--seed must be 0 or more.")
    if not 0 <= arguments.fdr < 1:
        raise ValueError("--fdr must be at least 0 and under 1.")
    outputs = [arguments.out / name for name in (*SUMMARY_FILES, *answer.FILES)]
    table = table_from(arguments.data, arguments)
    groups = groups_from(arguments, table.columns)
    dataset = prepare(table, arguments.target, groups, log2=arguments.log2, missing=arguments.missing)
    card = CARDS[arguments.prior or ("set-cover" if dataset.groups else "spike-slab")]
    settings = {"method": arguments.method, "random_state": arguments.seed, "effort": arguments.effort}
    if arguments.expected_size is not None:
        settings["expected_size"] = arguments.expected_size
    model = model_for(dataset, card, {}, arguments.always_in, arguments.noise, **settings)
    make_folder(arguments.out)
    check_writable(outputs, [arguments.data, arguments.groups, arguments.classes])
    for note in filter(None, [*dataset.notes, answer.unused_groups(card, dataset)]):
        print(note)

    model._fit_showing_progress(dataset.X, dataset.numbered_y)
    with progress_bar("Finding credible sets") as bar:
        sets = answer.sets_of(model, len(dataset.y), bar.update)
    contents = summary_files(model) | answer.files(model, sets, arguments.fdr)
    print(*answer.selection(model, arguments.fdr), *answer.remarks(model, sets), sep="\n")
    if dataset.has_classes:
        print(f"Positive coefficients favour the class {dataset.y.max()}.")
    learned = ", ".join(f"{each.name} {value_of(model, each):.3g}" for each in hyperparameters(card, dataset))
    print(f"Fitted {card.key} by {model.method_}: {learned}.")
    if not card.prior.is_binary:
        print("A continuous prior has no inclusion probabilities, so that column is empty; rank groups by effect.")
    save({path: contents[path.name] for path in outputs})
    warn(answer.warnings_of(model, sets))
