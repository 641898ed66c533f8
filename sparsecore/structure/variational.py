"""Learn the weights by raising the talk's variational bound on the marginal likelihood.

The bound has a scale s for each task and group. With C as in ``tasks`` and K tasks, it is, up to a constant,

    Σ_tasks [log N(y; 0, C) − Σ_A penalty(s_A)] + K β Σ_A log f_A.

The talk gives no updates, so it is raised by minorisation–maximisation (MM). If a group's variance s / f is multiplied
by t, then −2 log N(y; 0, C) is at most a constant plus  expected · t + observed / t,  with equality at t = 1. Here
``expected`` and ``observed`` are s / f times the sums of q and r² over the group. That gives each scale in closed form.
With both terms taken at the new scales, each 1 / f is then multiplied by √(Σ observed / (Σ expected + 2 K β)).
Momentum on log f speeds this up, and is dropped whenever it would lower the bound.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.structure.family import Estimate, Family
from sparsecore.structure.tasks import Batch

_MOST_MOMENTUM = 0.5  # in log f
_HEAD_START = 3.0  # the power of its size by which a group leads
_SCALES_SETTLED = 1e-7  # rise in the bound, per observation


@dataclass(frozen=True, eq=False)
class _Step:
    """The bound at one point, and a point where it is no lower."""

    bound: float
    coef: list[Floats]
    scales: list[Floats]
    group_vars: Floats
    noise: float


def _mm_step(family: Family, batches: list[Batch], scales: list[Floats], group_vars: Floats, noise: float) -> _Step:
    """One MM step. log det C lies below its tangent, and yᵀC⁻¹y below a sum over the groups."""
    tails, sizes, bound, coef, next_scales = family.tails, family.sizes, 0.0, [], []
    expected_total, observed_total = np.zeros((2, len(sizes)))
    noise_observed = noise_expected = 0.0
    for batch, scale in zip(batches, scales, strict=True):
        parts = scale * group_vars[:, None]
        variances = family.to_variables @ parts
        solved = batch.solve(variances, noise)
        expected = parts * (family.to_groups @ solved.precision)
        observed = parts * (family.to_groups @ solved.gradient**2)
        factor = tails.scale_factor(scale, sizes, expected, observed)
        expected_total += np.vecdot(expected, factor)
        observed_total += (observed / factor).sum(axis=1)
        noise_observed += solved.noise_observed
        noise_expected += solved.noise_expected
        bound += solved.log_likelihoods.sum() - tails.penalty(scale, sizes).sum()
        coef.append(variances * solved.gradient)
        next_scales.append(scale * factor)
    bound += family.least_penalty
    denominator = np.maximum(family.pooled(expected_total + 2 * family.regulariser), 1e-300)
    next_vars = group_vars * np.sqrt(family.pooled(observed_total) / denominator)
    next_noise = family.next_noise(noise, np.sqrt(noise_observed / (noise_expected or 1)))
    return _Step(bound - family.regulariser @ np.log(group_vars), coef, next_scales, next_vars, next_noise)


def _first_scales(family: Family, batches: list[Batch]) -> list[Floats]:
    return [np.repeat(family.tails.best_scale(family.sizes)[:, None], len(batch), axis=1) for batch in batches]


def ascend(family: Family, group_vars: Floats, noise: float, *, max_iter: int, tol: float) -> Iterator[Estimate]:
    """The estimate after each iteration. Its bound never falls.

    A group and its subsets can each hold a local optimum, so a second climb starts with the large groups ahead.
    A regulariser favours those already.
    """
    starts = [group_vars]
    if family.overlaps and not (family.beta or family.tied):
        shares = family.sizes**_HEAD_START
        rivals = family.members.reduce(np.maximum, (family.to_variables @ shares)[family.members.items])
        starts.append(group_vars * shares / rivals)
    latest: list[Estimate] = []
    for steps in zip_longest(*(_climb(family, each, noise, max_iter, tol) for each in starts)):
        latest = [step or latest[index] for index, step in enumerate(steps)]
        yield max(latest, key=lambda each: each.bound or 0.0)


def _climb(family: Family, group_vars: Floats, noise: float, max_iter: int, tol: float) -> Iterator[Estimate]:
    """One run of MM steps with Nesterov's momentum, from one start."""
    batches, floor = family.tasks.batches(len(group_vars)), family.floor
    mm_point = group_vars = np.maximum(group_vars, floor)
    last, n_accepted, moves = _mm_step(family, batches, _first_scales(family, batches), group_vars, noise), 0, []
    for _ in range(max_iter):
        before, mm_point = mm_point, np.maximum(last.group_vars, floor)
        momentum = n_accepted / (n_accepted + 3) * np.log(mm_point / before)
        tried = np.maximum(mm_point * np.exp(momentum.clip(-_MOST_MOMENTUM, _MOST_MOMENTUM)), floor)
        new, n_accepted = _mm_step(family, batches, last.scales, tried, last.noise), n_accepted + 1
        if new.bound < last.bound and momentum.any():
            tried, new, n_accepted = mm_point, _mm_step(family, batches, last.scales, mm_point, last.noise), 0
        # A group's move counts in proportion to all that its variables vary, the noise included.
        around = family.quietest_member_var(tried) / family.mean_scale
        move = np.max(np.abs(tried - group_vars) / (around + 0.1 * family.noise_sized_vars(noise)))
        moves.append(max(move, abs(np.log(last.noise / noise))))
        group_vars, noise, last = tried, last.noise, new
        converged = len(moves) > 5 and max(moves[-5:]) < tol
        yield Estimate(np.where(group_vars > floor, group_vars, 0), noise, last.coef, last.bound, converged)
        if converged:
            return


def settle_scales(family: Family, group_vars: Floats, noise: float, *, max_iter: int) -> list[Floats]:
    """The posterior means with the weights held."""
    batches, bound = family.tasks.batches(len(group_vars)), -np.inf
    scales = _first_scales(family, batches)
    for _ in range(max_iter):
        last = _mm_step(family, batches, scales, group_vars, noise)
        if last.bound - bound < _SCALES_SETTLED * family.tasks.n_rows:
            break
        bound, scales = last.bound, last.scales
    return last.coef
