import io
import json
import shutil
import subprocess
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import ensemblr
from ensemblr.display.figure_style import figure_bytes
from tests.browser import browser_page
from tests.helpers import simulated
from tests.studies.learners import line, rmse, spy

TARGET = r"<b>$\frac{$</b> 5% & _x#"
QUICK = {"folds": 3, "repeats": 2, "jobs": 1}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    frame = simulated().rename(columns={"y": TARGET, "x0": "</p><script>alert(1)</script>"})
    frame.to_csv(data := folder / "=1+1 $a_b$.csv", index=False)
    options = {"learners": "linear,knn", "holdout": 0.2, "out": folder / "out", **QUICK}
    return ensemblr.evaluate(data, TARGET, **options), folder / "out"


def svg_text(content):
    return " ".join(ElementTree.fromstring(content).itertext())


def test_the_page_in_a_browser(report):
    result, out = report
    with browser_page() as page:
        fetched, problems = [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda message: problems.append(message.text))
        page.goto(address := (out / "report.html").as_uri())
        assert [url for url in fetched if not url.startswith("data:")] == [address]
        assert not problems
        assert page.inner_text("#verdict p") == result.verdict.text
        assert TARGET in page.inner_text("h1")
        assert page.locator("script, b").count() == 0
        assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 8
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_figures_name_the_data_and_keep_text_as_text(report):
    figures = report[1] / "figures"
    assert TARGET in svg_text((figures / "predicted.svg").read_bytes())
    svgs = list(figures.glob("*.svg"))
    assert len(svgs) == 8
    for svg in svgs:
        assert "=1+1 $a_b$.csv" in svg_text(svg.read_bytes())
        with Image.open(svg.with_suffix(".png")) as png:
            assert png.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_python_figures_are_the_reports_whatever_the_users_style(report):
    result, out = report
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black"}):
        before = dict(matplotlib.rcParams)
        figures = ensemblr.figures(result)
        svg = figure_bytes(figures["scores"], "svg")
        assert dict(matplotlib.rcParams) == before
    assert svg == (out / "figures/scores.svg").read_bytes()
    assert figures["tuning"]._repr_png_().startswith(b"\x89PNG")
    drawn = figures["predicted"].axes[0].lines[1].get_xydata()
    first = result.predictions.query("model == 'ens2' and repeat == 0")
    assert set(map(tuple, drawn)) == set(zip(first["observed"], first["predicted"], strict=True))


def test_the_scores_follow_from_the_stored_predictions(report):
    out = report[1]
    scores = pd.read_csv(out / "tables/scores.csv", index_col="model")
    for name, own in pd.read_csv(out / "predictions.csv").groupby("model"):
        assert rmse(own) == pytest.approx(scores.loc[name, "cv_rmse"])
    assert scores["dataset"].str.startswith("'=").all()
    written = {p.relative_to(out).as_posix() for p in out.rglob("*.*") if p.is_file()}
    assert written == {"run.json", *json.loads((out / "run.json").read_text())["files"]}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(report, tmp_path):
    result, out = report
    parts = [result.render("latex"), *(p.read_text("utf-8") for p in out.glob("tables/*.tex"))]
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text("\n".join([start, *parts, r"\end{document}"]), "utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert (len(parts), done.returncode) == (3, 0), done.stdout[-800:]


@pytest.mark.usefixtures("no_figures")
def test_the_methods_say_what_ran(tmp_path):
    options = {"stacker": "linear", "settings": {"knn": {"k": 4}}, "log_target": True, "seed": 7}
    ensemblr.evaluate("dataset-a", learners=["knn", spy()], out=tmp_path, **QUICK, **options)
    methods = (tmp_path / "report.html").read_text("utf-8").partition('id="methods"')[2]
    for fact in ("simulated", "k=4", "least squares", "3-fold CV × 2", "logarithm", "sma search"):
        assert fact in methods
    assert "greedy" not in methods


def test_large_tables_are_thinned_and_say_so():
    result = ensemblr.evaluate(
        simulated(2500, 30), "y", learners=line(), folds=2, repeats=1, jobs=1
    )
    figures = ensemblr.figures(result)
    assert not {"weights", "error-correlation", "tuning"} & set(figures)
    svg = figure_bytes(figures["predicted"], "svg")
    assert len(svg) < 400_000
    assert "2,000 rows at most" in svg_text(svg)
    heat = figures["feature-correlation"]
    assert "20 of 30 features" in heat.texts[0].get_text()
    assert heat.axes[0].get_yticklabels()[0].get_text() == "x0"


@pytest.mark.parametrize(
    ("study", "options", "names"),
    [
        ("sizes", {}, ["sizes", "folds", "weights", "error-correlation"]),
        ("samples", {"fractions": 0.5}, ["learning-curves"]),
        ("tuners", {"budget": 2}, ["tuners", "convergence"]),
    ],
)
def test_every_figure_of_a_study_says_that_the_data_is_simulated(study, options, names):
    run = getattr(ensemblr, f"study_{study}")
    figures = ensemblr.figures(run("dataset-a", learners="linear,knn", **QUICK, **options))
    assert list(figures) == names
    for figure in figures.values():
        assert "simulated stand-in" in figure.texts[0].get_text()
    with Image.open(io.BytesIO(figures[names[0]]._repr_png_())) as png:
        assert np.asarray(png.convert("L")).std() > 10
