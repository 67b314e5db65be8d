"""The three studies. Each takes the keywords of `evaluate` that mean something to it."""

from collections.abc import Sequence
from typing import Any

from ensemblr.api.reporting import run_and_report
from ensemblr.errors import InputError
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.source import Data, Source
from ensemblr.plugin.registry import Registry
from ensemblr.studies import REFUSED
from ensemblr.studies.samples import Fractions, SamplesStudy, read_fractions, run_samples
from ensemblr.studies.sizes import SizesStudy, run_sizes
from ensemblr.studies.tuners import TunersStudy, read_tuners, run_tuners


def study_sizes(
    data: Data | Sequence[Data], target: str | None = None, **keywords: Any
) -> SizesStudy:
    """Error against ensemble size for each stacker, on one dataset or on a list of them.

    The result has `table`, `members`, `correlations`, `stability`, `predictions` and `verdict`.
    `stacker` chooses the one that the verdict and the details are about.
    """
    options, registry = _options("sizes", target, keywords)
    several: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    if not several:
        raise InputError("study sizes needs at least one dataset.")
    sources = [Source.open(each, options, registry) for each in several]
    return run_and_report(
        "sizes",
        list(zip(several, sources, strict=True)),
        options,
        {},
        lambda runner: run_sizes(sources, options, registry, runner),
    )


def study_samples(
    data: Data, target: str | None = None, *, fractions: Fractions = None, **keywords: Any
) -> SamplesStudy:
    """Learning curves for the learners and their ensemble.

    `fractions` are the shares of each training set to try, besides all of it. The result has
    `table`, `predictions` and `verdict`.
    """
    options, registry = _options("samples", target, keywords)
    shares, source = read_fractions(fractions), Source.open(data, options, registry)
    return run_and_report(
        "samples",
        [(data, source)],
        options,
        {"fractions": shares},
        lambda runner: run_samples(source, options, registry, runner, shares),
    )


def study_tuners(
    data: Data,
    target: str | None = None,
    *,
    tuners: str | Sequence[str] | None = None,
    **keywords: Any,
) -> TunersStudy:
    """Search strategies at an equal `budget`, against each other and against default settings.

    `tuners` names the strategies; by default the adaptive ones and "random". The result has
    `table`, `settings`, `convergence`, `repeats`, `predictions` and `verdict`.
    """
    options, registry = _options("tuners", target, keywords)
    names, source = read_tuners(tuners), Source.open(data, options, registry)
    return run_and_report(
        "tuners",
        [(data, source)],
        options,
        {"tuners": names},
        lambda runner: run_tuners(source, options, registry, runner, names),
    )


def _options(study: str, target: str | None, keywords: dict[str, Any]) -> tuple[Options, Registry]:
    for keyword in keywords:
        if keyword in REFUSED[study]:
            raise InputError(f"study {study} takes no --{keyword}; `evaluate` does.")
    options = Options.of({"target": target, **keywords}, refuse=REFUSED[study])
    return options, Registry(options.run.plugin)
