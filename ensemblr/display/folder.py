"""A report's folder. `run.json` lists what we wrote there, and nothing else is ever removed."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ensemblr.display.data_formats import as_json
from ensemblr.errors import InputError, listed
from ensemblr.files import check_writable, make_folder, write_together, writing

FORMAT = 1  # of run.json and result.json. A later release may add keys, and must keep these.
MANIFEST = "run.json"


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keeps other runs out of the folder. The system frees the lock of a run that is killed."""
    import filelock  # slow to import

    check_writable(out / MANIFEST)
    path = out.resolve() / ".ensemblr.lock"
    lock = filelock.FileLock(path, blocking=False, is_singleton=True)  # its holder may enter again
    with ExitStack() as tidy:
        with writing(out):
            make_folder(out, tidy)
            try:
                tidy.enter_context(lock)
            except filelock.Timeout:
                raise InputError(
                    f"Another run of ensemblr is writing to {out}. "
                    "Wait for it to finish, or choose another --out."
                ) from None
        try:
            yield
        finally:
            if lock.lock_counter == 1:
                with suppress(OSError):  # Windows refuses, and there filelock removes it
                    path.unlink()


def check_folder(out: Path, identity: str, names: Iterable[str], overwrite: bool) -> None:
    """Refuse a folder where writing these files would fail, or would destroy something unasked."""
    names = [MANIFEST, *names]
    for name in names:
        check_writable(out / name)
    if overwrite:
        return
    advice = "Choose another --out, or add --overwrite."
    earlier = _manifest(out)
    if earlier and earlier["identity"] != identity:
        raise InputError(
            f"{out} holds the results of a different run: other data, options or versions "
            f"({str(earlier.get('command'))[:200]}). {advice}"
        )
    ours = {MANIFEST, *_unchanged(out, earlier, names)} if earlier else set()
    if foreign := [name for name in names if name not in ours and os.path.lexists(out / name)]:
        raise InputError(
            f"The report would replace files in {out} that ensemblr did not write, or that were "
            f"edited since: {listed(foreign)}. {advice}"
        )


def write_folder(
    out: Path, record: Mapping[str, Any], files: Mapping[str, bytes], known: Iterable[str]
) -> None:
    """Write the whole report, or leave the folder as it was.

    `known` names every file that any report may have. Only those can be left-overs.
    """
    hashes = {name: _hash(content) for name, content in files.items()}
    # The list goes first, so that a run killed while writing still knows its own files.
    files = {MANIFEST: as_json({"format": FORMAT, **record, "files": hashes}).encode(), **files}
    with claimed(out):
        left_over = _unchanged(out, _manifest(out), set(known) - set(files))
        write_together(
            {out / name: content for name, content in files.items()},
            remove=[out / name for name in left_over],
        )


def _manifest(out: Path) -> dict[str, Any]:
    """Empty if there is none, or if the file of that name is somebody else's."""
    try:
        content = json.loads((out / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    ours = isinstance(content, dict) and "identity" in content
    return content if ours and isinstance(content.get("files"), dict) else {}


def _unchanged(out: Path, manifest: Mapping[str, Any], names: Iterable[str]) -> list[str]:
    hashes = manifest.get("files", {})
    present = [name for name in names if name in hashes and (out / name).is_file()]
    return [name for name in present if _hash_of_file(out / name) == hashes[name]]


def _hash_of_file(path: Path) -> str:
    with writing(path):  # Windows may refuse even to read a file that Excel has open
        return _hash(path.read_bytes())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
