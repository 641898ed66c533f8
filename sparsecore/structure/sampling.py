"""Learn the weights by stochastic EM on the true marginal likelihood, which has none of the bound's bias.

Each task has a Markov chain on its scales s. A sweep draws the parts v given the scales, and then the scales given
the parts. By Fisher's identity, the gradient of the log marginal likelihood in log(1 / f) is the posterior mean of
(observed − expected) / 2, where those are s / f times the sums of r² and q over the group (see ``tasks``). So after
each sweep, 1 / f is multiplied by

    Σ_tasks observed / (Σ_tasks expected + 2 · tasks · β),

with momentum. This method is not in the talk.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from sparsecore.arrays import Floats
from sparsecore.structure.family import Estimate, Family
from sparsecore.structure.tasks import Batch, PriorDraw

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
        # The parts have one entry for each member of each group. These two matrices add such entries up.
        members, places = family.members, np.arange(len(family.members.items))
        ones = np.ones(len(places))
        self.sum_by_group = csr_array((ones, (members.owner, places)))
        self.sum_by_variable = csr_array((ones, (members.items, places)), (family.tasks.n_variables, len(places)))

    def _swap(self, batch: Batch, scales: Floats, group_vars: Floats, noise: float) -> None:
        """A Metropolis step that offers each task's largest variance to a group that overlaps its holder.

        Gibbs steps alone rarely pass a large value on from the group that first took it.
        """
        family, rng, task, parts = self.family, self.rng, np.arange(len(batch)), scales * group_vars[:, None]
        holder = parts.argmax(axis=0)
        shared = family.members.items[family.members.starts[holder] + rng.integers(family.sizes[holder])]
        rows = family.to_variables  # row i lists the groups of variable i
        pair = np.array([holder, rows.indices[rng.integers(rows.indptr[shared], rows.indptr[shared + 1])]])
        before = batch.solve(family.to_variables @ parts, noise).log_likelihoods
        parts[pair, task] = parts[pair[::-1], task]
        old, new, sizes = scales[pair, task], parts[pair, task] / group_vars[pair], family.sizes[pair]
        after = batch.solve(family.to_variables @ parts, noise).log_likelihoods
        log_ratio = after - before + np.log(sizes[0] / sizes[1])  # the last term is the ratio of the proposals
        log_ratio += (family.tails.log_density(new, sizes) - family.tails.log_density(old, sizes)).sum(axis=0)
        scales[pair, task] = np.where(log_ratio > -rng.standard_exponential(len(task)), new, old)

    def sweep(self, group_vars: Floats, noise: float) -> _Sweep:
        family, members, coef = self.family, self.family.members, []
        expected, observed = np.zeros((2, len(group_vars)))
        noise_observed = noise_expected = 0.0
        for index, batch in enumerate(self.batches):
            if family.overlaps:
                self._swap(batch, self.scales[index], group_vars, noise)
            parts = self.scales[index] * group_vars[:, None]
            variances, widths = family.to_variables @ parts, np.sqrt(parts)[members.owner]
            # A draw from the prior, moved by what the data leave unexplained, is a draw from the posterior.
            standard = self.rng.standard_normal(widths.shape)
            solved = batch.solve(variances, noise, PriorDraw(self.sum_by_variable @ (widths * standard), self.rng))
            assert solved.draw_gradient is not None
            standard += widths * solved.draw_gradient[members.items]
            squares = self.scales[index] * (self.sum_by_group @ standard**2)
            self.scales[index] = family.tails.redraw(self.scales[index], family.sizes, squares, self.rng)
            expected += np.vecdot(parts, family.to_groups @ solved.precision)
            observed += np.vecdot(parts, family.to_groups @ solved.gradient**2)
            noise_observed += solved.noise_observed
            noise_expected += solved.noise_expected
            coef.append(variances * solved.gradient)
        return _Sweep(coef, expected, observed, noise_observed / (noise_expected or 1))


def stochastic_em(
    family: Family, group_vars: Floats, noise: float, rng: np.random.Generator, *, n_sweeps: int
) -> Iterator[Estimate]:
    """The estimate after each sweep. In the second half it is the average of that half so far."""
    chains, velocity, floor = _Chains(family, rng), np.zeros(len(group_vars)), family.floor
    group_vars, noise_velocity = np.maximum(group_vars, floor), 0.0
    kept: list[Floats] = []  # for each sweep, the groups' variances and then the noise's
    coef: list[Floats] = []
    for sweep in range(n_sweeps):
        drawn = chains.sweep(group_vars, noise)
        if sweep == n_sweeps // 2:
            kept = []
        kept.append(np.append(group_vars, noise))
        if sweep > n_sweeps // 2:
            coef = [old + (new - old) / len(kept) for old, new in zip(coef, drawn.coef, strict=True)]
            mean = np.mean(kept, axis=0)
        else:
            coef, mean = drawn.coef, kept[-1]
        converged = sweep == n_sweeps - 1 and _drift(family, np.array(kept)) < _DRIFT_ALLOWED
        yield Estimate(np.where(mean[:-1] > 100 * floor, mean[:-1], 0), float(mean[-1]), coef, converged=converged)

        denominator = np.maximum(family.pooled(drawn.expected + 2 * family.regulariser), 1e-300)
        step = np.log(np.maximum(family.pooled(drawn.observed) / denominator, 1e-3))
        velocity = (_MOMENTUM * velocity + step).clip(-_LONGEST_STEP, _LONGEST_STEP)
        group_vars = np.maximum(group_vars * np.exp(velocity), floor)
        # The noise trades off against weak groups, along a ridge that plain steps would crawl on.
        noise_velocity = np.clip(_MOMENTUM * noise_velocity + np.log(drawn.noise_factor or 1) / 2, -0.1, 0.1)
        noise = family.next_noise(noise, float(np.exp(noise_velocity)))


def _drift(family: Family, kept: Floats) -> float:
    """The share of the signal's variance that moved between the two halves of the averaged sweeps."""
    if len(kept) < 10:
        return np.inf
    early, late = (family.signal_var(half.mean(axis=0)[:-1]) for half in np.array_split(kept, 2))
    unseen = 0.1 * family.signal_var(family.noise_sized_vars(kept[-1, -1])).min()
    return float(np.abs(late - early).sum() / 2 / (late.sum() + unseen))


def average_draws(
    family: Family, group_vars: Floats, noise: float, rng: np.random.Generator, *, n_sweeps: int
) -> list[Floats]:
    """The posterior means with the weights held."""
    chains, burn_in = _Chains(family, rng), n_sweeps // 4
    for _ in range(burn_in):
        chains.sweep(group_vars, noise)
    totals = [np.zeros((family.tasks.n_variables, len(batch))) for batch in chains.batches]
    for _ in range(burn_in, n_sweeps):
        for total, coef in zip(totals, chains.sweep(group_vars, noise).coef, strict=True):
            total += coef
    return [total / (n_sweeps - burn_in) for total in totals]
