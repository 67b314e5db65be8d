"""From what is typed to the API's values."""

import ast
from typing import Any

from ensemblr.display import FORMATS
from ensemblr.errors import InputError, unknown


def value(text: str) -> Any:
    """A number, True, False, None or a tuple if it reads as one; otherwise the text."""
    word = text.strip()
    try:
        return ast.literal_eval(word.title() if word.lower() in ("true", "false", "none") else word)
    except (ValueError, SyntaxError):
        return word


def settings(assignments: list[str]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        name, equals, given = assignment.partition("=")
        learner, dot, setting = name.strip().partition(".")
        if not (equals and dot):
            raise InputError(
                f"--set takes LEARNER.SETTING=VALUE, such as rf.mtry=2; got '{assignment}'."
            )
        found.setdefault(learner, {})[setting] = value(given)
    return found


def by_learner(entries: list[str]) -> dict[str, Any]:
    """`30` is for every learner, and `svr=30` for one."""
    pairs = (part.rpartition("=") for entry in entries for part in entry.split(","))
    return {learner.strip() or "*": value(given) for learner, _, given in pairs}


def output_format(name: str) -> str:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    return name
