"""Compiled loops give their answers whatever becomes of numba's cache, or of its private option."""

import os
import subprocess
import sys

import pytest

LOOPS = """
from sparsecore.compiling import entry, helper

@helper
def square(value):
    return value * value

@entry
def sum_of_squares(count):
    total = 0
    for value in range(count):
        total += square(value)
    return total
"""
DROP_THE_OPTION = """
from numba.core import cpu
del cpu.CPUTargetOptions.__bases__[0]._nrt
from sparsecore import compiling
assert compiling._without_reference_counts() == {}
"""


def run_loop(folder, before_import="", before_call=""):
    """A file stands where the user's cache folder would be made, which stops even the administrator."""
    (folder / "loops.py").write_text(LOOPS, "utf-8")
    (folder / "home").touch()
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(folder / "home"))
    code = f"{before_import}\nimport loops\n{before_call}\nprint(loops.sum_of_squares(4), loops.sum_of_squares(5))"
    done = subprocess.run(
        [sys.executable, "-B", "-c", code], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert (done.stdout.split(), done.stderr) == (["14", "30"], "")
    return list(folder.rglob("*.nbc"))


def test_a_loop_is_cached_where_it_can_be(tmp_path):
    assert len(run_loop(tmp_path)) == 1


def test_a_helper_serves_several_callers_and_entries(tmp_path):
    more = """
from sparsecore.compiling import entry, helper
from loops import square, sum_of_squares

@helper
def fourth_power(value):
    return square(square(value))

@entry
def both(value):
    return fourth_power(value) + square(value)

assert (sum_of_squares(3), both(3), both(0.5)) == (5, 90, 0.3125)
"""
    (tmp_path / "more.py").write_text(more, "utf-8")
    for _ in "compiled", "cached":
        assert len(run_loop(tmp_path, before_call="import more")) == 3


def test_a_loop_runs_with_nowhere_to_cache_it(tmp_path):
    (tmp_path / "__pycache__").touch()
    assert run_loop(tmp_path) == []


def test_a_loop_runs_when_the_write_to_the_cache_fails(tmp_path):
    pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert run_loop(tmp_path, before_call=full_disk) == []


def test_a_loop_runs_when_the_cache_cannot_be_read(tmp_path):
    assert run_loop(tmp_path, before_call="import os; os.rmdir('__pycache__'); open('__pycache__', 'wb').close()") == []


def test_helpers_compile_if_numba_drops_its_private_option(tmp_path):
    assert len(run_loop(tmp_path, before_import=DROP_THE_OPTION)) == 1


def test_an_install_that_cannot_be_written_to_is_cached_in_the_users_folder_and_says_so_once(tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "loops.py").write_text(LOOPS.replace("entry", "sampler_entry"), "utf-8")
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(tmp_path / "home"))
    command = [sys.executable, "-B", "-c", "import loops; print(loops.sum_of_squares(4))"]
    runs = [subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True) for _ in range(2)]
    assert [each.stdout for each in runs] == ["14\n"] * 2
    assert ["compiling its sampler" in each.stderr for each in runs] == [True, False]
