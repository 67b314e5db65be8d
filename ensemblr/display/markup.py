"""A document as Markdown, LaTeX or HTML. Each escapes every string, so text stays text."""

import html
import itertools
import re
import unicodedata

from ensemblr.display.document import Block, Bullets, Document, Grid, Heading, printable

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|#~&$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)] ")
_GREEK = {  # pdflatex stops at these; the capitals that look Latin have no command
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_LATEX = str.maketrans(
    {c: f"$\\{name.title() if c.isupper() else name.lower()}$" for c, name in _GREEK.items()}
    | {c: f"$_{{{sign}}}$" for c, sign in zip("₀₁₂₃₄₅₆₇₈₉₊₋", "0123456789+-", strict=True)}
    | {c: f"$^{{{sign}}}$" for c, sign in zip("⁰⁴⁵⁶⁷⁸⁹⁺⁻", "0456789+-", strict=True)}
    | {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or they would attach to \\
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
    }
)


def as_markdown(document: Document) -> str:
    blocks = [f"## {_markdown(document.title)}", *map(_markdown_block, document.blocks)]
    return "\n\n".join(blocks) + "\n"


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text))


def _markdown_block(block: Block) -> str:
    if isinstance(block, Grid):
        columns = block.columns
        lines = [
            [_markdown(f"{column.group} {column.title}".strip()) for column in columns],
            ["---:" if column.numeric else "---" for column in columns],
            *(
                [
                    cell if c.numeric else _markdown(cell)
                    for c, cell in zip(columns, row, strict=True)
                ]
                for row in block.rows
            ),
        ]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if isinstance(block, Bullets):
        return "\n".join(f"- {_markdown(item)}" for item in block.items)
    return ("### " if isinstance(block, Heading) else "") + _markdown(block.text)


def as_latex(document: Document) -> str:
    """A fragment for a document that loads booktabs."""
    head = ["% Needs \\usepackage{booktabs}", f"\\paragraph{{{_latex(document.title)}}}\\mbox{{}}"]
    return "\n\n".join([*head, *map(_latex_block, document.blocks)]) + "\n"


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX).replace("--", "-{}-")


def _latex_block(block: Block) -> str:
    if isinstance(block, Grid):
        return latex_table(block)
    if isinstance(block, Bullets):
        items = [f"\\item {_latex(item)}" for item in block.items]
        return "\n".join(["\\begin{itemize}", *items, "\\end{itemize}"])
    if isinstance(block, Heading):
        return f"\\paragraph{{{_latex(block.text)}}}\\mbox{{}}"
    return _latex(block.text)


def latex_table(grid: Grid) -> str:
    aligned = "".join(
        "r" if c.numeric else "p{0.55\\linewidth}" if max(map(len, ["", *c.cells])) > 45 else "l"
        for c in grid.columns
    )
    spans = [f"\\multicolumn{{{count}}}{{c}}{{{_latex(name)}}}" for name, count in _groups(grid)]
    head = [spans] * bool(spans) + [[_latex(column.title) for column in grid.columns]]
    body = [[re.sub(r"^-(?=\d)", "$-$", _latex(cell)) for cell in row] for row in grid.rows]
    head_lines, body_lines = ([" & ".join(row) + r" \\" for row in part] for part in (head, body))
    lines = ["\\toprule", *head_lines, "\\midrule", *body_lines, "\\bottomrule"]
    return "\n".join([f"\\noindent\\begin{{tabular}}{{{aligned}}}", *lines, "\\end{tabular}"])


def as_html(document: Document) -> str:
    """A fragment, as a notebook shows it."""
    title = f"<p><strong>{_html(document.title)}</strong></p>"
    return "\n".join(["<div>", title, *map(html_block, document.blocks), "</div>"])


def _html(text: str) -> str:
    return html.escape(printable(text)).replace("$", "<span>$</span>")  # notebooks run MathJax


def html_block(block: Block) -> str:
    if isinstance(block, Grid):
        return _html_table(block)
    if isinstance(block, Bullets):
        return "<ul>" + "".join(f"<li>{_html(item)}</li>" for item in block.items) + "</ul>"
    if isinstance(block, Heading):
        return f"<h3>{_html(block.text)}</h3>"
    opening = '<p class="important">' if block.important else "<p>"
    return f"{opening}{_html(block.text)}</p>"


def _html_table(grid: Grid) -> str:
    sides = [f' style="text-align:{"right" if c.numeric else "left"}"' for c in grid.columns]

    def row(tag: str, cells: tuple[str, ...], marked: bool = False) -> str:
        inner = (f"<{tag}{s}>{_html(cell)}</{tag}>" for s, cell in zip(sides, cells, strict=True))
        return ('<tr style="font-weight:bold">' if marked else "<tr>") + "".join(inner) + "</tr>"

    spans = "".join(
        f'<th colspan="{count}" style="text-align:center">{_html(name)}</th>'
        for name, count in _groups(grid)
    )
    head = (f"<tr>{spans}</tr>" if spans else "") + row("th", tuple(c.title for c in grid.columns))
    body = "\n".join(row("td", cells, at == grid.marked) for at, cells in enumerate(grid.rows))
    return f'<div class="grid"><table><thead>{head}</thead><tbody>\n{body}\n</tbody></table></div>'


def _groups(grid: Grid) -> list[tuple[str, int]]:
    names = [column.group for column in grid.columns]
    return [(name, len(list(run))) for name, run in itertools.groupby(names)] if any(names) else []
