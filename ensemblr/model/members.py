"""A member as entries of a model file. No pickle, so reading one runs nobody's code.

A registered learner whose estimator has `to_arrays` and `from_arrays` stores plain arrays. Any
other goes through skops, which builds only the types that it or the user trusts.
"""

import io
from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from sklearn.base import clone

from ensemblr.display.data_formats import plain
from ensemblr.display.phrases import option
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.preprocessing.encoding import Encoder
from ensemblr.engine.preprocessing.pipeline import Preprocessor
from ensemblr.engine.preprocessing.scaling import Scaler
from ensemblr.errors import InputError, cause
from ensemblr.plugin.registry import Registry

Entries = dict[str, bytes]
SKOPS_ENTRY = "estimator.skops"


def pack_member(member: FittedLearner, registry: Registry) -> tuple[dict[str, Any], Entries]:
    """Its description in the manifest, and its entries."""
    estimator, preprocessor = member.estimator, member.preprocessor
    described = {"settings": plain(member.settings), "log_target": member.log_target}
    entries = pack_arrays("encoder", asdict(preprocessor.encoder))
    if preprocessor.scaler:
        entries |= pack_arrays("scaler", asdict(preprocessor.scaler))
    same_type = (
        n for n, each in registry.learners.items() if type(each.estimator) is type(estimator)
    )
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


def untrusted_types(entries: Entries) -> list[str]:
    """The types in a member that skops builds only if the user says so."""
    if SKOPS_ENTRY not in entries:
        return []
    import skops.io

    return list(skops.io.get_untrusted_types(data=entries[SKOPS_ENTRY]))


def unpack_member(
    name: str,
    described: Mapping[str, Any],
    entries: Entries,
    registry: Registry,
    trust: Collection[str],
) -> FittedLearner:
    encoder = Encoder(**unpack_arrays("encoder", entries))
    scaling = unpack_arrays("scaler", entries)
    if SKOPS_ENTRY in entries:
        estimator = _from_skops(name, entries[SKOPS_ENTRY], trust)
    elif described["learner"] in registry.learners:
        blank = clone(registry.learners[described["learner"]].estimator)
        arrays = unpack_arrays("estimator", entries)
        estimator = blank.set_params(**described["parameters"]).from_arrays(
            arrays, len(encoder.sources)
        )
    else:
        raise _missing_plugin(name, f"the learner '{described['learner']}' is not installed")
    preprocessor = Preprocessor(encoder, Scaler(**scaling) if scaling else None)
    return FittedLearner(
        name, described["settings"], estimator, preprocessor, described["log_target"]
    )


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
        for name, content in within(folder, entries).items()
    }


def within(folder: str, entries: Entries) -> Entries:
    prefix = f"{folder}/"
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
