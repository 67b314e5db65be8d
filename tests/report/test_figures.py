"""The reports of classes, of several targets and of the studies."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import ensemblr
from ensemblr.display.figure_style import SIMULATED_MARK, figure_bytes
from ensemblr.report import importance
from ensemblr.report.contents import file_names
from ensemblr.report.figures import numbers
from ensemblr.report.report import Report
from tests.figures import drawn_texts, text_faults
from tests.helpers import simulated
from tests.studies.learners import line

QUICK = {"folds": 3, "repeats": 1, "jobs": 1}


def test_classes_have_their_own_figures():
    frame = simulated(90, noise=1)
    frame["y"] = pd.cut(frame["y"], [0, 9, 11, 30], labels=["low", "middle", "high"]).astype(str)
    result = ensemblr.evaluate(frame, "y", learners="linear", **QUICK)
    figures = ensemblr.figures(result)
    assert list(figures)[:3] == ["confusion", "roc", "calibration"]
    own = result.predictions.query("model == 'linear'")
    classes = list(result.evaluation.samples.classes)
    counts = pd.crosstab(own["observed"], own["predicted"]).loc[classes, classes]
    assert [int(t.get_text()) for t in figures["confusion"].axes[0].texts] == list(counts.stack())
    areas = {name: roc_auc_score(own["observed"] == name, own[f"p_{name}"]) for name in classes}
    legend = [text.get_text() for text in figures["roc"].legends[0].texts]
    assert legend == [f"{name}, AUC {area:.3f}" for name, area in areas.items()]
    for figure in figures.values():
        assert text_faults(figure) == []
    assert "Brier score" in figures["importance"].axes[0].get_xlabel()


def test_several_targets_share_a_report(tmp_path):
    frame = simulated(45)
    frame = frame.assign(second=3 * frame["x2"] + frame["x0"] / 9, third=frame["x1"] ** 2, none=1)
    frame.loc[:4, "second"] = np.nan
    ensemblr.evaluate(frame, "y,second,third,none", learners=line(), out=tmp_path, **QUICK)
    panel = (tmp_path / "figures/predicted.svg").read_text("utf-8")
    assert all(f">{name}<" in panel for name in ("y", "second", "third"))
    assert "The target none failed" in (tmp_path / "report.html").read_text("utf-8")
    leading = pd.read_csv(tmp_path / "tables/importance.csv").groupby("target")["feature"].first()
    assert (leading["y"], leading["second"]) == ("x0", "x2")
    rows = pd.read_csv(tmp_path / "tables/data.csv", index_col="column")["rows"]
    assert (rows["x0"], rows["y"], rows["second"]) == (45, 45, 40)


def test_a_failure_in_importance_leaves_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(importance, "held_out_importance", lambda *_: 1 / 0)
    monkeypatch.setattr("ensemblr.report.writing.draw_figures", lambda report: {})
    ensemblr.evaluate(simulated(), "y", learners=line(), out=tmp_path, **QUICK)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Importance could not be measured for y" in page
    assert "expect an error" in page


def test_a_good_model_is_more_than_one_bar_and_a_large_table_is_thinned():
    frame = simulated(2500).assign(y=lambda own: 50 * own["x0"] + own["y"] / 1000)
    report = Report(ensemblr.evaluate(frame, "y", learners=[line(), "knn"], **QUICK))
    for ax in numbers.residuals(report).figure.axes:
        assert np.count_nonzero(ax.patches[0].get_data().values) > 10
    figure, caption = numbers.predicted(report)
    assert len(figure_bytes(figure, "svg")) < 400_000
    assert "2,000 rows at most" in caption


@pytest.mark.parametrize(
    ("study", "options", "names"),
    [
        ("sizes", {}, ["sizes", "folds", "weights", "error-correlation"]),
        ("samples", {"fractions": 0.5}, ["learning-curves"]),
        ("tuners", {"budget": 2}, ["tuners", "convergence"]),
        ("features", {"features": "C,H,O"}, ["backward-path", "left-out"]),
    ],
)
def test_every_figure_of_a_study_says_that_the_data_is_simulated(study, options, names):
    result = getattr(ensemblr, f"study_{study}")(
        "dataset-a", learners="linear,knn", **QUICK, **options
    )
    figures = ensemblr.figures(result)
    assert list(figures) == names
    assert {f"tables/{name}.csv" for name in result.tables()} <= set(file_names(study))
    for figure in figures.values():
        assert SIMULATED_MARK in dict(drawn_texts(figure))
        assert text_faults(figure) == []
