"""Methods to compare the Bayesian priors against."""

__all__: list[str] = []
