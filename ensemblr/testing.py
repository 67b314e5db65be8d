"""For a plugin's own tests."""

from ensemblr.authoring.checkup import plugin_check
from ensemblr.contract.learner import Learner
from ensemblr.registry import PluginFiles


def check_learner(learner: Learner | str, plugin: PluginFiles = None) -> None:
    """Raise AssertionError, with each problem in plain words, unless the learner passes.

    These are the checks of `ensemblr plugin check`.
    """
    __tracebackhide__ = True
    if problems := plugin_check(learner, plugin).problems:
        raise AssertionError("\n".join(problems))
