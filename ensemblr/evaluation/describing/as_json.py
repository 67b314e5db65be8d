"""The keys of a result's JSON. They are a stored format: add to them, and never change one."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from ensemblr.evaluation.caveats import grouped_check
from ensemblr.evaluation.describing import sections, wording
from ensemblr.evaluation.evaluate import Evaluation


def about(evaluation: Evaluation) -> dict[str, Any]:
    """The data and the run, which a study reports too."""
    samples, run, test = evaluation.samples, evaluation.run, evaluation.test
    return {
        "task": evaluation.task.name,
        "dataset": {
            "name": samples.name,
            "label": evaluation.label,
            "rows": len(samples),
            "target": samples.target,
            "unit": samples.unit,
            "features": samples.schema.names,
            "simulated": evaluation.simulated,
        }
        | ({"classes": samples.classes} if samples.classes else {}),
        "protocol": run.protocol.to_dict()
        | {"group": samples.group_columns, "applies_to": wording.applies_to(run)},
        "failed": reasons(run.failed),
        "skipped": reasons(run.skipped),
        "test": test and {"name": test.name, "rows": len(test.y)},
        "grouped_check": grouped_check(evaluation.caveats),
        "caveats": [caveat.to_dict() for caveat in evaluation.caveats],
        "warnings": wording.warnings(evaluation),
        "notes": wording.notes(evaluation),
    }


def model(evaluation: Evaluation, scores: pd.Series) -> dict[str, Any]:
    """From its row of the score table."""
    name = str(scores.name)
    content = {"name": name, "kind": scores["kind"]}
    for part in ("cv", "final_fit", "test", "unnested", "caret"):
        prefix = f"{part}_"
        if found := {k.removeprefix(prefix): v for k, v in scores.items() if k.startswith(prefix)}:
            content[part] = found
    if name in evaluation.stack.ensembles:
        content |= asdict(evaluation.stack.ensembles[name])
    if name in evaluation.members:
        content["settings"] = sections.chosen_settings(evaluation, name)
        content["search"] = evaluation.run.setups[name].search.name
        content["candidates"] = len(evaluation.cv.trials[name])
    return content


def reasons(by_name: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"name": name, "reason": why} for name, why in by_name.items()]
