"""Registers the built-in learners, search strategies and stackers, as any plugin would."""

from importlib import import_module

from ensemblr import Learner, Search, Stacker, hookimpl

_MODULES = [
    "trees.forest",
    "svr",
    "ann.network",
    "hyfis.regressor",
    "xgb",
    "knn",
    "trees.boosting",
    "gp.regressor",
    "linear",
    "pls",
    "elastic_net",
    "quadratic",
]


# Imports wait until a hook is called: most commands that list plugins fit nothing.
@hookimpl
def ensemblr_learners() -> list[Learner]:
    return [
        learner
        for module in _MODULES
        for learner in import_module(f"ensemblr_learners.{module}").LEARNERS
    ]


@hookimpl
def ensemblr_searches() -> list[Search]:
    from ensemblr_learners.searches.fixed import GRID, RANDOM
    from ensemblr_learners.searches.sma import SMA

    return [GRID, RANDOM, SMA]


@hookimpl
def ensemblr_stackers() -> list[Stacker]:
    from ensemblr_learners.stackers import STACKERS

    return STACKERS
