"""What `discover` returns, and the questions that it answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control, hypergeom

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.discovery.modules import connected_parts
from sparsecore.discovery.scores import has_signs
from sparsecore.estimators.selection import discoveries, is_of_groups
from sparsecore.groups import Groups
from sparsecore.pickling import PickledByPublicName

HIT_Z = 1.96
_JOINS = 0.1  # the probability above which a set joins its members into a module
_ONE_WAY = 0.75  # of the members that are on
_CLOSE_RIVAL, _HOLDS = 0.02, 0.45  # its probability, and the share of its signal that a stand-in holds
_MOST_LEADING = 10


@dataclass(frozen=True)
class Module(PickledByPublicName):
    """Selected nodes that the groups connect. It can be counted, and iterating over it gives the members.

    Attributes
    ----------
    members : tuple of int
        Their positions, in increasing order.
    names : tuple of str
        Their names, in the same order.
    """

    members: tuple[int, ...]
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[int]:
        return iter(self.members)


@dataclass(frozen=True, eq=False, repr=False)
class Discovery(PickledByPublicName):
    """The result of `discover`. Its arrays follow the order of the scores, with a repeated name in its first place.

    Attributes
    ----------
    names : tuple of str
        Each node's name. Without names they are x0, x1 and so on.
    scores : ndarray
        The z-scores as they were used, their sizes if p-values were given, or the hits. A missing one is NaN.
    kind : {"z", "p", "hit"}
        As given.
    inclusion : ndarray
        The probability that each node is on.
    effect : ndarray
        The posterior mean of each score without its noise, counted from the null's mean. For p-values it is
        the size of that, and for hits it is ``inclusion``.
    groups : Groups or None
        The groups by position. Positions past the last score stand for ``unscored``.
    group_inclusion : ndarray
        The probability that each group is on. Groups with the same members have the same.
    converged : bool
        Whether message passing and the learning of the hyperparameters settled.
    unscored : Series
        The probability that each node is on, by name, for those that are in a graph but not among the scores.
    null : (float, float)
        The mean and the standard deviation of a z-score whose node is off.
    weights : ndarray
        The weight of each Gaussian in the density of a z-score whose node is on. For hits, the chance of one when the
        node is off and when it is on.
    leak : float
        The chance that a node is on with no help from its groups.
    gain : float
        How much better each score is predicted from the others with the groups than without, in total log probability.
    notes : tuple of str
        What matched, and what was done with unusual scores.
    caveats : tuple of str
        Every reason that was found to doubt the result. `discover` also gives them as warnings.
    alternative : {"two-sided", "greater", "less"}
        As given.
    with_stand_ins : ndarray or None
        For sets and a table, the probability that each set is on or stands in for a rival that is. Sets are selected by
        this, or else near duplicates would split their probability and none would be listed.
    """

    names: tuple[str, ...]
    scores: Floats
    kind: str
    inclusion: Floats
    effect: Floats
    groups: Groups | None
    group_inclusion: Floats
    converged: bool
    unscored: pd.Series
    null: tuple[float, float]
    weights: Floats
    leak: float
    gain: float
    notes: tuple[str, ...]
    caveats: tuple[str, ...]
    alternative: str = "two-sided"
    with_stand_ins: Floats | None = None

    def __repr__(self) -> str:
        return f"Discovery({len(self.names)} nodes, {len(self.group_inclusion)} groups, converged={self.converged})"

    def discoveries(self, fdr: float = 0.1, of: str = "variables") -> Indices:
        """The longest list whose expected share of false members is at most ``fdr``.

        Parameters
        ----------
        fdr : float, default 0.1
            The false discovery rate to allow.
        of : {"variables", "groups"}, default "variables"
            What to list. A node with no score is never listed.

        Returns
        -------
        ndarray of int
            Positions, likeliest first.
        """
        if is_of_groups(of):
            return discoveries(self._listed_by, fdr)
        scored = np.flatnonzero(~np.isnan(self.scores))
        # Among nodes that are surely on, the largest effect goes first.
        candidates = scored[np.argsort(-np.abs(self.effect[scored]), kind="stable")]
        return candidates[discoveries(self.inclusion[candidates], fdr)]

    def modules(self, fdr: float = 0.1) -> list[Module]:
        """The selected nodes that are joined to others, in connected parts.

        Two nodes are joined by an edge, or by a larger group whose probability is over 0.1. A piece of more
        than 30 nodes is split into its communities, as far as it has any.

        Parameters
        ----------
        fdr : float, default 0.1
            The false discovery rate to allow among the nodes.

        Returns
        -------
        list of Module
            The largest first. A node that is joined to no other is in none.
        """
        selected, holds = np.sort(self.discoveries(fdr)), self._holds()
        joining = holds[(holds.sum(axis=1) == 2) | (self.group_inclusion > _JOINS)][:, selected]
        joining = joining[np.diff(joining.indptr) > 1]
        pieces = connected_parts(each.tolist() for each in np.split(selected[joining.indices], joining.indptr[1:-1]))
        return [Module(tuple(each), tuple(self.names[i] for i in each)) for each in pieces]

    def summary(self, of: str = "variables") -> pd.DataFrame:
        """A table by name.

        Parameters
        ----------
        of : {"variables", "groups"}, default "variables"
            What the rows are.

        Returns
        -------
        DataFrame
            For nodes: ``inclusion``, ``effect`` and ``score``, with any ``unscored`` nodes last. For groups:
            ``inclusion``, the ``size`` in scored members, the ``hits`` among them, and the ``p_value`` of the usual
            over-representation test, which is not adjusted. A z-score is a hit if it is 1.96 or more from the null.
            Sets also have a ``direction`` ("up", "down" or "both"), which is empty if the scores have no signs or no
            member is likely to be on. ``leading`` has up to ten likely members that go its way, the largest effect
            first. A likely set ``stands_in_for`` the unlikely ones whose signal it holds. Both are names, with "; "
            between them.
        """
        if not is_of_groups(of):
            table = pd.DataFrame({"inclusion": self.inclusion, "effect": self.effect, "score": self.scores}, self.names)
            extra = [self.unscored.to_frame("inclusion")] if len(self.unscored) else []
            return pd.concat([table, *extra]).rename_axis("variable")
        holds, is_scored, is_hit = self._holds()[:, : len(self.names)], ~np.isnan(self.scores), self._is_hit()
        counts = np.column_stack([holds @ is_scored, holds @ is_hit]).astype(int)
        distinct, which = np.unique(counts, axis=0, return_inverse=True)
        p_values = hypergeom.sf(distinct[:, 1] - 1, is_scored.sum(), is_hit.sum(), distinct[:, 0])[which]
        columns = {"inclusion": self.group_inclusion, "size": counts[:, 0], "hits": counts[:, 1], "p_value": p_values}
        table = pd.DataFrame(columns, pd.Index(self.groups.names if self.groups else (), name="group"))
        if self.with_stand_ins is not None:
            table["with_stand_ins"] = self.with_stand_ins
        if not self._has_sets:
            return table
        likely = [self._likely(members) for members in np.split(holds.indices, holds.indptr[1:-1])]
        directions = [*map(self._direction, likely)]
        signs = ({"up": 1, "down": -1}.get(each, 0) for each in directions)
        following = (each[sign * self.effect[each] >= 0] for each, sign in zip(likely, signs, strict=True))
        leading = ["; ".join(self.names[i] for i in each[:_MOST_LEADING]) for each in following]
        stand_ins = ["; ".join(table.index[each]) for each in self._stand_ins(holds, p_values)]
        return table.assign(direction=directions, leading=leading, stands_in_for=stand_ins)

    def explained_by(self, group: int | str) -> pd.DataFrame:
        """The other groups that account for this one's signal, and so explain it away.

        Parameters
        ----------
        group : int or str
            Its position or its name.

        Returns
        -------
        DataFrame
            A row for each other group that overlaps it and has a probability over 0.1, the most telling first:
            ``inclusion``, the number of ``shared`` members, and their ``share`` of its members that are on.
        """
        names = self.groups.names if self.groups else ()
        if group not in (names if isinstance(group, str) else range(len(names))):
            raise ValueError(f"There is no group {group!r}.")
        position, holds = names.index(group) if isinstance(group, str) else group, self._holds()
        inside = holds[[position]].toarray()[0]
        on = inside * np.append(self.inclusion, self.unscored)
        columns = {
            "inclusion": self.group_inclusion,
            "shared": (holds @ inside).astype(int),
            "share": holds @ on / (on.sum() or 1),
        }
        is_rival = (columns["shared"] > 0) & (self.group_inclusion > _JOINS) & (np.arange(len(names)) != position)
        table = pd.DataFrame(columns, pd.Index(names, name="group"))[is_rival]
        return table.iloc[np.argsort(-(table["inclusion"] * table["share"]).to_numpy(), kind="stable")]

    @property
    def _has_sets(self) -> bool:
        return self.groups is not None and max(map(len, self.groups.members), default=0) > 2

    @property
    def _has_signs(self) -> bool:
        return has_signs(self.scores, self.kind, self.alternative)

    def _likely(self, nodes: Indices) -> Indices:
        """Those that are more likely on than off, the largest effect first."""
        nodes = nodes[(self.inclusion[nodes] >= 0.5) & ~np.isnan(self.scores[nodes])]
        return nodes[np.argsort(-np.abs(self.effect[nodes]), kind="stable")]

    def _direction(self, nodes: Indices) -> str:
        if not len(nodes) or not self._has_signs:
            return ""
        share_up = np.average(self.effect[nodes] > 0, weights=self.inclusion[nodes])
        return "up" if share_up >= _ONE_WAY else "down" if share_up <= 1 - _ONE_WAY else "both"

    def _stand_ins(self, holds: csr_array, p_values: Floats) -> list[Indices]:
        """A close rival, or a set that is significant by itself, goes to the likely set with most of its signal."""
        is_likely, on = self._listed_by >= 0.5, np.where(self.inclusion >= 0.5, self.inclusion, 0)
        is_notable = (false_discovery_control(p_values.clip(0, 1)) <= 0.1) | (self.group_inclusion > _CLOSE_RIVAL)
        leaders, others = np.flatnonzero(is_likely), np.flatnonzero(is_notable & ~is_likely)
        others, found = others[np.argsort(p_values[others], kind="stable")], [leaders[:0]] * len(is_likely)
        held = (holds[others].multiply(on) @ holds[leaders].T).toarray()
        enough = _HOLDS * (holds[others] @ on)
        for at, leader in enumerate(leaders):
            found[leader] = others[(held.argmax(axis=1) == at) & (held[:, at] > enough)]
        return found

    @property
    def _listed_by(self) -> Floats:
        return self.group_inclusion if self.with_stand_ins is None else self.with_stand_ins

    def _is_hit(self) -> Mask:
        return self.scores == 1 if self.kind == "hit" else np.abs(self.scores - self.null[0]) >= HIT_Z * self.null[1]

    def _holds(self) -> csr_array:
        """A row for each group, with 1 at its members."""
        members = self.groups.members if self.groups else ()
        columns, bounds = np.fromiter(chain.from_iterable(members), int), np.cumsum([0, *map(len, members)])
        return csr_array((np.ones(len(columns)), columns, bounds), (len(members), len(self.names) + len(self.unscored)))
