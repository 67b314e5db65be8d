"""A document for a terminal."""

import io
import textwrap

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ensemblr.display.document import WIDTH, Bullets, Document, Grid, Heading, printable

# A rule of hyphens under the header, since Windows-1252 has no line-drawing characters.
RULED = box.Box("    \n    \n -- \n" + "    \n" * 5, ascii=True)


def as_terminal_text(document: Document, colour: bool = False) -> str:
    page = io.StringIO()
    console = Console(
        file=page,
        width=WIDTH,
        color_system="standard" if colour else None,
        force_terminal=colour,
        force_jupyter=False,
        legacy_windows=False,
    )
    console.print(_wrapped(document.title, "bold"))
    after_heading = False
    for block in document.blocks:
        if not after_heading:
            console.print()
        after_heading = isinstance(block, Heading)
        if isinstance(block, Grid):
            for at, part in enumerate(block.split(WIDTH, gap=1)):
                console.print(*[""] * bool(at), _table(part))
        elif isinstance(block, Bullets):
            for item in block.items:
                console.print(_wrapped(item, "", "- "))
        elif isinstance(block, Heading):
            console.print(_wrapped(block.text, "bold"))
        else:
            console.print(_wrapped(block.text, "yellow" if block.important else ""))
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines()) + "\n"


def _wrapped(text: str, style: str, bullet: str = "") -> Text:
    """Text objects, because rich would read square brackets in a string as markup."""
    lines = textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
    )
    return Text(lines, style)


def _table(grid: Grid) -> Table:
    table = Table(box=RULED, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
    if sum(column.least_width() + 2 for column in grid.columns) - 2 > WIDTH:
        table.padding = (0, 0, 0, 0)
    for column in grid.columns:
        table.add_column(
            Text("\n".join(map(printable, filter(None, [column.group, column.title])))),
            justify="right" if column.numeric else "left",
            no_wrap=column.numeric,
            overflow="fold",
        )
    for position, row in enumerate(grid.rows):
        cells = [Text(printable(cell)) for cell in row]
        table.add_row(*cells, style="bold" if position == grid.marked else None)
    return table
