"""Sparsity priors: one file each, listed in the registry."""
