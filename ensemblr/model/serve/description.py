"""The OpenAPI description of what one model takes and gives."""

from typing import Any

from ensemblr.data import Feature
from ensemblr.data.cells.dates import date_text
from ensemblr.model.model import Model

Json = dict[str, Any]

_NUMBER = {"type": ["number", "null"]}
_TEXT = {"type": "string"}
_CONTEXT = {
    "level": {"type": "number"},
    "notices": {"type": "array", "items": _TEXT, "description": "How the input was read."},
    "model": {"type": "object", "description": "Its data, its CV scores and what they apply to."},
}


def example(model: Model) -> Json:
    return {feature.name: _typical(feature) for feature in model.schema.features}


def samples_body(model: Model) -> Json:
    sample = _object({feature.name: _value(feature) for feature in model.schema.features})
    schema = {"oneOf": [sample, {"type": "array", "items": sample, "minItems": 1}]}
    content = {"application/json": {"schema": schema, "example": example(model)}}
    return {"requestBody": {"required": True, "content": content}}


def samples_responses(model: Model) -> dict[int | str, Json]:
    columns = model.answers(model.read(example(model)), 0.5)
    row: Json = {name: _NUMBER if own.dtype.kind in "fi" else {} for name, own in columns.items()}
    row |= {"note": _TEXT, "notes": {"type": "array", "items": _TEXT}}
    several = {"predictions": {"type": "array", "items": _object(row)}}
    schema = {"oneOf": [_object(row | _CONTEXT), _object(several | _CONTEXT)]}
    return {200: _response("One sample's answer, or a list's in order.", schema)} | _refusals()


def table_responses() -> dict[int | str, Json]:
    counts = {"rows": {"type": "integer"}, "noted": {"type": "integer"}}
    words = "What `ensemblr predict` writes; inside JSON if the request accepts application/json."
    answer = _response(words, _object({"csv": _TEXT} | counts | _CONTEXT))
    answer["content"]["text/csv"] = {"schema": _TEXT}
    return {200: answer} | _refusals()


def _refusals() -> dict[int | str, Json]:
    schema = _object({"error": _TEXT, "fields": {"type": "object", "additionalProperties": _TEXT}})
    return {
        413: _response("The request is too large.", schema),
        422: _response("Bad input. `fields` has a message for each field at fault.", schema),
    }


def _response(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _object(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _value(feature: Feature) -> Json:
    if feature.kind == "category":
        words = "A category. One that is not among the examples is accepted, with a note."
        return {"type": ["string", "null"], "description": words, "examples": list(feature.levels)}
    types = ["number", "string", "null"] if feature.kind == "number" else ["string", "null"]
    unit = f", in {feature.unit}" if feature.unit else ""
    words = (
        f"A {feature.kind}{unit}. Training range: {feature.range_text or 'none'}. null is imputed."
    )
    return {"type": types, "description": words}


def _typical(feature: Feature) -> float | str | None:
    if feature.low is None or feature.high is None:
        return feature.levels[0] if feature.levels else None
    middle = feature.low / 2 + feature.high / 2
    return date_text(round(middle)) if feature.kind == "date" else float(f"{middle:.4g}")
