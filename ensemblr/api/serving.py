"""Putting a model on a web page."""

import logging
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING

from ensemblr.api.predicting import as_model
from ensemblr.errors import InputError, import_extra
from ensemblr.options.declaring import command
from ensemblr.options.serving import ServeOptions
from ensemblr.task.bounds import bounds_by_target, read_bounds

if TYPE_CHECKING:
    from ensemblr.model.serve.server import Server

_log = logging.getLogger("ensemblr")


@command(ServeOptions)
def serve(options: ServeOptions) -> "Server":
    """A web form for the model, and a JSON `POST /predict`. It runs until Ctrl-C.

    With `block=False` it returns at once: the server has a `url` and a `stop()`, and works in a
    `with` statement.
    """
    for module in ("fastapi", "uvicorn", "python_multipart"):
        import_extra(module, "serve")
    from ensemblr.model.serve.app import build_app
    from ensemblr.model.serve.server import Server

    if not (isinstance(most := options.max_upload, Real) and 0 < most <= 1000):
        raise InputError(f"--max-upload is in megabytes, above 0 and up to 1000; got {most!r}.")
    model = as_model(options.model, options.trust, options.plugin)
    given = bounds_by_target(options.bounds, list(model))
    predictors = {
        target: replace(each, bounds=read_bounds(given[target], each.bounds))
        for target, each in model.predictors.items()
    }
    app = build_app(replace(model, predictors=predictors), options.level, int(most * 1e6))
    server = Server(app, options.host, options.port)
    _log.info("%s", model.description)
    if not server.is_local:
        _log.warning("Anyone who can reach this address can use the model: there is no login.")
    _log.info("Serving at %s (Ctrl-C stops it)", server.url)
    if options.block:
        server.wait()
    return server
