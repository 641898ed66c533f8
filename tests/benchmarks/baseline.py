"""An earlier commit, for a benchmark to run beside the present code."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]


@contextmanager
def checked_out(commit):
    """A folder to put on PYTHONPATH."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "commit.tar")
        subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, folder)
        yield Path(folder)
