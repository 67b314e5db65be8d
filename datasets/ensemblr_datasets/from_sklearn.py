"""Real tables that work offline, since scikit-learn ships them."""

import pandas as pd

from ensemblr import Dataset


def _diabetes() -> pd.DataFrame:
    from sklearn.datasets import load_diabetes

    frame = load_diabetes(as_frame=True, scaled=False).frame
    return frame.rename(columns={"target": "progression"})


def _wine() -> pd.DataFrame:
    from sklearn.datasets import load_wine

    frame = load_wine(as_frame=True).frame
    return frame.assign(cultivar=frame.pop("target").map(dict(enumerate("ABC"))))


DATASETS = [
    Dataset(
        "diabetes",
        _diabetes,
        "progression",
        description="Disease progression of 442 patients (Efron et al. 2004)",
    ),
    Dataset(
        "wine",
        _wine,
        "cultivar",
        description="The cultivar of 178 wines, from their chemistry (Forina et al., through UCI)",
    ),
]
