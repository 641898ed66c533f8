"""Arrange nested groups as a tree."""

from collections.abc import Sequence
from typing import Any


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
