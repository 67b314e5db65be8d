"""Finished pieces of work on disk, so that a stopped run can carry on."""

import contextlib
import math
import pickle
import re
from pathlib import Path
from typing import Any

from ensemblr.errors import RunError
from ensemblr.files import is_input, write_atomically, writing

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
        """The saved result. None if it is absent or unreadable, and the piece runs again."""
        with contextlib.suppress(Exception), (self.folder / key).open("rb") as file:
            return _ArraysOnly(file).load()
        return None

    def put(self, key: str, result: Any) -> None:
        # Neither a lambda as a setting nor a full disk may cost the run its results.
        with contextlib.suppress(pickle.PicklingError, AttributeError, RunError):
            write_atomically(self.folder / key, pickle.dumps(result, protocol=4))
            self.written.add(key)

    def forget(self, until: float = math.inf) -> None:
        """Remove what earlier runs saved, up to a time."""
        for path in self.folder.glob("*"):
            ours = re.fullmatch("[0-9a-f]{32,}", path.name) and not is_input(path)
            if ours and path.name not in self.written:
                with writing(path):
                    if path.stat().st_mtime <= until:
                        path.unlink()
