"""The options that the data layer takes."""

from ensemblr.options.declaring import as_strings, check_choice
from ensemblr.options.groups import REPLICATE_MODES, Names, ReadOptions, Selection

__all__ = ["REPLICATE_MODES", "Names", "ReadOptions", "Selection", "as_strings", "check_choice"]
