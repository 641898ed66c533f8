"""Markov chain samplers for regression. Importing their kernels loads numba."""
