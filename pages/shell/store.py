"""What has been computed for one visitor and can serve another, as bytes, within a bound on their size.

It holds only what a link gives: drafts, and in a shared app the sections of pages that have no upload.
"""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Hashable

MOST_BYTES = 200 * 2**20
_OVERHEAD = 10_000  # bytes, for the objects that a key is made of


class Store:
    """The least recently used goes first. Keys count too, as a page's settings may hold a graph or a table."""

    def __init__(self, most_bytes: int) -> None:
        self._room, self._lock = most_bytes, threading.Lock()
        self._kept = OrderedDict[Hashable, tuple[bytes, int]]()  # with the size of each entry

    def get(self, key: Hashable) -> bytes | None:
        with self._lock:
            if key not in self._kept:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][0]

    def put(self, key: Hashable, content: bytes) -> None:
        size = len(content) + len(pickle.dumps(key)) + _OVERHEAD
        with self._lock:
            if key not in self._kept:
                self._kept[key], self._room = (content, size), self._room - size
            while self._room < 0:
                _, (_, freed) = self._kept.popitem(last=False)
                self._room += freed


store = Store(MOST_BYTES)
