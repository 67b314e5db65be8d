"""Figures and reports, from a comparison or a study. matplotlib is imported only on the way."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ensemblr.display.folder import claimed
from ensemblr.engine.runner import Runner, open_runner
from ensemblr.errors import InputError, RunError
from ensemblr.evaluation.describing.analysis import Analysis
from ensemblr.evaluation.set_aside import Selected
from ensemblr.files import protecting
from ensemblr.options.groups import Options

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Found = TypeVar("Found", bound=Analysis)

_log = logging.getLogger("ensemblr")


def figures(result: Analysis) -> "dict[str, Figure]":
    """The report's figures by name, for you to change or save."""
    from ensemblr.report.contents import draw_figures, report_on

    report = report_on(result, Runner(_checked(result).options.jobs))
    return {name: each.figure for name, each in draw_figures(report).items()}


def write_report(result: Analysis, out: str | Path, overwrite: bool = False) -> Path:
    """Write what `out=` would have, and return the path of report.html."""
    from ensemblr.report.writing import record_of, write

    options = _checked(result).options
    with protecting(options.input_files()):
        return write(
            result, record_of(result), Path(out).expanduser(), overwrite, Runner(options.jobs)
        )


def run_and_report(
    kind: str, selected: Sequence[Selected], options: Options, work: Callable[[Runner], Found]
) -> Found:
    """Do the work. With `out`, check the folder before any fit, and write the report after."""
    if not options.out:
        with open_runner(options.jobs, options.scheduler, None) as runner:
            return work(runner)
    from ensemblr.report.record import Record
    from ensemblr.report.writing import check_destination, write

    out, record = Path(options.out).expanduser(), Record(kind, selected, options)
    check_destination(out, record, options.overwrite)  # before the folder is made
    with (
        claimed(out),
        open_runner(options.jobs, options.scheduler, out, options.overwrite) as runner,
    ):
        result = work(runner)
        try:
            _log.info("Wrote %s", write(result, record, out, options.overwrite, runner))
        except (InputError, RunError) as error:
            error.result = result
            raise
    return result


def _checked(result: Any) -> Analysis:
    if not isinstance(result, Analysis):
        raise InputError(f"Give what `evaluate` or a study returned; got {type(result).__name__}.")
    return result
