"""Sparsity priors: the mathematics of each, in one file."""
