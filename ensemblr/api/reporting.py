"""Figures and reports, from a comparison or a study. matplotlib is imported only on the way."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ensemblr.engine.runner import Runner, open_runner
from ensemblr.errors import InputError
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.result import Result
from ensemblr.evaluation.set_aside import set_aside
from ensemblr.evaluation.source import Data, Source
from ensemblr.studies.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Reportable = TypeVar("Reportable", bound=Result | Study)

_log = logging.getLogger("ensemblr")


def figures(result: Result | Study) -> "dict[str, Figure]":
    """The report's figures by name, for you to change or save."""
    from ensemblr.report.plates import draw_plates
    from ensemblr.report.writing import record_of

    plates = draw_plates(record_of(_checked(result)).kind, result)
    return {name: plate.figure for name, plate in plates.items()}


def write_report(result: Result | Study, out: str | Path, overwrite: bool = False) -> Path:
    """Write what `out=` would have, and return the path of report.html."""
    from ensemblr.report.writing import record_of, write

    return write(result, record_of(_checked(result)), Path(out).expanduser(), overwrite)


def run_and_report(
    kind: str,
    sources: Sequence[tuple[Data, Source]],
    options: Options,
    own: Mapping[str, Any],
    work: Callable[[Runner], Reportable],
) -> Reportable:
    """Do the work. With `out`, check the folder before any fit, and write the report after."""
    run = options.run
    if not run.out:
        with open_runner(run.jobs, run.scheduler, None) as runner:
            return work(runner)
    from ensemblr.report.record import Record
    from ensemblr.report.writing import check_destination, write

    out = Path(run.out).expanduser()
    data = [set_aside(source, source.samples(), options) for _, source in sources]
    record = Record(kind, data, options, own, [typed for typed, _ in sources])
    check_destination(out, record, run.overwrite)
    with open_runner(run.jobs, run.scheduler, out) as runner:
        result = work(runner)
    _log.info("Wrote %s", write(result, record, out, run.overwrite))
    return result


def _checked(result: Any) -> Result | Study:
    if not isinstance(result, Result | Study):
        raise InputError(f"Give what `evaluate` or a study returned; got {type(result).__name__}.")
    return result
