"""Posterior inference for linear models under a sparsity prior.

``regression`` poses the likelihood, and ``support`` binds a binary prior to its columns. ``choice`` decides which
methods to run, and ``fitting`` runs them: ``ep``, ``amp``, ``enumeration`` or the samplers in ``gibbs``. Each yields
a ``Posterior`` after every step, so that the caller owns the loop and can stop it.
"""
