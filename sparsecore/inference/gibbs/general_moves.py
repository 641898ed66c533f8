"""Metropolis moves in NumPy, for a prior whose groups have any potential. Much slower than the compiled ones.

The log variances of a block B take one step together, with β_B integrated out given the other coefficients. With r
the residual of those others, V_B the prior variances and L Lᵀ = X_BᵀX_B / noise + V_B⁻¹, the log marginal likelihood
is ½ ‖L⁻¹X_Bᵀr / noise‖² − log det L − ½ log det V_B. Then β_B is redrawn from its Gaussian conditional.
"""

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Incidence
from sparsecore.inference.gibbs.linear_model import Data, Gaussian
from sparsecore.inference.gibbs.metropolis import accepts, random_step
from sparsecore.inference.gibbs.variance_state import VarianceState
from sparsecore.priors.variances.terms import Terms


class Block(NamedTuple):
    variables: Indices
    groups: list[Indices]  # the members of each group that holds any of them


def blocks_of(incidence: Incidence) -> list[Block]:
    """Each variable by itself, and then each larger group."""
    members = incidence.members
    return [
        Block(block, [members[g] for g in np.unique(members.owner[np.isin(members.items, block)])])
        for block in [*incidence.covered[:, None], *(group for group in members if len(group) > 1)]
    ]


def move_block(
    terms: Terms,
    limits: tuple[float, float],
    data: Data,
    gaussian: Gaussian,
    state: VarianceState,
    block: Block,
    rng: np.random.Generator,
) -> None:
    """``limits`` are the lowest and the highest log variance."""
    variables, (slab, noise) = block.variables, gaussian.scales
    columns = data.columns[variables]
    residual = state.residual + gaussian.beta[variables] @ columns
    precision, shift = columns @ columns.T / noise, columns @ residual / noise

    def conditional(log_z: Floats) -> tuple[float, Floats]:
        """The log posterior of all these log variances, and the block's L⁻¹."""
        assert terms.own
        assert terms.group
        variances = slab * data.slab_factor[variables] * np.exp(log_z[variables])
        inverse = np.linalg.inv(np.linalg.cholesky(precision + np.diag(1 / variances)))
        log_prior = terms.own(log_z[variables]).sum()
        log_prior += sum(terms.group(log_z[members], len(members)) for members in block.groups)
        misfit_fall = np.sum((inverse @ shift) ** 2)
        return log_prior + 0.5 * (misfit_fall + np.log(inverse.diagonal() ** 2 / variances).sum()), inverse

    current, inverse = conditional(state.own)
    moved = state.own.copy()
    moved[variables] += random_step(rng)
    if limits[0] <= moved[variables].min() and moved[variables].max() <= limits[1]:
        proposed, moved_inverse = conditional(moved)
        if accepts(proposed - current, rng):
            state.own[:], inverse = moved, moved_inverse
    gaussian.beta[variables] = (inverse @ shift + rng.standard_normal(len(variables))) @ inverse
    state.residual[:] = residual - gaussian.beta[variables] @ columns
