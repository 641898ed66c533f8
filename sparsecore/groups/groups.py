"""The Groups type and its builders."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import networkx as nx
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sparsecore.pickling import PickledByPublicName


@dataclass(frozen=True, init=False, repr=False)
class Groups(PickledByPublicName):
    """Named sets of variables, which may overlap.

    Groups are frozen and compare by value. They can be counted, iterated over, and indexed by position or by name.

    Parameters
    ----------
    groups : list of lists, or dict
        Each group's members, or ``{name: members}``. Members are all positions, from 0, or all column names. A member
        listed twice counts once. Names match a DataFrame's columns exactly or, where that is unambiguous, ignoring case
        and spaces. A name that matches no column is left out of a fit, with a warning.
    n_features : int, optional
        The number of variables, if the groups should fit only data of that width.

    Attributes
    ----------
    members : tuple of tuples
        The members of each group.
    names : tuple of str
        The name of each group. Unnamed ones are "group 1", "group 2" and so on.
    n_features : int or None
        As given.

    Raises
    ------
    ValueError
        For a flat list of integers, which could mean labels, sizes or members; or if positions and names are mixed.

    Examples
    --------
    >>> import sparsecore as sc
    >>> sc.Groups([[0, 1], [1, 2]]).members
    ((0, 1), (1, 2))
    >>> sc.Groups({"wnt": ["APC", "AXIN1"], "p53": ["TP53", "APC"]})["p53"]
    ('TP53', 'APC')
    """

    members: tuple[tuple[Any, ...], ...]
    names: tuple[str, ...]
    n_features: int | None

    def __init__(
        self, groups: Iterable[Iterable[Any]] | Mapping[Any, Iterable[Any]], n_features: int | None = None
    ) -> None:
        if isinstance(groups, str) or not isinstance(groups, Iterable):
            raise ValueError("Groups takes a list of groups, such as Groups([[0, 1], [1, 2]]).")
        if isinstance(groups, Groups):
            named: list[tuple[str, Any]] = list(zip(groups.names, groups.members, strict=True))
            n_features = groups.n_features if n_features is None else n_features
        elif isinstance(groups, Mapping):
            named = [(str(name), group) for name, group in groups.items()]
        else:
            named = [(f"group {number}", group) for number, group in enumerate(groups, 1)]
        self._fill(named, n_features)

    def _fill(self, named: Iterable[tuple[str, Any]], n_features: int | None) -> None:
        cleaned = [(name, _clean_members(name, group)) for name, group in named]
        everyone = [member for _, group in cleaned for member in group]
        if not everyone:
            raise ValueError("The groups have no members; give at least one group with a variable in it.")
        if len({type(member) for member in everyone}) > 1:
            raise ValueError("The groups mix positions and column names; use one kind throughout.")
        if n_features is not None:
            if not isinstance(n_features, Integral) or n_features < 1:
                raise ValueError(f"n_features must be a positive whole number, not {n_features!r}.")
            n_features = int(n_features)
            if isinstance(everyone[0], int) and max(everyone) >= n_features:
                raise ValueError(
                    f"Position {max(everyone)} is out of range for {n_features} variables; positions count from 0."
                )
        object.__setattr__(self, "names", tuple(name for name, _ in cleaned))
        object.__setattr__(self, "members", tuple(group for _, group in cleaned))
        object.__setattr__(self, "n_features", n_features)

    @classmethod
    def _named(cls, named: Iterable[tuple[str, Any]], n_features: int | None) -> Groups:
        """Build from (name, members) pairs; unlike a mapping, this keeps groups whose names collide."""
        groups = cls.__new__(cls)
        groups._fill(named, n_features)
        return groups

    @classmethod
    def from_graph(cls, graph: nx.Graph, by_name: bool = False) -> Groups:
        """Make a group of each edge of a graph.

        Parameters
        ----------
        graph : networkx.Graph
            Directions, repeated edges and self-loops are ignored.
        by_name : bool, default False
            Whether members are the nodes' names. Otherwise they are positions in ``list(graph)``.

        Returns
        -------
        Groups
            A group of two for each distinct edge.

        Examples
        --------
        >>> import networkx as nx
        >>> import sparsecore as sc
        >>> sc.Groups.from_graph(nx.path_graph(3))
        Groups([[0, 1], [1, 2]], n_features=3)
        """
        if not isinstance(graph, nx.Graph):
            raise ValueError("from_graph takes a networkx graph; sparsecore.io.read_graph reads one.")
        member = {node: str(node) if by_name else position for position, node in enumerate(graph)}
        edges: dict[frozenset[Any], tuple[str, Any]] = {}
        for one, other in graph.edges():
            if one != other:
                edges.setdefault(frozenset((one, other)), (f"{one} – {other}", (member[one], member[other])))
        if not edges:
            raise ValueError("The graph has no edges between different nodes, so it defines no groups.")
        return cls._named(edges.values(), None if by_name else len(member))

    @classmethod
    def patches(cls, shape: tuple[int, int], size: int = 3, singletons: bool = True) -> Groups:
        """Make a group of each square window of an image.

        Parameters
        ----------
        shape : (int, int)
            The rows and columns of the image. Pixels are numbered row by row, from 0.
        size : int, default 3
            The side of a window. There is one at every offset, so they overlap.
        singletons : bool, default True
            Whether each pixel is also a group by itself.

        Returns
        -------
        Groups
            The windows, and then any single pixels.

        Examples
        --------
        >>> import sparsecore as sc
        >>> sc.Groups.patches((2, 3), size=2, singletons=False).members
        ((0, 1, 3, 4), (1, 2, 4, 5))
        """
        if np.shape(shape) != (2,) or not all(isinstance(side, Integral) for side in (*shape, size)):
            raise ValueError("patches takes whole numbers: a shape (rows, columns) and a size.")
        if not 1 <= size <= min(shape):
            raise ValueError(f"A patch of size {size} does not fit a grid of {shape[0]} × {shape[1]}.")
        pixels = np.arange(shape[0] * shape[1]).reshape(shape)
        windows = sliding_window_view(pixels, (size, size))
        named = [
            (f"patch ({row}, {column})", windows[row, column].ravel().tolist())
            for row, column in np.ndindex(windows.shape[:2])
        ]
        if singletons and size > 1:
            named += [(f"pixel ({row}, {column})", [row * shape[1] + column]) for row, column in np.ndindex(shape)]
        return cls._named(named, pixels.size)

    @property
    def by_name(self) -> bool:
        """Whether the members are column names rather than positions."""
        return isinstance(next(group[0] for group in self.members if group), str)

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.members)

    def __getitem__(self, key: int | str) -> tuple[Any, ...]:
        if isinstance(key, str):
            if key not in self.names:
                raise KeyError(key)
            key = self.names.index(key)
        return self.members[key]

    def __repr__(self) -> str:
        small = sum(map(len, self.members)) <= 24
        shown = [list(group) for group in self.members] if small else f"<{len(self)} groups>"
        return f"Groups({shown}, n_features={self.n_features})"


def _clean_members(name: str, group: Any) -> tuple[Any, ...]:
    # A graph has very many groups, nearly always in this form already.
    if type(group) is tuple and all(type(each) is str or (type(each) is int and each >= 0) for each in group):
        return tuple(dict.fromkeys(group))
    if isinstance(group, str) or not isinstance(group, Iterable):
        raise ValueError(
            "A flat list could mean labels, sizes or members, so it is not read as groups; "
            "list each group's members, as in Groups([[0, 1], [1, 2]]) or Groups({'name': [0, 1]})."
        )
    members: list[int | str] = []
    for member in group:
        if isinstance(member, str):
            members.append(str(member))
        elif isinstance(member, int | np.integer) and not isinstance(member, bool) and member >= 0:
            members.append(int(member))
        else:
            raise ValueError(f"{name!r} lists {member!r}; a member is a position from 0 or a column name.")
    if isinstance(group, Set):
        members.sort(key=lambda member: (isinstance(member, str), member))
    return tuple(dict.fromkeys(members))
