import re
from pathlib import Path

import pytest

from tests.shared_data import shared_file

PAGE = Path(__file__).parents[2] / "docs" / "worked-examples.md"


def test_the_heating_value_split_reproduces_the_papers_default_boosting(monkeypatch):
    monkeypatch.setenv("ENSEMBLR_DATA", str(shared_file("msw_all.csv").parent))
    (code,) = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    names = {}
    exec(code.replace("repeats=1,", "repeats=1, folds=3, budget=2, jobs=1,"), names)
    table = names["result"].table
    assert {"gbrt", "sma-gbrt", "ann", "svr", "gep"} <= set(table.index)
    assert table.loc["gbrt", "final_fit_rmse"] == pytest.approx(0.510, abs=0.001)
    assert table.loc["gbrt", "test_rmse"] == pytest.approx(1.462, abs=0.03)
