"""scikit-learn estimators."""

from sparsecore.estimators.classifier import SparseClassifier
from sparsecore.estimators.regressor import SparseRegressor

__all__ = ["SparseClassifier", "SparseRegressor"]
