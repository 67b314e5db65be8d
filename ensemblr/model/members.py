"""A member as entries of a model file. No pickle, so reading one runs nobody's code.

A registered learner whose estimator has `to_arrays` and `from_arrays` stores plain arrays. Any
other goes through skops, which builds only the types that it or the user trusts.
"""

import copy
import io
from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from ensemblr.display.data_formats import plain
from ensemblr.display.phrases import option
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.preprocessing.encoding import Encoder
from ensemblr.engine.preprocessing.level_effects import LevelEffects
from ensemblr.engine.preprocessing.limits import Limits
from ensemblr.engine.preprocessing.preprocessor import Preprocessor
from ensemblr.engine.preprocessing.scaling import Scaler
from ensemblr.errors import InputError, cause
from ensemblr.plugin.registry import Registry
from ensemblr.task.classification import ClassCoding
from ensemblr.task.regression import NumberCoding
from ensemblr.task.task import TargetCoding, Task

Entries = dict[str, bytes]
SKOPS_ENTRY = "estimator.skops"
_STEPS = {"encoder": Encoder, "limits": Limits, "effects": LevelEffects, "scaler": Scaler}


def pack_member(member: FittedLearner, registry: Registry) -> tuple[dict[str, Any], Entries]:
    """Its description in the manifest, and its entries."""
    estimator, described = member.estimator, {"settings": plain(member.settings)}
    coding = asdict(member.coding)  # type: ignore[call-overload]
    described |= {"log_target": coding.pop("log", False), "coding": coding}
    entries: Entries = {}
    for folder in _STEPS:
        if step := getattr(member.preprocessor, folder):
            entries |= pack_arrays(folder, asdict(step))
    same_type = (e.name for e in registry.all_learners if type(e.estimator) is type(estimator))
    if hasattr(estimator, "to_arrays") and (learner := next(same_type, None)):
        described |= {"learner": learner, "parameters": plain(estimator.get_params())}
        return described, entries | pack_arrays("estimator", estimator.to_arrays())
    import skops.io  # slow to import, and most models never need it

    try:
        return described, entries | {SKOPS_ENTRY: skops.io.dumps(estimator)}
    except Exception as error:
        raise InputError(
            f"{member.name} cannot be saved without pickle ({cause(error)}). Leave it out of "
            "--learners, or give its estimator to_arrays and from_arrays."
        ) from error


def untrusted_types(content: bytes) -> list[str]:
    """The types in a stored estimator that skops builds only if the user says so."""
    import skops.io

    return list(skops.io.get_untrusted_types(data=content))


def unpack_member(
    name: str,
    described: Mapping[str, Any],
    entries: Entries,
    task: Task,
    registry: Registry,
    trust: Collection[str],
) -> FittedLearner:
    stored = {folder: unpack_arrays(folder, entries) for folder in _STEPS}
    steps = {folder: _STEPS[folder](**arrays) for folder, arrays in stored.items() if arrays}
    preprocessor, learners = Preprocessor(**steps), registry.learners(task.name)
    if SKOPS_ENTRY in entries:
        estimator = _from_skops(name, entries[SKOPS_ENTRY], trust)
    elif described["learner"] in learners:
        blank = copy.deepcopy(learners[described["learner"]].estimator)
        arrays, columns = unpack_arrays("estimator", entries), len(preprocessor.sources)
        estimator = blank.set_params(**described["parameters"]).from_arrays(arrays, columns)
    else:
        raise _missing_plugin(name, f"the learner '{described['learner']}' is not installed")
    return FittedLearner(name, described["settings"], estimator, preprocessor, _coding(described))


def _coding(described: Mapping[str, Any]) -> TargetCoding:
    saved = described.get("coding", {})
    if "present" in saved:
        return ClassCoding(tuple(saved["present"]), saved["count"])
    ends = {end: value for end, value in saved.items() if value is not None}  # JSON has no inf
    return NumberCoding(described["log_target"], **ends)


def trust_options(types: Collection[str]) -> str:
    return " ".join(option("trust", name) for name in types)


def pack_arrays(folder: str, arrays: Mapping[str, Any]) -> Entries:
    entries = {}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        entries[f"{folder}/{name}.npy"] = buffer.getvalue()
    return entries


def unpack_arrays(folder: str, entries: Entries) -> dict[str, Any]:
    return {
        name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
        for name, content in within(f"{folder}/", entries).items()
    }


def within(prefix: str, entries: Entries) -> Entries:
    return {k.removeprefix(prefix): v for k, v in entries.items() if k.startswith(prefix)}


def _from_skops(name: str, content: bytes, trust: Collection[str]) -> Any:
    import skops.io

    try:
        return skops.io.loads(content, trusted=list(trust))
    except (ImportError, AttributeError) as error:
        raise _missing_plugin(name, str(error)) from error


def _missing_plugin(name: str, reason: str) -> InputError:
    return InputError(
        f"The model's member {name} needs a plugin that is missing: {reason}. Install it, or give "
        "its file with --plugin."
    )
