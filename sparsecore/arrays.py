"""Names for the types that many signatures use, and what a seed stands for."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[Any]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
# Long work calls this often, so that the caller can show progress or raise to stop it.
Callback: TypeAlias = Callable[[], object]


def spawnable(seed: Seed) -> np.random.Generator:
    """A generator that can spawn others. A RandomState's own stream cannot, so it gives the seed of a new one."""
    return np.random.default_rng(seed.randint(2**31, size=4) if isinstance(seed, np.random.RandomState) else seed)


# Is given the share of the work that is done, and may raise to stop it.
Progress = Callable[[float], object]
