"""Names for the types that many signatures use."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[Any]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.Generator | None
# Long work calls this often, so that the caller can show progress or raise to stop it.
Tick: TypeAlias = Callable[[], object]
