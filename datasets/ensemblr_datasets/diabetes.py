"""`diabetes`: a real table that works offline, since scikit-learn ships it."""

import pandas as pd

from ensemblr import Dataset


def load() -> pd.DataFrame:
    from sklearn.datasets import load_diabetes

    frame = load_diabetes(as_frame=True, scaled=False).frame
    return frame.rename(columns={"target": "progression"})


DATASET = Dataset(
    "diabetes",
    load,
    "progression",
    description="Disease progression of 442 patients (Efron et al. 2004)",
)
