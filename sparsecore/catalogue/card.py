"""A prior under a name, with its colour, its story and its formula."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from sparsecore.catalogue.ranges import with_range
from sparsecore.groups import Groups
from sparsecore.priors.base import Parameter, Prior


@dataclass(frozen=True)
class Card:
    """A prior as the app presents it.

    ``fixed`` holds the arguments that make it a named preset, and ``starts`` moves where a control begins. ``short``
    names it in lessons' numbers and on the scoreboard, and ``in_links`` in a link, where that is not by its title.
    """

    key: str
    title: str
    short: str
    prior: type[Prior]
    colour: str
    story: str
    formula: str
    relatives: tuple[str, ...]
    fixed: Mapping[str, Any] = field(default_factory=dict, hash=False)
    starts: Mapping[str, float] = field(default_factory=dict, hash=False)
    in_links: str = ""

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        free = (with_range(each) for each in self.prior.parameters if each.name not in self.fixed)
        return tuple(replace(each, start=self.starts.get(each.name, each.start)) for each in free)

    @property
    def takes_groups(self) -> bool:
        return any(each.name == "groups" for each in fields(self.prior))

    def build(self, groups: Groups | None, values: Mapping[str, Any] | None = None) -> Any:
        """The prior on these groups. Values it has no use for are ignored; missing ones start as controls do."""
        arguments = {each.name: (values or {}).get(each.name, each.start) for each in self.parameters}
        arguments |= {each.name: (values or {}).get(each.name) for each in self.prior.extensions}
        if self.takes_groups:
            arguments["groups"] = groups
        return self.prior(**arguments, **self.fixed)
