"""The model file: a zip archive of one JSON manifest and plain arrays.

A file that a release wrote must open in every later one. So add keys only with defaults, and
raise FORMAT, with a migration and a test file, for any other change here or in a learner's arrays.
"""

import importlib.metadata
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
from ensemblr.data.derived import Inputs
from ensemblr.display.data_formats import as_json
from ensemblr.engine.fingerprint import library_versions
from ensemblr.errors import InputError, cause, listed
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.model.domain import Domain
from ensemblr.model.effects import Effects
from ensemblr.model.intervals.conformal import Calibration
from ensemblr.model.intervals.widths import Widths
from ensemblr.model.members import (
    SKOPS_ENTRY,
    Entries,
    pack_arrays,
    pack_member,
    trust_options,
    unpack_arrays,
    unpack_member,
    untrusted_types,
    within,
)
from ensemblr.model.model import Model
from ensemblr.model.predictor import Predictor, Provenance, side_by_side
from ensemblr.model.records import flattened, holds, rebuilt
from ensemblr.model.runs import Runs
from ensemblr.plugin.registry import Registry
from ensemblr.task.bounds import read_bounds
from ensemblr.task.classification import Classification
from ensemblr.task.regression import Regression

FORMAT = 2
MANIFEST = "ensemblr.json"
MOST_BYTES = 8 * 2**30  # unpacked
PROBES = 8


def model_entries(model: Model, registry: Registry) -> Entries:
    """One target's predictor lies at the top of the archive. Several have a folder each."""
    packed = [_packed(predictor, registry) for predictor in model.predictors.values()]
    manifest = {
        "format": FORMAT,
        "missing_marks": model.missing_marks,
        "versions": _versions(model),
    }
    manifest |= {"targets": [own for own, _ in packed]} if model.has_several else packed[0][0]
    entries = {MANIFEST: as_json(manifest).encode()}
    for (folder, _), (_, own) in zip(_parts(manifest), packed, strict=True):
        entries |= {folder + path: content for path, content in own.items()}
    return entries


def _parts(manifest: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Each predictor's folder and description."""
    if "targets" not in manifest:
        return [("", manifest)]
    return [(f"targets/{at}/", each) for at, each in enumerate(manifest["targets"])]


def _packed(predictor: Predictor, registry: Registry) -> tuple[dict[str, Any], Entries]:
    probes, calibration = _probes(predictor.schema), predictor.calibration
    arrays = {"probes": probes, "probe_predictions": _probed(predictor, probes)}
    arrays |= {"residuals": calibration.residuals} if calibration else {}
    arrays |= flattened(predictor.domain, "domain") | flattened(predictor.widths, "widths")
    entries, members = pack_arrays("model", arrays), {}
    entries |= pack_arrays("runs", predictor.runs._asdict() if predictor.runs else {})
    for name, member in predictor.members.items():
        members[name], own = pack_member(member, registry)
        entries |= {f"members/{name}/{path}": content for path, content in own.items()}
    described = {
        "name": predictor.name,
        "target": predictor.target,
        "unit": predictor.unit,
        "classes": getattr(predictor.task, "classes", ()),
        "schema": predictor.schema.to_dict(),
        "inputs": predictor.inputs.to_dict() if predictor.inputs.derived else None,
        "blend": asdict(predictor.ensemble),
        "members": members,
        "calibration": calibration and {"units": calibration.units, "on_logs": calibration.on_logs},
        "bounds": predictor.bounds,
        "provenance": asdict(predictor.provenance),
        "effects": asdict(predictor.effects),
    }
    return described, entries


def _versions(model: Model) -> dict[str, str]:
    """Of the libraries that the members' predictions depend on."""
    owners = importlib.metadata.packages_distributions()
    members = [each for own in model.predictors.values() for each in own.members.values()]
    packages = {type(member.estimator).__module__.partition(".")[0] for member in members}
    names = {name for package in packages for name in owners.get(package, ())}
    return library_versions() | {name: importlib.metadata.version(name) for name in sorted(names)}


def _changed_versions(manifest: dict[str, Any]) -> str:
    installed = importlib.metadata.distributions
    return listed(
        f"{name} {saved} (installed now: {now})"
        for name, saved in manifest.get("versions", {}).items()
        if (now := next((each.version for each in installed(name=name)), "none")) != saved
    )


def zipped(entries: Entries) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in entries.items():  # a bare ZipInfo has no date: same model, same bytes
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def types_to_trust(entries: Entries) -> list[str]:
    stored = (content for name, content in entries.items() if name.endswith(SKOPS_ENTRY))
    return sorted({name for content in stored for name in untrusted_types(content)})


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
    try:
        predictors = [
            _unpacked(described, within(folder, entries), registry, trust)
            for folder, described in _parts(manifest)
        ]
    except InputError:
        raise
    except Exception as error:
        # Another version of a library can fail in any way, so it is the first thing to suspect.
        if changed := _changed_versions(manifest):
            raise InputError(
                f"{label} does not work here as it did when it was saved, with {changed}. Install "
                f"those versions, or fit again. ({cause(error)})"
            ) from error
        if isinstance(error, _ChangedError):
            raise InputError(
                f"{label} no longer predicts what it did when it was saved: the file was altered, "
                "or a plugin or library behaves differently now. Fit it again."
            ) from error
        raise
    marks = tuple(manifest.get("missing_marks", ()))
    return Model(
        {each.target: each for each in predictors}, marks, has_several="targets" in manifest
    )


class _ChangedError(ArithmeticError):
    pass


def _unpacked(
    described: dict[str, Any], entries: Entries, registry: Registry, trust: Collection[str]
) -> Predictor:
    arrays, schema = unpack_arrays("model", entries), Schema.from_dict(described["schema"])
    classes, calibration = tuple(described.get("classes", ())), described["calibration"]
    task = Classification(classes) if classes else Regression()
    members = {
        name: unpack_member(name, each, within(f"members/{name}/", entries), task, registry, trust)
        for name, each in described["members"].items()
    }
    predictor = Predictor(
        described["name"],
        described["target"],
        task,
        schema,
        Inputs.from_dict(described.get("inputs"), schema),
        members,
        Ensemble(**_known(Ensemble, described["blend"])),
        None if classes else Calibration(arrays["residuals"], **_known(Calibration, calibration)),
        Provenance(**_known(Provenance, described["provenance"])),
        read_bounds(described["bounds"]),
        described.get("unit", ""),
        Effects.from_dict(described.get("effects", {})),
        rebuilt(Domain, "domain", arrays) if holds("domain", arrays) else None,
        rebuilt(Widths, "widths", arrays) if holds("widths", arrays) else None,
        Runs(**runs) if (runs := unpack_arrays("runs", entries)) else None,
    )
    _check_parts(predictor)
    expected, found = arrays["probe_predictions"], _probed(predictor, arrays["probes"])
    slack = 1e-5 * np.ptp(expected) + 1e-9 * np.abs(expected).max()
    if not np.abs(found - expected).max() <= slack:
        raise _ChangedError("its predictions have changed")
    predictor.answer(arrays["probes"], 0.5, predictor.bounds)  # fails if other arrays are damaged
    return predictor


def _probed(predictor: Predictor, probes: Floats) -> Floats:
    return side_by_side(predictor.ensemble, predictor.members, (), probes)[:, 0]


def _known(record: Any, saved: dict[str, Any]) -> dict[str, Any]:
    """Without the keys that a later release may have added to this format."""
    return {each.name: saved[each.name] for each in fields(record) if each.name in saved}


def _check_parts(model: Predictor) -> None:
    """What the probes do not reach. Damage must show on loading, not in the middle of some use."""
    calibration, runs, inputs = model.calibration, model.runs, model.inputs.schema.names
    sound = {
        "residuals": not calibration
        or (len(calibration.residuals) and (np.diff(calibration.residuals, prepend=0) >= 0).all()),
        "calibration": not calibration or calibration.units > 0,
        "provenance": model.description,
        "effects": model.effects.is_sound({*model.schema.names, *inputs}, len(model.compared)),
        "runs": not runs
        or (runs.inputs.shape == (len(runs.y), len(inputs)) and runs.rows.shape == runs.y.shape),
    }
    if broken := [part for part, is_sound in sound.items() if not is_sound]:
        raise ValueError(f"impossible {listed(broken)}")


def _probes(schema: Schema) -> Floats:
    """Made-up inputs within the training ranges."""
    rng = np.random.default_rng(0)
    columns = [
        rng.integers(len(feature.levels), size=PROBES)
        if feature.levels
        else rng.uniform(feature.low or 0.0, feature.high or 0.0, PROBES)
        for feature in schema.features
    ]
    empty = np.full(len(columns), np.nan)  # this one checks the values that fill empty cells
    return np.vstack([np.column_stack(columns), empty])
