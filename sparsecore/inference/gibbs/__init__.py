"""A sampler over supports, with the coefficients integrated out. Importing its kernels loads numba."""
