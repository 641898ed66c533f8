"""The ``sparsecore`` command."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from sparsecore.cli import denoise, fit, launch, reproduce


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see '{self.prog} --help'.")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="sparsecore", description="Structured sparsity priors. With no command, starts the app.")
    parser.add_argument("--version", action="version", version=f"sparsecore {version('sparsecore')}")
    launch.configure(parser)
    commands = parser.add_subparsers(title="commands")
    fit.configure(commands.add_parser("fit", help="fit a table, with groups of its columns"))
    denoise.configure(commands.add_parser("denoise", help="remove noise from an image"))
    reproduce.configure(commands.add_parser("reproduce", help="run the papers' experiments"))
    try:
        arguments = parser.parse_args(argv)
        arguments.run(arguments)
    except ValueError as error:
        print(f"sparsecore: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
