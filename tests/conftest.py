import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session")
def missing():
    """Skip for want of something on a user's machine; in CI, its absence is a failure."""
    return lambda reason: (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data(missing):
    folder = os.environ.get("SPARSECORE_DATA")
    if not folder or not Path(folder, "networks").is_dir():
        missing("needs the real data: set SPARSECORE_DATA (see docs/development.md)")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def _one_blas_thread():
    # The matrices here are small, and threads only get in each other's way.
    with threadpool_limits(1):
        yield
