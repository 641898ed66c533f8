"""What a prior does to one noisy observation per variable: Section 4 of the set cover paper."""

from sparsecore.shrinkage.analysis import explain_away, joint_log_density, posterior_mean

__all__ = ["explain_away", "joint_log_density", "posterior_mean"]
