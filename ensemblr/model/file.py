"""The model file: a zip archive of one JSON manifest and plain arrays.

A file that a release wrote must open in every later one. So add keys only with defaults, and
raise FORMAT, with a migration and a test file, for any other change here or in a learner's arrays.
"""

import io
import json
import zipfile
from collections.abc import Collection
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from ensemblr import __version__
from ensemblr.arrays import Floats
from ensemblr.data import Schema
from ensemblr.display.data_formats import as_json
from ensemblr.errors import InputError, cause, listed
from ensemblr.evaluation.ensembles import Blend
from ensemblr.model.bounds import read_bounds
from ensemblr.model.effects import Curve, Effects, Importance
from ensemblr.model.intervals import Calibration
from ensemblr.model.members import (
    Entries,
    pack_arrays,
    pack_member,
    trust_options,
    unpack_arrays,
    unpack_member,
    untrusted_types,
    within,
)
from ensemblr.model.model import Model, Provenance, predict_blend
from ensemblr.plugin.registry import Registry

FORMAT = 1
MANIFEST = "ensemblr.json"
MOST_BYTES = 8 * 2**30  # unpacked
PROBES = 8


def model_entries(model: Model, registry: Registry) -> Entries:
    probes = _probes(model.schema)
    arrays = {
        "residuals": model.calibration.residuals,
        "probes": probes,
        "probe_predictions": predict_blend(model.blend, model.members, probes),
    }
    entries, members = pack_arrays("model", arrays), {}
    for name, member in model.members.items():
        members[name], own = pack_member(member, registry)
        entries |= {f"members/{name}/{path}": content for path, content in own.items()}
    manifest = {
        "format": FORMAT,
        "name": model.name,
        "target": model.target,
        "schema": model.schema.to_dict(),
        "blend": asdict(model.blend),
        "members": members,
        "calibration": {"units": model.calibration.units, "on_logs": model.calibration.on_logs},
        "bounds": model.bounds,
        "missing_marks": model.missing_marks,
        "provenance": asdict(model.provenance),
        "effects": asdict(model.effects),
    }
    return {MANIFEST: as_json(manifest).encode()} | entries


def zipped(entries: Entries) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in entries.items():  # a bare ZipInfo has no date: same model, same bytes
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def types_to_trust(entries: Entries) -> list[str]:
    names = json.loads(entries[MANIFEST])["members"]
    return sorted(
        {t for name in names for t in untrusted_types(within(f"members/{name}", entries))}
    )


def is_model_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def read_model(path: Path, registry: Registry, trust: Collection[str]) -> Model:
    if not path.is_file():
        raise InputError(f"There is no model file {path}. `ensemblr fit` makes one.")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of {MOST_BYTES >> 30} GB.")
            entries = {name: archive.read(name) for name in archive.namelist()}
        return model_from(entries, str(path), registry, trust)
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except Exception as error:  # damage can surface as almost any exception
        raise InputError(
            f"{path} is damaged, or is not an ensemblr model ({cause(error)})."
        ) from error


def model_from(entries: Entries, label: str, registry: Registry, trust: Collection[str]) -> Model:
    manifest: dict[str, Any] = json.loads(entries[MANIFEST])
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{label} has the newer format {manifest['format']}, and ensemblr {__version__} reads "
            f"up to format {FORMAT}. Upgrade ensemblr."
        )
    if strangers := [name for name in types_to_trust(entries) if name not in trust]:
        raise InputError(
            f"{label} holds types that could run code when opened: {listed(strangers)}. If you "
            f"trust them and the file's author, add {trust_options(strangers)} "
            "(trust=[…] in Python)."
        )
    arrays = unpack_arrays("model", entries)
    members = {
        name: unpack_member(name, described, within(f"members/{name}", entries), registry, trust)
        for name, described in manifest["members"].items()
    }
    model = Model(
        manifest["name"],
        manifest["target"],
        Schema.from_dict(manifest["schema"]),
        members,
        Blend(**_known(Blend, manifest["blend"])),
        Calibration(arrays["residuals"], **_known(Calibration, manifest["calibration"])),
        Provenance(**_known(Provenance, manifest["provenance"])),
        read_bounds(manifest["bounds"]),
        tuple(manifest.get("missing_marks", ())),
        _effects(manifest.get("effects", {})),
    )
    _check_parts(model)
    expected = arrays["probe_predictions"]
    found = predict_blend(model.blend, members, arrays["probes"])
    slack = 1e-5 * np.ptp(expected) + 1e-9 * np.abs(expected).max()
    if not np.abs(found - expected).max() <= slack:
        raise InputError(
            f"{label} no longer predicts what it did when it was saved: the file was altered, or a "
            "plugin or library behaves differently now. Restore that version, or fit again."
        )
    return model


def _known(record: Any, saved: dict[str, Any]) -> dict[str, Any]:
    """Without the keys that a later release may have added to this format."""
    return {each.name: saved[each.name] for each in fields(record) if each.name in saved}


def _effects(saved: dict[str, Any]) -> Effects:
    importance = saved.get("importance")
    return Effects(
        importance and Importance(**_known(Importance, importance)),
        [Curve(**_known(Curve, curve)) for curve in saved.get("curves", ())],
    )


def _check_parts(model: Model) -> None:
    """What the probes do not reach. Damage must show on loading, not in the middle of some use."""
    residuals, names = model.calibration.residuals, set(model.schema.names)
    importance, curves, width = model.effects.importance, model.effects.curves, len(model.compared)
    shapes = [(curve.means, len(curve.points)) for curve in curves]
    mentioned = {curve.feature for curve in curves}
    if importance:
        shapes += [(table, len(importance.features)) for table in (importance.rise, importance.sd)]
        mentioned.update(importance.features)
    sound = {
        "residuals": len(residuals) and (np.diff(residuals, prepend=0) >= 0).all(),
        "calibration": model.calibration.units > 0,
        "provenance": model.description,
        "effects": mentioned <= names
        and all(np.array(table, float).shape == (rows, width) for table, rows in shapes),
    }
    if broken := [part for part, is_sound in sound.items() if not is_sound]:
        raise ValueError(f"impossible {listed(broken)}")


def _probes(schema: Schema) -> Floats:
    """Made-up inputs within the training ranges, so that the file holds no real row for them."""
    rng = np.random.default_rng(0)
    columns = [
        rng.integers(len(feature.levels), size=PROBES)
        if feature.levels
        else rng.uniform(feature.low or 0.0, feature.high or 0.0, PROBES)
        for feature in schema.features
    ]
    empty = np.full(len(columns), np.nan)  # this one checks the values that fill empty cells
    return np.vstack([np.column_stack(columns), empty])
