"""What every study takes and gives."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsecore.experiments.tuning import EXTRA_SEEDS
from sparsecore.reproduce.inputs import Inputs
from sparsecore.reproduce.jobs import Runner


@dataclass(frozen=True)
class Plan:
    run: Runner
    n_runs: int
    first_seed: int = 0

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.n_runs)

    @property
    def extra_seeds(self) -> range:
        """Ten, or as many as the scored runs if those are fewer, so that a short run is short."""
        first = EXTRA_SEEDS.start + self.first_seed
        return range(first, first + min(len(EXTRA_SEEDS), self.n_runs))


@dataclass(frozen=True, eq=False)
class Outcome:
    """``tables`` are keyed by what follows the study's name in their files; "" is the main one."""

    tables: dict[str, pd.DataFrame]
    tuned: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    measure: str
    n_runs: int
    perform: Callable[[Plan, dict[str, Any]], Outcome]
    protocol: str
    load: Callable[[Inputs], dict[str, Any]] = lambda _: {}


def digest(values: ArrayLike) -> str:
    """Tells one input from another, in the manifest and in the keys of jobs."""
    return hashlib.sha256(np.asarray(values, dtype=float).tobytes()).hexdigest()[:16]
