"""Show on standard error that long work is going on."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

_QUIET_SECONDS = 4


def progress_bar(label: str, **options: Any) -> tqdm:
    """Quick work shows nothing. In a log or a notebook, where a line may not be rewritten, updates are rare."""
    interval = 0.2 if sys.stderr and sys.stderr.isatty() else 10
    usual: dict[str, Any] = {"delay": _QUIET_SECONDS, "mininterval": interval, "leave": False, "unit": " steps"}
    # Left unsaid, it follows TQDM_DISABLE.
    usual |= {} if sys.stderr else {"disable": True}
    return tqdm(desc=label, **usual | options)


@contextmanager
def fraction_bar(label: str) -> Iterator[Callable[[float], object]]:
    """A function that takes the fraction done."""
    with progress_bar(label, total=100, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda done: bar.update(round(100 * done) - bar.n)
