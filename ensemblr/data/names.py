"""Finding the columns that a user means, however the names are typed."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from ensemblr.data.cells.units import split_name
from ensemblr.display.phrases import option, quoted
from ensemblr.errors import InputError, unknown
from ensemblr.options.declaring import as_strings

_INVISIBLE = re.compile("[\u200b\ufeff\u00ad\0]|\x1b\\[[0-9;]*m")
FULL_WIDTH = {0xFF01 + offset: chr(0x21 + offset) for offset in range(94)}
_COPY_NUMBER = re.compile(r" #\d+$")
# Letters that are elements on their own, so that Co can also be read as C and O.
_FORMULA = re.compile(r"(?:[BCFHIKNOPSUVWY][bcfhiknopsuvwy]?\d*)+")


def tidy(text: str) -> str:
    """One spelling for texts that look the same on screen."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(FULL_WIDTH)
    return " ".join(_INVISIBLE.sub("", text).split())


def folded(text: str) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", tidy(text)).casefold())


def without_unit(name: str) -> str:
    return split_name(unicodedata.normalize("NFKC", _COPY_NUMBER.sub("", name)))[0]


def stem(name: str) -> str:
    return folded(without_unit(name))


def other_formula(first: str, second: str) -> bool:
    """Whether letter case turns one into another substance, as with Co and CO."""
    words = (re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", it)) for it in (first, second))
    return any(
        one != other and _FORMULA.fullmatch(one) and _FORMULA.fullmatch(other)
        for one, other in zip(*words, strict=False)
        if one.lower() == other.lower()
    )


def numbered_copies(names: Sequence[str]) -> list[str]:
    """Number every copy of a repeated name, so that the bare name never picks one in silence."""
    totals = Counter(names)
    taken, result = set(names), []
    for name in names:
        unique, copy = name, 0
        while totals[name] > 1 and unique in taken:
            copy += 1
            unique = f"{name} #{copy}"
        taken.add(unique)
        result.append(unique)
    return result


class NameIndex:
    """Looks a name up exactly, then without case and spaces, then without the column's unit."""

    def __init__(self, names: Iterable[str], hint: str = "") -> None:
        self.names, self._hint = list(names), hint
        self._positions = {name: position for position, name in enumerate(self.names)}

    @cached_property
    def _loosely(self) -> dict[tuple[int, str], list[str]]:
        found = defaultdict(list)
        for name in self.names:
            one_copy, bare = _COPY_NUMBER.sub("", name), without_unit(name)
            unbracketed = re.sub(r"[(\[][^(\[]*$", "", one_copy)
            forms = tidy(name), folded(name), folded(one_copy), bare, folded(bare)
            for key in enumerate([*forms, folded(unbracketed)]):
                found[key].append(name)
        return found

    def matches(self, given: str) -> list[str]:
        if given in self._positions:
            return [given]
        keys = enumerate(form(given) for form in (tidy, folded, folded, tidy, folded, folded))
        return next(filter(None, map(self._loosely.get, keys)), [])

    def unknown(self, given: object, flag: str) -> InputError:
        return InputError(f"{unknown(f'--{flag} column', given, self.names)} {self._hint}".strip())

    def one(self, given: object, flag: str) -> str:
        found = self.matches(str(given))
        if not found:
            raise self.unknown(given, flag)
        if len(found) > 1:
            raise InputError(
                f"{option(flag, given)} is ambiguous: it fits {quoted(found)} (from left to "
                f"right). Pick one by its full name, such as {option(flag, found[-1])}."
            )
        return found[0]

    def several(self, given: object, flag: str) -> list[str]:
        """The columns in comma-separated lists with ranges, each once, in the order given."""
        found: list[str] = []
        longest = 1 + 2 * max((name.count(",") for name in self.names), default=0)
        for text in as_strings(given):
            pieces = text.split(",")
            while pieces:
                # Names may hold commas, so the longest run of pieces that names something wins.
                for size in range(min(longest, len(pieces)), 0, -1):
                    if names := self._name_or_range(",".join(pieces[:size]), flag):
                        break
                else:
                    for end in filter(str.strip, pieces[0].split(":")):
                        self.one(end.strip(), flag)  # names the end of a range that is at fault
                    if pieces[0].strip():
                        raise self.unknown(pieces[0], flag)
                found += names
                pieces = pieces[size:]
        return list(dict.fromkeys(found))

    def as_option(self, flag: str, names: Iterable[str]) -> str:
        """The shortest way to type these columns: neighbours become a range."""
        runs: list[list[str]] = []
        for name in sorted(names, key=self._positions.__getitem__):
            if runs and self._positions[runs[-1][-1]] + 1 == self._positions[name]:
                runs[-1].append(name)
            else:
                runs.append([name])
        parts = (f"{run[0]}:{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs)
        return option(flag, ",".join(parts))

    def _name_or_range(self, text: str, flag: str) -> list[str]:
        if text.strip() and self.matches(text):
            return [self.one(text, flag)]
        for colon in re.finditer(":", text):
            ends = text[: colon.start()], text[colon.end() :]
            if all(self.matches(end) for end in ends):
                first, last = sorted(self._positions[self.one(end, flag)] for end in ends)
                return self.names[first : last + 1]
        return []
