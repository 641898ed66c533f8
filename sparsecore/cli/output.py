"""What commands show and write."""

import io
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path

from sparsecore.questions import Question


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"Cannot make the folder {path}: {error.strerror}.") from None


def warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        print(f"sparsecore: warning: {sentence}", file=sys.stderr)


@contextmanager
def printing_last() -> Iterator[None]:
    """Hold back what is printed until the files are written, so that no fault of the terminal's can lose them."""
    try:
        with redirect_stdout(held := io.StringIO()):
            yield
    finally:
        with suppress(BrokenPipeError):
            print(held.getvalue(), end="", flush=True)


@contextmanager
def naming(path: Path, flag_prefix: str = "") -> Iterator[None]:
    """Put the file's name before a reader's complaint, since a command may read several."""
    try:
        yield
    except ValueError as error:
        sentence = error.with_flag(flag_prefix) if isinstance(error, Question) else str(error)
        raise ValueError(sentence if path.name in sentence else f"{path.name}: {sentence}") from None


def check_writable(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Find out before the work whether its results can be kept."""
    read = [each for each in inputs if each and each.exists()]
    for path in outputs:
        if path.exists() and any(map(path.samefile, read)):
            raise ValueError(f"{path} is the same file as was read, so the results would overwrite the input.")
        if not path.parent.is_dir():
            raise ValueError(f"The folder {path.parent} does not exist.")
        if path.is_dir():
            raise ValueError(f"Cannot write {path}: it is a folder.")
        try:
            tempfile.TemporaryFile(dir=path.parent).close()
        except OSError as error:
            raise ValueError(f"Cannot write in the folder {path.parent}: {error.strerror}.") from None


def write_whole(contents: Mapping[Path, bytes]) -> list[Path]:
    """Returns the files that were replaced. None is touched until all are on the disk, so a failure loses nothing."""
    partials = {path: path.with_name(f".{path.name}.part") for path in contents}
    replaced = [path for path in contents if path.exists()]
    try:
        for path, partial in partials.items():
            partial.write_bytes(contents[path])
        for path, partial in partials.items():
            partial.replace(path)
    except OSError as error:
        raise ValueError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()
    return replaced


def save(contents: Mapping[Path, bytes], detail: str = "") -> None:
    """Write the results, and say so."""
    replaced = write_whole(contents)
    print(f"Wrote {', '.join(map(str, contents))}{detail}.")
    if replaced:
        print(f"Replaced the earlier {', '.join(each.name for each in replaced)}.")
