"""The rules of any member whose estimator has a `rules(features, target)` method."""

from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.preprocessing.encoding import EMPTY
from ensemblr.errors import RunError, cause
from ensemblr.model.predictor import Predictor


def rules_of(predictor: Predictor) -> dict[str, list[str]]:
    found = {}
    for name, member in predictor.members.items():
        if callable(write := getattr(member.estimator, "rules", None)):
            target = (
                f"ln({predictor.target})"
                if getattr(member.coding, "log", False)
                else predictor.target
            )
            try:
                found[name] = [
                    str(rule) for rule in write(_encoded_names(predictor, member), target)
                ]
            except Exception as error:  # a plugin's estimator may raise anything
                raise RunError(f"{name} could not write its rules ({cause(error)}).") from error
    return found


def _encoded_names(predictor: Predictor, member: FittedLearner) -> list[str]:
    """The columns that the estimator saw, named so that the numbers in a rule read rightly."""
    encoder, names = member.preprocessor.encoder, []
    for source, value in zip(encoder.sources, encoder.values, strict=True):
        feature = predictor.schema.features[source]
        name = feature.name
        if feature.kind == "category":
            name += f"={'(empty)' if value == EMPTY else feature.levels[int(value)]}"
        elif feature.kind == "date":
            name += " (days since 1970)"
        names.append(f"scaled {name}" if member.preprocessor.scaler else name)
    return names + [
        f"effect of {predictor.schema.names[source]}"
        for source in member.preprocessor.sources[len(names) :]
    ]
