"""How loops are compiled. Importing this loads numba, so the first page must not."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from numba import njit
from numba.extending import register_jitable

_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}


def entry(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a loop that only Python calls. It is cached on disk with its helpers, where that is possible."""
    uncached = njit(function, nogil=True, **_OPTIONS)
    try:
        compiled = njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:  # numba found no folder that it can write to
        compiled = uncached

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        nonlocal compiled
        try:
            return compiled(*arguments, **named)
        except OSError:  # a loop opens no files, so the cache failed, before the loop began
            compiled = uncached
            return compiled(*arguments, **named)

    return call


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let compiled code call a function, which must neither allocate nor return an array.

    Called from Python, it runs as Python.
    """
    return register_jitable(**_OPTIONS, **_without_reference_counts())(function)


@cache
def _without_reference_counts() -> dict[str, bool]:
    """Counting references to every array of a named tuple slows the sampler by a third.

    numba has no public option to stop it, so its private one is used for as long as numba accepts it.
    """
    option: dict[str, Any] = {"_nrt": False}
    try:
        njit(lambda: None, **option)()
    except (KeyError, TypeError):
        return {}
    return option
