"""Finds plugins, and collects what their hooks return."""

import importlib.metadata
import importlib.util
import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Generic, TypeVar

import cloudpickle
import pluggy

from ensemblr.errors import InputError, cause, unknown
from ensemblr.plugin import hooks
from ensemblr.plugin.dataset import Dataset
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.search import Search

Record = TypeVar("Record", Learner, Dataset, Search)
PluginFiles = str | Path | Sequence[str | Path] | None
HOOKS = [name for name in vars(hooks) if name.startswith("ensemblr_")]

_log = logging.getLogger("ensemblr")


class Catalogue(Mapping[str, Record], Generic[Record]):
    """Records of one kind by name, and where each came from."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.records: dict[str, Record] = {}
        self.origins: dict[str, str] = {}

    def __getitem__(self, name: str) -> Record:
        return self.records[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.records)

    def __len__(self) -> int:
        return len(self.records)

    def find(self, name: str) -> Record:
        """The record, or an error that offers the nearest name."""
        if name not in self.records:
            raise unknown(self.kind, name, self.records)
        return self.records[name]


class Registry:
    """The installed plugins and any single-file ones.

    An installed plugin that is broken is named, and the rest still work. A broken file stops the
    run, since the user asked for it.
    """

    def __init__(self, files: PluginFiles = None) -> None:
        self._manager = pluggy.PluginManager("ensemblr")
        self._manager.add_hookspecs(hooks)
        given = [files] if isinstance(files, str | Path) else files or []
        self.files = list(dict.fromkeys(map(str, given)))
        for origin, entry in _entry_points():
            try:
                self._register(entry.load(), origin)
            except Exception as error:
                self._complain(origin, cause(error))
        for path in self.files:
            try:
                self._register(_import_file(Path(path)), path)
            except Exception as error:
                self._complain(path, cause(error))

    @cached_property
    def learners(self) -> Catalogue[Learner]:
        return self._collect("ensemblr_learners", "learner", Learner)

    @cached_property
    def datasets(self) -> Catalogue[Dataset]:
        return self._collect("ensemblr_datasets", "dataset", Dataset)

    @cached_property
    def searches(self) -> Catalogue[Search]:
        return self._collect("ensemblr_searches", "search strategy", Search)

    def _register(self, plugin: object, origin: str) -> None:
        marked = [name for name in dir(plugin) if self._manager.parse_hookimpl_opts(plugin, name)]
        if not marked:
            raise InputError("it has no function marked with @ensemblr.hookimpl")
        for name in marked:
            if name not in HOOKS:  # pluggy would pass over a misspelt hook
                raise unknown("hook", name, HOOKS)
        self._manager.register(plugin, origin)

    def _collect(self, hook: str, kind: str, record_type: type[Record]) -> Catalogue[Record]:
        catalogue: Catalogue[Record] = Catalogue(kind)
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            origin = implementation.plugin_name
            try:  # one at a time, so that a hook that raises does not take the others with it
                records = implementation.function() or []
                if not isinstance(records, list | tuple) or not all(
                    isinstance(record, record_type) for record in records
                ):
                    raise InputError(f"{hook} must return a list of {record_type.__name__}")
            except Exception as error:
                self._complain(origin, cause(error))
                continue
            for record in records:
                if getattr(record, "task", "") == "classification":
                    continue
                if record.name in catalogue:
                    owner = catalogue.origins[record.name]
                    self._complain(origin, f"the {kind} name '{record.name}' is taken by {owner}")
                else:
                    catalogue.records[record.name], catalogue.origins[record.name] = record, origin
        return catalogue

    def _complain(self, origin: str, reason: str) -> None:
        if origin in self.files:
            raise InputError(f"Cannot use the plugin {origin}: {reason}")
        _warn_once(f"Problem in the plugin {origin}: {reason}")


@cache
def _warn_once(message: str) -> None:
    _log.warning("%s", message)


@cache
def _entry_points() -> list[tuple[str, importlib.metadata.EntryPoint]]:
    """Ours first. Named by distribution too, since two may use one entry-point name."""
    found = {
        f"{entry.dist.name if entry.dist else '?'} ({entry.module})": entry
        for entry in importlib.metadata.entry_points(group="ensemblr")
    }
    return sorted(found.items(), key=lambda item: (not item[0].startswith("ensemblr "), item[0]))


def _import_file(path: Path) -> ModuleType:
    # The name depends on the file's name alone, so that a saved model finds its classes again.
    name = "ensemblr_plugin_" + re.sub(r"\W", "_", path.stem)
    spec = importlib.util.spec_from_file_location(name, path.resolve())
    if not path.is_file() or spec is None:
        raise InputError("there is no such Python file")
    # Its text decides whether to run it again, since bytecode and dates can miss a quick edit.
    source = path.read_bytes()
    if getattr(sys.modules.get(name), "__source__", None) != source:
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        exec(compile(source, path.resolve(), "exec", dont_inherit=True), vars(module))
        cloudpickle.register_pickle_by_value(module)  # workers cannot import it
        vars(module)["__source__"] = source
    return sys.modules[name]
