"""Figures fit for a journal, drawn from plain tables and arrays."""

import sys
from types import ModuleType
from typing import Any


class _AlsoTheFunction(ModuleType):
    """Once imported, this package takes the place of the public function `ensemblr.figures`."""

    def __call__(self, result: Any) -> Any:
        return sys.modules["ensemblr"].__getattr__("figures")(result)


sys.modules[__name__].__class__ = _AlsoTheFunction
