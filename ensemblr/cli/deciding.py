"""The commands optimise and suggest."""

from typing import Any

import ensemblr
from ensemblr.cli.options import Data, Format, ModelFile, show_result, takes
from ensemblr.options.deciding import OptimiseOptions, SuggestOptions


@takes(OptimiseOptions)
def optimise(model: ModelFile, format: Format = "table", **keywords: Any) -> None:
    """Find the settings that a model predicts to be best.

    Example: ensemblr optimise model.ensemblr --maximise yield --require "impurity<=1"
    """
    show_result(lambda: ensemblr.optimise(model, **keywords), format)


@takes(SuggestOptions)
def suggest(data: Data, format: Format = "table", **keywords: Any) -> None:
    """Propose the next experiments, from ten or more runs.

    Example: ensemblr suggest runs.xlsx --maximise yield --vary temp=150..300,time --batch 5
    """
    show_result(lambda: ensemblr.suggest(data, **keywords), format)
