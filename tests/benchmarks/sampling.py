"""The sampler against quadrature on a chain of 30 variables, where both apply. Prints a Markdown table."""

import numpy as np

import sparsecore as sc
from sparsecore.groups.matching import covering
from sparsecore.shrinkage.quadrature import Quadrature
from sparsecore.shrinkage.sampling import Sampler

GROUPS = sc.Groups([[i, i + 1] for i in range(29)])
PRIORS = {
    "Set cover": sc.ContinuousSetCover(GROUPS),
    "Group counting": sc.ContinuousGroupCounting(GROUPS),
    "Markov field, α = 0.01": sc.ContinuousMarkovField(GROUPS),
    "Markov field, α = 1": sc.ContinuousMarkovField(GROUPS, alpha=1),
}
KAPPA, Y = np.array([0.1, 0.3, 0.5, 0.7, 0.9]), np.resize([3.0, 1.0, 6.0, 1.0, 0.0], (1, 30))


def quantities(solver):
    marginal = solver.marginal(4, np.ones(30), 100)
    return [
        solver.estimate(lambda each: each.shrinkage(Y)),
        solver.estimate(lambda each: each.explain_away(KAPPA, KAPPA, (3, 4, 5))),
        solver.estimate(lambda each: each.joint_log_density(KAPPA, KAPPA, (3, 4), None)),
        marginal.shrinkage(np.linspace(0.5, 20, 40)),
        marginal.shrinkage(np.linspace(20, 100, 17)),
    ]


if __name__ == "__main__":
    incidence = covering(GROUPS).incidence
    print("| Prior | Posterior mean | Explain-away | Log density | Profile to y = 20 | Profile to y = 100 |")
    for name, prior in PRIORS.items():
        solvers = Sampler(prior, incidence, np.random.default_rng(0)), Quadrature(prior, incidence)
        pairs = zip(*map(quantities, solvers), strict=True)
        cells = [f"{np.abs(found.value - true.value).max():.3f} ({found.error.max():.3f})" for found, true in pairs]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
