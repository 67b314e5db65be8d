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
MAY_BE_NUMBER = r"(?:ca|approx)?\PL*\pN.{0,50}"
QUANTITY = (
    r"(?:[<>≤≥＜＞~≈(]=?|ca\.?|approx\.?)\s*-?[.,]?\d.*|-?[\d.,]+\s*(?:[-–~]|to)\s*[\d.,]*\s*%?"
    r"|-?\d*[.,]\d+\s*[a-z]{1,3}|-?[\d.,]+\s*\([\d.,]+\)|[+-]?(?:inf|infinity|∞)"
    r"|<\s*(?:lod|loq|dl|mdl)|b\.?d\.?l?\.?|lod|loq|traces?|tr\.?|not detected"
)


class Measurement(NamedTuple):
    """The digits of a cell's number, or of the two ends whose middle estimates it."""

    low: str = ""
    high: str = ""
    unit: str = ""
    note: str = ""


def measurement(cell: str, *, estimate: bool) -> Measurement:
    """A cell without what is written round its number. No digits where it holds none."""
    cell = cell.translate(_PLAIN_CHARACTERS).replace(" / ", "/")
    if found := _MEASUREMENT.fullmatch(cell):
        power = found["power"] or (found["raised"] or "").translate(_SUPERSCRIPTS)
        digits = re.sub("[ ']", "", found["digits"]) + (f"e{power}" if power else "")
        unit = (found["currency"] or found["unit"] or "").strip()
        return Measurement(digits, digits, unit, "spread" if found["spread"] else "")
    if estimate and (found := _BOUND.fullmatch(cell)):
        from_zero = found["sign"].startswith("<") and "-" not in found["digits"][:1]
        return Measurement("0" if from_zero else found["digits"], found["digits"], note="estimate")
    if estimate and (found := _RANGE.fullmatch(cell)):
        return Measurement(found["low"], found["high"], note="estimate")
    return Measurement()
