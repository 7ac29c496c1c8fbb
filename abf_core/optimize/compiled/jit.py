"""The numba options of the compiled back end, and the location of its disk cache."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, TypeVar

from numba import config, njit
from numba.core import caching, codegen, compiler
from numba.core.types import unliteral

F = TypeVar("F", bound=Callable[..., Any])

# Without its runtime (_nrt) numba counts no references to arrays, which would cost a third of a step.
OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "nogil": True, "_nrt": False}
SOURCES = sorted(
    [*Path(__file__).parent.glob("*.py"), Path(__file__).parent.with_name("levenberg_marquardt.py")]
)
STAMP = hashlib.sha256(b"".join(path.read_bytes() for path in SOURCES)).digest()


class PackageStampMixin:
    """numba would notice a change only in the file of the function that it caches."""

    def get_source_stamp(self) -> bytes:
        return STAMP


class UserProvidedLocator(PackageStampMixin, caching.UserProvidedCacheLocator):
    """NUMBA_CACHE_DIR, which may be read-only once it has been filled, as in a container."""

    def ensure_cache_path(self) -> None:
        if not any(Path(self.get_cache_path()).glob("*.nbi")):
            super().ensure_cache_path()


class InTreeLocator(PackageStampMixin, caching.InTreeCacheLocator):
    pass


class UserWideLocator(PackageStampMixin, caching.UserWideCacheLocator):
    pass


class UnoptimizedLibrary(codegen.JITCodeLibrary):
    """LLVM code that is only linked into the entry point, which optimises it all once.

    numba would optimise and emit each function again with each caller, which takes three times as long.
    """

    _codegen: Any

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._codegen = copy(self._codegen)
        self._codegen.set_env = lambda *_: None  # it would write to machine code that was never emitted


class InternalCompiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = UnoptimizedLibrary(
            self.state.targetctx.codegen(), self.state.func_id.func_qualname
        )
        return super().define_pipelines()


INTERNAL_OPTIONS = {
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": InternalCompiler,
    **OPTIONS,
}


def _ignore_literals(dispatcher: Any) -> Any:
    """Keep numba from compiling the function again for each constant argument, such as 0 or True."""
    get_template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, keywords: get_template(
        tuple(map(unliteral, arguments)), keywords
    )
    return dispatcher


def compiled(function: F) -> F:
    """Compile a function that only compiled code calls."""
    return _ignore_literals(njit(**INTERNAL_OPTIONS)(function))


def inlined(function: F) -> F:
    """Compile a function and inline it. `Lanes` arguments would otherwise be passed through memory."""
    return _ignore_literals(njit(forceinline=True, **INTERNAL_OPTIONS)(function))


def entry_point(function: F) -> F:
    """Compile a function that Python calls, and cache it on disk with all that it calls."""
    kernel = njit(no_cfunc_wrapper=True, **OPTIONS)(function)
    default_locators = config.CACHE_LOCATOR_CLASSES
    locators = (UserProvidedLocator, InTreeLocator, UserWideLocator)
    config.CACHE_LOCATOR_CLASSES = ",".join(f"{__name__}.{locator.__name__}" for locator in locators)
    with suppress(RuntimeError):  # no directory is writable, so each process compiles for itself
        kernel.enable_caching()
    config.CACHE_LOCATOR_CLASSES = default_locators
    return kernel
