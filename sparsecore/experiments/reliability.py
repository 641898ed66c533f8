"""§5's two claims about EP: that it converges within ten iterations, and to one answer from any start."""

from collections import deque
from typing import Any

import numpy as np

from sparsecore.arrays import Seed
from sparsecore.catalogue.card import Card
from sparsecore.experiments.problems import Problem
from sparsecore.experiments.recovery import Values
from sparsecore.groups import match
from sparsecore.inference.ep import expectation_propagation
from sparsecore.inference.gaussian import LinearData
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel

TOLERANCE, MAX_ITER, N_STARTS = 1e-4, 400, 4


def ep_check(problem: Problem, card: Card, values: Values, random_state: Seed) -> dict[str, float]:
    """The fewer iterations of damped and undamped EP, and how far P(on) differs among the starts that converge."""
    regression = Regression(LinearData(problem.X, problem.y, len(problem.y)), values["slab_var"], values["noise_var"])
    prior, size = card.build(problem.groups_for(card), values), len(problem.coef)
    model, rng = SupportModel.bind(prior, match(prior.structure, size)), np.random.default_rng(random_state)

    def run(**start: Any) -> Posterior:
        return deque(expectation_propagation(regression, model, max_iter=MAX_ITER, tol=TOLERANCE, **start), maxlen=1)[0]

    usual, slab = run(), values["slab_var"]
    others = [
        run(sites=(slab**0.5 * rng.standard_normal(size), slab * 10 ** rng.uniform(-2, 1, size)))
        for _ in range(N_STARTS)
    ]
    answers = [each.inclusion for each in (usual, *others) if each.converged]
    return {
        "iterations": min(usual.n_iter, run(step=1.0).n_iter),
        "starts_converged": len(answers),
        "spread": float(np.ptp(answers, axis=0).max()) if answers else 0.0,
    }
