"""Penalised and greedy methods that use the same groups as the priors. For the plain Lasso, use scikit-learn."""

from sparsecore.baselines.coding import ccr
from sparsecore.baselines.group_lasso import latent_group_lasso, overlapping_group_lasso, tree_l2

__all__ = ["ccr", "latent_group_lasso", "overlapping_group_lasso", "tree_l2"]
