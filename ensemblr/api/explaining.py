"""Explaining a model, and putting it on a web page."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ensemblr.api.using import as_model, read_options
from ensemblr.data import Selection
from ensemblr.data.options import Names, as_strings
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import InputError, import_extra
from ensemblr.evaluation.options import Options, RunOptions, check_whole
from ensemblr.evaluation.source import Data, Source, labelled
from ensemblr.model.bounds import GivenBounds, read_bounds
from ensemblr.model.explain.explanation import Explanation
from ensemblr.model.explain.findings import find
from ensemblr.model.model import Model
from ensemblr.plugin.registry import PluginFiles, Registry

if TYPE_CHECKING:
    from ensemblr.model.serve.server import Server

_log = logging.getLogger("ensemblr")


def explain(
    model: Model | str | Path,
    data: Data | None = None,
    *,
    features: Names = None,
    shap_rows: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    overwrite: bool = False,
    trust: str | Sequence[str] | None = None,
    plugin: PluginFiles = None,
    **reading: Any,
) -> Explanation:
    """The ensemble and its members side by side: importance, partial dependence, SHAP and rules.

    Importance is the one that `fit` measured on held-out rows, whatever `data` is. `data` (a
    dataset's name, a path or a DataFrame) adds SHAP values, and gives partial dependence its rows.
    `features` chooses the features for those two. `out` is a folder for tables and figures.
    """
    seed, options = check_whole("seed", seed, 0), read_options(reading)
    if shap_rows is not None:
        check_whole("shap-rows", shap_rows, 1)
        if data is None:
            raise InputError("--shap-rows needs rows to explain. Add --data FILE.")
        import_extra("shap", "shap")
    opened, table = as_model(model, trust, plugin), None
    if data is not None:
        options = replace(options, na=[*opened.missing_marks, *as_strings(options.na)])
        source = Source.open(data, Options(options, Selection(), RunOptions()), Registry(plugin))
        table = replace(source.table, name=labelled(source.table.name, source.simulated))
    explanation = Explanation(
        on_one_thread(partial(find, opened, table, features, shap_rows, seed))
    )
    if out:
        _log.info("Wrote %d files to %s.", len(explanation.write(out, overwrite)), out)
    return explanation


def serve(
    model: Model | str | Path,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    level: float = 0.9,
    bounds: GivenBounds = None,
    max_upload: float = 10,
    block: bool = True,
    trust: str | Sequence[str] | None = None,
    plugin: PluginFiles = None,
) -> "Server":
    """A web form for the model, and a JSON `POST /predict`. It runs until Ctrl-C.

    `max_upload` is in megabytes, and `port=0` takes any free port. With `block=False` it returns
    at once: the server has a `url` and a `stop()`, and works in a `with` statement.
    """
    for module in ("fastapi", "uvicorn", "python_multipart"):
        import_extra(module, "serve")
    from ensemblr.model.serve.app import build_app
    from ensemblr.model.serve.server import Server

    if not (isinstance(max_upload, Real) and 0 < max_upload <= 1000):
        raise InputError(
            f"--max-upload is in megabytes, above 0 and up to 1000; got {max_upload!r}."
        )
    opened = as_model(model, trust, plugin)
    opened = replace(opened, bounds=read_bounds(bounds, opened.bounds))
    server = Server(build_app(opened, level, int(max_upload * 1e6)), host, port)
    _log.info("%s", opened.description)
    if not server.is_local:
        _log.warning("Anyone who can reach this address can use the model: there is no login.")
    _log.info("Serving at %s (Ctrl-C stops it)", server.url)
    if block:
        server.wait()
    return server
