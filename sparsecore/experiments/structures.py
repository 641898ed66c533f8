"""Small group structures to explore, with the text that carries them in a link."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import networkx as nx

from sparsecore.catalogue.card import Card
from sparsecore.groups import Groups, Matching
from sparsecore.groups.matching import covering
from sparsecore.io.typed import format_groups, parse_groups
from sparsecore.priors.base import Prior


@dataclass(frozen=True)
class Structure:
    """Groups of positions, with a label for each variable."""

    groups: Groups
    labels: tuple[str, ...]
    columns: int = 0  # draw the variables as a grid this wide

    @classmethod
    def typed(cls, text: str, n_variables: int | None = None, columns: int = 0) -> Structure:
        return cls(*parse_groups(text, n_variables), columns)

    @classmethod
    def of(cls, groups: Groups, columns: int = 0) -> Structure:
        labelled = [[each if groups.by_name else str(each + 1) for each in group] for group in groups]
        text = format_groups(list(zip(groups.names, labelled, strict=True)), numbered=not groups.by_name)
        return cls.typed(text, columns=columns)

    @property
    def size(self) -> int:
        return len(self.labels)

    @property
    def is_numbered(self) -> bool:
        return self.labels == tuple(str(number + 1) for number in range(self.size))

    @property
    def is_graph(self) -> bool:
        """Whether the groups are edges that a row of variables would not show."""
        members = self.groups.members
        return all(len(group) == 2 for group in members) and any(abs(one - other) > 1 for one, other in members)

    @cached_property
    def matching(self) -> Matching:
        return covering(self.groups)

    def matching_for(self, prior: Prior) -> Matching:
        return self.matching if prior.structure else covering(None, self.size)

    @property
    def group_names(self) -> tuple[str, ...]:
        """For ``matching``'s groups: the given ones, then one for each variable that is in none.

        An edge with no name of its own goes by its two ends, which the picture shows.
        """
        given = list(self.groups.names)
        for g, group in enumerate(self.groups if self.is_graph else ()):
            given[g] = " – ".join(self.labels[i] for i in group) if re.fullmatch(r"g\d+", given[g]) else given[g]
        alone = self.matching.groups.members[len(self.groups) :]
        return (*given, *(f"{self.labels[i]} alone" for [i] in alone))

    @property
    def text(self) -> str:
        return self._text(list(zip(self.groups.names, self.groups.members, strict=True)))

    @property
    def code(self) -> str:
        """A short, stable tag, for the names of link parameters that make sense on this structure alone."""
        return _tag((self.groups.members, self.labels))

    @property
    def variables_code(self) -> str:
        """The same for parameters that outlive a change to the groups."""
        return _tag(sorted(self.labels))

    def _text(self, named: Sequence[tuple[str, Collection[int]]]) -> str:
        labelled = [(name, [self.labels[i] for i in group]) for name, group in named]
        return format_groups(labelled, numbered=self.is_numbered)

    def edited(self, group: str | None, members: Collection[int]) -> Structure:
        """With these members in the named group, or in a new one. No members removes the group."""
        named = dict(zip(self.groups.names, self.groups.members, strict=True)) | {group or "": tuple(members)}
        kept = [(name, each) for name, each in named.items() if each or not name]
        if not kept:
            raise ValueError("A structure needs at least one group, so the last one stays.")
        # A named variable exists only as a member, so one that is left in no group goes too.
        return Structure.typed(self._text(kept), self.size if self.is_numbered else None, self.columns)

    @cached_property
    def overlap_triple(self) -> tuple[int, ...]:
        """Variables in the paper's pattern if there are any: in one group, in both, and in the other."""
        groups = [set(group) for group in self.groups]
        for one in groups:
            for other in groups:
                if one & other and one - other and other - one:
                    return min(one - other), min(one & other), max(other - one)
        for outer in groups:
            for inner in groups:
                if outer > inner and len(inner) > 1:
                    return min(outer - inner), min(inner), max(inner)
        return tuple(dict.fromkeys([0, min(1, self.size - 1), self.size - 1]))


def _tag(content: object) -> str:
    return f"{crc32(repr(content).encode()) % 16**4:04x}"


EXAMPLE = Structure.typed("1-2; 2-3")
TEN_GROUPS = Structure.typed("; ".join(f"{first}-{first + 9}" for first in range(1, 74, 8)))
PRESETS = {
    "Three variables, two groups": EXAMPLE,
    "Overlapping chain": Structure.typed("1-6; 5-10; 9-14; 13-18; 17-22"),
    "Chain of ten groups": TEN_GROUPS,
    "Disjoint blocks": Structure.typed("1-4; 5-8; 9-12; 13-16"),
    "Nested": Structure.typed("1-16; 1-12; 1-8; 1-4"),
    "Tree": Structure.typed("1-15; 2-8; 9-15; 3-5; 6-8; 10-12; 13-15"),
    "Grid patches": Structure.of(Groups(Groups.patches((5, 6), 2, singletons=False).members), columns=6),
    "Graph edges": Structure.of(Groups.from_graph(nx.florentine_families_graph(), by_name=True)),
}


def first_that_fits(cards: Collection[Card]) -> Structure:
    """The simplest preset that shows these priors at work."""
    for name in ("Three variables, two groups", "Disjoint blocks", "Tree"):
        if name == "Tree" or not any("tree" in card.prior.wiring for card in cards):
            with suppress(ValueError):
                for card in cards:
                    card.build(PRESETS[name].groups)
                return PRESETS[name]
    return PRESETS["Disjoint blocks"]
