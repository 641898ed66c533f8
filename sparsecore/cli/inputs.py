"""Read the files that a command was given, and say what was made of them."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from sparsecore.cli.output import naming, warn
from sparsecore.groups import Groups
from sparsecore.io.groups import read_groups
from sparsecore.io.reading import Content, Reading, reading_by
from sparsecore.io.tables import read_table

_READING_OPTIONS = ("transpose", "classes", "decimal", "header_line", "leave_out", "categorical", "class_order")


def reported(path: Path, reading: Reading[Content]) -> Content:
    for note in reading.notes:
        print(f"{path.name}: {note}")
    warn(f"{path.name}: {doubt}" for doubt in reading.doubts)
    return reading.content


def table_from(path: Path, arguments: argparse.Namespace) -> pd.DataFrame:
    with naming(path):
        options = {name: getattr(arguments, name) for name in _READING_OPTIONS}
        return reported(path, reading_by(read_table, path, **options))


def groups_from(arguments: argparse.Namespace, names: Iterable[str]) -> Groups | None:
    if (path := arguments.groups) is None:
        return None
    header = arguments.groups_header and arguments.groups_header == "yes"
    # The command line counts columns from 1, as a spreadsheet's user does.
    columns = arguments.groups_columns and [int(at) - 1 if at.isdecimal() else at for at in arguments.groups_columns]
    with naming(path, "groups-"):
        options = {"kind": arguments.groups_kind, "header": header, "columns": columns, "variables": names}
        return reported(path, reading_by(read_groups, path, **options))
