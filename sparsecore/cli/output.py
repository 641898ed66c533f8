"""What commands show and write."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tqdm import tqdm


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], object]]:
    """A function that takes the fraction done. It draws only on a terminal."""
    with tqdm(total=100, desc=label, disable=None, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda done: bar.update(round(100 * done) - bar.n)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"Cannot make the folder {path}: {error.strerror}.") from None


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves what was there."""
    partial = path.with_name(f".{path.name}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise ValueError(f"Cannot write {path}: {error.strerror}.") from None
