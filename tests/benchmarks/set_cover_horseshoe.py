"""The set cover horseshoe beside its relatives, for docs/results.md. Prints two Markdown tables."""

import numpy as np

import sparsecore as sc
from sparsecore import experiments, shrinkage
from sparsecore.experiments.structures import EXAMPLE, TEN_GROUPS

PRIORS = {
    "Set cover horseshoe": lambda groups, scale: sc.SetCoverHorseshoe(groups, scale),
    "The same, with min": lambda groups, scale: sc.SetCoverHorseshoe(groups, scale, "min"),
    "Continuous set cover": lambda groups, scale: sc.ContinuousSetCover(groups, d=scale**2),
    "Continuous set cover, with min": lambda groups, scale: sc.ContinuousSetCover(groups, d=scale**2, combine="min"),
    "Horseshoe, with no groups": lambda groups, scale: sc.GeneralisedBeta(d=scale**2),
}
SCALES, N_RUNS = (0.03, 0.1, 0.3, 1, 3), 40


def properties():
    print("| Prior | Explaining away | The same at κ2 = 0.1 | Noise removed | Signal lost |")
    for name, build in list(PRIORS.items())[:-1]:
        prior = build(EXAMPLE.groups, 0.5**0.5)
        fall, removed, lost = experiments.three_properties(prior, [1, 1, 1])
        [[low], [high]] = shrinkage.explain_away(prior, [0.1, 0.9], [0.1])
        print(f"| {name} | {fall:.3f} | {low - high:.3f} | {removed:.2f} | {lost:.2f} |", flush=True)


def draws(share_within):
    """Two of the ten groups are on, and so is this share of their members, with a standard deviation of 4."""
    rng, beta = np.random.default_rng(0), np.zeros((N_RUNS, TEN_GROUPS.size))
    for row in beta:
        members = np.unique([TEN_GROUPS.groups[g] for g in rng.choice(10, 2, replace=False)])
        row[members] = rng.normal(0, 4, len(members)) * (rng.random(len(members)) < share_within)
    return beta, beta + rng.normal(size=beta.shape)


def errors():
    print("| Prior | Every member on | Half | A fifth |")
    problems = [draws(share) for share in (1, 0.5, 0.2)]
    for name, build in PRIORS.items():
        priors = [build(TEN_GROUPS.groups, scale) for scale in SCALES]
        best = [
            min(np.mean((shrinkage.posterior_mean(each, y) - beta) ** 2) for each in priors) for beta, y in problems
        ]
        print(f"| {name} | " + " | ".join(f"{each:.3f}" for each in best) + " |", flush=True)


if __name__ == "__main__":
    properties()
    errors()
