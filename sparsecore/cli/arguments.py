"""The command line's grammar. It imports little, so that help and complaints about usage come at once."""

import argparse
from pathlib import Path
from typing import NoReturn

from sparsecore import __version__

DEFAULT_PORT = 8501
# The modules that define these take seconds to import. A test keeps the two in step.
METHODS = ("auto", "ep", "amp", "gibbs", "exact")
NOISES = ("auto", "gaussian", "student")
KINDS = ("gmt", "gmx", "table", "json", "graph")
QUALITIES = ("fast", "best")
NOISE_MODELS = ("auto", "white", "correlated", "poisson")
STUDIES = ("figures7-9", "figure10", "figure11", "table1", "figure12", "table2", "structure-toy", "structure-images")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see '{self.prog} --help'.")


def parse(argv: list[str]) -> argparse.Namespace:
    """``command`` in the result names the module beside this one that does the work, and is None for the app."""
    parser = _Parser(prog="sparsecore", description="Structured sparsity priors. With no command, starts the app.")
    add = parser.add_argument
    add("--version", action="version", version=f"sparsecore {__version__}")
    add("--port", type=int, metavar="N", help=f"the port (default: the first free from {DEFAULT_PORT})")
    add("--share", action="store_true", help="let other machines connect; there is no login")
    add("--results", type=Path, metavar="DIR", help="show this run of 'reproduce' on the scoreboard")
    add("--lessons", type=Path, metavar="DIR", help="add the lessons in this folder")
    add("--host", action="append", default=[], metavar="NAME", help="also answer to this name, as behind a proxy")
    add("--base-path", default="", metavar="PATH", help="serve under this path, such as /sparsity")
    commands = parser.add_subparsers(title="commands", dest="command")
    fit = commands.add_parser("fit", help="fit a table, with groups of its columns")
    if "fit" in argv:  # listing the priors loads SciPy, which no other help should wait for
        _fit(fit)
    _denoise(commands.add_parser("denoise", help="remove noise from an image or a signal"))
    _discover(commands.add_parser("discover", help="find what is on, from each gene's score or from the samples"))
    _reproduce(commands.add_parser("reproduce", help="run the papers' experiments"))
    export = commands.add_parser("export", help="write a static site, which needs no install")
    export.add_argument("folder", metavar="DIR", type=Path, help="gets index.html and the other pages")
    export.add_argument("--lessons", type=Path, metavar="DIR", default=argparse.SUPPRESS, help="add these lessons")
    return parser.parse_args(argv)


def _groups(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--groups", metavar="FILE", type=Path, help="GMT, GMX, a two-column table, JSON or a graph")
    add("--groups-kind", choices=KINDS, help="the layout of the groups file, where it is ambiguous")
    add("--groups-header", choices=["yes", "no"], help="whether its first row names the columns")
    add("--groups-columns", nargs=2, metavar="COLUMN", help="its group and member, or two nodes: names, or from 1")


def _reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', where the file could mean either")
    add("--header-line", type=int, metavar="N", help="the line that names the columns, or 0 if none does")


def _table(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--classes", metavar="FILE", type=Path, help="a CLS file, whose labels become the column 'class'")
    add("--transpose", action="store_true", help="the samples are in columns")
    _reading(parser)
    add("--leave-out", action="append", default=[], metavar="COLUMN", help="a column not to read; may be repeated")
    add("--categorical", action="append", default=[], metavar="COLUMN", help="read its cells as written, NA too")
    add("--class-order", choices=["appearance", "number"], help="how CLS labels get their names (default: appearance)")
    add("--missing", choices=["drop", "fill"], help="drop rows with gaps, or fill them with the column's median")


def _fdr(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fdr",
        type=float,
        default=0.1,
        metavar="Q",
        help="the false discovery rate to allow in a selection (default: 0.1)",
    )


def _fit(parser: argparse.ArgumentParser) -> None:
    from sparsecore.catalogue import CARDS

    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="a CSV, TSV, xlsx or GCT table")
    add("--target", required=True, metavar="COLUMN", help="what to predict: numbers, or two classes")
    _groups(parser)
    add("--out", required=True, metavar="DIR", type=Path, help="gets the results, as four CSV files")
    add("--prior", choices=CARDS, metavar="NAME", help=f"{', '.join(CARDS)} (default: set-cover, given groups)")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    _fdr(parser)
    add("--noise", choices=NOISES, default="auto", help="default: auto, which is student if there are outliers")
    add("--expected-size", type=float, metavar="K", help="about how many variables matter (default: any number)")
    add("--method", choices=METHODS, default="auto", help="default: auto")
    add("--effort", type=float, default=1.0, metavar="X", help="multiplies the sampler's work (default: 1)")
    add("--always-in", action="append", default=[], metavar="COLUMN", help="a covariate to keep; may be repeated")
    _table(parser)
    add("--log2", action="store_true", help="take log2 of every numeric predictor")


def _denoise(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="IN", type=Path, help="a PNG, JPEG or TIFF image, or a table with a signal in it")
    add("target", metavar="OUT", type=Path, help="where to write; the ending picks the format")
    add("--sigma", type=float, metavar="S", help="the level of white noise, in the data's units (default: estimate)")
    add("--noise", choices=NOISE_MODELS, default="auto", help="default: auto")
    add("--column", metavar="NAME", help="the column of a table that holds the signal")
    _reading(parser)
    add("--mask", type=Path, metavar="FILE", help="an image that is black wherever IN has data")
    add("--quality", choices=QUALITIES, default="fast", help="default: fast")


def _discover(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scores", metavar="SCORES", type=Path, help="a .rnk file, results, a list of hits, or a table of samples")
    _groups(parser)
    add("--out", required=True, metavar="DIR", type=Path, help="gets three CSV files and a GraphML file")
    add("--column", metavar="NAME", help="the scores' column (default: the usual one for their kind)")
    add("--names", metavar="NAME", help="the names' column (default: the rows' labels, or one such as 'gene')")
    add("--contrast", metavar="NAME", help="the cluster or contrast to take, from a table of several")
    add("--condition", metavar="COLUMN", help="the column with each sample's class, in a table of samples")
    add("--covariate", action="extend", nargs="+", default=[], metavar="COLUMN", help="to allow for; may be repeated")
    add("--seed", type=int, default=0, metavar="N", help="for a table of samples (default: 0)")
    _table(parser)
    add("--alternative", choices=["two-sided", "greater", "less"], default="two-sided", help="default: two-sided")
    add("--kind", choices=["z", "p", "hit"], help="default: what the column's name says, or else z")
    add("--df", type=float, metavar="N", help="the degrees of freedom, for t statistics with no p-values")
    add("--universe", metavar="FILE", type=Path, help="all the names that were tested, for a list of hits")
    add("--null", choices=["auto", "theoretical", "empirical"], default="auto", help="default: auto")
    _fdr(parser)


def _reproduce(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", choices=[*STUDIES, "all"], help=f"{', '.join(STUDIES)} or all")
    add("--runs", type=int, metavar="N", help="scored runs (default: each study's own)")
    add("--jobs", type=int, default=1, metavar="N", help="processes; the numbers do not depend on it")
    add("--out", type=Path, default=Path("results"), metavar="DIR", help="default: results")
    add("--seed", type=int, default=0, metavar="N", help="the first run's seed (default: 0)")
    add("--substitutes", action="store_true", help="use built-in data in place of the papers'")
    add("--scheduler", metavar="ADDRESS", help="send the runs to this Dask scheduler")
