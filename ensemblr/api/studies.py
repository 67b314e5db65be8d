"""The studies. Each takes the keywords of `evaluate` that mean something to it."""

from functools import partial
from typing import Any

from ensemblr.api.reporting import run_and_report
from ensemblr.errors import InputError
from ensemblr.evaluation.selection import select_one
from ensemblr.options.declaring import command
from ensemblr.options.studies import FeaturesOptions, SamplesOptions, SizesOptions, TunersOptions
from ensemblr.plugin.registry import Registry
from ensemblr.studies.features import FeaturesStudy, run_features
from ensemblr.studies.samples import SamplesStudy, run_samples
from ensemblr.studies.sizes import SizesStudy, run_sizes
from ensemblr.studies.tuners import TunersStudy, run_tuners


@command(SizesOptions)
def study_sizes(options: SizesOptions) -> SizesStudy:
    """Error against ensemble size for each stacker, on one dataset or on a list of them.

    The result has `table`, `members`, `correlations`, `stability`, `predictions` and `verdict`.
    `stacker` chooses the one that the verdict and the details are about.
    """
    data, registry = options.data, Registry(options.plugin)
    several: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    if not several:
        raise InputError("study sizes needs at least one dataset.")
    selected = [select_one(each, options, registry, "study sizes") for each in several]
    work = partial(run_sizes, selected, options, registry)
    return run_and_report(SizesStudy.kind, selected, options, work)


@command(SamplesOptions)
def study_samples(options: SamplesOptions) -> SamplesStudy:
    """Learning curves for the learners and their ensemble.

    The result has `table`, `predictions` and `verdict`.
    """
    registry = Registry(options.plugin)
    selected = select_one(options.data, options, registry, "study samples")
    work = partial(run_samples, selected, options, registry)
    return run_and_report(SamplesStudy.kind, [selected], options, work)


@command(TunersOptions)
def study_tuners(options: TunersOptions) -> TunersStudy:
    """Search strategies at an equal `budget`, against each other and against default settings.

    The result has `table`, `settings`, `convergence`, `repeats`, `predictions` and `verdict`.
    """
    registry = Registry(options.plugin)
    selected = select_one(options.data, options, registry, "study tuners")
    work = partial(run_tuners, selected, options, registry)
    return run_and_report(TunersStudy.kind, [selected], options, work)


@command(FeaturesOptions)
def study_features(options: FeaturesOptions) -> FeaturesStudy:
    """Which features can be dropped: the CV error without each, and a path from all down to one.

    The result has `selected`, `option`, `table`, `path`, `chosen`, `predictions` and `verdict`.
    """
    registry = Registry(options.plugin)
    selected = select_one(options.data, options, registry, "study features")
    work = partial(run_features, selected, options, registry)
    return run_and_report(FeaturesStudy.kind, [selected], options, work)
