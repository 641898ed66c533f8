"""The data, and one chain's fit to it, as the flat arrays that compiled code takes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.inference.regression import Regression


class Evidence(NamedTuple):
    """The data, with no more rows than columns."""

    columns: Floats  # (variables, rows)
    squares: Floats  # of each column, summed
    response: Floats
    basis: Floats  # (rows, observations) if a probit's rows were compressed; else empty
    signs: Floats  # ±1 for each observation under the probit; else empty
    left_over: float  # the sum of squares that compression removed
    left_over_count: int
    optional: Indices  # the variables that are not always in
    slab_share: Floats  # 0 for a variable that is
    fixed_var: Floats  # 0 for the others
    fixed_kernel: Floats  # the part of K that fixed_var gives
    log_centres: Floats  # of the log-normal priors on the slab and the noise
    log_spreads: Floats  # 0 for one that is given


class Fit(NamedTuple):
    """A variable's prior variance is now share × slab + fixed_var, and K is the covariance of y."""

    share: Floats
    scales: Floats  # slab and noise
    y: Floats
    latent: Floats
    draw: Floats
    inverse: Floats  # of K
    pull: Floats  # inverse @ y
    log_determinant: Floats
    signal: Floats  # this and the rest are room to work in
    root: Floats
    spare: Floats
    spare_row: Floats


def evidence_of(problem: Regression, slab_prior: tuple[float, float]) -> Evidence:
    data = problem.data
    X, y, basis, left_over = data.X, data.y, np.empty((0, 0)), 0.0
    if len(y) > X.shape[1]:
        orthonormal, X = np.linalg.qr(X)
        y = data.y @ orthonormal
        left_over = 0.0 if problem.probit else float(np.sum((data.y - orthonormal @ y) ** 2))
        basis = np.ascontiguousarray(orthonormal.T) if problem.probit else basis
    centres, spreads = zip(slab_prior, problem.noise_prior, strict=True)
    fixed = X[:, problem.always_on] * np.sqrt(problem.fixed_var[problem.always_on])
    return Evidence(
        columns=np.ascontiguousarray(X.T),
        squares=np.einsum("ij,ij->j", X, X),
        response=y,
        basis=basis,
        signs=data.y if problem.probit else np.empty(0),
        left_over=left_over,
        left_over_count=0 if problem.probit else data.n_free - len(y),
        optional=np.flatnonzero(problem.optional),
        slab_share=problem.slab_share,
        fixed_var=problem.fixed_var,
        fixed_kernel=fixed @ fixed.T,
        log_centres=np.log(centres),
        log_spreads=np.array(spreads),
    )


def empty_fit(evidence: Evidence, rng: np.random.Generator) -> Fit:
    """The scales start scattered, so that chains differ."""
    n_variables, n_rows = evidence.columns.shape
    inverse, signal, root, spare = np.zeros((4, n_rows, n_rows))
    return Fit(
        share=np.zeros(n_variables),
        scales=np.exp(evidence.log_centres + 0.5 * evidence.log_spreads * rng.standard_normal(2)),
        y=evidence.response.copy(),
        latent=evidence.signs.copy(),
        draw=np.zeros(n_variables),
        inverse=inverse,
        pull=np.zeros(n_rows),
        log_determinant=np.zeros(1),
        signal=signal,
        root=root,
        spare=spare,
        spare_row=np.zeros(n_rows),
    )
