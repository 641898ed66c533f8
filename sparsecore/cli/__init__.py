"""The ``sparsecore`` command."""

import io
import sys


def main(argv: list[str] | None = None) -> int:
    """Run the command, and return its exit status: 0, 2 for bad input, or 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console in Windows-1252 has no σ
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # Imported here, so that Ctrl-C during any import is caught below.
        from sparsecore.cli.dispatch import dispatch

        dispatch(sys.argv[1:] if argv is None else argv)
    except ValueError as error:
        print(f"sparsecore: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
