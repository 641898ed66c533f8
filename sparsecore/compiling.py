"""How loops are compiled. Importing this loads numba, so the first page must not."""

from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}

# Called from Python, and cached on disk together with the helpers that it calls.
entry = njit(cache=True, nogil=True, **_OPTIONS)
# Called only from compiled code, and allocates nothing. Counting references to every array of a named tuple
# would otherwise take most of the time, both to compile and to run.
_BARE: dict[str, Any] = {"no_cpython_wrapper": True, "_nrt": False}
helper = njit(**_OPTIONS, **_BARE)
