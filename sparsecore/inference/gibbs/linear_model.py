"""The data, and the Gaussian part of one chain's state, as the flat arrays that compiled code takes.

A tall X is first compressed by its QR decomposition. The likelihood depends on β only through R and Qᵀy, and on the
noise also through the sum of squares that is left over. So K never has more than min(n, p) rows.
"""

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.inference.regression import LogNormal, Regression

SLAB, NOISE = 0, 1  # the order of the two scales wherever they share an array
LATEST, ADOPTED = 0, 1  # the last proposal, and the last one that was accepted
# XᵀX is kept if it has at most this many columns, and X has enough rows for looking it up to save time.
_WIDEST_GRAM, _FEWEST_ROWS_FOR_GRAM = 5000, 100


class Data(NamedTuple):
    """The data and the priors of the two scales. All chains share it, and none changes it."""

    columns: Floats  # Xᵀ: (variables, rows)
    squares: Floats  # ‖x_i‖²
    gram: Floats  # XᵀX, or empty
    response: Floats
    basis: Floats  # Qᵀ if a probit's rows were compressed; else empty
    signs: Floats  # ±1 for each observation under the probit; else empty
    left_over: float  # the sum of squares that compression removed, plus the floor that noise-free data need
    left_over_count: int  # and its degrees of freedom
    optional: Indices  # the variables that are not always in
    slab_factor: Floats  # a variable's own multiple of the slab; 0 if it is always in
    fixed_var: Floats  # the prior variance of a variable that is always in; 0 for the others
    always_on: Indices
    log_medians: Floats  # of the scales' log-normal priors
    log_sds: Floats  # 0 for a scale that is given


class ActiveSet(NamedTuple):
    """The factor that ``active_set`` describes. Only the first ``size`` entries of each array count."""

    size: Indices  # in an array of one; −1 while too many variables are on, and K⁻¹ is kept instead
    variables: Indices
    sds: Floats  # of their priors
    lower: Floats
    whitened: Floats


class Gaussian(NamedTuple):
    """One chain's linear model. A variable's prior variance is relative_var · slab + fixed_var."""

    relative_var: Floats
    scales: Floats
    y: Floats  # under the probit, the hidden responses, compressed as the rows are
    hidden: Floats  # the hidden responses before compression
    left_over: Floats  # the sum of squares that compression removes from them, in an array of one
    beta: Floats  # the latest draw
    projections: Floats  # Xᵀy
    active: ActiveSet
    saved: ActiveSet  # as it was before the move in progress
    work: Floats  # operations so far, in an array of one
    kernel: Floats  # Σ kernel_var_i x_i x_iᵀ
    kernel_var: Floats  # relative_var, as it was when the kernel was last needed
    quantiles: Floats  # of the hidden responses; see ``quantiles``
    holds_quantiles: Mask  # in an array of one
    log_masses: Floats  # the density in terms of the quantiles: LATEST and ADOPTED
    held_misfit: Floats  # in an array of one; 0 unless ``scale_moves`` holds it
    precision: Floats  # K⁻¹
    dual: Floats  # K⁻¹y, from which E[β_i | y] = v_i x_iᵀK⁻¹y
    log_determinant: Floats  # of K, in an array of one so that it can be changed in place
    cholesky: Floats  # this and the rest are room to work in
    work_matrix: Floats
    work_row: Floats


def compressed(problem: Regression, slab_prior: LogNormal, *, with_gram: bool = False) -> Data:
    data = problem.data
    X, y, basis, left_over = data.X, data.y, np.empty((0, 0)), 0.0
    if len(y) > X.shape[1]:
        orthonormal, X = np.linalg.qr(X)
        y = data.y @ orthonormal
        left_over = 0.0 if problem.probit else float(np.sum((data.y - orthonormal @ y) ** 2))
        basis = np.ascontiguousarray(orthonormal.T) if problem.probit else basis
    return Data(
        columns=np.ascontiguousarray(X.T),
        squares=np.einsum("ij,ij->j", X, X),
        gram=X.T @ X if with_gram and _gram_pays(*X.shape) else np.empty((0, 0)),
        response=y,
        basis=basis,
        signs=data.y if problem.probit else np.empty(0),
        left_over=left_over if problem.noise_var else left_over + problem.least_misfit,
        left_over_count=0 if problem.probit else data.n_free - len(y),
        optional=np.flatnonzero(problem.optional),
        slab_factor=problem.slab_factor,
        fixed_var=problem.fixed_var,
        always_on=problem.always_on,
        log_medians=np.log([slab_prior.median, problem.noise_prior.median]),
        log_sds=np.array([slab_prior.log_sd, problem.noise_prior.log_sd]),
    )


def _gram_pays(n_rows: int, n_columns: int) -> bool:
    return n_columns <= (_WIDEST_GRAM if n_rows >= _FEWEST_ROWS_FOR_GRAM else _WIDEST_GRAM // 10)


def _empty_set(room: int) -> ActiveSet:
    return ActiveSet(np.array([-1]), np.zeros(room, np.intp), np.zeros(room), np.zeros((room, room)), np.zeros(room))


def first_gaussian(data: Data, rng: np.random.Generator, *, is_sparse: bool = False) -> Gaussian:
    """No variable is on yet. The scales start scattered, so that chains differ."""
    n_variables, n_rows = data.columns.shape
    precision, kernel, cholesky, work_matrix = np.zeros((4, n_rows, n_rows))
    return Gaussian(
        relative_var=np.zeros(n_variables),
        scales=np.exp(data.log_medians + 0.5 * data.log_sds * rng.standard_normal(2)),
        y=data.response.copy(),
        hidden=data.signs.copy(),
        left_over=np.array([data.signs @ data.signs - data.response @ data.response]),
        beta=np.zeros(n_variables),
        projections=data.columns @ data.response,
        active=_empty_set(n_rows if is_sparse else 0),
        saved=_empty_set(n_rows if is_sparse else 0),
        work=np.zeros(1),
        kernel=kernel,
        kernel_var=np.zeros(n_variables),
        quantiles=np.zeros(n_rows),
        holds_quantiles=np.zeros(1, dtype=bool),
        log_masses=np.zeros(2),
        held_misfit=np.zeros(1),
        precision=precision,
        dual=np.zeros(n_rows),
        log_determinant=np.zeros(1),
        cholesky=cholesky,
        work_matrix=work_matrix,
        work_row=np.zeros(n_rows),
    )


def learned_scales(data: Data, scales: Floats) -> dict[str, Floats]:
    """Those columns of (records, scales) that are not given, by name."""
    names = {SLAB: "slab_var", NOISE: "noise_var"}
    return {name: scales[:, which] for which, name in names.items() if data.log_sds[which]}
