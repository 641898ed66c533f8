"""The pieces of a Metropolis step that all the samplers' moves share."""

import numpy as np

from sparsecore.compiling import helper


@helper
def accepts(log_ratio: float, rng: np.random.Generator) -> bool:
    """The log of a uniform draw is minus an exponential one. A ratio of NaN is refused."""
    return log_ratio > -rng.standard_exponential()


@helper
def random_step(rng: np.random.Generator) -> float:
    """A symmetric step whose size spans two orders of magnitude, so that no move needs tuning."""
    return rng.standard_normal() * np.exp(1.7 - 4 * rng.random())


@helper
def random_index(size: int, rng: np.random.Generator) -> int:
    return int(rng.random() * size)
