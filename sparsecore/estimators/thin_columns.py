"""The scale of a nearly empty column, such as a rare variant, a rare category or the tail of a spline basis.

Its standard deviation is small because it is empty, and says little of the values that new rows will have. Dividing by
it would allow a huge coefficient on the word of a row or two. So such a column is scaled up less.

1. Its scale is at least half the size of its entries. A rare category then counts as a common one does.
2. Fractional entries may still be far smaller than the next will be. Such a column borrows the median scale of the
   columns that are partly empty, if that is larger.
3. Basis functions and imputed dosages run from 0 to 1 or 2, and need not be exactly 0 where they are empty. Where a
   table has several such columns they are taken to be in the same units, and share a scale.
"""

import numpy as np
from scipy.special import ndtri

from sparsecore.arrays import Floats, Mask
from sparsecore.estimators.columns import Standardised
from sparsecore.estimators.outliers import robust_spread
from sparsecore.estimators.state import FitState
from sparsecore.inference.regression import Regression

_EMPTY_SHARE = 0.25  # of the rows, at the column's lowest or highest value
_THIN_FROM = 4.0  # a kurtosis; a 0/1 column has it when a sixth of the rows are 1
_FEWEST_ALIKE, _FALSE_ALARMS = 4, 0.01


def widened(given: Floats, ready: Standardised) -> tuple[Floats, Floats]:
    """The factor by which each column's scale is raised, and the part of it that was borrowed from other columns."""
    own, low, high = np.ones(given.shape[1]), given.min(axis=0), given.max(axis=0)
    n_empty = np.maximum(*(np.count_nonzero(given == end, axis=0) for end in (low, high)))
    is_sparse = (n_empty >= _EMPTY_SHARE * len(given)) & (low < high)
    kurtosis = np.mean(np.square(np.square(ready.values[:, is_sparse])), axis=0)
    own[is_sparse] = np.sqrt(np.maximum(kurtosis / _THIN_FROM, 1))

    scale = ready.scale * own
    if (is_thin := _fractional(given, (own > 1) & (low * high == 0))).any():
        scale[is_thin] = np.maximum(scale[is_thin], np.median(scale[is_sparse]))

    from_zero = low < 0.1 * high
    is_bounded = _fractional(given, (low >= 0) & (low < high) & (high <= 2) & (from_zero | (high > 0.1)))
    if np.count_nonzero(is_bounded & from_zero & (high > 0.5)) >= _FEWEST_ALIKE:
        scale[is_bounded] = np.quantile(ready.scale[is_bounded], 0.9)
    return scale / ready.scale, np.maximum(scale / ready.scale / own, 1)


def _fractional(given: Floats, among: Mask) -> Mask:
    """Which of these columns hold something other than whole numbers."""
    found, entries = among.copy(), given[:, among]
    found[among] = (entries != np.round(entries)).any(axis=0)
    return found


def held_back(problem: Regression, fit: FitState, borrowed: Floats) -> Floats | None:
    """The factor that gives each column its own scale back, where the fit shows that a borrowed one hid an effect.

    That happens when a column is merely in smaller units. One row is no evidence, so the most telling is left out.
    """
    if not len(doubtful := np.flatnonzero(borrowed > 2)):
        return None
    columns, residual = problem.data.X[:, doubtful], fit.residual_of(problem)
    residual = residual - np.median(residual)
    columns = columns - np.median(columns, axis=0)
    columns[np.abs(columns * residual[:, None]).argmax(axis=0), np.arange(len(doubtful))] = 0
    spread = residual.std() if problem.probit else max(robust_spread(residual), fit.posterior.noise_var**0.5)
    limit = -ndtri(_FALSE_ALARMS / 2 / len(doubtful)) * spread * np.linalg.norm(columns, axis=0)
    hidden = doubtful[np.abs(residual @ columns) > limit]
    return np.where(np.isin(np.arange(len(borrowed)), hidden), borrowed, 1) if len(hidden) else None
