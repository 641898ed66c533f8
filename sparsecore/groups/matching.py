"""Match groups, as the user gave them, to the columns of a data matrix."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.groups.groups import Groups
from sparsecore.groups.incidence import Incidence, Segments

_EMPTY, _ALWAYS_ON = -1, -2
_VERSIONED = re.compile(r"ens[a-z]+\d{6,}\.\d+")


@dataclass(frozen=True, eq=False)
class Matching:
    """The groups that results report on, and the distinct ones that are fitted."""

    groups: Groups  # by position: the given groups, then a singleton per variable that is in none
    incidence: Incidence
    slot: Indices  # each given group's place in the incidence; or _EMPTY, or _ALWAYS_ON
    columns: Sequence[str] | None = None

    @cached_property
    def firsts(self) -> Indices:
        """For each fitted group, the first given group that it stands for."""
        slots, firsts = np.unique(self.slot, return_index=True)
        return firsts[slots >= 0]

    def to_fitted(self, per_group: Floats) -> Floats:
        """One value per given group to one per fitted group; identical groups share their mean."""
        kept = self.slot >= 0
        return np.bincount(self.slot[kept], per_group[kept]) / np.bincount(self.slot[kept])

    def to_reported(self, fitted: Floats, inclusion: Floats) -> Floats:
        """Probabilities, or states, aligned with ``groups`` along the last axis."""
        constants = np.broadcast_to(np.array([1, 0], fitted.dtype), (*fitted.shape[:-1], 2))
        given = np.append(fitted, constants, axis=-1)[..., self.slot]
        return np.concatenate([given, inclusion[..., self._alone]], axis=-1)

    @cached_property
    def _alone(self) -> Indices:
        return np.array([member for [member] in self.groups.members[len(self.slot) :]], dtype=np.intp)

    def without(self, always_on: Indices) -> "Matching":
        """Variables that are always on leave their groups, or they would switch them on.

        A group that has no other member keeps them, and is always on.
        """
        if not np.isin(always_on, self.incidence.covered).any():
            return self
        given, leaving = self.groups.members[: len(self.slot)], set(always_on.tolist())
        rest = [tuple(i for i in group if i not in leaving) for group in given]
        incidence, slot = _distinct(rest, self.incidence.n_variables)
        if not incidence.n_groups:
            raise ValueError("Every column that is in a group is always in, which leaves no group to select.")
        slot[[bool(group) and not left for group, left in zip(given, rest, strict=True)]] = _ALWAYS_ON
        kept = [left or group for group, left in zip(given, rest, strict=True)]
        named, held = list(zip(self.groups.names, kept, strict=False)), set(chain.from_iterable(kept))
        named += [(_label(i, self.columns), (i,)) for i in incidence.uncovered.tolist() if i not in held]
        return Matching(Groups._named(named, incidence.n_variables), incidence, slot, self.columns)


def match(groups: Groups | None, n_variables: int, columns: Sequence[str] | None = None) -> Matching:
    """Resolve names to positions, merge identical groups and find the uncovered variables."""
    named = [] if groups is None else list(zip(groups.names, _positions(groups, n_variables, columns), strict=True))
    incidence, slot = _distinct((group for _, group in named), n_variables)
    named += [(_label(i, columns), (i,)) for i in incidence.uncovered.tolist()]
    if groups is None or groups.by_name or not groups.n_features or len(named) > len(groups):
        groups = Groups._named(named, n_variables)
    return Matching(groups, incidence, slot, columns)


def _label(variable: int, columns: Sequence[str] | None) -> str:
    return f"x{variable}" if columns is None else str(columns[variable])


def match_positions(groups: Groups) -> Matching:
    """For groups that state their number of variables, where the uncovered ones need no groups of their own."""
    return Matching(groups, *_distinct(groups, groups.n_features or 0))


def _distinct(groups: Iterable[tuple[int, ...]], n_variables: int) -> tuple[Incidence, Indices]:
    distinct: dict[tuple[int, ...], int] = {}
    slot = [distinct.setdefault(tuple(sorted(set(group))), len(distinct)) if group else _EMPTY for group in groups]
    return Incidence(Segments.of(list(distinct)), n_variables), np.array(slot, dtype=np.intp)


def covering(groups: Groups | None, n_variables: int = 1, *, exactly: bool = False) -> Matching:
    """A structure without data: each uncovered variable becomes an ordinary group of one.

    Groups that do not state their number of variables get at least ``n_variables``.
    """
    if groups is not None:
        if groups.by_name:
            raise ValueError("There are no columns to match names to here; give the groups by position.")
        needed = groups.n_features or 1 + max(max(group, default=0) for group in groups)
        if (exactly and n_variables < needed) or (groups.n_features and n_variables > needed):
            raise ValueError(f"The groups are over {needed} variables, but this call has {n_variables}.")
        n_variables = max(n_variables, needed)
    return match(match(groups, n_variables).groups, n_variables)


def _positions(groups: Groups, n_variables: int, columns: Sequence[str] | None) -> Sequence[tuple[int, ...]]:
    if groups.n_features not in (None, n_variables):
        raise ValueError(f"The groups are for {groups.n_features} variables, but there are {n_variables}.")
    if not groups.by_name:
        return (groups if groups.n_features else Groups(groups, n_variables)).members
    if columns is None:
        raise ValueError("The groups list column names, but X has none; pass a DataFrame or use positions.")
    positions, unmatched = located(groups, columns)
    for note in unmatched:
        warnings.warn(note, stacklevel=4)
    return positions


def located(groups: Groups, columns: Sequence[str], noun: str = "column") -> tuple[list[tuple[int, ...]], list[str]]:
    """The positions of each group's names among the columns, and a sentence if some were left out."""
    exact, loose = defaultdict(list), defaultdict(list)
    for position, column in enumerate(columns):
        exact[column].append(position)
        loose[loosely(column)].append(position)
    names = dict.fromkeys(name for group in groups for name in group)
    candidates = {name: exact.get(name) or loose[loosely(name)] for name in names}
    found = {name: positions[0] for name, positions in candidates.items() if len(positions) == 1}
    missing = [name for name in candidates if name not in found]
    examples = ", ".join(map(repr, missing[:3]))
    if not found:
        theirs = ", ".join(repr(str(each)) for each in columns[:3])
        raise ValueError(
            f"No group member matches a {noun}: the groups list names such as {examples}, and the {noun}s have "
            f"names such as {theirs}."
        )
    note = f"{len(missing):,} of {len(candidates):,} group members match no single {noun} and are left out"
    positions_of = [tuple(found[name] for name in group if name in found) for group in groups]
    return positions_of, [f"{note}, such as {examples}."] if missing else []


def loosely(name: str) -> str:
    """A name without its case and spaces, or the version after an Ensembl identifier."""
    plain = "".join(unicodedata.normalize("NFKC", name).split()).casefold()
    return plain.rpartition(".")[0] if _VERSIONED.fullmatch(plain) else plain


def lookalikes(names: Iterable[str]) -> tuple[str, str] | None:
    """The first two names that differ, but only as a slip of typing would make them."""
    seen: dict[str, str] = {}
    return next(
        ((first, name) for name in names if (first := seen.setdefault(loosely(name).rstrip("."), name)) != name), None
    )
