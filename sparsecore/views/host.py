"""How whoever runs a view can keep its results, follow its progress and stop it.

Only a drag changes the result, and only until the hand lets go. The plain ``Host`` shows nothing, and remembers only
for as long as it lives. The app's subclasses are in ``pages/shell``.
"""

from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from sparsecore.arrays import Callback
from sparsecore.plots.figure import Figure

Item = TypeVar("Item")


class NothingToShow(Exception):
    """The settings leave nothing to compute, and the message, in Markdown, says what to choose."""


class BadInput(NothingToShow):
    """The user's file cannot be used. The message names it, the cause and the control that mends it."""


class Cache(OrderedDict[object, Any]):
    """Results by key. A key must hold everything that its result depends on."""

    def fetch(self, key: object, compute: Callable[..., Item], *arguments: Any, **options: Any) -> Item:
        """The result under this key, from ``compute(*arguments, **options)`` if it is not here yet."""
        if key not in self:
            self[key] = compute(*arguments, **options)
        return self[key]


class Host:
    # While a slider is being dragged, the keys of the charts in sight. They may be coarse, and others may be left out.
    dragged: Collection[str] = ()

    def __init__(self) -> None:
        self._caches: dict[str, Cache] = {}

    def cache(self, name: str, size: int) -> Cache:
        """The cache of this name. A host that lives long should keep at most ``size`` results in it."""
        return self._caches.setdefault(name, Cache())

    def wants(self, *keys: str) -> bool:
        """Whether any of these charts is worth computing."""
        return not self.dragged or any(key in self.dragged for key in keys)

    def ticker(self, label: str) -> Callback:
        """A function for long work to call often. A host may show the label there, or raise to stop the work."""
        return lambda: None

    def progress(self, share: float, label: str) -> None:
        """Like a tick, for work that knows what share of it is done."""

    def preview(self, draw: Callable[[], Figure], alt: str, after: float = 0.7) -> None:
        """Offer a picture of work in progress, worth drawing if nothing was drawn for ``after`` seconds."""

    def take_turn(self) -> None:
        """Heavy work follows. A host that serves many people may wait here until no other is going."""

    def counted(self, items: Sequence[Item], noun: str) -> Iterator[tuple[Item, Callback]]:
        """Each item, with a tick that reports how far along the list it is."""
        for done, item in enumerate(items):
            label = f"{noun} {done + 1} of {len(items)}. Changing any control stops it."
            yield item, partial(self.progress, done / len(items), label)
