"""From what is typed to the API's values."""

import ast
from typing import Any

from ensemblr.errors import InputError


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
        found.setdefault(learner, {})[setting] = _one_or_list(given)
    return found


def _one_or_list(text: str) -> Any:
    """`2,4,6` is a list to tune over, whereas `(2,4)` is one value."""
    if "," in text and not text.strip().startswith(("(", "[", "{", "'", '"')):
        return [value(part) for part in text.split(",") if part.strip()]
    return value(text)


def by_learner(entries: list[str]) -> dict[str, Any]:
    """`30` is for every learner, and `svr=30` for one."""
    pairs = (part.rpartition("=") for entry in entries for part in entry.split(","))
    return {learner.strip() or "*": value(given) for learner, _, given in pairs}


def by_target(entries: list[str]) -> dict[str, str]:
    """`0,100` is for every target, and `yield=0,100` for one."""
    pairs = (entry.rpartition("=") for entry in entries)
    return {target.strip() or "*": given for target, _, given in pairs}
