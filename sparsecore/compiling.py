"""How loops are compiled. Importing this loads numba, so the first page must not."""

import gc
import logging
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from llvmlite.binding import Linkage, parse_assembly
from numba import njit
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}
_NOT_KEPT = "in every run until NUMBA_CACHE_DIR names a folder that can be written to"
_log = logging.getLogger("sparsecore")


class _HelperCode(JITCodeLibrary):
    """numba would link, optimise and assemble each helper with all that it calls, and then again inside each caller.

    A helper only ever runs inside an entry, so its code is put aside for the entry.
    """

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.modules: list[Any] = []
        self.callees: list[Any] = []

    def add_llvm_module(self, module: Any) -> None:
        self.modules.append(module)
        # numba looks these variables up as soon as it has compiled the helper.
        shared = [str(each) for each in module.global_variables if each.linkage == Linkage.common]
        super().add_llvm_module(parse_assembly("\n".join(shared)))

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)


class _EntryCode(JITCodeLibrary):
    """Takes in each helper's code once, and optimises only what is worth it."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self._helpers: set[_HelperCode] = set()

    def add_linking_library(self, library: Any) -> None:
        if not isinstance(library, _HelperCode):
            super().add_linking_library(library)
        elif library not in self._helpers:
            self._helpers.add(library)
            for module in library.modules:
                self.add_llvm_module(module.clone())
            for callee in library.callees:
                self.add_linking_library(callee)

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            # Unpacking the arguments is a fifth of a sampler's code, and none of its running time.
            if function.name.startswith("_ZN7cpython"):
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def finalize(self) -> None:
        for module in (each for helper in self._helpers for each in helper.modules):
            for function in module.functions:
                if not function.is_declaration and function.linkage == Linkage.external:
                    self.get_function(function.name).linkage = Linkage.linkonce_odr  # so it may go, once inlined
        super().finalize()

    def _optimize_functions(self, module: Any) -> None:
        """These early passes take seconds, and the later ones repeat them. The method is private to numba."""
        module.data_layout = self._final_module.data_layout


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


def _with_room_for_frames(compiled: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """This frame claims to be huge, so Python maps a block for it that has as much again to spare.

    The usual blocks hold 16 kB. The compiler's recursion would spend a seventh of its time mapping and freeing them.
    """
    return compiled(*arguments, **named)


_with_room_for_frames.__code__ = _with_room_for_frames.__code__.replace(co_stacksize=2**16)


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
            if compiled.overloads:
                return compiled(*arguments, **named)
            return _with_room_for_frames(compiled, *arguments, **named)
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
