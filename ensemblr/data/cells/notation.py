"""What people write round a number: 12.3 ± 0.4, 45 %, 1.2 × 10⁻³, <0.01, 20-60."""

import re
from typing import NamedTuple

from ensemblr.data.names import FULL_WIDTH

_PLAIN_CHARACTERS = FULL_WIDTH | str.maketrans(
    dict.fromkeys("−–—‐‑", "-") | {"’": "'", "≤": "<", "≥": ">", "℃": "°C", "º": "°", "μ": "µ"}
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")

_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|[.,]?\d[\d.,]*)(?:[eE][+-]?\d+)?"
_NUMBER = rf"(?:[+-] ?)?{_DIGITS}"
_POWER = r" ?[x×*·] ?10(?:\^\(?(?P<power>[+-]?\d+)\)?|(?P<raised>[⁻⁺]?[⁰¹²³⁴-⁹]+|-\d+))"
# Letters after a spread mark groups of a significance test.
_DEVIATION = rf"(?:±|\+/?-) ?(?:{_DIGITS}|(?i:n[./]?[ad]\.?|nan|-))"
_SPREAD = rf" ?%? ?(?:\( ?)?{_DEVIATION}(?: ?\))?(?: ?[a-fA-F]{{1,3}}$)?"
_UNIT = (
    r" ?(?:(?:wt|mol|vol|at)\.? %|° [CF]|[%‰°$€£¥]\w?|(?<= )[^\W\d_]"
    r"|(?!st|nd|rd|th)[^\W\d_](?=[a-zL/])(?!\w*\d\d))[^\s,;]{0,11}"  # not 1st, 2A or 3rev12
)
_MEASUREMENT = re.compile(
    rf"'?(?P<currency>[$€£¥] ?)?(?P<digits>{_NUMBER})(?:{_POWER})?"
    rf"(?P<spread>{_SPREAD})?(?: ?\*{{1,3}})?(?P<unit>{_UNIT})?"
)
_BOUND = re.compile(rf"(?P<sign>[<>~≈]=?|ca\.?|approx\.?) ?(?P<digits>{_NUMBER}) ?%?")
_RANGE = re.compile(rf"(?P<low>{_NUMBER}) ?(?:-|~|to) ?(?P<high>{_DIGITS}) ?%?")

# For whole columns at once: cells worth a closer look, and cells that stand for a quantity.
MAY_BE_NUMBER = r"['$€£¥+\-−–—‐‑＋－.,\s]*[0-9０-９].{0,50}"
QUANTITY = (
    r"(?:[<>≤≥＜＞~≈(]=?|ca\.?|approx\.?)\s*-?[.,]?\d.*|-?[\d.,]+\s*(?:[-–~]|to)\s*[\d.,]*\s*%?"
    r"|-?\d*[.,]\d+\s*[a-z]{1,3}|-?[\d.,]+\s*\([\d.,]+\)|[+-]?(?:inf|infinity|∞)"
    r"|<\s*(?:lod|loq|dl|mdl)|b\.?d\.?l?\.?|lod|loq|traces?|tr\.?|not detected"
)


class Measurement(NamedTuple):
    digits: str = ""
    unit: str = ""
    has_spread: bool = False


def measurement(cell: str) -> Measurement:
    """A cell's digits without what is written round them. No digits where it is no number."""
    found = _MEASUREMENT.fullmatch(cell.translate(_PLAIN_CHARACTERS).replace(" / ", "/"))
    if not found:
        return Measurement()
    power = found["power"] or (found["raised"] or "").translate(_SUPERSCRIPTS)
    digits = re.sub("[ ']", "", found["digits"]) + (f"e{power}" if power else "")
    unit = (found["currency"] or found["unit"] or "").strip()
    return Measurement(digits, unit, bool(found["spread"]))


def interval(cell: str) -> tuple[str, str]:
    """The two ends whose middle estimates a cell such as <0.01 or 20-60. Empty for other cells."""
    cell = cell.translate(_PLAIN_CHARACTERS)
    if found := _BOUND.fullmatch(cell):
        below_positive_limit = found["sign"].startswith("<") and "-" not in found["digits"][:1]
        return "0" if below_positive_limit else found["digits"], found["digits"]
    if found := _RANGE.fullmatch(cell):
        return found["low"], found["high"]
    return "", ""
