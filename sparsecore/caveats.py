"""Warnings that a caller may take as values. ``warnings.catch_warnings`` would change state that all threads share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("caveats", default=None)


def warn(caveat: str, category: type[Warning] = UserWarning, stacklevel: int = 2) -> None:
    """By default the warning points at whoever called the caller."""
    if (found := _collected.get()) is None:
        warnings.warn(caveat, category, stacklevel=stacklevel + 1)
    else:
        found.append(caveat)


@contextmanager
def collected() -> Iterator[list[str]]:
    """Inside this, caveats go into the list and are not raised. It also serves as a decorator."""
    token = _collected.set(found := list[str]())
    try:
        yield found
    finally:
        _collected.reset(token)
