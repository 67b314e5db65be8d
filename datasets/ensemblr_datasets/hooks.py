"""Registers the named datasets, as any plugin would."""

from ensemblr import Dataset, hookimpl


@hookimpl
def ensemblr_datasets() -> list[Dataset]:
    from ensemblr_datasets import from_sklearn, heating_value, methane

    return [*methane.DATASETS, heating_value.DATASET, *from_sklearn.DATASETS]
