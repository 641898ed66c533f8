"""Recovery problems with a known answer: y = Xβ + noise, with Gaussian X (eq. 18)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats, Indices, Seed
from sparsecore.groups import Groups

# §5.1: ten groups of ten, each sharing two variables with the next.
CHAIN = Groups([range(start, start + 10) for start in range(0, 73, 8)], 82)


@dataclass(frozen=True, eq=False)
class Problem:
    groups: Groups
    picked: Indices  # the groups whose union is the support
    coef: Floats
    X: Floats
    y: Floats
    noise_sd: float

    def error(self, estimate: Floats) -> float:
        """The paper's recovery error, ‖estimate − β‖ / ‖β‖."""
        return float(np.linalg.norm(estimate - self.coef) / np.linalg.norm(self.coef))


def chain_problem(random_state: Seed, n_rows: int = 50) -> Problem:
    """§5.1: the support is the fourth and fifth groups."""
    return _measured(CHAIN, np.array([3, 4]), n_rows, 1.0, np.random.default_rng(random_state))


def network_problem(
    edges: Groups,
    random_state: Seed,
    *,
    support: float = 0.25,
    measurements: float = 0.5,
    noise_sd: float = 1.0,
) -> Problem:
    """§5.3: pick edges at random until they touch a fraction ``support`` of the nodes."""
    assert edges.n_features
    rng = np.random.default_rng(random_state)
    picked: list[int] = []
    touched: set[int] = set()
    for edge in rng.permutation(len(edges)).tolist():
        picked.append(edge)
        touched.update(edges[edge])
        if len(touched) >= int(support * edges.n_features):
            break
    return _measured(edges, np.array(picked), max(2, int(measurements * edges.n_features)), noise_sd, rng)


def _measured(groups: Groups, picked: Indices, n_rows: int, noise_sd: float, rng: np.random.Generator) -> Problem:
    assert groups.n_features
    # Separate streams, so that changing one control leaves the rest of the draw as it was.
    signal, design, noise = rng.spawn(3)
    on = np.isin(np.arange(groups.n_features), np.concatenate([groups[g] for g in picked.tolist()]))
    coef = np.where(on, signal.standard_normal(len(on)), 0.0)
    X = design.standard_normal((n_rows, len(on)))
    return Problem(groups, picked, coef, X, X @ coef + noise_sd * noise.standard_normal(n_rows), noise_sd)
