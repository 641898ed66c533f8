"""From a path or a binary file to bytes and text."""

import os
import unicodedata
from pathlib import PurePath
from typing import BinaryIO

import charset_normalizer

from sparsecore.io.misplaced import binary_kind

Source = str | os.PathLike[str] | BinaryIO

MAX_MEGABYTES = 200
SHARED_MEGABYTES = 20  # for an upload to an app that many people use
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_bytes(source: Source, megabytes: int = MAX_MEGABYTES) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, "rb") as file:
                return read_bytes(file, megabytes)
        except OSError as error:
            raise ValueError(f"Cannot open {os.fspath(source)}: {error.strerror}.") from None
    content = source.read(megabytes * 2**20 + 1) if hasattr(source, "read") else None
    if not isinstance(content, bytes):
        raise ValueError("Give a path, or a file opened in binary mode.")
    if len(content) > megabytes * 2**20:
        raise ValueError(f"The file is larger than the limit of {megabytes} MB.")
    if not content or content.isspace():
        raise ValueError("The file is empty.")
    return content


def suffix_of(source: Source) -> str:
    """The ending of the file's name, in lower case. It is empty for a file with no name."""
    return PurePath(str(getattr(source, "name", source))).suffix.lower()


def to_text(content: bytes) -> str:
    """The encoding that a byte-order mark names, else UTF-8, else Windows-1252."""
    if kind := binary_kind(content):
        raise ValueError(kind)
    # Guessing from the look of the text misreads short files. With a sample of one byte and no limit on oddness,
    # the library takes the first of these encodings that decodes the whole file.
    found = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=1, threshold=float("inf"), cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in (text := str(found)):
        raise ValueError("The file is not plain text; save it as UTF-8 text.")
    # macOS and Windows store accented letters differently.
    return unicodedata.normalize("NFC", text)


def brief(text: object, length: int = 80) -> str:
    """A piece of a file, or a library's complaint about one, short enough to quote in a sentence."""
    line = " ".join(str(text).split()).rstrip(".")
    return line if len(line) <= length else line[: length - 1] + "…"
