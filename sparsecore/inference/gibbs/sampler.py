"""Run several chains until the probabilities they watch are precise, or the work allowed is spent."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from sparsecore.arrays import Floats, Seed
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.gibbs.diagnostics import Mixing, mixing
from sparsecore.inference.regression import Regression

N_CHAINS = 4
TARGET_ERROR = 0.015
TRUSTED_ERROR, TRUSTED_R_HAT = 0.04, 1.1
# Work is counted in operations rather than seconds, so that a seed gives the same answer on any machine.
WORK = 1.7e11
_FEWEST_RECORDS, _MOST_RECORDS, _RECORDS_AT_ONCE = 160, 320, 16
_BURN_IN_SHARE = 0.2


class Walk:
    """One chain. Its records are the mean over each stretch of sweeps, and a draw at the end of each."""

    n_watched: int  # the on/off states by which convergence is judged

    def __init__(self) -> None:
        self.means: list[Floats] = []
        self.draws: list[Floats] = []
        self.work = 0.0

    def advance(self, n_sweeps: int) -> tuple[Floats, Floats]:
        """Totals of the watched states, β, the two log scales and any rates; and a draw that begins with β."""
        raise NotImplementedError

    def extend(self, stretch: int) -> None:
        for _ in range(_RECORDS_AT_ONCE):
            totals, draw = self.advance(stretch)
            self.means.append((totals / stretch).astype(np.float32))
            self.draws.append(draw.astype(np.float32))

    def halve(self) -> None:
        self.means = [(one + other) / 2 for one, other in zip(self.means[::2], self.means[1::2], strict=True)]
        self.draws = self.draws[1::2]


@dataclass(frozen=True, eq=False)
class Pooled:
    """All the chains' records after burn-in."""

    watched: Floats
    means: Floats
    draws: Floats
    agreement: Mixing
    n_sweeps: int
    converged: bool

    def of_coefficients(self, problem: Regression) -> dict[str, Any]:
        """The fields that every sampled posterior has."""
        n_variables = problem.data.X.shape[1]
        mean, draws = self.means[:n_variables], self.draws[:, :n_variables]
        covariance = Covariance(np.zeros(n_variables), (draws - mean.astype(np.float32)) / len(draws) ** 0.5)
        slab, noise = np.exp(self.means[n_variables:][:2]).tolist()
        return {
            "mean": mean,
            "variance": covariance.variances,
            "covariance": covariance,
            "slab_var": slab if problem.slab_var is None else problem.slab_var,
            "noise_var": noise if problem.noise_var is None else problem.noise_var,
            "n_iter": self.n_sweeps,
            "residual": self.agreement.error,
            "converged": self.converged,
            "draws": draws,
            "r_hat": self.agreement.r_hat,
            "ess": self.agreement.ess,
        }


def run_chains(start: Callable[[np.random.Generator], Walk], random_state: Seed, effort: float) -> Iterator[Pooled]:
    walks = [start(rng) for rng in np.random.default_rng(random_state).spawn(N_CHAINS)]
    stretch, n_watched, finished = 2, walks[0].n_watched, False
    libraries = ThreadpoolController()
    while not finished:
        with libraries.limit(limits=1), ThreadPoolExecutor(N_CHAINS) as pool:
            list(pool.map(Walk.extend, walks, [stretch] * N_CHAINS))
        n_records = len(walks[0].means)
        first = int(_BURN_IN_SHARE * n_records)
        means, draws = (np.array([getattr(each, name)[first:] for each in walks]) for name in ("means", "draws"))
        agreement = mixing(means[..., :n_watched], stretch * (n_records - first))
        enough = n_records >= _FEWEST_RECORDS
        spent = sum(each.work for each in walks) / (WORK * effort)
        trusted = enough and agreement.error < TRUSTED_ERROR and agreement.r_hat < TRUSTED_R_HAT
        finished = (trusted and agreement.error < TARGET_ERROR / effort**0.5) or spent > (1 if enough else 3)
        watched, rest = np.split(means.mean(axis=(0, 1), dtype=float), [n_watched])
        draws = draws.reshape(-1, draws.shape[-1])
        yield Pooled(watched, rest, draws, agreement, stretch * n_records, finished and trusted)
        if n_records == _MOST_RECORDS:
            stretch *= 2
            for each in walks:
                each.halve()
