"""The routes: the page, its two assets, and predictions for samples and for tables."""

import json
import logging
from collections.abc import Callable
from importlib.resources import files
from typing import Annotated, Any

from fastapi import FastAPI, Form, Query, Request, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ensemblr import __version__
from ensemblr.errors import InputError, RunError, cause, listed
from ensemblr.model.model import Model
from ensemblr.model.serve import description
from ensemblr.model.serve.answers import Answers, FieldError
from ensemblr.model.serve.guard import Guard
from ensemblr.model.serve.page import for_the_form, form_page, identity_of
from ensemblr.options.groups import ReadOptions

Level = Annotated[float, Query(gt=0, lt=1, description="The intervals' coverage.")]
_AS_THE_OPTION = "As the option of this name in `ensemblr predict`."
Choice = Annotated[str, Form(description=_AS_THE_OPTION)]

_PAGE = files("ensemblr.model.serve")
_DOWNLOAD = {"Content-Disposition": 'attachment; filename="predictions.csv"'}
_log = logging.getLogger("ensemblr")


def build_app(model: Model, level: float, most_bytes: int) -> FastAPI:
    answers, page, identity = (
        Answers(model),
        form_page(model, level, most_bytes),
        identity_of(model),
    )
    app = FastAPI(
        title=f"Predict {listed(model)}",
        description=model.description,
        version=__version__,
        docs_url=None,  # these two pages load their scripts from other hosts
        redoc_url=None,
    )
    app.add_middleware(Guard, most_bytes=most_bytes)
    for kind in (InputError, RunError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refusal)

    def check_model(request: Request) -> None:
        """A page that is still open from another model must not show this one's numbers."""
        if request.headers.get("x-model", identity) != identity:
            raise HTTPException(409, "The server now has another model. Reload this page.")

    @app.get("/", include_in_schema=False)
    async def form() -> Response:
        return HTMLResponse(page, headers={"Cache-Control": "no-cache"})

    @app.get("/page.css", include_in_schema=False)
    async def style() -> Response:
        return Response((_PAGE / "page.css").read_bytes(), media_type="text/css")

    @app.get("/page.js", include_in_schema=False)
    async def script() -> Response:
        return Response((_PAGE / "page.js").read_bytes(), media_type="text/javascript")

    @app.post(
        "/predict",
        summary="Predict one sample, or a list of samples",
        openapi_extra=description.samples_body(model),
        responses=description.samples_responses(model),
    )
    async def predict(request: Request, level: Level = level) -> Response:
        check_model(request)
        body = await request.body()
        return JSONResponse(await _answer(lambda: answers.to_json(body, level)))

    @app.post(
        "/predict/table",
        summary="Predict every row of a CSV, Excel or Parquet file",
        responses=description.table_responses(),
    )
    async def predict_table(
        request: Request,
        file: UploadFile,
        sheet: Choice = "",
        decimal: Choice = "",
        date_order: Choice = "",
        odd_cells: Choice = "stop",
        header_row: Annotated[int | None, Form(description=_AS_THE_OPTION)] = None,
        na: Choice = "",
        delimiter: Choice = "",
        encoding: Choice = "",
        level: Level = level,
    ) -> Response:
        check_model(request)
        options = ReadOptions(
            sheet=sheet or None,
            decimal=decimal or None,
            date_order=date_order or None,
            odd_cells=odd_cells,
            header_row=header_row,
            na=na or (),
            delimiter=delimiter or None,
            encoding=encoding or None,
        )
        content, name = await file.read(), file.filename or "the upload"
        answer = await _answer(lambda: answers.to_table(content, name, options, level))
        if "application/json" in request.headers.get("accept", ""):
            return JSONResponse(answer)
        return Response(answer["csv"], headers=_DOWNLOAD, media_type="text/csv")

    return app


async def _answer(work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    try:
        return await run_in_threadpool(work)
    except (InputError, RunError):
        raise
    except Exception as error:  # a stranger's bytes can upset a file parser in any way
        _log.warning("A request could not be read: %s", cause(error))
        raise InputError(f"This input could not be read ({type(error).__name__}).") from error


async def _refusal(_: Request, error: Exception) -> Response:
    """Every refusal has one shape: a message, and one for each field at fault."""
    if isinstance(error, RequestValidationError):
        error = FieldError({str(each["loc"][-1]): f"{each['msg']}." for each in error.errors()})
    fields = error.fields if isinstance(error, FieldError) else {}
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail, "fields": {}}, error.status_code, error.headers)
    content = json.dumps({"error": for_the_form(str(error)), "fields": fields})  # always ASCII
    return Response(content, 422, media_type="application/json")
