"""Whether chains of on/off states agree, from their means over equal stretches of sweeps.

R-hat compares the variance of a state over all the chains with its variance within half chains (Gelman and Rubin,
1992). A state that is on with probability p has the variance p (1 − p), so both follow from the means. The Monte
Carlo error comes from the means of long blocks, and the effective sample size is p (1 − p) over its square.
"""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats

_BLOCKS = 6
# R-hat and the effective sample size are meaningless for a state that hardly ever changes.
_SETTLED = 0.05


@dataclass(frozen=True)
class Mixing:
    """The worst figures over all the nodes."""

    r_hat: float
    ess: float
    error: float  # the Monte Carlo standard error of a probability


def mixing(means: Floats, n_sweeps: int) -> Mixing:
    """``means`` is (chains, stretches, nodes), covering ``n_sweeps`` sweeps of each chain."""
    blocks = np.stack([part.mean(axis=1, dtype=float) for part in np.array_split(means, _BLOCKS, axis=1)], axis=1)
    halves = blocks.reshape(2 * len(means), _BLOCKS // 2, -1).mean(axis=1)
    overall = halves.mean(axis=0)
    # Whole chains can disagree while the blocks within each agree, so the larger estimate counts.
    by_block = blocks.var(axis=(0, 1), ddof=1) / (_BLOCKS * len(means))
    squared_error = np.maximum(by_block, halves.var(axis=0) / len(halves))
    unsettled = np.abs(overall - 0.5) < 0.5 - _SETTLED
    total, within = (overall * (1 - overall))[unsettled], (halves * (1 - halves)).mean(axis=0)[unsettled]
    return Mixing(
        r_hat=float(np.sqrt(total / np.maximum(within, 1e-12)).max(initial=1.0)),
        ess=float((total / np.maximum(squared_error[unsettled], 1e-300)).min(initial=n_sweeps * len(means))),
        error=float(np.sqrt(squared_error.max())),
    )
