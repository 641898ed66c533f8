"""The posterior of a binary prior when each variable has a score of its own, with every hyperparameter learned.

Each score gives a Bayes factor B for its node being on, and belief propagation does the rest. A node may also be on
with no help from its groups, with probability λ, the leak; otherwise each stray score would switch a group on. The
leak is summed out, which hands the prior the Bayes factor B / (1 − λ + λB) and leaves its factor graph as it is.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from sparsecore.arrays import Floats, Mask, Progress
from sparsecore.discovery.likelihoods import Likelihood
from sparsecore.discovery.rivals import shared_among_rivals
from sparsecore.inference.learning import learn
from sparsecore.inference.prior_update import Damping
from sparsecore.inference.propagation import propagate
from sparsecore.inference.support import SupportModel
from sparsecore.priors.binary import RatePrior
from sparsecore.priors.set_cover import SetCover

MOST_ITERATIONS, TOLERANCE = 400, 2e-3
_SWEEPS, _EM_STEPS = 2, 5  # in each iteration


@dataclass(frozen=True, eq=False)
class ScoreFit:
    """``log_score`` is Σ log p(score | the other scores), up to a constant."""

    likelihood: Likelihood
    inclusion: Floats
    leak: Floats
    log_score: float
    converged: bool = True
    group_inclusion: Floats = field(default_factory=lambda: np.zeros(0))  # of the distinct groups
    explained: Floats | float = 0.0  # the part of ``inclusion`` that comes from the groups
    with_stand_ins: Floats | None = None  # the chance that a group, or a rival for its place, is on


def _posterior(prior_on: Floats, bayes: Floats) -> Floats:
    return prior_on * bayes / (1 - prior_on + prior_on * bayes)


def fit_without_groups(likelihood: Likelihood, is_scored: Mask, rate: float | None = None) -> ScoreFit:
    """The two-groups model of Efron and others (2001), in which the leak is all there is."""
    n_scored, leak = int(is_scored.sum()), rate or 0.05
    if not likelihood.has_leak:
        likelihood, leak = likelihood.learned(np.zeros(n_scored)), 0.0
    for _ in range(MOST_ITERATIONS * _EM_STEPS if likelihood.has_leak else 0):
        on, before = _posterior(np.array(leak), likelihood.bayes), leak
        likelihood, leak = likelihood.learned(on), rate or RatePrior.sparse(n_scored).mode(on.sum(), n_scored)
        if abs(leak - before) < 1e-4 * leak and np.abs(_posterior(np.array(leak), likelihood.bayes) - on).max() < 1e-4:
            break
    inclusion = np.full(len(is_scored), leak)
    inclusion[is_scored] = _posterior(np.array(leak), likelihood.bayes)
    log_score = likelihood.log_null + np.log(1 - leak + leak * likelihood.bayes).sum()
    return ScoreFit(likelihood, inclusion, np.full(len(is_scored), leak), float(log_score))


def fit_with_groups(
    start: ScoreFit,
    is_scored: Mask,
    model: SupportModel,
    progress: Progress,
    *,
    learns: bool = True,
    stated_leak: float | None = None,
    false_members: float = 0.0,
) -> ScoreFit:
    """Nodes in no group have a leak of their own, since those that someone has grouped are seldom like the rest.

    Unless it ``learns``, the likelihood and the leak stay as they are in ``start``. ``false_members`` is taken off a
    learned ``p_within`` before the nodes are judged.
    """
    likelihood, is_covered = start.likelihood, model.incidence.degree > 0
    leak = np.where(is_covered & learns, 0.5, 1) * start.leak
    kinds = [is_covered, ~is_covered] if likelihood.has_leak else []
    if "cover" not in model.prior.wiring and "tied" not in model.prior.wiring:
        # Such a prior has a rate for single nodes already, and the data could not tell a leak from it.
        leak, kinds = np.where(is_covered, 0, leak), kinds[1:]
    elif stated_leak is not None:
        leak, kinds = np.where(is_covered, stated_leak, leak), kinds[1:]
    damping, bayes, residual = Damping(), np.ones(len(is_scored)), np.inf
    beliefs = propagate(model.graph, np.zeros(len(is_scored)), sweeps=0)
    for n_iter in range(1, MOST_ITERATIONS + 1):
        bayes[is_scored] = likelihood.bayes
        log_bayes = np.log(bayes / (1 - leak + leak * bayes))
        before = beliefs
        beliefs = propagate(model.graph, log_bayes, beliefs, sweeps=_SWEEPS, step=damping.step, in_turn=True)
        # What the other nodes' scores say of each, which the steps of EM below hold fixed.
        by_groups = np.where(is_covered, expit(beliefs.log_odds[model.graph.variables] - log_bayes), 0)
        if n_iter > 1:
            residual = float(np.abs(beliefs.marginals - before.marginals).max() / damping.step)
            damping = damping.after(residual)
        if residual < TOLERANCE or n_iter == MOST_ITERATIONS:
            break
        for _ in range(_EM_STEPS if learns else 0):
            bayes[is_scored] = likelihood.bayes
            prior_on = by_groups + (1 - by_groups) * leak
            on = _posterior(prior_on, bayes)
            likelihood, leaked = likelihood.learned(on[is_scored]), on * (1 - by_groups / prior_on.clip(1e-300))
            for members in kinds:
                seen = members & is_scored
                leak[members] = (leaked[seen].sum() + 0.5) / ((1 - on + leaked)[seen].sum() + 1)
        model = learn(model, beliefs, 1.0)
        progress(n_iter / MOST_ITERATIONS)
    prior_on = by_groups + (1 - by_groups) * leak
    log_score = likelihood.log_null + float(np.log(1 - prior_on + prior_on * bayes).sum())
    has_rivals = (
        isinstance(model.prior, SetCover) and model.prior.combine == "max" and model.incidence.members.sizes.max() > 2
    )
    marginals = shared_among_rivals(model, beliefs, log_bayes) if has_rivals else beliefs.marginals
    explained = np.where(is_covered, marginals[model.graph.variables], 0)
    if false_members and "p_within" in model.free:
        within, passed_on = np.array(model.values["p_within"]), np.exp(log_bayes)
        explained *= _posterior(np.maximum(within - false_members, within / 2), passed_on) / _posterior(
            within, passed_on
        )
    inclusion = explained + (1 - explained) * _posterior(leak, bayes)
    return ScoreFit(
        likelihood, inclusion, leak, log_score, residual < TOLERANCE, marginals[model.graph.groups], explained
    )
