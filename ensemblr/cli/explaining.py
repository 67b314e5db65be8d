"""The commands explain and serve."""

from typing import Any

import ensemblr
from ensemblr.cli.options import (
    COLUMNS,
    INTERVALS,
    MODEL_FILE,
    PROTOCOL,
    READING,
    RUNNING,
    Command,
    Format,
    ModelFile,
    Option,
    Panel,
    takes,
)
from ensemblr.cli.output import show

# fmt: off
EXPLAINING = Panel("Explaining", [
    Option("data", str, "DATA", "A file or dataset, for SHAP and partial dependence."),
    *COLUMNS.only("features").options,
    Option("shap_rows", int, "N", "Rows to give SHAP values. Default: by the model's size."),
    *PROTOCOL.only("seed").options,
    Option("out", str, "DIR", "Write the tables and figures here."),
    *RUNNING.only("overwrite").options,
])
SERVING = Panel("Serving", [
    Option("host", str, "ADDRESS", "Default: 127.0.0.1, which only this computer can reach."),
    Option("port", int, "N", "Default: 8000. 0 takes any free port."),
    Option("max_upload", float, "MB", "The largest request. Default: 10."),
])
# fmt: on


@takes(EXPLAINING, MODEL_FILE, READING)
def explain(model: ModelFile, format: Format = "table", **keywords: Any) -> None:
    """Show what drives the ensemble and each of its members.

    Example: ensemblr explain model.ensemblr --data samples.xlsx --out explanation
    """
    show(ensemblr.explain(model, **keywords), format)


@takes(SERVING, INTERVALS, MODEL_FILE)
def serve(model: ModelFile, **keywords: Any) -> None:
    """Put the model on a web page, with a JSON interface.

    Example: ensemblr serve model.ensemblr --port 8000
    """
    ensemblr.serve(model, **keywords)


COMMANDS: list[Command] = [explain, serve]
