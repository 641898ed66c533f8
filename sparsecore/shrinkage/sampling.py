"""The Section 4 quantities by Monte Carlo, for a prior whose factor graph has loops.

A posterior mean is a plain average over the ``Chains``. The other quantities are needed far
out in the tails, which one run would never visit, so the chains run on a ladder of conditions:

- A shrinkage profile needs one variable's prior out to large z. Each rung observes that variable at another y.
- The contours need two variances at extreme values. Each rung pins them at another pair of values.

``reweighting`` pools the rungs into one weighted sample. Every result has a row for each of several independent
replicates, whose spread gives its standard error.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import logit

from sparsecore.arrays import Callback, Floats
from sparsecore.groups import Incidence
from sparsecore.groups.matching import covering
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.variances.grid import WINDOW, log_jacobian
from sparsecore.priors.variances.logspace import log_matmul, log_sum_exp
from sparsecore.shrinkage.chains import chains_for
from sparsecore.shrinkage.chains.base import Chains, Ladder
from sparsecore.shrinkage.marginal import Estimate, GaussianMarginal
from sparsecore.shrinkage.quadrature import Quadrature
from sparsecore.shrinkage.reweighting import pooled_log_weights

# Chains are dealt to replicates in turn, so each holds only high starts or only low ones.
REPLICATES = 8
QUICK, FOR_PICTURES, FULL = 1, 7, 25
_BURN_IN, _SWEEPS = 14, 16
_Y_RUNGS = np.array([0, 1.5, 2.5, 3.5, 5, 7, 10, 14, 20, 28, 37, 47, 58, 70, 84, 100, 300, 1000])
_KAPPA_RUNGS = np.array([0.012, 0.025, 0.06, 0.15, 0.45, 0.85, 0.985])
_MOST_RUNGS = 11
_TARGET_ERROR = 0.0025


class _WeightedStates(NamedTuple):
    states: Floats  # a column per sample
    log_weights: Floats


@dataclass(frozen=True, eq=False)
class Sampler:
    """``effort`` multiplies the number of samples. ``tick`` is called after each sweep; raise from it to stop."""

    prior: ContinuousPrior
    incidence: Incidence
    rng: np.random.Generator
    effort: int = FULL
    tick: Callback = lambda: None
    rounds: int = 1
    also_at: tuple[float, ...] = ()  # values of κ that get pinned chains of their own
    _pinned_runs: dict[tuple[int, ...], tuple[Chains, list[_WeightedStates]]] = field(default_factory=dict)
    # The contours of E[κ3] work out the joint density on the way.
    _joints: dict[tuple[object, ...], Floats] = field(default_factory=dict)

    def estimate(self, compute: Callable[[Sampler], Floats]) -> Estimate:
        """Runs are repeated, up to ``rounds`` of them, until the standard error is small."""
        runs = [compute(self)]
        while len(runs) < self.rounds and Estimate.of(np.mean(runs, axis=0)).error.max() > _TARGET_ERROR:
            self._pinned_runs.clear()
            self._joints.clear()
            runs.append(compute(self))
        return Estimate.of(np.mean(runs, axis=0))

    def _unset(self, n_rungs: int) -> Floats:
        """A table of observations or pins, with none set yet."""
        return np.full((n_rungs, self.incidence.n_variables), np.nan)

    def _run(self, y: Floats, pins: Floats, n_chains: int) -> tuple[Chains, Iterator[int]]:
        """Burnt-in chains and an iterator over their sweeps. More effort buys both more and longer chains."""
        wider = 0.5 if chains_for(self.prior).mixes_slowly else np.sqrt(self.effort)
        per_rung = REPLICATES * max(1, round(n_chains * wider / (REPLICATES * len(y))))
        longer = max(1.0, self.effort * n_chains / (per_rung * len(y)) / chains_for(self.prior).passes_per_sweep)
        chains = chains_for(self.prior)(self.prior, Ladder(self.incidence, y, pins, per_rung, self.rng))

        def sweeps(count: float) -> Iterator[int]:
            for done in range(1, round(count) + 1):
                chains.sweep()
                self.tick()
                yield done

        for _ in sweeps(_BURN_IN * longer):
            pass
        return chains, sweeps(_SWEEPS * longer)

    def shrinkage(self, y: Floats) -> Floats:
        """y_i E[κ_i | y] for each row of y. Each row is a rung, and eight run at a time."""
        return np.concatenate([self._shrinkage(rows) for rows in np.array_split(y, -(-len(y) // 8))], axis=1)

    def _shrinkage(self, y: Floats) -> Floats:
        chains, _ = self._run(y, self._unset(len(y)), 200 * len(y))
        totals = np.zeros((y.shape[1], len(chains.rung)))
        for done in range(1, 100 * self.effort + 1):
            chains.sweep()
            self.tick()
            totals += [chains.mean_kappa(i) for i in range(y.shape[1])]
            if done % 50 == 0:
                replicates = totals.reshape(y.shape[1], len(y), -1, REPLICATES).mean(axis=2).T * y / done
                if done >= 100 and Estimate.of(replicates).error.max() < _TARGET_ERROR:
                    break
        return replicates

    def marginal(self, variable: int, held: Floats, reach: float, *, alone: bool = False) -> GaussianMarginal:
        """Chains at a ladder of y reach the far tail, and are pooled. ``alone`` adds rungs with no y."""
        ladder = np.append(_Y_RUNGS[: _Y_RUNGS.searchsorted(reach) + 1], np.full(3 if alone else 0, np.nan))
        y = np.tile(held, (len(ladder), 1))
        y[:, variable] = ladder
        chains, sweeps = self._run(y, self._unset(len(y)), 500)
        log_tilts = chains.bin_average(chains.grid.log_likelihood(np.nan_to_num(ladder)))
        log_tilts[np.isnan(ladder)] = 0
        n_bins = log_tilts.shape[1]
        counts = np.zeros((REPLICATES, len(ladder), n_bins))
        row = (np.arange(len(chains.rung)) % REPLICATES * len(ladder) + chains.rung) * n_bins
        for _ in sweeps:
            for _ in range(3):
                chains.update(variable)
                np.add.at(counts.reshape(-1), row + chains.bins(chains.state, variable), 1)

        log_mass = np.full((REPLICATES, n_bins), -np.inf)
        for replicate, each in zip(log_mass, counts, strict=True):
            seen = each.any(axis=0)
            replicate[seen] = pooled_log_weights(log_tilts[:, seen], each[:, seen])
        return _from_bins(chains, log_mass)

    @property
    def _widest_gap(self) -> float:
        return 2.5 / np.sqrt(2 * max(self.prior.stiffness, 1e-9))

    def _pins(self) -> Floats:
        """The values of log z to pin at. A stiff prior needs close ones, or their samples would not overlap."""
        z = list(np.exp(-logit(_KAPPA_RUNGS[::-1])))
        widest_gap = self._widest_gap
        while len(z) < _MOST_RUNGS and len(wide := np.flatnonzero(np.diff(z) > widest_gap)):
            z.insert(wide[0] + 1, z[wide[0]] + min(widest_gap * 0.99, (z[wide[0] + 1] - z[wide[0]]) / 2))
        return np.union1d(np.log(z), -logit(self.also_at))

    def _pinned_samples(self, pair: tuple[int, ...]) -> tuple[Chains, list[_WeightedStates]]:
        """For each replicate, weighted states of everything else, from chains with two variances pinned."""
        if pair not in self._pinned_runs:
            ladder = self._pins()
            pins = self._unset(len(ladder) ** 2)
            pins[:, pair[0]], pins[:, pair[1]] = np.repeat(ladder, len(ladder)), np.tile(ladder, len(ladder))
            chains, sweeps = self._run(self._unset(len(pins)), pins, 600)
            kept = np.stack([chains.state.copy() for done in sweeps if done % 2 == 0], axis=1)
            runs = []
            for replicate in range(REPLICATES):
                states = kept[:, :, replicate::REPLICATES].reshape(len(kept), -1)
                rung = np.tile(chains.rung[replicate::REPLICATES], kept.shape[1])
                log_tilts = np.zeros((len(ladder), len(ladder), len(rung)))
                # A rung's tilt is the part of the prior that its pins take part in.
                for density in chains.pinned(states, pair[0], pair[1], ladder, ladder):
                    a, b = np.nonzero(density.both > -np.inf)
                    log_tilts[a, b] = density.first[a] + density.second[b] + density.both[a, b, None]
                counts = (rung == np.arange(len(pins))[:, None]).astype(float)
                runs.append(_WeightedStates(states, pooled_log_weights(log_tilts.reshape(len(pins), -1), counts)))
                self.tick()
            self._pinned_runs[pair] = chains, runs
        return self._pinned_runs[pair]

    def _log_sums(self, pair: tuple[int, ...], pins1: Floats, pins2: Floats, third: int | None = None) -> Floats:
        """The unnormalised log density of the pair at each two pins, as (replicate, weighting, pin, pin).

        The first weighting is plain. If a third variable is given, a second is weighted by its κ.
        """
        chains, runs = self._pinned_samples(pair)
        log_kappa = chains.bin_average(chains.grid.log_kappa)
        sums = np.zeros((REPLICATES, 1 if third is None else 2, len(pins1), len(pins2)))
        for out, run in zip(sums, runs, strict=True):
            weightings = [run.log_weights]
            if third is not None:
                weightings.append(run.log_weights + log_kappa[chains.bins(run.states, third)])
            for density in chains.pinned(run.states, pair[0], pair[1], pins1, pins2):
                columns = (density.both > -np.inf).any(axis=0)
                both = density.both[:, columns]
                summed = log_matmul(np.array(weightings)[:, None] + density.first, density.second[columns].T) + both
                out[..., columns] = np.where(both > -np.inf, summed, out[..., columns])
            self.tick()
        return sums

    def explain_away(self, kappa1: Floats, kappa2: Floats, variables: tuple[int, ...]) -> Floats:
        """E[κ3 | κ1, κ2], as (replicate, κ1, κ2)."""
        sums = self._log_sums(variables[:2], -logit(kappa1), -logit(kappa2), variables[2])
        self._joints[kappa1.tobytes(), kappa2.tobytes(), *variables[:2]] = sums[:, 0]
        return np.exp(sums[:, 1] - sums[:, 0])

    def joint_log_density(
        self, kappa1: Floats, kappa2: Floats, variables: tuple[int, ...], window: tuple[float, float] | None
    ) -> Floats:
        """The log density of (κ1, κ2), normalised on ``window`` if one is given."""
        if pair := self.prior.marginal_of_pair(self.incidence, variables):
            exact = Quadrature(pair, covering(pair.structure).incidence).joint_log_density(kappa1, kappa2, (0, 1), None)
            return np.tile(exact, (REPLICATES, 1, 1))
        joint = self._joints.get((kappa1.tobytes(), kappa2.tobytes(), *variables))
        if joint is None:
            joint = self._log_sums(variables, -logit(kappa1), -logit(kappa2))[:, 0]
        high, low = -logit(window or WINDOW)
        if window is None:
            # Any range will do, so it stops where the rungs no longer overlap, and their weights cannot be trusted.
            pins = self._pins()
            high = min([high, *pins[:-1][np.diff(np.exp(pins)) > self._widest_gap]])
        # The normaliser is the integral over the window, divided by the share of the prior that lies in it.
        # The Gauss–Legendre rule on each axis is different, so that no node lies on the kink where the two are equal.
        (nodes1, weights1), (nodes2, weights2) = leggauss(48), leggauss(47)
        inside = self._log_sums(variables, *((high + low + (high - low) * each) / 2 for each in (nodes1, nodes2)))[:, 0]
        cells = np.log(np.outer(weights1, weights2) * ((high - low) / 2) ** 2)
        total = log_sum_exp((inside + cells).reshape(REPLICATES, -1))
        if window is None:
            total -= np.log(self._share_within(variables, low, high))
        return joint - total[:, None, None] - log_jacobian(kappa1)[:, None] - log_jacobian(kappa2)

    def _share_within(self, variables: tuple[int, ...], low: float, high: float) -> Floats:
        """Each replicate's estimate of the probability that both log variances lie in this range."""
        chains, sweeps = self._run(self._unset(1), self._unset(1), 500)
        inside = np.exp(chains.bin_average(np.maximum(chains.grid.log_share_within(low, high), -700)))
        shares = [np.prod([inside[chains.bins(chains.state, i)] for i in variables], axis=0) for _ in sweeps]
        return np.maximum(np.reshape(shares, (-1, REPLICATES)).mean(axis=0), 1 / np.size(shares))

    def conditional_density(self, kappa1: float, kappa2: float, kappa3: Floats, variables: tuple[int, ...]) -> Floats:
        """The density of κ3 given κ1 and κ2, from chains pinned at just those values."""
        pins, third = self._unset(1), variables[2]
        pins[0, variables[:2]] = -logit([kappa1, kappa2])
        chains, sweeps = self._run(self._unset(1), pins, 400)
        counts = np.zeros(len(chains.bin_average(chains.grid.log_kappa)))
        for _ in sweeps:
            for _ in range(8):
                chains.update(third)
                np.add.at(counts, chains.bins(chains.state, third), 1)
        density = _from_bins(chains, np.log(np.maximum(counts, 1e-300))[None]).kappa_density(kappa3)
        assert density is not None
        return density

    def draw_log_variances(self, size: int) -> Floats:
        """A row per draw, each from a chain of its own."""
        # A run has only half the chains asked for if the prior mixes slowly, and rounds to whole replicates.
        n_chains = (2 if chains_for(self.prior).mixes_slowly else 1) * (size + REPLICATES)
        chains, sweeps = self._run(self._unset(1), self._unset(1), n_chains)
        for _ in sweeps:
            pass
        return chains.log_variances()[:, :size].T


def _from_bins(chains: Chains, log_mass: Floats) -> GaussianMarginal:
    is_histogram = log_mass.shape[-1] == len(chains.grid.z)
    return GaussianMarginal(chains.grid.z, chains.mass_on_grid(log_mass), chains.grid, is_histogram)
