"""Help loads no heavy library, and Ctrl-C while anything loads is quiet."""

import subprocess
import sys

import pytest

import sparsecore
from sparsecore.catalogue import CARDS
from sparsecore.cli import arguments
from sparsecore.estimators.regressor import NOISES
from sparsecore.imaging.recipes import QUALITIES
from sparsecore.inference.choice import METHODS
from sparsecore.io.groups import KINDS
from sparsecore.reproduce.studies import STUDIES

COMMAND = "import sys; from sparsecore.cli import main; sys.exit(main())"
NAME_THE_HEAVY = """
import atexit, sys
atexit.register(lambda: sys.stderr.write(" ".join({"sklearn", "numba", "pandas", "streamlit"} & set(sys.modules))))
"""
# An extension module that is interrupted while it loads reports an ImportError, so this does too.
CTRL_C_AT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)

def interrupt(event, details):
    if event == "import" and details[0] == {module!r}:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise {error} from None

sys.addaudithook(interrupt)
"""


def run(code, command="", folder=None):
    program = [sys.executable, "-c", code, *command.split()]
    return subprocess.run(program, cwd=folder, capture_output=True, encoding="utf-8", timeout=300)


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("--help", "--share"),
        ("--version", f"sparsecore {sparsecore.__version__}"),
        ("fit --help", next(iter(CARDS))),
        ("denoise --help", "{fast,best}"),
        ("reproduce --help", "table1"),
    ],
)
def test_help_loads_no_heavy_library(command, shown):
    done = run(NAME_THE_HEAVY + COMMAND, command)
    assert (done.returncode, done.stderr) == (0, "")
    assert shown in done.stdout


def test_help_offers_the_choices_that_the_package_has():
    offered = arguments.METHODS, arguments.KINDS, arguments.NOISES, arguments.QUALITIES, arguments.STUDIES
    assert offered == tuple(map(tuple, (METHODS, KINDS, NOISES, QUALITIES, STUDIES)))


def test_nothing_is_loaded_before_ctrl_c_is_looked_after():
    done = run("import sys; before = set(sys.modules); import sparsecore.cli; print(*set(sys.modules) - before)")
    assert sorted(done.stdout.split()) == ["sparsecore", "sparsecore.cli"]


@pytest.mark.parametrize(
    ("command", "module", "error"),
    [
        ("--help", "argparse", "KeyboardInterrupt"),
        ("fit --help", "numpy", "ImportError"),
        ("fit in.csv --target y --out out", "sklearn", "ImportError"),
        ("denoise in.png out.png", "pywt", "ImportError"),
        ("reproduce figure10", "pandas", "ImportError"),
        ("", "streamlit", "ImportError"),
        ("", "pages", "ImportError"),
    ],
)
def test_ctrl_c_during_start_up_is_quiet(command, module, error, tmp_path):
    done = run(CTRL_C_AT.format(module=module, error=error) + COMMAND, command, tmp_path)
    assert (done.returncode, done.stderr) == (130, "")
