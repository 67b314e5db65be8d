"""Compare regression learners and their greedy ensembles by nested repeated cross-validation."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from ensemblr.api import evaluate as evaluate
    from ensemblr.api import inspect as inspect
    from ensemblr.arrays import Floats as Floats
    from ensemblr.arrays import Ints as Ints
    from ensemblr.contract.dataset import Dataset as Dataset
    from ensemblr.contract.hooks import hookimpl as hookimpl
    from ensemblr.contract.learner import Job as Job
    from ensemblr.contract.learner import Learner as Learner
    from ensemblr.contract.learner import Recipe as Recipe
    from ensemblr.contract.search import Proposals as Proposals
    from ensemblr.contract.search import Search as Search
    from ensemblr.contract.search import best_trial as best_trial
    from ensemblr.contract.search import run_search as run_search
    from ensemblr.contract.space import Candidate as Candidate
    from ensemblr.contract.space import Range as Range
    from ensemblr.contract.space import Space as Space
    from ensemblr.errors import InputError as InputError
    from ensemblr.errors import RunError as RunError
    from ensemblr.evaluation.result import Result as Result
    from ensemblr.model.regressor import EnsembleRegressor as EnsembleRegressor

# Imported on first use, so that `ensemblr --help` loads neither pandas nor scikit-learn.
_PUBLIC = {
    "api": ["evaluate", "inspect"],
    "arrays": ["Floats", "Ints"],
    "contract.dataset": ["Dataset"],
    "contract.hooks": ["hookimpl"],
    "contract.learner": ["Job", "Learner", "Recipe"],
    "contract.search": ["Proposals", "Search", "best_trial", "run_search"],
    "contract.space": ["Candidate", "Range", "Space"],
    "errors": ["InputError", "RunError"],
    "evaluation.result": ["Result"],
    "model.regressor": ["EnsembleRegressor"],
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'ensemblr' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ensemblr.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
