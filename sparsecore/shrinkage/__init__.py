"""What a prior does to one noisy observation per variable: Section 4 of the set cover paper.

The model is y ~ N(β, I) and β_i ~ N(0, z_i). Given z, the posterior mean of β_i is (1 − κ_i) y_i, where
κ_i = 1 / (1 + z_i) is the shrinkage factor. Every quantity here is therefore an integral over z.

``analysis`` checks the arguments, and ``solvers`` chooses who does the integral: ``quadrature`` where the prior's
factor graph is a tree, ``sampling`` where it is not, ``supports`` for a binary prior and ``cubes`` for the ℓ∞ Lasso.
"""

from sparsecore.shrinkage.analysis import explain_away, joint_log_density, posterior_mean
from sparsecore.shrinkage.matching import match

__all__ = ["explain_away", "joint_log_density", "match", "posterior_mean"]
