"""Writes files whole or not at all, and never over a file that the command reads."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from ensemblr.errors import InputError, RunError

_inputs: ContextVar[tuple[Path | int, ...]] = ContextVar("inputs", default=())


@contextmanager
def protecting(paths: Iterable[object]) -> Iterator[None]:
    """Inside, nothing here replaces or removes these files, whatever `overwrite` says.

    "-" is a file redirected to stdin. Entries that name no file are ignored.
    """
    inputs = list(_inputs.get())
    for path in paths:
        if isinstance(path, str | os.PathLike):
            with suppress(OSError, ValueError, RuntimeError, AttributeError):
                is_stdin = str(path) == "-"
                inputs.append(sys.stdin.fileno() if is_stdin else Path(path).expanduser().resolve())
    token = _inputs.set(tuple(inputs))
    try:
        yield
    finally:
        _inputs.reset(token)


def is_input(path: Path) -> bool:
    identity = _identity(Path(os.path.realpath(path)))  # "new/../data.csv" is a name too
    return identity is not None and identity in map(_identity, _inputs.get())


def refuse_inputs(path: Path) -> None:
    if is_input(path):
        raise InputError(
            f"{path} is an input of this command, and ensemblr never writes over its input. "
            "Choose another --out."
        )


def _identity(file: Path | int) -> object:
    """The same for every name of a file. Some network drives number no files."""
    try:
        status = os.stat(file)  # noqa: PTH116 (stdin has no path)
    except (OSError, ValueError):
        return None
    if status.st_ino or isinstance(file, int):
        return status.st_dev, status.st_ino
    return file


def check_writable(path: Path) -> None:
    """Refuse, before any work, a path where no file may go."""
    refuse_inputs(path)
    with writing(path, InputError):
        nearest = next(p for p in (path.parent, *path.absolute().parents) if os.path.lexists(p))
        if not nearest.is_dir():
            raise InputError(f"Cannot write {path}: {nearest} is a file, not a folder.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write to {nearest}: permission denied.")
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device, not a file.")


@contextmanager
def writing(what: object, kind: type[Exception] = RunError) -> Iterator[None]:
    """Turns the system's refusal into one message that names the cause."""
    try:
        yield
    except OSError as error:
        locked = isinstance(error, PermissionError)
        advice = " If it is open in Excel or another program, close it and try again." * locked
        raise kind(f"Cannot write {what}: {error.strerror or error}.{advice}") from error


def write_atomically(path: Path, content: bytes) -> None:
    with ExitStack() as tidy:
        staged = _stage(path, content, tidy)
        with writing(path):
            staged.replace(path)


def write_together(files: Mapping[Path, bytes], remove: Iterable[Path] = ()) -> None:
    """Make every change or none. Even a process killed half-way never mixes old files and new."""
    with ExitStack() as tidy:
        staged = {path: _stage(path, content, tidy) for path, content in files.items()}
        old = [path for path in remove if not is_input(path)] + [*filter(os.path.lexists, files)]
        aside = {path: path.with_name(f".{path.name}.old") for path in old}
        with ExitStack() as undo:
            for path in reversed(aside):  # Windows refuses here if another program has it open
                with writing(path):
                    undo.callback(path.replace(aside[path]).replace, path)
            for path in files:
                with writing(path):
                    undo.callback(staged[path].replace(path).unlink)
            undo.pop_all()
        for path in aside.values():
            tidy.callback(_discard, path)


def make_folder(folder: Path, tidy: ExitStack) -> None:
    """When `tidy` closes, the folders made here are removed again if they are empty."""
    for each in reversed([folder, *folder.parents]):
        if not each.exists():
            each.mkdir(exist_ok=True)
            tidy.callback(_discard, each)


def _stage(path: Path, content: bytes, tidy: ExitStack) -> Path:
    """The content, safely on the disk under a hidden name beside `path`."""
    refuse_inputs(path)
    staged = path.with_name(f".{path.name[:40]}.{os.urandom(4).hex()}.part")
    with writing(path):
        make_folder(path.parent, tidy)
        tidy.callback(_discard, staged)
        with staged.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    return staged


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
