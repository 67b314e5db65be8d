"""Results go to stdout. Notices, errors and whatever a plugin prints go to stderr."""

import errno
import io
import logging
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, TextIO

import ensemblr.engine
from ensemblr.files import writing

if TYPE_CHECKING:
    from ensemblr.display.presentable import Presentable

_results: ContextVar[TextIO] = ContextVar("results")


def prepare_streams() -> None:
    """A console that lacks a character gets a stand-in for it, not a crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    log = logging.getLogger("ensemblr")
    log.setLevel(logging.INFO)
    log.handlers = [_Notices()]


@contextmanager
def results_only() -> Iterator[None]:
    """While a command runs, only `write` reaches stdout."""
    results = sys.stdout
    if ensemblr.engine.owns_the_process:
        # Compiled code and workers write to descriptor 1, some as late as at exit.
        with writing("the results"):
            results = os.fdopen(os.dup(1), "w", encoding=results.encoding, errors="replace")
        os.dup2(2, 1)
    token = _results.set(results)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _results.reset(token)
        if results is not sys.stdout:
            with suppress(OSError):  # `write` has reported it
                results.close()


def show(result: "Presentable", format: str) -> None:
    if format == "csv":
        for notice in result.notices():
            tell(notice)
    write(result.render(format, _shows_colour()), as_data=format != "table")


def _shows_colour() -> bool:
    from rich.console import Console

    unwanted = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    # The classic window of cmd.exe would print the escape codes themselves.
    return _results.get(sys.stdout).isatty() and not unwanted and not Console().legacy_windows


def write(text: str, as_data: bool) -> None:
    """Data in a pipe or a file is UTF-8 on every system, so that no character is lost."""
    results = _results.get(sys.stdout)
    windows = sys.platform == "win32"
    if as_data and isinstance(results, io.TextIOWrapper) and not results.isatty():
        results.reconfigure(encoding="utf-8", errors="replace")
        if windows and not text.isascii() and _is_pipe(results):
            tell("PowerShell's > and | can garble characters such as °. --out keeps them.")
    with writing("the results"):
        try:
            results.write(text)
            results.flush()
        except OSError as error:
            if error.errno == errno.EPIPE or (windows and error.errno == errno.EINVAL):
                sys.exit(1)  # the reader has seen enough, as `head` does
            raise


def _is_pipe(stream: TextIO) -> bool:
    with suppress(OSError):
        return stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)
    return False


def tell(message: str) -> None:
    from ensemblr.display.document import printable

    with suppress(OSError):  # a notice that cannot be shown must not cost the results
        print(printable(message), file=sys.stderr, flush=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())
