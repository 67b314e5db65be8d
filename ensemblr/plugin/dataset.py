"""A dataset that users can name instead of a file."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Dataset:
    """`load` runs only when the dataset is used. Every output says so if it is `simulated`."""

    name: str
    load: Callable[[], "pd.DataFrame"]
    target: str
    _: KW_ONLY
    description: str = ""
    simulated: bool = False


def labelled(name: str, simulated: bool) -> str:
    """A table's name as every output shows it."""
    return f"{name} (simulated stand-in)" if simulated else name
