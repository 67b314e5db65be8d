"""Finds plugins, and collects what their hooks return."""

import importlib.metadata
import importlib.util
import logging
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

import pluggy

from ensemblr.errors import InputError, cause, unknown
from ensemblr.options.groups import PluginFiles
from ensemblr.plugin import hooks
from ensemblr.plugin.dataset import Dataset
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.search import Search
from ensemblr.plugin.stacker import Stacker

Record = TypeVar("Record", Learner, Dataset, Search, Stacker)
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
            for record in self.records.values():
                if name in getattr(record, "known_as", ()):
                    raise InputError(f"What caret calls '{name}' is named '{record.name}' here.")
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
        loaders = [(origin, entry.load) for origin, entry in _entry_points()]
        loaders += [(path, partial(_import_file, Path(path))) for path in self.files]
        for origin, load in reversed(loaders):  # pluggy calls the last one first
            try:
                self._register(load(), origin)
            except (Exception, SystemExit) as error:
                if self._manager.has_plugin(origin):
                    self._manager.unregister(name=origin)
                self._complain(origin, cause(error))

    @cached_property
    def all_learners(self) -> list[Learner]:
        return [each for catalogue in self._learners.values() for each in catalogue.values()]

    def learners(self, task: str = "regression") -> Catalogue[Learner]:
        return self._learners[task]

    @cached_property
    def datasets(self) -> Catalogue[Dataset]:
        return self._catalogue("dataset", self._call("ensemblr_datasets", Dataset))

    @cached_property
    def searches(self) -> Catalogue[Search]:
        return self._catalogue("search strategy", self._call("ensemblr_searches", Search))

    @cached_property
    def stackers(self) -> Catalogue[Stacker]:
        return self._catalogue("stacker", self._call("ensemblr_stackers", Stacker))

    def stacker(self, name: str | None) -> Stacker:
        """The one of that name, or by default the first."""
        return self.stackers.find(name or next(iter(self.stackers), "any"))

    def default_search(self, spaces: str) -> Search:
        names = (name for name, each in self.searches.items() if each.default_for == spaces)
        return self.searches.find(next(names, f"for {spaces}"))

    @cached_property
    def _learners(self) -> dict[str, Catalogue[Learner]]:
        found = self._call("ensemblr_learners", Learner)
        return {
            task: self._catalogue("learner", [each for each in found if each[0].task == task])
            for task in ("regression", "classification")
        }

    def _register(self, plugin: object, origin: str) -> None:
        marks = {name: self._manager.parse_hookimpl_opts(plugin, name) for name in dir(plugin)}
        if not any(marks.values()):
            raise InputError("it has no function marked with @ensemblr.hookimpl")
        for name, mark in marks.items():  # pluggy would pass over a misspelt hook
            if mark and not mark["optionalhook"] and (mark["specname"] or name) not in HOOKS:
                raise unknown("hook", mark["specname"] or name, HOOKS)
        self._manager.register(plugin, origin)

    def _call(self, hook: str, kind: type[Record]) -> list[tuple[Record, str]]:
        """Every plugin's records and their origins, as any wrappers leave them."""
        caller = getattr(self._manager.hook, hook)
        origins: dict[int | str, str] = {}  # by a record's id, and by its name

        def checked(records: Any) -> list[Record]:
            if not isinstance(records, list | tuple) or not all(
                isinstance(record, kind) for record in records
            ):
                raise InputError(f"{hook} must return a list of {kind.__name__}")
            return list(records)

        def guarded(function: Callable[..., Any], origin: str, *arguments: Any) -> list[Record]:
            """A hook that raises must not take the other plugins with it."""
            try:
                records = checked(function(*arguments) or [])
            except (Exception, SystemExit) as error:
                problems[origin], records = cause(error), []
            for record in records:
                origins[id(record)] = origin
                origins.setdefault(record.name, origin)  # for a wrapper's changed copy
            return records

        problems: dict[str, str] = {}
        wrappers = [each for each in caller.get_hookimpls() if each.wrapper or each.hookwrapper]
        for each in caller.get_hookimpls():
            if each not in wrappers:
                each.function = partial(guarded, each.function, each.plugin_name)
        wrapping = ", ".join(each.plugin_name for each in wrappers)
        try:
            found = checked([record for records in caller() for record in records])
        except Exception as error:  # only a wrapper is left to blame
            problems[wrapping] = cause(error)
            unwrapped = self._manager.subset_hook_caller(hook, [each.plugin for each in wrappers])
            found = [record for records in unwrapped() for record in records]
        for origin, reason in problems.items():
            self._complain(origin, reason)
        return [(r, origins.get(id(r)) or origins.get(r.name, wrapping)) for r in found]

    def _catalogue(self, kind: str, found: list[tuple[Record, str]]) -> Catalogue[Record]:
        catalogue: Catalogue[Record] = Catalogue(kind)
        for record, origin in found:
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
        import cloudpickle

        cloudpickle.register_pickle_by_value(module)  # workers cannot import it
        vars(module)["__source__"] = source
    return sys.modules[name]
