"""What to say of an optimum: how it compares with the best run, and what is in doubt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.display.document import number
from ensemblr.display.phrases import row_list
from ensemblr.model.decide.decision import Decision, interval_text
from ensemblr.model.decide.goals import Requirement, Values, end_key
from ensemblr.model.decide.landscape import Landscape
from ensemblr.model.decide.problem import Problem


def judge(
    decision: Decision, problem: Problem, landscape: Landscape, best: Sequence[int | None]
) -> Decision:
    """`best` is the position of the best run for each aim."""
    notes = [*doubts(decision, problem.requirements), *decision.notes]
    if len(decision.aims) == 1:
        text, facts = _against_best_run(decision, problem, landscape, best[0])
        return replace(decision, summary=[text], notes=notes, facts=decision.facts | facts)
    text = "One setting is best in every aim, so there is no trade-off."
    if len(decision.table) > 1:
        spans = (
            f"{aim.name} from {number(values.min())} to {number(values.max())}"
            for aim in decision.aims
            for values in decision.answers(aim.name)[:1]
        )
        text = (
            f"These {len(decision.table)} settings are the best compromises (the Pareto front): in "
            f"each, one aim can improve only at the cost of another. They give "
            f"{', and '.join(spans)}."
        )
    return replace(decision, summary=[text], notes=notes)


def doubts(decision: Decision, requirements: Sequence[Requirement]) -> list[str]:
    """The limits that a row's interval reaches past, and the table's own notes."""
    found = []
    for each in requirements:
        outputs = tuple(name for name in decision.outputs if name in each.names)
        if outputs and set(each.names) <= {*outputs, *decision.table}:
            unsure = replace(each, cautious=outputs).breach(_values(decision, each.names)) > 0
            if unsure.any():
                found.append(
                    f"In {row_list(np.flatnonzero(unsure) + 1)} the prediction meets {each.text}, "
                    "but part of its interval does not, so a real run may miss it. --cautious "
                    "keeps the whole interval within the limit."
                )
    notes = decision.table["note"].to_numpy()
    for note in list(filter(None, dict.fromkeys(notes)))[:10]:
        found.append(
            f"{row_list(np.flatnonzero(notes == note) + 1).capitalize()}: {note.rstrip('.')}."
        )
    return found


def _values(decision: Decision, names: Sequence[str]) -> Values:
    values: dict[str, Floats] = {}
    for name in names:
        keys = (name, end_key("lower", name), end_key("upper", name))
        values |= {
            key: own.to_numpy(float) for key, own in zip(keys, decision.answers(name), strict=False)
        }
    return values


def _against_best_run(
    decision: Decision, problem: Problem, landscape: Landscape, run: int | None
) -> tuple[str, dict[str, object]]:
    (aim,), history = decision.aims, problem.history
    predicted, *ends = (float(column.iloc[0]) for column in decision.answers(aim.name))
    has_interval = bool(ends) and bool(np.isfinite(ends).all())
    interval = (
        f" ({100 * decision.level:g}% interval {interval_text(*ends)})" if has_interval else ""
    )
    verb = (
        "is predicted to give"
        if landscape.model.predictors.keys() & aim.quantity.names
        else "gives"
    )
    text = f"Setting 1 {verb} {aim.name} = {number(predicted)}{interval}."
    if run is None:
        return text, {"gain": None, "gain_within_error": None}
    measured = float(aim.quantity(history.values)[run])
    gain = aim.sign * (predicted - measured)
    within = ends[0] <= measured <= ends[1] if has_interval else None
    meets = history.meeting(problem.requirements)[run]
    is_overall = run == history.best(aim, [], {})
    which = "in the training data" if is_overall else "comparable run"
    text += f" The best {'run ' * is_overall}{which} gave {number(measured)}"
    text += "." if meets else ", though no such run met all the requirements."
    if gain <= 0:
        own = float(aim.quantity(landscape.measure(history.X[[run]]))[0])
        error = "; the difference is within the model's error" if within else ""
        text += f" So the model expects no gain over that run{error}."
        text += f" For that run itself it predicts {number(own)}." if ends else ""
    elif within is None:
        text += f" That is a gain of {number(gain)}."
    elif within:
        text += f" The gain of {number(gain)} is within the model's error, so it may not be real."
    else:
        text += (
            f" The gain of {number(gain)} is larger than the model's error. Confirm it with a run."
        )
    return text, {"gain": gain, "gain_within_error": within}
