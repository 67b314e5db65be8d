"""Units: telling one from other text, and two spellings of one from two units."""

import re
import unicodedata

_SYMBOL = (
    r"[kKmµμunpMGcdh]?(g|m|L|l|s|J|Wh?|Pa|V|Ah?|Hz|mol|M|bar|cal|N|S|eV|Da|Ω|Gy|Bq|U|St)[23²³]?"
    r"|[KhdtÅ]|hr|min|sec|(second|minute|hour|day|week|month|year)s?|pp[mb]v?|rpm|atm|psi|Torr|mmHg"
    r"|cP|dB|ha|lbs?|ft|kgf|lbf|oz|gal|BTU|NTU|mesh|mp[gh]|wt|(?i:kelvin|celsius|per ?cent)"
    r"|deg ?[CF]?|USD|EUR|[$€£¥]"
)
_UNIT = re.compile(
    rf"(?i:(wt|vol|mol|at|mass|w|v)\.? ?-?)?[%‰°º℃].*|[^\s(\[]{{1,6}}( \w+)? ?/ ?\S.{{0,12}}"
    rf"|.{{1,12}}[^\W\d] ?(\^?[-−][123]|⁻[¹²³])|({_SYMBOL})([ ·.*]({_SYMBOL}))?"
)
# What follows a name: C (wt%), C [wt%], C %, T, °C and T / K.
_AFTER_NAME = re.compile(r"(?<=\S)(?:\s*[(\[]([^()\[\]]*)[)\]]|\s*(%)|\s*,\s(.*)|\s+/\s*(\S+))\s*$")
_SPELLINGS = {
    r"^(deg(rees?)?|[°o])? ?(c|celsius)$": "°C",
    r"^kelvin$": "K",
    r"per ?cent": "%",
    r"^(mass|weight|w)[ .-]*%|% ?\(?w(t|/w)\)?": "wt%",
    r"\b(hrs?|hours?)\b": "h",
    r"\bmin(ute)?s?\b": "min",
    r"\bsec(ond)?s?\b": "s",
    r"\bdays?\b": "d",
    r"mol": "mol",
    r"[μu](?=[a-z])": "µ",
    r"[ ·.*]+([^\W\d]+) ?\^?[-−](?:1|(\d))": r"/\1\2",
    r"−": "-",
    r"[\s·*^]|[.-](?!\d)": "",
}


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))


def split_name(name: str) -> tuple[str, str]:
    """'C (wt%)' as 'C' and 'wt%'. The second part need not be a unit: 'yield (dry)'."""
    found = _AFTER_NAME.search(name)
    return (name[: found.start()], "".join(found.groups("")).strip()) if found else (name, "")


def unit_in(name: str) -> str:
    """The unit may follow a remark: 'HHV, dry (MJ/kg)'."""
    after = split_name(name)[1]
    return after if not after or is_unit(after.split(",")[0]) else unit_in(after)


def same_unit(first: str, second: str) -> bool:
    """Whether nothing tells the two apart. No unit fits any, and a bare % any percentage."""
    return all(map(_same, first.split(","), second.split(",")))  # '%, dry' fits '%'


def _same(first: str, second: str) -> bool:
    one, other = sorted(map(_spelling, (first, second)), key=len)
    if not one or (one == "%" and "%" in other):
        return True
    # Letter case is free, unless it is all that tells mPa from MPa or mM from mm.
    only_m_differs = one != other and one.replace("M", "m") == other.replace("M", "m")
    return one.casefold() == other.casefold() and not only_m_differs


def _spelling(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit).strip()
    for pattern, usual in _SPELLINGS.items():
        unit = re.sub(pattern, usual, unit, flags=re.IGNORECASE)
    return unit
