"""For a plugin's own tests."""

from ensemblr.api.plugins import plugin_check
from ensemblr.options.groups import PluginFiles
from ensemblr.plugin.learner import Learner


def check_learner(learner: Learner | str, plugin: PluginFiles = None) -> None:
    """Raise AssertionError, with each problem in plain words, unless the learner passes.

    These are the checks of `ensemblr plugin check`.
    """
    __tracebackhide__ = True
    if problems := plugin_check(learner, plugin).problems:
        raise AssertionError("\n".join(problems))
