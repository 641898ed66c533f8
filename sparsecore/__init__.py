"""Bayesian priors for structured sparsity: see what they do, and fit them to data.

The public names are listed in ``__init__.pyi``, and each is imported on first use. Importing the package itself
loads nothing, so the command starts at once and can answer Ctrl-C from its first moment.
"""

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    from sparsecore.exports import PUBLIC_NAMES, load

    return PUBLIC_NAMES if name == "__all__" else load(name)


def __dir__() -> list[str]:
    from sparsecore.exports import PUBLIC_NAMES

    return [*PUBLIC_NAMES, *globals()]


def _new(name: str) -> object:
    """An empty instance of a public class, for pickle to fill. Stored pickles call this, so never rename it."""
    return object.__new__(__getattr__(name))
