"""``sparsecore discover``."""

import argparse

from sparsecore.caveats import collected
from sparsecore.cli.inputs import groups_from, reported
from sparsecore.cli.output import check_writable, make_folder, naming, printing_last, save, warn
from sparsecore.discovery.discovering import discover
from sparsecore.io.scores import kind_of, scores_of, scores_reading
from sparsecore.progress import fraction_bar
from sparsecore.reports import discovery as findings


@printing_last()
def run(arguments: argparse.Namespace) -> None:
    if not 0 <= arguments.fdr < 1:
        raise ValueError("--fdr must be at least 0 and under 1.")
    kind, universe = arguments.kind or ("hit" if arguments.universe else None), None
    if arguments.universe:
        if kind != "hit":
            raise ValueError("--universe goes with a list of hits; leave it out, or use --kind hit.")
        with naming(arguments.universe):
            universe = reported(arguments.universe, scores_reading(arguments.universe))
    with naming(arguments.scores):
        table = reported(arguments.scores, scores_reading(arguments.scores, arguments.header_line, arguments.decimal))
        scores = scores_of(table, kind, arguments.column, arguments.names, universe, arguments.df, arguments.contrast)
    kind, groups = kind or kind_of(scores.name) or "z", groups_from(arguments, scores.index)
    make_folder(arguments.out)
    outputs = [arguments.out / name for name in findings.FILES]
    check_writable(outputs, [arguments.scores, arguments.groups, arguments.universe])
    origin = "" if "source" in scores.attrs else f" from the column '{scores.name}'"
    print(f"Read {len(scores):,} scores of the kind {kind}{origin}.")
    with fraction_bar("Fitting") as progress, collected():
        found = discover(scores, groups, kind, null=arguments.null, progress=progress)
    print(*found.notes, findings.headline(found, arguments.fdr), sep="\n")
    save({arguments.out / name: content for name, content in findings.files(found, arguments.fdr).items()})
    warn(found.caveats)
