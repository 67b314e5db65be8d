"""Getting the bytes of a path, an upload or standard input."""

import os
import sys
from pathlib import Path

from ensemblr.data.limits import MAX_BYTES, check_limit
from ensemblr.errors import InputError

Source = str | os.PathLike[str] | bytes


def load(source: Source, name: str | None) -> tuple[bytes, str]:
    """The content, and what to call it in messages."""
    if isinstance(source, bytes):
        content, name = source, name or "the upload"
    elif source == "-":
        content, name = sys.stdin.buffer.read(MAX_BYTES + 1), name or "standard input"
    elif isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        name = name or path.name
        try:
            check_limit(name, path.stat().st_size, MAX_BYTES, "bytes")
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read '{source}': {error.strerror}.") from error
    else:
        raise InputError(f"The data must be a path or a DataFrame, not {type(source).__name__}.")
    check_limit(name, len(content), MAX_BYTES, "bytes")
    if not content:
        raise InputError(f"{name} is empty.")
    return content, name
