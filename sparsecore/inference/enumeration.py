"""The exact posterior of a small problem, by summing over every state that the prior allows.

On a support S the model is ridge regression. With P = X_SᵀX_S / σ² + diag(1 / slab) and b = X_Sᵀy / σ², the posterior
is N(P⁻¹b, P⁻¹), and the log Bayes factor against the empty support is ½ (bᵀP⁻¹b − log det P − Σ log slab).
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.inference.elimination import eliminate
from sparsecore.inference.gaussian import Covariance, LinearData
from sparsecore.inference.posterior import Posterior, log_bayes_factor
from sparsecore.inference.support import SupportModel
from sparsecore.priors.binary import CERTAIN
from sparsecore.priors.factors import FactorGraph

MAX_STATES = 2**22
MAX_SUPPORTS = 2**18
MAX_VARIABLES = 500
_MAX_CELLS = 2**28
_MAX_OPERATIONS = 2e10


class TooLarge(ValueError):
    def __str__(self) -> str:
        return (
            "The problem is too large to enumerate: that takes up to 18 variables, or up to about 14 groups "
            "with p_within=1; choose the method ep."
        )


def allowed_states(graph: FactorGraph, most: int = MAX_STATES, always_on: Indices | None = None) -> tuple[Mask, Floats]:
    """Every joint state of the nodes with non-zero weight, and its unnormalised log weight.

    States are pruned factor by factor, so a node that others determine costs nothing.
    """
    n_nodes = len(graph.bias)
    placed = np.isin(np.arange(n_nodes), [] if always_on is None else always_on)
    states, log_weight = placed[None].copy(), np.zeros(1)

    def place(nodes: Indices) -> None:
        nonlocal states, log_weight
        new = nodes[~placed[nodes]]
        if len(states) * 2 ** len(new) > min(most, _MAX_CELLS // n_nodes):
            raise TooLarge
        for node in new:
            states = np.vstack([states, states])
            states[len(log_weight) :, node] = True
            log_weight = np.concatenate([log_weight, log_weight + graph.bias[node]])
        placed[new] = True

    for family in graph.families:
        for index, (inputs, target) in enumerate(zip(family.inputs, family.targets, strict=True)):
            place(np.append(inputs, target))
            log_weight = log_weight + family.log_potential(index, states[:, inputs].sum(axis=1), states[:, target])
            possible = np.isfinite(log_weight)
            states, log_weight = states[possible], log_weight[possible]
    place(np.arange(n_nodes))
    return states, log_weight


def distinct_rows(table: Floats) -> tuple[Floats, Indices]:
    """And which of them each row is. Comparing rows as bytes is far quicker than ``np.unique`` along an axis."""
    packed = np.ascontiguousarray(np.packbits(table, axis=1) if table.dtype == bool else table)
    _, first, which = np.unique(packed.view(f"V{packed[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    return table[first], which


def exact_posterior(data: LinearData, model: SupportModel, slab_var: float | Floats, noise_var: float) -> Posterior:
    graph = model.graph
    if graph.n_variables > MAX_VARIABLES:
        raise TooLarge
    if independent := _orthogonal_posterior(data, model, slab_var, noise_var):
        return independent
    states, log_prior = allowed_states(graph)
    supports, which = distinct_rows(states[:, graph.variables])
    if len(supports) > MAX_SUPPORTS or (supports.sum(axis=1) ** 3.0).sum() > _MAX_OPERATIONS:
        raise TooLarge

    slab = np.broadcast_to(slab_var, graph.n_variables)
    log_bayes = np.zeros(len(supports))
    for fits in _ridge_fits(data, supports, slab, noise_var):
        log_bayes[fits.rows] = fits.log_bayes
    weights = softmax(log_prior + log_bayes[which])
    marginals = np.minimum([weights[on].sum() for on in states.T], 1.0)

    support_weights = np.bincount(which, weights)
    matter = support_weights > 1e-16
    mean, second = np.zeros(len(slab)), np.zeros((len(slab), len(slab)))
    for fits in _ridge_fits(data, supports[matter], slab, noise_var):
        weight = support_weights[matter][fits.rows, None]
        np.add.at(mean, fits.columns, weight * fits.means)
        moments = fits.covariances + fits.means[:, :, None] * fits.means[:, None, :]
        np.add.at(second, (fits.columns[:, :, None], fits.columns[:, None, :]), weight[:, :, None] * moments)
    return from_moments(mean, second - np.outer(mean, mean), marginals, model, slab_var=slab_var, noise_var=noise_var)


def from_moments(mean: Floats, covariance: Floats, marginals: Floats, model: SupportModel, **rest: Any) -> Posterior:
    """``marginals`` has every node's probability, and ``rest`` the posterior's other fields."""
    # The columns may be in very different units, and the axes of a correlation matrix are found more precisely.
    sd = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
    spread, axes = np.linalg.eigh(np.clip(covariance / sd / sd[:, None], -1, 1))
    factored = Covariance(np.zeros(len(mean)), (axes * np.sqrt(np.maximum(spread, 0))).T * sd)
    return Posterior(
        mean=mean,
        variance=factored.variances,
        covariance=factored,
        inclusion=marginals[model.graph.variables],
        group_inclusion=marginals[model.graph.groups],
        model=model,
        **rest,
    )


def _orthogonal_posterior(
    data: LinearData, model: SupportModel, slab_var: float | Floats, noise_var: float
) -> Posterior | None:
    """Orthogonal columns give each variable its own Bayes factor, so elimination reaches far larger problems."""
    graph, power = model.graph, data.gram.diagonal()
    if (np.abs(data.gram - np.diag(power)) > 1e-10 * np.sqrt(np.outer(power, power))).any():
        return None
    shift = data.y @ data.X / noise_var
    log_bayes = log_bayes_factor(power / noise_var, shift, slab_var)
    if (whole := eliminate(graph, log_bayes)) is None:
        return None
    marginals, var_if_on = whole.marginals, slab_var / (1 + slab_var * power / noise_var)
    inclusion, mean_if_on = marginals[graph.variables], shift * var_if_on
    both_on = np.zeros_like(data.gram)
    for i, certain in enumerate(CERTAIN * np.eye(len(power))):
        given = eliminate(graph, log_bayes + certain)
        assert given
        both_on[i] = inclusion[i] * given.marginals[graph.variables]
    covariance = (both_on - np.outer(inclusion, inclusion)) * np.outer(mean_if_on, mean_if_on)
    covariance += np.diag(inclusion * var_if_on)
    return from_moments(inclusion * mean_if_on, covariance, marginals, model, slab_var=slab_var, noise_var=noise_var)


class _RidgeFits(NamedTuple):
    """A batch of supports of one size."""

    rows: Indices
    columns: Indices
    means: Floats
    covariances: Floats
    log_bayes: Floats


def _ridge_fits(data: LinearData, supports: Mask, slab: Floats, noise_var: float) -> Iterator[_RidgeFits]:
    shift = data.y @ data.X / noise_var
    sizes = supports.sum(axis=1)
    for size in np.unique(sizes[sizes > 0]):
        same_size = np.flatnonzero(sizes == size)
        for rows in np.array_split(same_size, 1 + len(same_size) * size**2 // 2**21):
            columns = np.nonzero(supports[rows])[1].reshape(-1, size)
            precision = data.gram[columns[:, :, None], columns[:, None, :]] / noise_var
            precision += np.eye(size) / slab[columns][:, None, :]
            covariances = np.linalg.inv(precision)
            means = np.einsum("sij,sj->si", covariances, shift[columns])
            volume = np.linalg.slogdet(precision)[1] + np.log(slab[columns]).sum(axis=1)
            yield _RidgeFits(rows, columns, means, covariances, 0.5 * ((means * shift[columns]).sum(axis=1) - volume))
