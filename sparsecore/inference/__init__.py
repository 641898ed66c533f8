"""Posterior inference for linear models under the binary priors."""
