"""The errors that users see, and the wording that they share."""

import difflib
import importlib
import re
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any


class _Reported(Exception):
    result: Any = None  # what had been found, if only writing it out failed


class InputError(_Reported, ValueError):
    """A mistake in the data or the options. The command line prints it and exits 2."""


class RunError(_Reported, RuntimeError):
    """The input was fine but the work could not finish. The command line prints it and exits 1."""


def listed(items: Iterable[object], most: int = 12) -> str:
    """Join items for a message, cutting a long list short."""
    words = [str(item) for item in items]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.65)
    guess = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    choices = listed(by_folded.values(), most=40) or "nothing"
    return InputError(f"Unknown {kind} '{name}'.{guess} Choose from: {choices}.")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs the '{extra}' extra ({error.name} is not installed). "
            f'In your clone of ensemblr, run: pip install ".[{extra}]"'
        ) from error


def cause(error: BaseException) -> str:
    """An exception in one line, with its type unless it is already worded for users."""
    if isinstance(error, SystemExit):
        return f"it called sys.exit({'' if error.code is None else repr(error.code)})"
    words = " ".join(str(error).split())[:400]
    return words if isinstance(error, InputError) else f"{type(error).__name__}: {words}"


def without_flags(message: str, reword: Callable[[re.Match[str]], str]) -> str:
    """A message that was written for the command line, for those who have none.

    `reword` gets each `--flag`, with the flag's name as group 1. Advice about any that it leaves as
    they are is dropped.
    """
    reworded = re.sub(r"(?<![\w'-])--([a-z][a-z-]+)", reword, message)
    first, *advice = re.split(r"(?<=\.) (?=[A-Z`-])", reworded)
    kept = " ".join([first, *(each for each in advice if not re.search(r"(^|[ (])--[a-z]", each))])
    return re.sub(r" ?\([^()]*--[a-z][^()]*\)", "", kept)
