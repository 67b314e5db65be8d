"""Registers the built-in learners and search strategies, as any plugin would."""

from ensemblr import Learner, Search, hookimpl


# Imports wait until a hook is called: most commands that list plugins fit nothing.
@hookimpl
def ensemblr_learners() -> list[Learner]:
    from ensemblr_learners.ann.network import ANN
    from ensemblr_learners.gp.regressor import GP
    from ensemblr_learners.hyfis.regressor import HYFIS
    from ensemblr_learners.knn import KNN
    from ensemblr_learners.linear import LINEAR, MEAN
    from ensemblr_learners.svr import SVR_LEARNER
    from ensemblr_learners.trees.boosting import GBRT, SMA_GBRT
    from ensemblr_learners.trees.forest import RF
    from ensemblr_learners.xgb import XGB

    return [RF, SVR_LEARNER, ANN, HYFIS, XGB, KNN, SMA_GBRT, GBRT, GP, LINEAR, MEAN]


@hookimpl
def ensemblr_searches() -> list[Search]:
    from ensemblr_learners.searches.fixed import GRID, RANDOM
    from ensemblr_learners.searches.sma import SMA

    return [GRID, RANDOM, SMA]
