"""Raise the slides' variational bound by majorising it, with momentum on the weights."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.structure.family import NEGLIGIBLE, Estimate, Family
from sparsecore.structure.tasks import Batch

_LONGEST_LEAP = 0.5  # in log f
_HEAD_START = 3.0  # the power of its size by which a group leads
_SCALES_SETTLED = 1e-7  # gain in the bound, per observation


@dataclass(frozen=True, eq=False)
class _Pass:
    """The bound at one point, and a point where it is no lower."""

    bound: float
    coef: list[Floats]
    scales: list[Floats]
    spreads: Floats
    noise: float


def _pass(family: Family, batches: list[Batch], scales: list[Floats], spreads: Floats, noise: float) -> _Pass:
    """log det C lies below its tangent, and yᵀC⁻¹y below a sum over the groups, so every update is in closed form."""
    tails, sizes, matrix = family.tails, family.sizes, family.matrix
    across, bound, coef, next_scales = family.across, 0.0, [], []
    (expected_total, observed_total), noise_sums = np.zeros((2, len(sizes))), np.zeros(2)
    for batch, scale in zip(batches, scales, strict=True):
        parts = scale * spreads[:, None]
        variances = across @ parts
        solved = batch.solve(variances, noise)
        expected, observed = parts * (matrix @ solved.precision), parts * (matrix @ solved.pull**2)
        stretch = tails.stretch(scale, sizes, expected, observed)
        expected_total += np.vecdot(expected, stretch)
        observed_total += (observed / stretch).sum(axis=1)
        noise_sums += solved.noise_pull, solved.noise_precision
        bound += solved.log_likelihoods.sum() - tails.cost(scale, sizes).sum()
        coef.append(variances * solved.pull)
        next_scales.append(scale * stretch)
    bound += len(family.tasks) * tails.cost(tails.resting_scale(sizes)[:, None], sizes).sum()
    against = np.maximum(family.pooled(expected_total + 2 * family.pressure), 1e-300)
    return _Pass(
        bound - family.pressure @ np.log(spreads),
        coef,
        next_scales,
        spreads * np.sqrt(family.pooled(observed_total) / against),
        family.next_noise(noise, np.sqrt(noise_sums[0] / (noise_sums[1] or 1))),
    )


def _resting(family: Family, batches: list[Batch]) -> list[Floats]:
    return [np.repeat(family.tails.resting_scale(family.sizes)[:, None], len(batch), axis=1) for batch in batches]


def ascend(family: Family, spreads: Floats, noise: float, *, max_iter: int, tol: float) -> Iterator[Estimate]:
    """The estimate after each iteration. Its bound never falls.

    A group and its subsets can each hold a local optimum, so a second climb starts with the large groups ahead.
    A regulariser favours those already.
    """
    starts = [spreads]
    if family.overlaps and not (family.beta or family.tied):
        shares = family.sizes**_HEAD_START
        rivals = family.members.reduce(np.maximum, (family.across @ shares)[family.members.items])
        starts.append(spreads * shares / rivals)
    latest: list[Estimate] = []
    for steps in zip_longest(*(_climb(family, each, noise, max_iter, tol) for each in starts)):
        latest = [step or latest[index] for index, step in enumerate(steps)]
        yield max(latest, key=lambda each: each.bound or 0.0)


def _climb(family: Family, spreads: Floats, noise: float, max_iter: int, tol: float) -> Iterator[Estimate]:
    batches = family.tasks.batches(len(spreads))
    # An irrelevant weight grows without end, and the bound with it, so each is held at a cap.
    floor = NEGLIGIBLE * family.unit_spreads(family.noise or NEGLIGIBLE**0.5 * family.tasks.power)
    plain = spreads = np.maximum(spreads, floor)
    last, streak, moves = _pass(family, batches, _resting(family, batches), spreads, noise), 0, []
    for _ in range(max_iter):
        before, plain = plain, np.maximum(last.spreads, floor)
        leap = streak / (streak + 3) * np.log(plain / before)
        tried = np.maximum(plain * np.exp(leap.clip(-_LONGEST_LEAP, _LONGEST_LEAP)), floor)
        new, streak = _pass(family, batches, last.scales, tried, last.noise), streak + 1
        if new.bound < last.bound and leap.any():
            tried, new, streak = plain, _pass(family, batches, last.scales, plain, last.noise), 0
        # A group's move counts in proportion to all that its variables vary, the noise included.
        totals = family.across @ (family.mean_scale * tried)
        around = family.members.reduce(np.minimum, totals[family.members.items]) / family.mean_scale
        move = np.max(np.abs(tried - spreads) / (around + 0.1 * family.unit_spreads(noise)))
        moves.append(max(move, abs(np.log(last.noise / noise))))
        spreads, noise, last = tried, last.noise, new
        converged = len(moves) > 5 and max(moves[-5:]) < tol
        yield Estimate(np.where(spreads > floor, spreads, 0), noise, last.coef, last.bound, converged)
        if converged:
            return


def settle_scales(family: Family, spreads: Floats, noise: float, *, max_iter: int) -> list[Floats]:
    """The posterior means with the weights held."""
    batches, bound = family.tasks.batches(len(spreads)), -np.inf
    scales = _resting(family, batches)
    for _ in range(max_iter):
        last = _pass(family, batches, scales, spreads, noise)
        if last.bound - bound < _SCALES_SETTLED * family.tasks.n_rows:
            break
        bound, scales = last.bound, last.scales
    return last.coef
