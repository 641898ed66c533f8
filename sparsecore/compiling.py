"""How loops are compiled. Importing this loads numba, so the first page must not."""

import gc
import logging
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from llvmlite.binding import Linkage
from numba import njit
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}
_NOT_KEPT = "in every run until NUMBA_CACHE_DIR names a folder that can be written to"
_log = logging.getLogger("sparsecore")


class _EntryCode(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """These early passes take seconds, and the later ones repeat them."""
        module.data_layout = self._final_module.data_layout


class _HelperCode(_EntryCode):
    """numba would optimise and assemble each helper with all that it calls, and then again inside each caller.

    A helper only ever runs inside an entry, so here that is left to the entry. These methods replace private ones. If
    numba stops calling them, compiling is slower and nothing else changes.
    """

    _for_callers: Any = None

    def _optimize_final_module(self) -> None:
        self._for_callers = self._final_module.clone()
        for own, shared in zip(self._final_module.functions, self._for_callers.functions, strict=True):
            if not own.is_declaration:
                shared.linkage = Linkage.linkonce_odr if own.linkage == Linkage.external else own.linkage
                own.linkage = Linkage.available_externally  # so no machine code is made for it

    def _get_module_for_linking(self) -> Any:
        self._ensure_finalized()
        return self._for_callers or super()._get_module_for_linking()


def _compiler_of(code: type[JITCodeLibrary]) -> type[Compiler]:
    class OwnCompiler(Compiler):
        def define_pipelines(self) -> Any:
            self.state.library = code(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
            self.state.library.enable_object_caching()
            return super().define_pipelines()

    return OwnCompiler


_ENTRY_COMPILER, _HELPER_COMPILER = _compiler_of(_EntryCode), _compiler_of(_HelperCode)


class _Compiling(event.Listener):
    """Says why the program has gone quiet. The garbage collector rests meanwhile, which saves seconds."""

    def __init__(self) -> None:
        self.names: dict[Callable[..., Any], str] = {}
        self._was_collecting = False

    def on_start(self, started: Any) -> None:
        if (name := self.names.get(started.data["dispatcher"].py_func)) is not None:
            self._was_collecting = gc.isenabled()
            gc.disable()
            if name:
                kept = "the first time only" if started.data["dispatcher"].stats.cache_path else _NOT_KEPT
                _log.warning("sparsecore is compiling %s. That takes up to half a minute, %s.", name, kept)

    def on_end(self, ended: Any) -> None:
        if ended.data["dispatcher"].py_func in self.names and self._was_collecting:
            gc.enable()


_compiling = _Compiling()
event.register("numba:compile", _compiling)


def entry(function: Callable[..., Any], name: str = "") -> Callable[..., Any]:
    """Compile a loop that only Python calls, and announce that if it has a ``name``.

    It is cached with its helpers beside the source or, if that cannot be written to, in the user's cache folder.
    """
    _compiling.names[function] = name
    options = _OPTIONS | {"nogil": True, "pipeline_class": _ENTRY_COMPILER}
    uncached = njit(function, **options)
    try:
        compiled = njit(function, cache=True, **options)
    except RuntimeError:  # numba found no folder that it can write to
        compiled = uncached

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        nonlocal compiled
        try:
            return compiled(*arguments, **named)
        except OSError:  # a loop opens no files, so the cache failed, before the loop began
            compiled = uncached
            return compiled(*arguments, **named)

    return call


def sampler_entry(function: Callable[..., Any]) -> Callable[..., Any]:
    """An entry that is slow to compile."""
    return entry(function, "its sampler")


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let compiled code call a function, which must neither allocate nor return an array.

    Called from Python, it runs as Python.
    """
    # numba's rewrites are for expressions on whole arrays, which allocate.
    options = _OPTIONS | _without_reference_counts() | {"no_rewrites": True, "pipeline_class": _HELPER_COMPILER}
    return register_jitable(**options)(function)


@cache
def _without_reference_counts() -> dict[str, bool]:
    """Counting references to every array of a named tuple slows the sampler by a third.

    numba has no public option to stop it, so its private one is used for as long as numba accepts it.
    """
    option: dict[str, Any] = {"_nrt": False}
    try:
        njit(lambda: None, **option)()
    except (KeyError, TypeError):
        return {}
    return option
