"""The command explain."""

from typing import Any

import ensemblr
from ensemblr.cli.options import Format, ModelFile, takes
from ensemblr.cli.output import show
from ensemblr.options.explaining import ExplainOptions


@takes(ExplainOptions)
def explain(model: ModelFile, format: Format = "table", **keywords: Any) -> None:
    """Show what drives the ensemble and each of its members.

    Example: ensemblr explain model.ensemblr --data samples.xlsx --out explanation
    """
    show(ensemblr.explain(model, **keywords), format)
