"""Finished tasks on disk, so that a stopped run can carry on."""

import contextlib
import pickle
from pathlib import Path
from typing import Any

from ensemblr.files import write_atomically

_ARRAY_BUILDERS = {
    ("numpy", "dtype"),
    ("numpy", "ndarray"),
    ("numpy._core.multiarray", "_reconstruct"),
    ("numpy._core.multiarray", "scalar"),
}


class _ArraysOnly(pickle.Unpickler):
    """Folders of results get passed around, so reading one must not run anybody's code."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ARRAY_BUILDERS:
            raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
        return super().find_class(module, name)


class SavedWork:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written: set[str] = set()  # by this run

    def get(self, key: str) -> Any | None:
        """The saved result. None if it is absent or unreadable, and the task simply runs again."""
        with contextlib.suppress(Exception), (self.folder / key).open("rb") as file:
            return _ArraysOnly(file).load()
        return None

    def put(self, key: str, result: Any) -> None:
        with contextlib.suppress(pickle.PicklingError, AttributeError):  # a lambda as a setting
            write_atomically(self.folder / key, pickle.dumps(result, protocol=4))
            self.written.add(key)
