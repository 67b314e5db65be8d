"""A document as Markdown or HTML. Each escapes every string, so text stays text."""

import html
import re

from ensemblr.display.document import Block, Bullets, Document, Grid, Heading, printable

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|#~&$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)] ")
_PAGE_WIDTH = 104  # characters of a table that an A4 page holds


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


def as_html(document: Document) -> str:
    """A fragment, as a notebook shows it."""
    title = f"<p><strong>{_html(document.title)}</strong></p>"
    return "\n".join(["<div>", title, *map(html_block, document.blocks), "</div>"])


def _html(text: str) -> str:
    return html.escape(printable(text)).replace("$", "<span>$</span>")  # notebooks run MathJax


def html_block(block: Block) -> str:
    if isinstance(block, Grid):
        return "\n".join(map(_html_table, block.split(_PAGE_WIDTH, gap=2)))
    if isinstance(block, Bullets):
        return "<ul>" + "".join(f"<li>{_html(item)}</li>" for item in block.items) + "</ul>"
    if isinstance(block, Heading):
        return f"<h3>{_html(block.text)}</h3>"
    opening = '<p class="important">' if block.important else "<p>"
    return f"{opening}{_html(block.text)}</p>"


def _html_table(grid: Grid) -> str:
    sides = [
        ' class="number" style="text-align:right"' if column.numeric else ' style="text-align:left"'
        for column in grid.columns
    ]

    def row(tag: str, cells: tuple[str, ...], marked: bool = False) -> str:
        inner = (f"<{tag}{s}>{_html(cell)}</{tag}>" for s, cell in zip(sides, cells, strict=True))
        return ('<tr style="font-weight:bold">' if marked else "<tr>") + "".join(inner) + "</tr>"

    spans = "".join(
        f'<th colspan="{count}" style="text-align:center">{_html(name)}</th>'
        for name, count in grid.groups
    )
    head = (f"<tr>{spans}</tr>" if spans else "") + row("th", tuple(c.title for c in grid.columns))
    body = "\n".join(row("td", cells, at == grid.marked) for at, cells in enumerate(grid.rows))
    return f'<div class="grid"><table><thead>{head}</thead><tbody>\n{body}\n</tbody></table></div>'
