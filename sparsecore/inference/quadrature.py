"""The posterior of a small regression with its hyperparameters integrated out. It needs no sampler and no compiler.

Every state that the prior allows is listed. The rates enter only its prior weight, and the two variances only its
likelihood, so each is summed over a grid of its own.

Let a support's Gram matrix have the eigenvalues λ, along whose axes Xᵀy is c, and let r be the ratio of the slab to the
noise σ². The log likelihood is −½ [n log σ² + Σ log(1 + rλ) + (‖y‖² − Σ r c² / (1 + rλ)) / σ²]. So one decomposition
serves the whole grid. A column that is always in has so wide a prior that it is simply projected out.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, logit, softmax

from sparsecore.arrays import Floats, Indices, Mask, Seed
from sparsecore.inference import hyperpriors
from sparsecore.inference.enumeration import TooLarge, allowed_states, distinct_rows, from_moments
from sparsecore.inference.posterior import N_CHAINS, Posterior
from sparsecore.inference.rate_terms import RateTerms
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SINGLETON_RATE, SupportModel
from sparsecore.priors.binary import NOISE_VAR, SLAB_VAR
from sparsecore.priors.factors import CountFactors, Gates
from sparsecore.priors.set_cover import CoverPrior

N_DRAWS = 2000
# The number of supports times the square of the number of variables. Twelve free variables are within the first.
QUICK, PATIENT = 2**20, 2**23
_SCALE_NODES, _NEGLIGIBLE = 32, 1e-5
# A rate's log-odds are 3 sinh t, so the nodes are close where a posterior can be narrow, and reach far into the tails.
_RATE_STEP = 0.27
_RATE_NODES = np.arange(-14, 8) * _RATE_STEP
_WIDE_ENOUGH = 100  # times the variance that the data leave to a column that is always in


class _Spectra(NamedTuple):
    """A row for each support. A variable that is off is a column of zeros, so that all have one shape."""

    values: Floats
    axes: Floats  # (support, variable, axis), in the units of the coefficients
    along: Floats
    misfit: float  # with nothing on
    n_free: int


class _Scales(NamedTuple):
    """The likelihood times the variances' prior, on a grid whose rows share a ratio."""

    log_ratio: Floats  # (rows, 1)
    log_noise: Floats  # it broadcasts to (rows, columns)
    shares: Floats  # (support, rows, columns), summing to 1 for each support
    log_evidence: Floats


class _Rates(NamedTuple):
    """The grid of the prior's own rates. States with the same counts are one kind."""

    names: list[str]
    nodes: Floats  # (node, rate), as t
    kind: Indices  # of each state
    shares: Floats  # (kind, node), summing to 1 for each kind
    log_change: Floats  # in each state's weight


def integrated_posterior(problem: Regression, model: SupportModel, random_state: Seed, budget: int) -> Posterior | None:
    """None if the problem is past the budget, or has no closed form. Only the draws depend on the seed."""
    if not _has_closed_form(problem, model, budget):
        return None
    try:
        states, log_prior = allowed_states(model.graph, budget // 8, model.always_on)
    except TooLarge:
        return None
    supports, support_of = distinct_rows(states[:, model.graph.variables][:, problem.optional])
    if supports.size * supports.shape[1] > budget:
        return None

    rates = _summed_rates(model, states, log_prior)
    log_weight = log_prior + rates.log_change
    spectra = _spectra(problem, supports)
    scales = _summed_scales(problem, spectra, np.bincount(support_of, softmax(log_weight)))
    weights = softmax(log_weight := log_weight + scales.log_evidence[support_of])
    if SINGLETON_RATE in model.free:
        weights, a, b = _with_singleton_rate(model, states, log_weight)

    rng = np.random.default_rng(random_state)
    drawn, learned, traces = rng.choice(len(states), N_DRAWS, p=weights), {}, {}
    node_weights = np.bincount(rates.kind, weights) @ rates.shares
    nodes = rates.nodes[_draw_columns(rates.shares, rates.kind[drawn], rng)]
    nodes = nodes + _RATE_STEP * rng.uniform(-0.5, 0.5, nodes.shape)
    for at, name in enumerate(rates.names):
        value = hyperpriors.of_rate(model, name).value
        learned[name] = float(node_weights @ value(_log_odds(rates.nodes[:, at])))
        traces[name] = value(_log_odds(nodes[:, at]))
    if SINGLETON_RATE in model.free:
        learned[SINGLETON_RATE], traces[SINGLETON_RATE] = float(weights @ (a / (a + b))), rng.beta(a[drawn], b[drawn])
    support_weights = np.bincount(support_of, weights)
    draws, slab, noise = _draw_coefficients(problem, spectra, scales, support_of[drawn], rng)
    variances = {SLAB_VAR.name: slab, NOISE_VAR.name: noise}
    traces |= {name: variances[name] for name in hyperpriors.of_scales(problem.slab_prior, problem)}
    traces["size"] = supports[support_of[drawn]].sum(axis=1).astype(float)
    on_grid = np.tensordot(support_weights, scales.shares, 1)
    log_noise, log_ratio = (float(np.sum(on_grid * each)) for each in (scales.log_noise, scales.log_ratio))
    return from_moments(
        *_moments(problem, spectra, scales, support_weights),
        np.minimum(weights @ states, 1.0),
        model=model.with_values(learned),
        slab_var=float(np.exp(log_ratio + log_noise)) if problem.slab_var is None else problem.slab_var,
        noise_var=problem.noise_var or float(np.exp(log_noise)),
        draws=draws,
        group_draws=states[drawn][:, model.graph.groups],
        traces={name: each.reshape(N_CHAINS, -1) for name, each in traces.items()},
    )


def _has_closed_form(problem: Regression, model: SupportModel, budget: int) -> bool:
    if problem.probit or model.free != model.sampled or 64 * problem.data.X.shape[1] ** 2 > budget:
        return False
    # Unless whole groups are on or off, every support is allowed, and there is no need to list them to find that out.
    is_whole = (
        isinstance(model.prior, CoverPrior) and model.values.get("p_within", 1) == 1 and "leak" not in model.values
    )
    n_free = int(problem.optional.sum())
    if not is_whole and 2**n_free * n_free**2 > budget:
        return False
    fixed = problem.data.X[:, problem.always_on] * problem.fixed_var[problem.always_on] ** 0.5
    least_spread = np.linalg.eigvalsh(fixed.T @ fixed).min(initial=np.inf)
    return (
        all(isinstance(each, Gates | CountFactors) for each in model.graph.families)
        and len(problem.always_on) < problem.data.n_free
        and least_spread > _WIDE_ENOUGH * max(problem.power, problem.noise_var or 0)
    )


def _log_odds(t: Floats) -> Floats:
    return 3 * np.sinh(t)


def _normalised(logs: Floats) -> tuple[Floats, Floats]:
    """Each row's shares, which take the place of the logs, and the log of its total."""
    largest = logs.max(axis=1, keepdims=True)
    logs -= largest
    total = np.exp(logs, out=logs).sum(axis=1, keepdims=True)
    logs /= total
    return logs, (largest + np.log(total))[:, 0]


def _summed_rates(model: SupportModel, states: Mask, log_prior: Floats) -> _Rates:
    names, terms = [name for name in model.sampled if name != SINGLETON_RATE], RateTerms(model)
    nodes = np.array(list(product(_RATE_NODES, repeat=len(names))))
    current = np.array([model.values[name] for name in model.sampled], dtype=float)
    rates, log_mass = np.tile(current, (len(nodes), 1)), np.log(np.cosh(nodes)).sum(axis=1)
    for name, t in zip(names, nodes.T, strict=True):
        prior = hyperpriors.of_rate(model, name)
        rates[:, model.sampled.index(name)] = prior.value(_log_odds(t))
        log_mass += prior.log_density(_log_odds(t))
    change = terms.terms(rates) - terms.terms(current)
    kinds, kind = distinct_rows(terms.counts(states).round(6) * change.any(axis=0))
    table = kinds @ change.T
    if not model.prior.generative:
        log_kind_weights = np.full(len(kinds), -np.inf)
        np.logaddexp.at(log_kind_weights, kind, log_prior)
        log_mass -= _normalised(table.T + log_kind_weights)[1]
    table += log_mass
    shares, log_change = _normalised(table)
    return _Rates(names, nodes, kind, shares, log_change[kind])


def _with_singleton_rate(model: SupportModel, states: Mask, log_weight: Floats) -> tuple[Floats, Floats, Floats]:
    """The states' probabilities, and for each the Beta posterior of the rate of the variables that are in no group.

    That rate's prior is centred on the share of the others that are expected to be on, which it moves a little in turn.
    """
    others, lone = (states[:, each].sum(axis=1) for each in (model.incidence.covered, model.independent))
    weights, log_weight = softmax(log_weight), log_weight - lone * logit(model.values[SINGLETON_RATE])
    for _ in range(8):
        prior = model.singleton_prior(weights @ others)
        a, b = prior.a + lone, prior.b + len(model.independent) - lone
        weights = softmax(log_weight + betaln(a, b))
    return weights, a, b


def _on_always_in(problem: Regression) -> tuple[Floats, Floats]:
    """The least squares coefficients of the other columns and of y, which is last, and their unscaled covariance."""
    X = problem.data.X
    fixed = X[:, problem.always_on]
    inverse = np.linalg.inv(fixed.T @ fixed)
    return inverse @ (fixed.T @ np.column_stack([X[:, problem.optional], problem.data.y])), inverse


def _spectra(problem: Regression, supports: Mask) -> _Spectra:
    X, spread = problem.data.X, problem.slab_factor[problem.optional] ** 0.5
    rest = (
        np.column_stack([X[:, problem.optional], problem.data.y]) - X[:, problem.always_on] @ _on_always_in(problem)[0]
    )
    products, scaled = rest.T @ rest, supports * spread
    values, axes = np.linalg.eigh(products[:-1, :-1] * scaled[:, :, None] * scaled[:, None, :])
    axes *= scaled[:, :, None]
    # Along an axis that is null up to rounding, the data say nothing.
    is_null = values <= 1e-14 * values[:, -1:]
    along = np.where(is_null, 0, products[-1, :-1] @ axes)
    n_free = problem.data.n_free - len(problem.always_on)
    return _Spectra(np.where(is_null, 0, values), axes, along, float(products[-1, -1]), n_free)


def _summed_scales(problem: Regression, spectra: _Spectra, prior_weights: Floats) -> _Scales:
    """The grid starts very wide, and closes in on the posterior: first along the noise, which is the narrower."""
    slab, noise = problem.slab_prior, problem.noise_prior
    of_slab = np.log(slab.median) + np.array([-9, 20]) * bool(slab.log_sd)
    of_noise = np.log(noise.median) + np.array([-24, 12]) * bool(noise.log_sd)
    spans = [of_slab - of_noise[::-1], of_noise][: bool(slab.log_sd) + bool(noise.log_sd)]
    while True:
        lines = [np.linspace(low, high, _SCALE_NODES) for low, high in spans] or [of_slab[:1] - of_noise[:1]]
        log_ratio = lines[0][:, None]
        log_noise = (
            lines[1][None] if len(lines) == 2 else of_slab[0] - log_ratio if noise.log_sd else of_noise[None, :1]
        )
        scales = _weighed(problem, spectra, log_ratio, log_noise)
        with np.errstate(divide="ignore"):
            on_grid = np.tensordot(softmax(np.log(prior_weights) + scales.log_evidence), scales.shares, 1)
        for axis in reversed(range(len(spans))):
            matters = np.flatnonzero(on_grid.sum(axis=1 - axis) > _NEGLIGIBLE)
            first, last = max(matters[0] - 1, 0), min(matters[-1] + 1, _SCALE_NODES - 1)
            if last - first < 0.6 * _SCALE_NODES:
                spans[axis] = lines[axis][[first, last]]
                break
        else:
            return scales


def _weighed(problem: Regression, spectra: _Spectra, log_ratio: Floats, log_noise: Floats) -> _Scales:
    ratio = np.exp(log_ratio)
    stretch = 1 + ratio * spectra.values[:, None]
    explained = ratio * ((1 / stretch) @ spectra.along[:, :, None] ** 2)
    misfit = np.maximum(spectra.misfit - explained, 0) + problem.least_misfit
    logs = misfit * (-0.5 * np.exp(-log_noise))
    logs -= 0.5 * np.log(stretch).sum(axis=2, keepdims=True)
    priors = (problem.slab_prior, log_ratio + log_noise), (problem.noise_prior, log_noise)
    logs += sum(each.log_density(at) for each, at in priors if each.log_sd) - 0.5 * spectra.n_free * log_noise
    shares, log_evidence = _normalised(logs.reshape(len(logs), -1))
    return _Scales(log_ratio, log_noise, shares.reshape(logs.shape), log_evidence)


def _with_always_in(problem: Regression) -> tuple[Floats, Floats, Floats]:
    """Given the others b, all the coefficients are N(offset + b @ slopes, noise · rootᵀ root)."""
    (fitted, inverse), identity = _on_always_in(problem), np.eye(len(problem.optional))
    fixed = identity[problem.always_on]
    return (
        fitted[:, -1] @ fixed,
        identity[problem.optional] - fitted[:, :-1].T @ fixed,
        np.linalg.cholesky(inverse).T @ fixed,
    )


def _moments(problem: Regression, spectra: _Spectra, scales: _Scales, weights: Floats) -> tuple[Floats, Floats]:
    """The mean and the covariance."""
    ratio, cells = np.exp(scales.log_ratio), weights[:, None, None] * scales.shares
    by_ratio, noise_by_ratio = cells.sum(axis=2), (cells * np.exp(scales.log_noise)).sum(axis=2)
    gains = ratio / (1 + ratio * spectra.values[:, None])
    means = ((gains * spectra.along[:, None]) @ spectra.axes.mT).reshape(by_ratio.size, -1)
    means -= (mean := by_ratio.ravel() @ means)
    within = (spectra.axes * (noise_by_ratio[:, None] @ gains)) @ spectra.axes.mT
    covariance = (means.T * by_ratio.ravel()) @ means + within.sum(axis=0)
    offset, slopes, root = _with_always_in(problem)
    return offset + mean @ slopes, slopes.T @ covariance @ slopes + noise_by_ratio.sum() * root.T @ root


def _draw_columns(shares: Floats, rows: Indices, rng: np.random.Generator) -> Indices:
    """A column for each of these rows, by that row's shares."""
    distinct, row = np.unique(rows, return_inverse=True)
    n_columns, places = shares.shape[1], np.searchsorted(shares[distinct].cumsum(), row + rng.random(len(row)))
    return np.clip(places - n_columns * row, 0, n_columns - 1)


def _draw_coefficients(
    problem: Regression, spectra: _Spectra, scales: _Scales, supports: Indices, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """With the slab and the noise behind each draw. They are spread evenly over their cell of the grid."""
    shape = scales.shares.shape[1:]
    cells = np.unravel_index(_draw_columns(scales.shares.reshape(len(scales.shares), -1), supports, rng), shape)
    shifts = rng.uniform(-0.5, 0.5, (2, N_DRAWS))

    def drawn(logs: Floats) -> Floats:
        grid = np.broadcast_to(logs, shape)
        steps = np.array([grid[-1, 0], grid[0, -1]]) - grid[0, 0]
        return np.exp(grid[cells] + steps / (_SCALE_NODES - 1) @ shifts)[:, None]

    ratio, noise = drawn(scales.log_ratio), drawn(scales.log_noise)
    gains = ratio / (1 + ratio * spectra.values[supports])
    on_axes = gains * spectra.along[supports] + np.sqrt(noise * gains) * rng.standard_normal(gains.shape)
    offset, slopes, root = _with_always_in(problem)
    draws = offset + np.einsum("dij,dj->di", spectra.axes[supports], on_axes) @ slopes
    return draws + noise**0.5 * rng.standard_normal((N_DRAWS, len(root))) @ root, (ratio * noise)[:, 0], noise[:, 0]
