"""From keywords back to a command line that can be pasted."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ensemblr.display.phrases import option, shell_word
from ensemblr.options.declaring import as_strings, flag_of

_TYPABLE = str | int | float | np.number | Path


def command_line(
    command: str, data: Sequence[object], keywords: Mapping[str, Any]
) -> tuple[str, list[str]]:
    """The line, and the keywords that it lacks because only Python can give their values."""
    names = [str(each) if isinstance(each, str | Path) and each != "-" else "DATA" for each in data]
    words = {keyword: as_typed(keyword, value) for keyword, value in keywords.items()}
    line = ["ensemblr", command, *map(shell_word, names), *filter(None, words.values())]
    missing = ["data"] * ("DATA" in names) + [k for k, typed in words.items() if typed is None]
    return " ".join(line), missing


def as_typed(keyword: str, value: Any) -> str | None:
    """None for a value that only Python can give."""
    flag = flag_of(keyword)
    if isinstance(value, bool):
        return f"--{flag}"
    if keyword == "settings":
        flag = "set"
        value = {f"{name}.{key}": v for name, own in value.items() for key, v in own.items()}
    if keyword == "bounds":
        by_target = value if isinstance(value, Mapping) else {"*": value}
        value = {name: _ends(ends) for name, ends in by_target.items()}
    if isinstance(value, Mapping):
        value = {k: ",".join(as_strings(v)) if isinstance(v, list) else v for k, v in value.items()}
        if not all(isinstance(v, _TYPABLE | tuple | None) for v in value.values()):
            return None
        values = [str(v) if name == "*" else f"{name}={v}" for name, v in value.items()]
    elif isinstance(value, _TYPABLE):
        values = [str(value)]
    elif keyword == "folds" or not isinstance(value, list | tuple):
        return None
    elif all(isinstance(each, str if keyword == "target" else _TYPABLE) for each in value):
        values = as_strings(value)
    else:
        return None
    if keyword in ("learners", "tuners", "fractions"):
        values = [",".join(" ".join(values).replace(",", " ").split())]
    return " ".join(option(flag, each) for each in values)


def _ends(ends: Any) -> str:
    return ends if isinstance(ends, str) else ",".join("" if e is None else str(e) for e in ends)
