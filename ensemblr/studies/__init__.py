"""Three questions past the comparison: ensemble size, number of samples, and search strategy."""

# The options of `evaluate` that mean nothing to each study.
_FOR_ONE_TABLE = ("by", "holdout", "test")
REFUSED = {
    "sizes": _FOR_ONE_TABLE,
    "samples": (*_FOR_ONE_TABLE, "formula", "protocol"),
    "tuners": (*_FOR_ONE_TABLE, "formula", "protocol", "search", "stacker"),
}
