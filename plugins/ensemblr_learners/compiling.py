"""One way to declare a Numba kernel.

Numba's disk cache goes stale when a called kernel in another file changes, so kernels that call
each other stay in one file.
"""

import logging
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger("ensemblr.learners")


def kernel(allocates: bool = True, **options: Any) -> Callable[[Function], Function]:
    """Compile on first call, and keep the machine code on disk.

    A kernel that makes no arrays is spared the counting of references, which is slow.
    """

    def declare(function: Function) -> Function:
        return cast(Function, Kernel(lambda: function, _nrt=allocates, **options))

    return declare


class Kernel:
    """Imports Numba only when called, since many saved models predict without it."""

    def __init__(self, find_function: Callable[[], Callable[..., Any]], **options: Any) -> None:
        self._find_function, self._options = find_function, options

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._compiled(*arguments, **keywords)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks for when another kernel calls this one."""
        return self._compiled._numba_type_

    @cached_property
    def _compiled(self) -> Any:
        declare = _numba().njit(nogil=True, error_model="numpy", **self._options)
        compiled = declare(self._find_function())
        try:
            compiled.enable_caching()
        except RuntimeError:  # no writable folder at all: compile in every process instead
            _log.debug("No folder for Numba's cache; set NUMBA_CACHE_DIR.")
        return compiled


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class FirstRunNotice(event.Listener):  # type: ignore[misc]
        told = False

        def on_start(self, compilation: Any) -> None:
            module = compilation.data["dispatcher"].py_func.__module__ or ""
            if module.startswith("ensemblr_learners") and not self.told:
                self.told = True
                _log.warning("First run: compiling the learners. Later runs start at once.")

        def on_end(self, compilation: Any) -> None:
            pass

    event.register("numba:compile", FirstRunNotice())
    return numba
