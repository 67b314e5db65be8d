"""A report's folder. `run.json` lists what we wrote there, and nothing else is ever removed."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ensemblr.display.data_formats import as_json
from ensemblr.errors import InputError, listed
from ensemblr.files import write_atomically

FORMAT = 1  # of run.json and result.json. A later release may add keys, and must keep these.
MANIFEST = "run.json"


def check_folder(out: Path, identity: str, names: Iterable[str], overwrite: bool) -> None:
    """Refuse a folder where writing these files would fail, or would destroy something unasked."""
    names = [MANIFEST, *names]
    for folder in dict.fromkeys((out / name).parent for name in names):
        nearest = next(p for p in (folder, *folder.absolute().parents) if os.path.lexists(p))
        if not nearest.is_dir():
            raise InputError(f"--out needs a folder, and {nearest} is a file.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write to {nearest}: permission denied.")
    if folders := [name for name in names if (out / name).is_dir()]:
        raise InputError(f"{out} has a folder where the report needs a file: {listed(folders)}.")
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
    """`known` names every file that any report may have. Only those can be left-overs."""
    for name in _unchanged(out, _manifest(out), set(known) - set(files)):
        (out / name).unlink()
    # The list goes first, so that a run stopped while writing still knows its own files.
    hashes = {name: _hash(content) for name, content in files.items()}
    write_atomically(
        out / MANIFEST, as_json({"format": FORMAT, **record, "files": hashes}).encode()
    )
    for name, content in files.items():
        write_atomically(out / name, content)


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
    return [name for name in present if _hash((out / name).read_bytes()) == hashes[name]]


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
