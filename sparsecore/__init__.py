"""Bayesian priors for structured sparsity: see what they do, and fit them to data.

The public names are listed in ``__init__.pyi``. Each is imported on first use, so that the command starts at once.
"""

import pkgutil

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = sorted(set(_names) - {module.name for module in pkgutil.iter_modules(__path__)})


def _new(name: str) -> object:
    """An empty instance of a public class, for pickle to fill. Stored pickles call this, so never rename it."""
    return object.__new__(__getattr__(name))
