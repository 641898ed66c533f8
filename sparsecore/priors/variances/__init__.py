"""The parts from which a continuous prior states its mathematics. None of them knows any particular prior.

A continuous prior is a density on the log variances, and each engine asks for it in the form that it can use:

- Quadrature asks for a ``GridModel`` (``models``): a ``tree`` of links between values on one ``grid``.
- The regression sampler is compiled, and asks for ``Terms`` (``terms``): densities of one argument, to tabulate.
"""
