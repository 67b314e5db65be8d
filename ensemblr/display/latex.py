"""A document as LaTeX that pdflatex compiles with booktabs alone, and that fits an article."""

import math
import re
import unicodedata
from collections.abc import Iterator

from ensemblr.display.document import Block, Bullets, Document, Grid, Heading, printable

# In widths of a digit at \footnotesize: an article's line, and the space between two columns.
_LINE, _GAP = 80, 1.5
_PAGE_LINES = 44  # a tabular cannot break across pages
_PIECE = 8  # characters between the places where a long word may break

_GREEK = {  # the capitals that look Latin have no command
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_SYMBOLS = {
    "−": "-", "≤": r"\le", "≥": r"\ge", "≈": r"\approx", "≠": r"\ne", "∆": r"\Delta",
    "→": r"\to", "∞": r"\infty", "√": r"\surd", "∑": r"\Sigma", "⋅": r"\cdot", "′": "'",
}  # fmt: skip
_COMMANDS = (
    {c: f"$\\{name.title() if c.isupper() else name.lower()}$" for c, name in _GREEK.items()}
    | {c: f"${command}$" for c, command in _SYMBOLS.items()}
    | {c: f"$_{{{sign}}}$" for c, sign in zip("₀₁₂₃₄₅₆₇₈₉₊₋", "0123456789+-", strict=True)}
    | {c: f"$^{{{sign}}}$" for c, sign in zip("⁰⁴⁵⁶⁷⁸⁹⁺⁻", "0456789+-", strict=True)}
    | {c: f"\\{c}" for c in "#$%&_{}"}
    | {c: f"{{{c}}}" for c in "[]*"}  # or they would attach to \\
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
# What pdflatex reads as it stands. The gaps are letters that its default font lacks.
_KNOWN = re.compile("[ -~¡-ª¬-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-ž–—‘’“”…‰€]")
_BEYOND_PDFLATEX = (
    "% pdflatex lacks some of the characters below, and prints their codes, such as [U+4EA7].\n"
    "% XeLaTeX or LuaLaTeX prints the characters, given a font that has them."
)


def as_latex(document: Document) -> str:
    """A fragment for a document that loads booktabs."""
    blocks = [Heading(document.title), *document.blocks]
    body = "\n\n".join(map(_block, blocks))
    texts = [document.title, *(text for block in blocks for text in _texts_of(block))]
    lacking = any(_spelling(c) is None for c in set(printable("".join(texts))))
    head = ["% Needs \\usepackage{booktabs}", *[_BEYOND_PDFLATEX] * lacking]
    return "\n".join(
        [
            *head,
            "\\begingroup\\raggedright\\setlength{\\parskip}{1ex}",
            "",
            body,
            "",
            "\\endgroup",
            "",
        ]
    )


def _texts_of(block: Block) -> list[str]:
    if isinstance(block, Grid):
        return [text for each in block.columns for text in (each.title, each.group, *each.cells)]
    return list(block.items) if isinstance(block, Bullets) else [block.text]


def _spelling(character: str) -> str | None:
    if character in _COMMANDS or _KNOWN.match(character):
        return _COMMANDS.get(character, character)
    plain = unicodedata.normalize("NFKC", character)  # ℃ is °C, and （ is (
    parts = [None] if plain == character else [_spelling(each) for each in plain]
    return None if None in parts else "".join(map(str, parts))


def _text(text: str, breakable: int = 40) -> str:
    """A word of more than `breakable` characters may be broken."""

    def word(letters: str) -> str:
        spelt, since = [], 0
        for at, c in enumerate(letters, 1):
            code = f"\\ifdefined\\Umathchar {c}\\else{{[U+{ord(c):04X}]}}\\fi{{}}"
            spelt.append(_spelling(c) or f"{code}\\allowbreak{{}}")
            since += 1
            if len(letters) > max(breakable, at) and (c in "_/" or since == _PIECE):
                spelt.append("\\allowbreak{}")
                since = 0
        return "".join(spelt)

    words = unicodedata.normalize("NFC", printable(text)).split(" ")
    return " ".join(map(word, words)).replace("--", "-{}-")


def _block(block: Block) -> str:
    if isinstance(block, Grid):
        return "\n\n".join(t for part in block.split(_LINE, _GAP, _width) for t in _tables(part))
    if isinstance(block, Bullets):
        items = [f"\\item {_text(item)}" for item in block.items]
        return "\n".join(["\\begin{itemize}", *items, "\\end{itemize}"])
    if isinstance(block, Heading):
        return f"\\medskip{{\\samepage\\textbf{{{_text(block.text)}}}\\par}}\\nopagebreak"
    return _text(block.text)


def _width(text: str) -> float:
    def of(c: str) -> float:
        if _spelling(c) is None:
            return 10
        return (
            0.6
            if c in ".,: il"
            else 1.9
            if c in "MWm%&@#"
            else 1.55
            if not c.islower() and not c.isdigit()
            else 1.05
        )

    return sum(map(of, text))


def _wrapped_widths(grid: Grid) -> dict[int, float]:
    """By position, the columns of text that must wrap, with the width that each can have."""
    widths = [column.width(_width) for column in grid.columns]
    texts = [at for at, column in enumerate(grid.columns) if not column.numeric]
    room = _LINE - _GAP * (len(widths) - 1) - sum(widths) + sum(widths[at] for at in texts)
    wrapped = {}
    for done, at in enumerate(sorted(texts, key=widths.__getitem__)):
        if widths[at] > (share := room / (len(texts) - done)):
            wrapped[at] = share
        room -= min(widths[at], share)
    return wrapped


def _tables(grid: Grid) -> Iterator[str]:
    """One for each page."""
    wrapped = _wrapped_widths(grid)

    def cell(at: int, text: str) -> str:
        if at not in wrapped or _width(text) <= wrapped[at]:
            return re.sub(r"^-(?=\d)|(?<=\de)-(?=\d+$)", "$-$", _text(text, len(text)))
        size = f"{wrapped[at] / _LINE:.2f}\\linewidth"
        words = _text(text, breakable=int(wrapped[at] / 1.3))
        return f"\\parbox[t]{{{size}}}{{\\raggedright {words}\\strut}}"

    def line(texts: tuple[str, ...]) -> str:
        return " & ".join(cell(at, text) for at, text in enumerate(texts)) + r" \\"

    aligned = "".join("r" if column.numeric else "l" for column in grid.columns)
    head = [
        f"{{\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\\begin{{tabular}}{{@{{}}{aligned}@{{}}}}",
        "\\toprule",
        *_spans(grid),
        line(tuple(column.title for column in grid.columns)),
        "\\midrule",
    ]
    pages: list[list[str]] = [[]]
    used = 0
    for row in grid.rows:
        lines = max([1, *(math.ceil(1.2 * _width(row[at]) / room) for at, room in wrapped.items())])
        if (used := used + lines) > _PAGE_LINES and pages[-1]:
            pages, used = [*pages, []], lines
        pages[-1].append(line(row))
    for rows in pages:
        yield "\n".join([*head, *rows, "\\bottomrule", "\\end{tabular}\\par}"])


def _spans(grid: Grid) -> list[str]:
    """The headings that columns share, each with a rule under it."""
    headings, rules, first = [], [], 1
    for name, count in grid.groups:
        headings.append(
            f"\\multicolumn{{{count}}}{{c}}{{{_text(name)}}}" if name else "&" * (count - 1)
        )
        rules += [f"\\cmidrule(l){{{first}-{first + count - 1}}}"] * bool(name)
        first += count
    return [" & ".join(headings) + r" \\", " ".join(rules)] if headings else []
