"""How an option is declared and checked, and how a function comes to take a record's fields."""

import inspect
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import MISSING, Field, dataclass, field, fields
from functools import wraps
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, ParamSpec, TypeVar

from ensemblr.errors import InputError, unknown
from ensemblr.files import protecting


class Option(NamedTuple):
    """`typed` is the type that the command line reads, or None for what only Python can give.
    `parse` turns what was typed into the keyword's value."""

    metavar: str | None
    help: str
    typed: Any = str
    parse: Callable[[Any], Any] | None = None
    flags: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    least: int | None = None  # for a whole number
    is_input: bool = False  # it may name files, which nothing is then allowed to overwrite


def option(default: Any, metavar: str | None, help: str, typed: Any = str, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(metavar, help, typed, **more)})


def flag_of(keyword: str) -> str:
    return keyword.replace("_", "-")


@dataclass(frozen=True, eq=False)
class OptionGroup:
    """`title` heads the group's own fields in --help. `refused` are fields that a command inherits,
    but that mean nothing to it."""

    title: ClassVar[str] = "Options"
    refused: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for each in fields(self):
            declared, given = each.metadata.get("option"), getattr(self, each.name)
            if declared is None or (given is None and each.default is None):
                continue
            if declared.choices:
                check_choice(flag_of(each.name), given, declared.choices)
            if declared.least is not None:
                check_whole(flag_of(each.name), given, declared.least)

    @classmethod
    def accepted(cls) -> list[Field[Any]]:
        return [each for each in fields(cls) if each.name not in cls.refused]

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((f, getattr(self, f.name)) for f in fields(self) if f.default is not MISSING)
        return {f.name: value for f, value in values if repr(value) != repr(f.default)}

    def input_files(self) -> Iterator[str | Path]:
        for each in fields(self):
            if each.default is MISSING or each.metadata["option"].is_input:
                given = getattr(self, each.name)
                several = given if isinstance(given, list | tuple) else [given]
                yield from (path for path in several if isinstance(path, str | Path))


Keywords = ParamSpec("Keywords")
Group = TypeVar("Group", bound=OptionGroup)
Returned = TypeVar("Returned")


def command(
    record: Callable[Keywords, Group],
) -> Callable[[Callable[[Group], Returned]], Callable[Keywords, Returned]]:
    """Make a function of one record public. Its parameters are then the record's fields, for
    editors, type checkers and `help` alike, and it cannot write over the files that it reads."""
    accepted = {each.name: each for each in record.accepted()}  # type: ignore[attr-defined]

    def publish(function: Callable[[Group], Returned]) -> Callable[Keywords, Returned]:
        @wraps(function)
        def public(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Returned:
            for keyword in keywords:
                if keyword in record.refused:  # type: ignore[attr-defined]
                    name = function.__name__.replace("_", " ")
                    raise InputError(f"{name} takes no --{flag_of(keyword)}; `evaluate` does.")
                if keyword not in accepted:
                    raise unknown("option", keyword, accepted)
            options = record(*arguments, **keywords)
            with protecting(list(options.input_files())):
                return function(options)

        parameters = [
            p for p in inspect.signature(record).parameters.values() if p.name in accepted
        ]
        returns = inspect.signature(function).return_annotation
        vars(public)["__signature__"] = inspect.Signature(parameters, return_annotation=returns)
        public.__annotations__ = {p.name: p.annotation for p in parameters} | {"return": returns}
        del vars(public)["__wrapped__"]  # or tools would show the private signature
        lines = [_documented(accepted[p.name]) for p in parameters if accepted[p.name].metadata]
        public.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])
        return public

    return publish


def _documented(each: Field[Any]) -> str:
    return textwrap.fill(
        f"{each.name}: {each.metadata['option'].help}", 96, subsequent_indent="    "
    )


def check_choice(flag: str, given: str, allowed: tuple[str, ...]) -> None:
    if given not in allowed:
        raise unknown(f"value for --{flag}", given, allowed)


def check_whole(flag: str, given: Any, least: int) -> int:
    if isinstance(given, bool) or not isinstance(given, Integral) or int(given) < least:
        raise InputError(f"--{flag} must be a whole number of at least {least}; got {given!r}.")
    return int(given)


def as_strings(given: object) -> list[str]:
    """An option that takes one value or several, as a list."""
    if given is None:
        return []
    if isinstance(given, str) or not hasattr(given, "__iter__"):
        return [str(given)]
    return [str(item) for item in given]
