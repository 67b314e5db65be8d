"""Results go to stdout; notices and errors go to stderr."""

import io
import logging
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ensemblr.display.presentable import Presentable


def prepare_streams() -> None:
    """A console that lacks a character gets a stand-in for it, not a crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    log = logging.getLogger("ensemblr")
    log.setLevel(logging.INFO)
    log.handlers = [_Notices()]


def show(result: "Presentable", format: str) -> None:
    if format == "csv":
        for notice in result.notices():
            tell(notice)
    colour = (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    write(result.render(format, colour), as_data=format != "table")


def write(text: str, as_data: bool) -> None:
    """Data in a pipe or a file is UTF-8 on every system, so that no character is lost."""
    if as_data and isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.stdout.write(text)
    sys.stdout.flush()


def tell(message: str) -> None:
    from ensemblr.display.document import printable

    print(printable(message), file=sys.stderr, flush=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())
