"""Runs the manual: every `ensemblr` line of its sh blocks, and every whole Python example.

Runs are cut to three folds, and simulated tables stand in for the reader's files and msw-hhv.
"""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import run_cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def waste(rows):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(1, 50, (rows, 5)).round(2), columns=[*"CHNSO"])
    return table.assign(HHV=0.3 * table["C"] + table["H"] + rng.normal(size=rows))


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    waste(252).to_csv("msw.csv", index=False)
    monkeypatch.setattr("ensemblr_datasets.heating_value._local_copy", lambda: "msw.csv")
    labels = {"study": [f"s{n // 5}" for n in range(60)], "agent": ["air", "steam"] * 30}
    labels |= {"date": pd.date_range("2024", periods=60)}
    samples = pd.concat([pd.DataFrame(labels), waste(60)], axis=1)
    for name in ("samples.xlsx", "runs.xlsx"):
        samples.to_excel(name, index=False)


def shortened(words):
    if words[0] not in ("evaluate", "fit", "study"):
        return words
    cuts = ["--jobs", "1", "--repeats", "1", *([] if "loo" in words else ["--folds", "3"])]
    return words + cuts + (["--budget", "6"] if "--budget" in words else [])


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "python" and (file := re.match(r"# (\w+\.py)\n", block)):
            Path(file[1]).write_text(block)
        elif language == "python" and block.startswith(("import", "from")):
            exec(block, {"__name__": "__main__"})
        for line in re.findall(r"(?:^|&& )ensemblr (.*)", block, re.MULTILINE) * (language == "sh"):
            finished = run_cli(*shortened(shlex.split(line, comments=True)))
            assert (finished.code, "failed and is not" in finished.out) == (0, False), finished
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists()
