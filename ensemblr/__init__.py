"""Compare learners and their greedy ensembles by nested repeated cross-validation."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from ensemblr.api.comparing import datasets as datasets
    from ensemblr.api.comparing import evaluate as evaluate
    from ensemblr.api.comparing import inspect as inspect
    from ensemblr.api.comparing import learners as learners
    from ensemblr.api.deciding import optimise as optimise
    from ensemblr.api.deciding import optimize as optimize
    from ensemblr.api.deciding import suggest as suggest
    from ensemblr.api.explaining import explain as explain
    from ensemblr.api.fitting import fit as fit
    from ensemblr.api.fitting import save as save
    from ensemblr.api.plugins import plugin_check as plugin_check
    from ensemblr.api.predicting import load as load
    from ensemblr.api.predicting import predict as predict
    from ensemblr.api.reporting import figures as figures
    from ensemblr.api.reporting import write_report as write_report
    from ensemblr.api.serving import serve as serve
    from ensemblr.api.studies import study_features as study_features
    from ensemblr.api.studies import study_samples as study_samples
    from ensemblr.api.studies import study_sizes as study_sizes
    from ensemblr.api.studies import study_tuners as study_tuners
    from ensemblr.arrays import Floats as Floats
    from ensemblr.arrays import Ints as Ints
    from ensemblr.errors import InputError as InputError
    from ensemblr.errors import RunError as RunError
    from ensemblr.evaluation.describing.result import Result as Result
    from ensemblr.model.estimators import EnsembleClassifier as EnsembleClassifier
    from ensemblr.model.estimators import EnsembleRegressor as EnsembleRegressor
    from ensemblr.model.model import Model as Model
    from ensemblr.plugin.dataset import Dataset as Dataset
    from ensemblr.plugin.hooks import hookimpl as hookimpl
    from ensemblr.plugin.learner import Job as Job
    from ensemblr.plugin.learner import Learner as Learner
    from ensemblr.plugin.learner import Recipe as Recipe
    from ensemblr.plugin.scaffold import plugin_new as plugin_new
    from ensemblr.plugin.search import Proposals as Proposals
    from ensemblr.plugin.search import Search as Search
    from ensemblr.plugin.search import best_trial as best_trial
    from ensemblr.plugin.search import run_search as run_search
    from ensemblr.plugin.space import Candidate as Candidate
    from ensemblr.plugin.space import Range as Range
    from ensemblr.plugin.space import Space as Space
    from ensemblr.plugin.stacker import Stacker as Stacker

# Imported on first use, so that `ensemblr --help` loads neither pandas nor scikit-learn.
_PUBLIC = {
    "api.comparing": ["datasets", "evaluate", "inspect", "learners"],
    "api.deciding": ["optimise", "optimize", "suggest"],
    "api.explaining": ["explain"],
    "api.fitting": ["fit", "save"],
    "api.plugins": ["plugin_check"],
    "api.predicting": ["load", "predict"],
    "api.reporting": ["figures", "write_report"],
    "api.serving": ["serve"],
    "api.studies": ["study_features", "study_samples", "study_sizes", "study_tuners"],
    "arrays": ["Floats", "Ints"],
    "errors": ["InputError", "RunError"],
    "evaluation.describing.result": ["Result"],
    "model.estimators": ["EnsembleClassifier", "EnsembleRegressor"],
    "model.model": ["Model"],
    "plugin.dataset": ["Dataset"],
    "plugin.hooks": ["hookimpl"],
    "plugin.learner": ["Job", "Learner", "Recipe"],
    "plugin.scaffold": ["plugin_new"],
    "plugin.search": ["Proposals", "Search", "best_trial", "run_search"],
    "plugin.space": ["Candidate", "Range", "Space"],
    "plugin.stacker": ["Stacker"],
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name == "testing":
            return importlib.import_module("ensemblr.testing")
        if name not in _HOMES:
            raise AttributeError(f"module 'ensemblr' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ensemblr.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
