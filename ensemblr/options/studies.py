"""The options of the studies: those of `evaluate` that mean something to each, and their own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ensemblr.options.declaring import option
from ensemblr.options.groups import SEVERAL, Data, Names, OnData, Options

_FOR_EVALUATE = ("by", "holdout", "test")


@dataclass(frozen=True, eq=False)
class SizesOptions(Options, OnData["Data | Sequence[Data]"]):
    refused = _FOR_EVALUATE


@dataclass(frozen=True, eq=False, kw_only=True)
class SamplesOptions(Options, OnData[Data]):
    title = "This study"
    refused = (*_FOR_EVALUATE, "formula", "protocol")
    fractions: str | float | Sequence[str | float] | None = option(
        None, "SHARES", "Of the training rows. Default: 0.125,0.25,0.5,0.75, and all.", SEVERAL
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class TunersOptions(Options, OnData[Data]):
    title = "This study"
    refused = (*_FOR_EVALUATE, "formula", "protocol", "search", "stacker")
    tuners: Names = option(
        None, "NAMES", "Search strategies to compare. Default: adaptive ones, and random.", SEVERAL
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class FeaturesOptions(Options, OnData[Data]):
    title = "This study"
    refused = (*_FOR_EVALUATE, "formula", "protocol")
    sets: Names | Mapping[str, Names] = option(
        None, "NAME=COLUMNS", "Also leave these out together, such as ultimate=C,H,N,S,O.", SEVERAL
    )
