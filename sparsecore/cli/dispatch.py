"""Load and run the one command that was asked for."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

from sparsecore.cli.arguments import parse
from sparsecore.questions import Question


def dispatch(argv: list[str]) -> None:
    with ctrl_c_exits_at_once():
        arguments = parse(argv)
        command = import_module(f"sparsecore.cli.{arguments.command or 'launch'}")
    try:
        command.run(arguments)
    except Question as question:
        raise ValueError(question.with_flag()) from question


@contextmanager
def ctrl_c_exits_at_once() -> Iterator[None]:
    """For start-up, when there is nothing to tidy. A library that is loading may turn Ctrl-C into another error."""
    replaced = None
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        with suppress(ValueError):  # only the main thread may handle signals
            replaced = signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    try:
        yield
    finally:
        if replaced:
            signal.signal(signal.SIGINT, replaced)
