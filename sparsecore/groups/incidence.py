"""Who belongs to which group, as flat arrays for vectorised message passing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Segments:
    """Non-empty lists of indices, laid end to end."""

    items: Indices
    sizes: Indices

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> Segments:
        return cls(np.fromiter(chain.from_iterable(lists), np.intp), np.fromiter(map(len, lists), np.intp))

    @classmethod
    def singles(cls, items: Indices) -> Segments:
        return cls(items, np.ones_like(items))

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.sizes) - self.sizes

    @property
    def bounds(self) -> Indices:
        """The starts, and then the end of the last list."""
        return np.append(0, np.cumsum(self.sizes))

    @cached_property
    def owner(self) -> Indices:
        """The list that each item is in."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        """Combine one value per item, along the last axis, into one value per list."""
        return operation.reduceat(values, self.starts, axis=-1)

    def shifted(self, offset: int) -> Segments:
        return Segments(self.items + offset, self.sizes)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> Indices:
        return self.items[self.starts[index] : self.starts[index] + self.sizes[index]]

    def __iter__(self) -> Iterator[Indices]:
        return (self[index] for index in range(len(self)))


@dataclass(frozen=True, eq=False)
class Incidence:
    """Distinct, non-empty groups over numbered variables."""

    members: Segments
    n_variables: int

    @property
    def n_groups(self) -> int:
        return len(self.members)

    @cached_property
    def degree(self) -> Indices:
        """How many groups each variable is in."""
        return np.bincount(self.members.items, minlength=self.n_variables)

    @cached_property
    def covered(self) -> Indices:
        return np.flatnonzero(self.degree)

    @cached_property
    def uncovered(self) -> Indices:
        return np.flatnonzero(self.degree == 0)

    @cached_property
    def has_own_group(self) -> Mask:
        """For each covered variable, whether it is a group by itself."""
        return np.isin(self.covered, self.members.items[self.members.starts[self.members.sizes == 1]])

    @cached_property
    def hierarchy(self) -> tuple[Indices, Indices]:
        """For nested groups: the parent of each, or -1, and the smallest group of each covered variable."""
        parents, smallest = nest([group.tolist() for group in self.members])
        return np.array(parents), np.array([smallest[i] for i in self.covered.tolist()])

    @cached_property
    def memberships(self) -> Segments:
        """The groups of each covered variable."""
        order = np.argsort(self.members.items, kind="stable")
        return Segments(self.members.owner[order], self.degree[self.covered])

    @property
    def membership_bounds(self) -> Indices:
        """Where the groups of each variable, covered or not, start and end among ``memberships.items``."""
        return np.append(0, np.cumsum(self.degree))


def nest(groups: Sequence[Sequence[Any]], names: Sequence[str] | None = None) -> tuple[list[int], dict[Any, int]]:
    """The smallest group around each group (-1 for a root), and the smallest group of each member."""
    parents = [-1] * len(groups)
    smallest: dict[Any, int] = {}
    for index in sorted(range(len(groups)), key=lambda each: -len(groups[each])):
        around = {smallest.get(member, -1) for member in groups[index]}
        if len(around) > 1:
            other = next(each for each in sorted(around) if each >= 0 and not {*groups[index]} <= {*groups[each]})
            one, two = (f"'{names[each]}'" if names else f"number {each + 1}" for each in sorted((index, other)))
            raise ValueError(
                f"The tree hierarchy needs groups that nest, but {one} and {two} partly overlap; "
                "put one inside the other, or use the plain set cover prior."
            )
        parents[index] = around.pop() if around else -1
        smallest |= dict.fromkeys(groups[index], index)
    return parents, smallest
