"""`discover`: match groups to scores, fit with and without them, and say how far to trust the result."""

from dataclasses import replace
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning

from sparsecore.arrays import Mask, Progress, Seed
from sparsecore.caveats import warn
from sparsecore.discovery.fitting import MOST_ITERATIONS, ScoreFit, fit_with_groups, fit_without_groups
from sparsecore.discovery.likelihoods import HitRates, Likelihood, ScoreMixture
from sparsecore.discovery.neighbours import fit_neighbours
from sparsecore.discovery.result import Discovery
from sparsecore.discovery.rotations import Comparison
from sparsecore.discovery.samples import Samples
from sparsecore.discovery.scores import SIDES, Scores, has_signs, of_samples
from sparsecore.discovery.shifts import find_shifts, membership_matrix
from sparsecore.discovery.signed_sets import fit_signed_sets
from sparsecore.groups import Groups, Matching
from sparsecore.groups.matching import located, loosely, match_positions
from sparsecore.inference.support import SINGLETON_RATE, SupportModel
from sparsecore.priors.binary import BinaryPrior
from sparsecore.priors.set_cover import SetCover

HELPS_FROM = 2.0  # a gain in log probability, about what learning two more rates yields by chance
_MUCH_ON = 0.3
_NOT_CONVERGED = f"Message passing did not converge in {MOST_ITERATIONS} iterations"


def discover(
    scores: ArrayLike | pd.Series | pd.DataFrame,
    groups: Any = None,
    kind: str = "z",
    prior: BinaryPrior | None = None,
    random_state: Seed = None,
    *,
    condition: Any = None,
    covariates: Any = None,
    alternative: str = "two-sided",
    null: str = "auto",
    df: float | None = None,
    progress: Progress | None = None,
) -> Discovery:
    """Find which nodes are on, and which few groups explain them, from a score for each or from the samples.

    Nothing needs tuning: how much is on, how large it is and how closely it follows the groups are all learned. The
    same model is also fitted without the groups, and gives the nodes' probabilities if the groups do not help.

    Parameters
    ----------
    scores : array-like, Series by name, or DataFrame
        One for each node; a grid is read row by row. NaN marks a node as unobserved. Spaces around names are dropped,
        and a repeated name gets the mean of its z-scores. With a ``condition``, it is a table with a row for each
        sample and a column for each gene. Raw counts and intensities are normalised, and the result's notes say so.
    groups : Groups, what `Groups` takes, or networkx.Graph, optional
        Sets, the edges of a graph, or patches of a grid. A graph's nodes that have no score stay in it as unobserved.
    kind : {"z", "p", "hit"}, default "z"
        z-scores are N(0, 1) where a node is off. p-values are not adjusted; two-sided, 1 counts as z = 0, and 0 as
        z = 37. Hits are True or False for every node that was tested, and need groups.
    prior : binary prior, optional
        By default `SetCover` on the groups. Values that it states are kept, and ``groups`` replaces its own.
    random_state : int, Generator or None, optional
        The seed of the rotations that calibrate a table's result. None is the same as 0. Scores need no random numbers.
    condition : array-like or str, optional
        Each sample's class, or the name of that column. There are two classes, of three samples or more, and "up" means
        higher in the one that sorts last. The samples show how genes move together by chance, which scores cannot.
    covariates : array-like, DataFrame, str or list of str, optional
        What to allow for, such as a batch or the subject of a pair, or the names of those columns. Text is categories.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        With "greater", only a node that is up is on, and p-values are one-sided, for being up. "less" is the reverse.
    null : {"auto", "theoretical", "empirical"}, default "auto"
        "auto" allows for correlated scores: the null may move and widen as far as correlation could take it, and a
        set's members may shift together with nothing on. "theoretical" takes the scores as independent N(0, 1).
        "empirical" fits the null to the central scores, however wide they are. Fitting a null takes 200 scores, and
        none is narrower than N(0, 1).
    df : float, optional
        The degrees of freedom, if the scores are t statistics. They then become the z-scores with the same p-values.
    progress : callable, optional
        Called with the share of the present step that is done, at most. Raise an exception from it to stop.

    Returns
    -------
    Discovery
        Probabilities for the nodes and the groups, and selections from them.

    Raises
    ------
    ValueError
        If the scores cannot be of this kind at all, if no member of a group has one, or if they are a Series named as
        t statistics and have no ``df``. For a table, if the samples are too few, or the covariates determine the
        condition.

    Warns
    -----
    UserWarning
        If the scores do not look like their kind, the groups do not help, or so much is on that selection means little.
    ConvergenceWarning
        If message passing did not converge.

    Examples
    --------
    >>> import numpy as np
    >>> import sparsecore as sc
    >>> z = np.random.default_rng(0).normal(size=300)
    >>> z[20:40] += 3
    >>> found = sc.discover(z, [range(first, first + 20) for first in range(0, 281, 10)])
    >>> found.discoveries(0.1, of="groups").tolist()
    [2]
    """
    if prior is not None and not isinstance(prior, BinaryPrior):
        raise ValueError(f"Give a prior under which nodes are on or off, such as SetCover, not {type(prior).__name__}.")
    progress, comparison = progress or (lambda _: None), None
    if condition is None:
        if covariates is not None:
            raise ValueError("Covariates go with a table and a condition.")
        read = Scores.of(scores, kind, null, df, alternative)
    elif kind != "z" or df is not None:
        raise ValueError("The scores of a table are computed from its samples, so they take no kind and no df.")
    else:
        rng = np.random.default_rng(0 if random_state is None else random_state)
        comparison = Comparison.of(Samples.of(scores, condition, covariates), rng)
        read = of_samples(comparison.scores, comparison.notes, null, alternative)
    given = prior.structure if groups is None and prior else groups
    is_grouped = given is not None and (prior is None or prior.structure is not None)
    if kind == "hit" and not is_grouped:
        raise ValueError(
            "A list of hits says nothing by itself about which are false; give groups, and a prior that uses them."
        )
    placed, extra = _placed(given, read) if is_grouped else (None, [])
    n_named, (mean, sd) = len(read.names), read.null
    is_scored = np.append(~np.isnan(read.values), np.zeros(len(extra), bool))
    values = read.values[is_scored[:n_named]]
    is_signed = has_signs(values, kind, alternative)
    likelihood: Likelihood = (
        HitRates.of(values)
        if kind == "hit"
        else ScoreMixture.of((values - mean) / sd, is_signed=is_signed, side=SIDES[alternative] * is_signed)
    )
    fit = alone = fit_without_groups(likelihood, is_scored, None if is_grouped else getattr(prior, "p_on", None))
    gain, converged, caveats, grouped = 0.0, True, list(read.doubts), alone
    matching = match_positions(placed) if placed else None
    holds = membership_matrix(matching.incidence) if matching else csr_array((0, len(is_scored)))
    if placed and matching:
        members = matching.incidence.members
        if prior is None and likelihood.has_leak and members.sizes.max() == 2:
            fit = fit_neighbours(alone, is_scored, members, null != "theoretical" and not comparison, progress)
        elif prior is None and comparison:
            fit = fit_signed_sets(alone, is_scored, holds, comparison.inflation(holds), progress)
        else:
            fit = _with_groups(alone, likelihood, is_scored, placed, matching, prior, null != "theoretical", progress)
        gain, converged, grouped = fit.log_score - alone.log_score, fit.converged, fit
        falls_back = likelihood.has_leak and prior is None and (gain < HELPS_FROM or not converged)
        instead = " The nodes' probabilities are those of the fit without groups." if falls_back else ""
        if not converged:
            caveats.append(f"{_NOT_CONVERGED}, so do not trust what it says of the groups.{instead}")
        elif gain < HELPS_FROM:
            caveats.append(
                f"The groups do not help: the scores are predicted no better with them than without.{instead}"
            )
        fit = alone if falls_back else fit
    inclusion, own = fit.inclusion, grouped.group_inclusion
    of_groups = np.array([own, own if grouped.with_stand_ins is None else grouped.with_stand_ins])
    if comparison and max(inclusion.max(), of_groups.max(initial=0)) >= 0.5:
        # Nothing is surer than the rotations allow, so on noise a list at any rate is empty at least that often.
        for_genes, for_groups = comparison.by_chance(holds, progress)
        ceiling = np.maximum(1 - for_genes, (1 - for_groups) * fit.explained / np.maximum(inclusion, 1e-300))
        inclusion, of_groups = np.minimum(inclusion, ceiling), np.minimum(of_groups, 1 - for_groups)
    if matching:
        of_groups = np.pad(of_groups, ((0, 0), (0, 1)))[:, matching.slot]
    if (share_on := inclusion[is_scored].mean()) > _MUCH_ON and len(values) >= 20:
        caveats.append(
            f"About {share_on:.0%} of the nodes are on, so being selected means little; rank them by effect."
        )

    for caveat in caveats:
        warn(caveat, ConvergenceWarning if caveat.startswith(_NOT_CONVERGED) else UserWarning)
    effect = np.zeros(len(is_scored))
    effect[is_scored] = fit.likelihood.effect_if_on() * sd
    effect *= inclusion
    return Discovery(
        read.names, read.values, kind, inclusion[:n_named], effect[:n_named], placed, of_groups[0], converged,
        pd.Series(inclusion[n_named:], extra), read.null, fit.likelihood.weights, float(np.median(fit.leak)), gain,
        tuple(read.notes), tuple(caveats), alternative, None if grouped.with_stand_ins is None else of_groups[1],
    )  # fmt: skip


def _placed(given: Any, read: Scores) -> tuple[Groups, list[str]]:
    """The groups by position, and the names of a graph's nodes that have no score. It notes what matched."""
    if isinstance(given, nx.Graph):
        given = Groups.from_graph(given, by_name=read.is_named or set(map(str, given)) <= set(read.names))
    groups, n_scores = given if isinstance(given, Groups) else Groups(given), len(read.names)
    if not groups.by_name:
        if groups.n_features not in (None, n_scores):
            raise ValueError(f"The groups are for {groups.n_features:,} nodes, but there are {n_scores:,} scores.")
        return groups if groups.n_features else Groups(groups, n_scores), []
    members, known = dict.fromkeys(chain.from_iterable(groups)), set(map(loosely, read.names))
    unscored = [name for name in members if loosely(name) not in known]
    # In a set, a member with no score changes nothing. In a graph, paths run through it.
    is_graph = all(len(group) == 2 for group in groups) and len(unscored) < len(members)
    extra = unscored if is_graph else []
    positions, _ = located(groups, [*read.names, *extra], "score")
    n_matched = len({i for group in positions for i in group if i < n_scores})
    read.notes.append(
        f"Of the groups' {len(members):,} members, {n_matched:,} have a score"
        + (f", and {len(extra):,} stay in the graph as unobserved" if extra else "")
        + (f". Scores in no group: {n_scores - n_matched:,}." if n_scores > n_matched else ".")
    )
    if 10 * n_matched < min(len(members), n_scores):
        read.doubts.append("Under a tenth of the names match; check that the scores and the groups name things alike.")
    return Groups._named(zip(groups.names, positions, strict=True), n_scores + len(extra)), extra


def _with_groups(
    alone: ScoreFit,
    unlearned: Likelihood,
    is_scored: Mask,
    groups: Groups,
    matching: Matching,
    prior: BinaryPrior | None,
    may_shift: bool,
    progress: Progress,
) -> ScoreFit:
    """By belief propagation."""
    learned, has_leak = alone.likelihood, unlearned.has_leak
    start = replace(alone, likelihood=learned.with_weak_effects() if isinstance(learned, ScoreMixture) else unlearned)
    if prior is None:
        # For hits, a member that is not one is already a false negative, so a group switches on all its members.
        prior = SetCover(groups, p_within=None if has_leak else 1)
    # The leak is kept outside the prior's factor graph, so that it can be learned along with the likelihood.
    leak, tight = getattr(prior, "leak", None), dict.fromkeys((each.name for each in prior.extensions), 0)
    share_on = float(np.clip(start.leak[0] / 2, 1e-3, 0.2)) if has_leak else 0.02
    model = SupportModel.bind(replace(prior, **{"groups": groups, **tight}), matching, share_on)
    model = replace(model, free=tuple(name for name in model.free if name != SINGLETON_RATE))
    fit = fit_with_groups(start, is_scored, model, progress, stated_leak=leak)
    if may_shift and isinstance(scores := start.likelihood, ScoreMixture) and prior.generative:
        z = np.full(len(is_scored), np.nan)
        z[is_scored] = scores.z
        if shifts := find_shifts(z, scores.is_signed, model.incidence, fit.group_inclusion, fit.inclusion):
            model, doubt = replace(model, handicaps=shifts.handicaps), shifts.false_members
            fit = fit_with_groups(start, is_scored, model, progress, stated_leak=leak, false_members=doubt)
    return fit
