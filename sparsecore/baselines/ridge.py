"""Ridge regression, the baseline that expects nothing to be sparse. scikit-learn chooses its penalty."""

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sparsecore.arrays import Callback, Floats


def ridge_scores(X: Floats, y: Floats, new: Floats, tick: Callback) -> Floats:
    """Predictions for new rows, after standardising: by ℓ2 logistic regression if y is boolean."""
    tick()
    if y.dtype != bool:
        return make_pipeline(StandardScaler(), RidgeCV(np.geomspace(1e-3, 1e6, 37))).fit(X, y).predict(new)
    search = GridSearchCV(LogisticRegression(max_iter=1000), {"C": np.geomspace(1e-4, 100, 7)}, scoring="neg_log_loss")
    return make_pipeline(StandardScaler(), search).fit(X, y).predict_proba(new)[:, 1]
