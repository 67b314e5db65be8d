"""Phrases that the data layer's messages share."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ensemblr.errors import listed


def option(flag: str, value: object) -> str:
    """An option as it is typed in a shell."""
    text = str(value)
    return f"--{flag}{'=' if text.startswith('-') else ' '}{shell_word(text)}"


def shell_word(text: str) -> str:
    """One argument, quoted so that it can be pasted into this system's shell."""
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w./\\:=+-]+", text):
        return text
    # Double quotes suit cmd.exe and PowerShell alike, unless PowerShell would read something
    # inside them. Only then does the shell matter, and only cmd.exe sets PROMPT.
    if re.search(r'[`"“”„]|\$[\w({$?^:]', text) and "PROMPT" not in os.environ:
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
    escaped = subprocess.list2cmdline([f" {text}"])[2:-1]  # the space makes it quote
    return '"' + escaped.replace('\\"', '""') + '"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(text: str, most: int = 60) -> str:
    """A user's text in quotes, cut short, without characters that would steer a terminal."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    return f"'{text[: most - 1]}…'" if len(text) > most else f"'{text}'"


def quoted(names: Iterable[str], most: int = 12) -> str:
    return listed(map(shown, names), most)


def row_list(numbers: ArrayLike, most: int = 12) -> str:
    """Row numbers with runs joined: 'row 4', 'rows 4, 7-9'."""
    rows = np.unique(numbers)
    breaks = np.flatnonzero(np.diff(rows) != 1)
    firsts, lasts = rows[np.r_[0, breaks + 1]], rows[np.r_[breaks, -1]]
    runs = [
        f"{first}" if first == last else f"{first}{', ' if last == first + 1 else '-'}{last}"
        for first, last in zip(firsts[:most], lasts[:most], strict=True)
    ]
    rest = int((rows > lasts[:most][-1]).sum())
    more = f" and {rest:,} more" if rest else ""
    return f"row{'s' if len(rows) > 1 else ''} {', '.join(runs)}{more}"


def column_letter(position: int) -> str:
    """The letter that a spreadsheet shows above a column: 0 is A, 26 is AA."""
    before, last = divmod(position, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)
