"""Pickles that outlive a move of the file in which a public class is defined."""

from typing import Any, SupportsIndex

import sparsecore


class PickledByPublicName:
    """Stores an instance of ``sparsecore.X`` under the name X, not under the inner module that defines X.

    A subclass that is not one of the package's public names pickles in the ordinary way.
    """

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        name = type(self).__name__
        if name in sparsecore.__all__ and getattr(sparsecore, name) is type(self):
            return sparsecore._new, (name,), self.__getstate__()
        return super().__reduce_ex__(protocol)
