"""Markov chain samplers for regression. Importing their kernels loads numba.

The model is y = Xβ + N(0, noise · I) with β_i ~ N(0, v_i). Under a binary prior v_i is the slab variance or 0, and
under a continuous one it is slab · z_i. Given the v_i, β can be integrated out, which leaves the marginal likelihood
y ~ N(0, K) with K = noise · I + Σ v_i x_i x_iᵀ. The samplers move the v_i against that, and draw β afterwards.

Read in this order:

- ``sampler`` runs four chains until ``diagnostics`` is satisfied, and pools them.
- ``linear_model`` holds the data and each chain's K⁻¹. ``marginal_likelihood`` updates them, or ``active_set`` does
  while few variables are on. ``scale_moves`` draws the slab and the noise. ``probit`` adds the hidden responses of a
  classifier, and ``quantiles`` moves them.
- ``supports`` samples a binary prior: ``support_state`` flattens it, and ``support_sweep`` lists the moves.
- ``variances`` samples a continuous prior: ``variance_state`` tabulates it, and ``variance_moves`` has the moves.
  ``general_moves`` and ``cube_moves`` are for priors that cannot be tabulated.

Compiled code takes only arrays and named tuples of them, and changes them in place. A Metropolis move is accepted
when its ``log_ratio`` exceeds the log of a uniform draw.
"""
