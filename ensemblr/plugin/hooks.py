"""The pluggy hooks. Each returns a list of records."""

from collections.abc import Sequence

import pluggy

from ensemblr.plugin.dataset import Dataset
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.search import Search
from ensemblr.plugin.stacker import Stacker

hookspec = pluggy.HookspecMarker("ensemblr")
hookimpl = pluggy.HookimplMarker("ensemblr")


@hookspec
def ensemblr_learners() -> Sequence[Learner] | None:
    """The learners that this plugin adds."""


@hookspec
def ensemblr_datasets() -> Sequence[Dataset] | None:
    """The named datasets that this plugin adds."""


@hookspec
def ensemblr_searches() -> Sequence[Search] | None:
    """The search strategies that this plugin adds."""


@hookspec
def ensemblr_stackers() -> Sequence[Stacker] | None:
    """The ways to weight an ensemble that this plugin adds."""
