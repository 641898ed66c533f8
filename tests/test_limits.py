"""Input past a limit is refused before its memory is spent."""

import io
import subprocess
import sys
import time
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import psutil
import pytest
from scipy import sparse

import sparsecore as sc
from sparsecore.cli import main
from sparsecore.io import read_scores, read_table


def workbook(rows):
    """``rows`` is the XML of its one sheet's rows."""
    empty, filled = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(empty)
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(filled, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name).decode().replace("<sheetData/>", "<sheetData></sheetData>")
            new.writestr(name, content.replace("<sheetData>", f"<sheetData>{rows}"))
    return io.BytesIO(filled.getvalue())


def diagonal():
    letters = map(openpyxl.utils.get_column_letter, range(1, 8001))
    return workbook("".join(f'<row r="{k}"><c r="{at}{k}"><v>1</v></c></row>' for k, at in enumerate(letters, 1)))


CASES = {
    "a diagonal of cells": (diagonal, read_table),
    "a tall workbook": (lambda: workbook("<row><c><v>1</v></c></row>" * 2_600_000), read_table),
    "a far row": (lambda: workbook('<row r="99999999"><c><v>1</v></c></row>'), read_table),
    "a wide table": (lambda: io.BytesIO((b"1," * 200_000 + b"1\n") * 100), read_table),
    "a long list": (lambda: io.BytesIO(b"a\t1\n" * 1_500_000), read_scores),
    "many scores": (lambda: np.zeros(1_500_000), sc.discover),
    "a long signal": (lambda: np.zeros(6_000_000), sc.denoise),
    "many columns": (lambda: np.zeros((3, 200_000)), lambda X: sc.SparseRegressor().fit(X, [0, 1, 2])),
    "a sparse X": (lambda: sparse.eye(90_000).tocsr(), lambda X: sc.SparseRegressor().fit(X, np.arange(90_000))),
}


@pytest.mark.parametrize("name", CASES)
def test_the_refusal_names_the_limit_and_takes_little_memory(name):
    make, use = CASES[name]
    given = make()
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="more than the limit of"):
            use(given)
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_export_finds_that_it_cannot_write_before_it_computes(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("pages.site.building.site_files", None)
    (tmp_path / "sparsecore.js").mkdir()
    assert main(["export", str(tmp_path)]) == 2
    assert "Cannot write" in capsys.readouterr().err


def test_workers_end_when_their_parent_is_killed():
    code = (
        "import functools, time; from sparsecore.reproduce.jobs import in_processes\n"
        "for _ in in_processes(2)([int, *[functools.partial(time.sleep, 600)] * 2]): print(flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        parent.stdout.readline()
        left = psutil.Process(parent.pid).children()
        assert len(left) >= 2
        parent.kill()
    for _ in range(300):
        if not (left := [each for each in left if is_alive(each)]):
            break
        time.sleep(0.1)
    assert not left


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
