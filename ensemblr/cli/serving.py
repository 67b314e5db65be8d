"""The command serve."""

from typing import Any

import ensemblr
from ensemblr.cli.options import ModelFile, takes
from ensemblr.options.serving import ServeOptions


@takes(ServeOptions)
def serve(model: ModelFile, **keywords: Any) -> None:
    """Put the model on a web page, with a JSON interface.

    Example: ensemblr serve model.ensemblr --port 8000
    """
    ensemblr.serve(model, **keywords)
