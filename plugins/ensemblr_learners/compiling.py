"""One way to declare a Numba kernel.

Numba's disk cache goes stale when a called kernel in another file changes, so kernels that call
each other stay in one file.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first call, and keep the machine code on disk."""

    def declare(function: Function) -> Function:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        try:
            compiled.enable_caching()
        except RuntimeError:  # no writable folder at all: compile in every process instead
            _log.debug("No folder for Numba's cache; set NUMBA_CACHE_DIR.")
        return cast(Function, compiled)

    return declare


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("ensemblr_learners") and not self.told:
            self.told = True
            _log.warning("First run: compiling the learners. Later runs start at once.")

    def on_end(self, compilation: Any) -> None:
        pass


_log = logging.getLogger("ensemblr.learners")
event.register("numba:compile", _FirstRunNotice())
