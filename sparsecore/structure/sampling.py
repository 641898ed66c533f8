"""Stochastic EM on the true likelihood: Gibbs draws of each task's parts and scales, then a step on the weights."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from sparsecore.arrays import Floats
from sparsecore.structure.family import NEGLIGIBLE, Estimate, Family
from sparsecore.structure.tasks import Batch

_MOMENTUM, _LONGEST_STEP = 0.85, 0.3
_DRIFT_ALLOWED = 0.1


@dataclass(frozen=True, eq=False)
class _Sweep:
    coef: list[Floats]
    expected: Floats
    observed: Floats
    noise_factor: float


class _Chains:
    """One chain per task, on the scales of its groups."""

    def __init__(self, family: Family, rng: np.random.Generator) -> None:
        self.family, self.rng, self.batches = family, rng, family.tasks.batches(len(family.members.items))
        self.scales = [np.repeat(family.mean_scale[:, None], len(batch), axis=1) for batch in self.batches]
        members, places = family.members, np.arange(len(family.members.items))
        self.to_groups = csr_array((np.ones(len(places)), (members.owner, places)))
        self.to_variables = csr_array(
            (np.ones(len(places)), (members.items, places)), (family.tasks.n_variables, len(places))
        )

    def _swap(self, batch: Batch, scales: Floats, spreads: Floats, noise: float) -> None:
        """Offer each task's largest variance to a group that overlaps its holder. Gibbs steps rarely pass it on."""
        family, rng, task, parts = self.family, self.rng, np.arange(len(batch)), scales * spreads[:, None]
        holder = parts.argmax(axis=0)
        shared = family.members.items[family.members.starts[holder] + rng.integers(family.sizes[holder])]
        pair = np.array([holder, family.across.indices[rng.integers(*family.across.indptr[[shared, shared + 1]])]])
        before = batch.solve(family.across @ parts, noise).log_likelihoods
        parts[pair, task] = parts[pair[::-1], task]
        old, new, sizes = scales[pair, task], parts[pair, task] / spreads[pair], family.sizes[pair]
        gain = batch.solve(family.across @ parts, noise).log_likelihoods - before + np.log(sizes[0] / sizes[1])
        gain += (family.tails.log_density(new, sizes) - family.tails.log_density(old, sizes)).sum(axis=0)
        scales[pair, task] = np.where(gain > -rng.standard_exponential(len(task)), new, old)

    def sweep(self, spreads: Floats, noise: float) -> _Sweep:
        family, members, coef = self.family, self.family.members, []
        (expected, observed), noise_sums = np.zeros((2, len(spreads))), np.zeros(2)
        for index, batch in enumerate(self.batches):
            if family.overlaps:
                self._swap(batch, self.scales[index], spreads, noise)
            parts = self.scales[index] * spreads[:, None]
            variances, widths = family.across @ parts, np.sqrt(parts)[members.owner]
            # A draw from the prior, moved by what the data leave unexplained, is a draw from the posterior.
            standard = self.rng.standard_normal(widths.shape)
            solved = batch.solve(variances, noise, (self.to_variables @ (widths * standard), self.rng))
            assert solved.pull_towards_draw is not None
            standard += widths * solved.pull_towards_draw[members.items]
            squares = self.scales[index] * (self.to_groups @ standard**2)
            self.scales[index] = family.tails.redraw(self.scales[index], family.sizes, squares, self.rng)
            expected += np.vecdot(parts, family.matrix @ solved.precision)
            observed += np.vecdot(parts, family.matrix @ solved.pull**2)
            noise_sums += solved.noise_pull, solved.noise_precision
            coef.append(variances * solved.pull)
        return _Sweep(coef, expected, observed, noise_sums[0] / (noise_sums[1] or 1))


def stochastic_em(
    family: Family, spreads: Floats, noise: float, rng: np.random.Generator, *, n_sweeps: int
) -> Iterator[Estimate]:
    """The estimate after each sweep. In the second half it is the average of that half so far."""
    chains, velocity = _Chains(family, rng), np.zeros(len(spreads))
    floor = NEGLIGIBLE * family.unit_spreads(family.noise or NEGLIGIBLE**0.5 * family.tasks.power)
    spreads = np.maximum(spreads, floor)
    kept: list[Floats] = []
    coef: list[Floats] = []
    for sweep in range(n_sweeps):
        drawn = chains.sweep(spreads, noise)
        if sweep == n_sweeps // 2:
            kept = []
        kept.append(np.append(spreads, noise))
        averaging = sweep > n_sweeps // 2
        coef = (
            [old + (new - old) / len(kept) for old, new in zip(coef, drawn.coef, strict=True)]
            if averaging
            else drawn.coef
        )
        mean = np.mean(kept, axis=0) if averaging else kept[-1]
        converged = sweep == n_sweeps - 1 and _drift(family, np.array(kept)) < _DRIFT_ALLOWED
        yield Estimate(np.where(mean[:-1] > 100 * floor, mean[:-1], 0), float(mean[-1]), coef, None, converged)

        against = np.maximum(family.pooled(drawn.expected + 2 * family.pressure), 1e-300)
        step = np.log(np.maximum(family.pooled(drawn.observed) / against, 1e-3))
        velocity = (_MOMENTUM * velocity + step).clip(-_LONGEST_STEP, _LONGEST_STEP)
        spreads, noise = np.maximum(spreads * np.exp(velocity), floor), family.next_noise(noise, drawn.noise_factor)


def _drift(family: Family, kept: Floats) -> float:
    """The share of the signal's variance that moved between the two halves of the averaged sweeps."""
    if len(kept) < 10:
        return np.inf
    early, late = (family.signal_var(half.mean(axis=0)[:-1]) for half in np.array_split(kept, 2))
    unseen = 0.1 * family.signal_var(family.unit_spreads(kept[-1, -1])).min()
    return float(np.abs(late - early).sum() / 2 / (late.sum() + unseen))


def average_draws(
    family: Family, spreads: Floats, noise: float, rng: np.random.Generator, *, n_sweeps: int
) -> list[Floats]:
    """The posterior means with the weights held."""
    chains, burn_in = _Chains(family, rng), n_sweeps // 4
    totals = [np.zeros((family.tasks.n_variables, len(batch))) for batch in chains.batches]
    for sweep in range(n_sweeps):
        for total, coef in zip(totals, chains.sweep(spreads, noise).coef, strict=True):
            total += (sweep >= burn_in) * coef
    return [total / (n_sweeps - burn_in) for total in totals]
