"""`msw-hhv`: the table of Shehab et al. (2024), compiled by Bagheri et al. (2019).

It has no licence, so it is fetched from where its authors publish it, and never bundled.
"""

import logging
import os
from pathlib import Path

import pandas as pd

from ensemblr import Dataset, InputError

FILE = "msw_all.csv"
URL = (
    "https://raw.githubusercontent.com/hamza19901990/hhv/"
    "10903b61dc89f650626400ec1b61f8a89c872346/msw_all.csv"
)
SHA256 = "73e679ac4100516b1c4824b06077ff23f2ecf51dd96e804f2d5f976dd37d5fc0"


def load() -> pd.DataFrame:
    table = pd.read_csv(_local_copy(), encoding="utf-8-sig")
    return table.rename(columns=lambda name: name.removesuffix("_Percentage"))


def _local_copy() -> Path:
    import pooch

    folder = Path(os.environ.get("ENSEMBLR_DATA") or pooch.os_cache("ensemblr")).expanduser()
    path = folder / FILE
    if path.exists():  # checked here, because pooch would overwrite a file that differs
        if pooch.file_hash(str(path)) != SHA256:
            raise InputError(
                f"{path} is not the published msw-hhv table: its checksum differs. Remove it, or "
                "give its path in place of the dataset's name."
            )
        return path
    logging.getLogger("ensemblr.datasets").warning("Downloading %s to %s", URL, folder)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        download = pooch.HTTPDownloader(timeout=20)
        return Path(pooch.retrieve(URL, f"sha256:{SHA256}", FILE, folder, downloader=download))
    except (OSError, ValueError) as error:
        why = "its checksum differs" if isinstance(error, ValueError) else type(error).__name__
        raise InputError(
            f"Could not download msw-hhv ({why}). Fetch {URL} and put it at {path}, or in a folder "
            "that the ENSEMBLR_DATA environment variable names."
        ) from error


DATASET = Dataset(
    "msw-hhv",
    load,
    "HHV",
    description="Heating value of 252 municipal waste samples (Shehab et al. 2024); downloaded",
)
