"""The form, in words for a colleague who never saw the data or a command line."""

import hashlib
import json
import re
from importlib.resources import files

import jinja2

from ensemblr.display.document import number
from ensemblr.errors import listed, without_flags
from ensemblr.model.model import Model
from ensemblr.model.predictor import Predictor
from ensemblr.model.serve.description import example
from ensemblr.model.serve.guard import too_large

READING_TITLE = "How to read the file"
READING = {  # by the option's flag: its label, and its choices if it has any
    "sheet": ("Sheet", ()),
    "header-row": ("Row of the names", ()),
    "decimal": ("Decimal mark", ("", "point", "comma")),
    "date-order": ("Date order", ("", "dmy", "mdy")),
    "odd-cells": ("Cells like <0.01", ("stop", "missing", "estimate")),
    "na": ("Mark for a missing value", ()),
    "delimiter": ("Separator", ()),
    "encoding": ("Encoding", ()),
}


def form_page(model: Model, level: float, most_bytes: int) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = (files("ensemblr.model.serve") / "page.html").read_text("utf-8")
    return environment.from_string(template).render(
        model=model,
        identity=identity_of(model),
        title=listed(model),
        errors=[_typical_error(each) for each in model.predictors.values()],
        warnings=_warnings(model, level),
        with_unit=lambda name, unit: name if unit in name else f"{name} ({unit})",
        reading=READING,
        reading_title=READING_TITLE,
        most_bytes=most_bytes,
        too_large=too_large(most_bytes),
        example=json.dumps(example(model), indent=2, ensure_ascii=False),
    )


def identity_of(model: Model) -> str:
    """Equal for models that one page describes rightly."""
    return hashlib.sha256(f"{model.description}{model.schema}".encode()).hexdigest()[:16]


def for_the_form(message: str) -> str:
    """With the form's fields in place of command-line options."""

    def label(flag: re.Match[str]) -> str:
        return f'"{READING[flag[1]][0]}"' if flag[1] in READING else flag[0]

    message = message.replace("Add --", "Set --").replace("add --", "set --")
    reworded = without_flags(
        re.sub(r"(\b(?:[Ss]et|or) --[a-z-]+) (?=\w)", r"\1 to ", message), label
    )
    uses_a_field = any(f'"{name}"' in reworded for name, _ in READING.values())
    return f'{reworded} See "{READING_TITLE}".' if uses_a_field else reworded


def _typical_error(predictor: Predictor) -> str:
    facts, unit = predictor.provenance, f" {predictor.unit}" if predictor.unit else ""
    start = f"From {facts.rows:,} samples, this model learnt to predict {predictor.target}."
    if (accuracy := facts.cv.get("accuracy")) is not None:
        return f"{start} For {facts.applies_to}, it is right about {accuracy:.0%} of the time."
    error = number(facts.cv[predictor.task.error] or 0.0)
    return f"{start} For {facts.applies_to}, it is typically off by about {error}{unit} (RMSE)."


def _warnings(model: Model, level: float) -> list[str]:
    found = []
    for target, predictor in model.predictors.items():
        facts, about = predictor.provenance, f"{target}: " if model.has_several else ""
        if facts.simulated:
            found.append("This model was fitted on a simulated stand-in, not on measurements.")
        if facts.is_optimistic:
            found.append(
                "That error is optimistic: the model was tuned on the rows that scored it."
            )
        found += [about + without_flags(caveat, lambda flag: flag[0]) for caveat in facts.caveats]
        if shortfall := predictor.calibration and predictor.calibration.shortfall(level):
            found.append(f"{about}There is {shortfall}.")
    return list(dict.fromkeys(found))
