"""One report of an awkward table: long and hostile names, large numbers and 40 features."""

import base64
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import ensemblr
from ensemblr.display.figure_style import figure_files
from tests.browser import browser_page
from tests.figures import drawn_texts, text_faults
from tests.helpers import simulated
from tests.latex import latex_faults

TARGET = r"<b>$\frac{$</b> 5% & _x# Compressive strength at 28 days under water (MPa)"
FEATURE = "Dissolved organic carbon in the leachate on day {} (mg/L)"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    frame = simulated(90, 40).assign(y=lambda own: own["y"] * 1e6, x2=lambda own: own["x2"] / 1e7)
    frame.columns = [*map(FEATURE.format, range(39)), "</p><script>alert(1)</script>", TARGET]
    frame["source"] = [
        f"产量 ∆ Author and others, Bioresource Technology, {n % 3}" for n in range(90)
    ]
    frame.to_csv(data := folder / "=1+1 $a_b$.csv", index=False)
    options = {"learners": "linear,knn,svr", "holdout": 0.2, "folds": 3, "repeats": 2, "jobs": 1}
    return ensemblr.evaluate(
        data, TARGET, by="source", out=folder / "out", **options
    ), folder / "out"


@pytest.fixture(scope="module")
def page(report):
    with browser_page() as page:
        fetched, problems = [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda message: problems.append(message.text))
        page.goto(address := (report[1] / "report.html").as_uri())
        assert [url for url in fetched if not url.startswith("data:")] == [address]
        assert not problems
        yield page


@pytest.fixture(scope="module")
def figures(report):
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black"}):
        before = dict(matplotlib.rcParams)
        figures = ensemblr.figures(report[0])
        files = figure_files(figures["scores"])
        assert dict(matplotlib.rcParams) == before
    assert files["svg"] == (report[1] / "figures/scores.svg").read_bytes()
    return figures


def test_the_page_opens_with_the_summary_beside_the_predictions(report, page):
    result, out = report
    page.set_viewport_size({"width": 1280, "height": 800})
    summary = [block.text for block in result.sections()["summary"]]
    assert page.locator("#summary p").all_inner_texts() == summary
    text, image = (page.locator(f"#summary {tag}").first for tag in ("p", "img"))
    assert image.get_attribute("src").endswith(
        base64.b64encode((out / "figures/predicted.svg").read_bytes()).decode()
    )
    assert image.bounding_box()["x"] > text.bounding_box()["x"] + text.bounding_box()["width"]
    assert image.bounding_box()["y"] < 300
    assert TARGET in page.inner_text("h1")
    assert page.locator("script, b").count() == 0
    shown = page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
    assert shown == len(list(out.glob("figures/*.svg"))) == 10


def test_on_a_phone_names_stay_in_view_and_figures_can_be_read(page):
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    grid = page.locator(".grid").first
    before = grid.locator("td").first.bounding_box()["x"]
    assert grid.evaluate("grid => { grid.scrollLeft = 150; return grid.scrollLeft }") == 150
    assert grid.locator("td").first.bounding_box()["x"] == before
    scales = page.evaluate("[...document.images].map(image => image.width / image.naturalWidth)")
    assert min(scales) * 8 * 96 / 72 > 10  # pixels of 8-point text


def test_a_dark_preference_is_followed_except_on_paper(page):
    def lightness(**media):
        page.emulate_media(**media)
        colours = page.evaluate(
            "(s => [s.backgroundColor, s.color])(getComputedStyle(document.body))"
        )
        return [int(re.search(r"\d+", colour)[0]) > 128 for colour in colours]

    assert lightness(color_scheme="dark", media="screen") == [False, True]
    assert lightness(color_scheme="dark", media="print") == [True, False]
    assert lightness(color_scheme="light", media="null") == [True, False]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_every_number_is_printed_whole_and_no_heading_ends_a_page(report, page, tmp_path):
    page.pdf(path=(pdf := tmp_path / "report.pdf"), prefer_css_page_size=True)
    text = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8")
    rows = page.evaluate(
        "[...document.querySelectorAll('tbody tr')]"
        ".map(row => [...row.querySelectorAll('.number')].map(cell => cell.textContent).join(' '))"
    )
    printed = f" {' '.join(text.split())} "
    assert len(rows) > 80
    assert [row for row in rows if f" {row} " not in printed and row] == []
    for name, scores in report[0].table.iterrows():
        cells = re.search(rf"^ *{name}( \*)? +(-?\d.*)", text, re.MULTILINE)[2].split()
        assert float(cells[1]) == pytest.approx(scores["cv_rmse"], abs=0.5)
    headings = [" ".join(each.split()) for each in page.locator("h2, h3").all_inner_texts()]
    for sheet in text.split("\f"):
        assert not " ".join(sheet.split()).endswith(tuple(headings))


def test_no_text_in_a_figure_overlaps_or_is_cut(report, figures):
    assert {name: text_faults(figure) for name, figure in figures.items()} == {
        n: [] for n in figures
    }
    labels = [label.get_text() for label in figures["importance"].axes[0].get_yticklabels()]
    assert [label.replace("\n", " ") for label in labels[:2]] == [
        FEATURE.format(0),
        FEATURE.format(1),
    ]
    for path in (report[1] / "figures").glob("*.svg"):
        words = " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())
        assert ".csv" not in words
        assert "Simulated" not in words
        assert "−0.00" not in words
        assert (TARGET in words) == (path.stem not in ("weights", "error-correlation"))
        with Image.open(path.with_suffix(".png")) as png:
            assert png.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_figures_show_the_default_ensemble_once_and_its_own_predictions(report, figures):
    for name in ("scores", "folds"):
        labels = [label.get_text() for label in figures[name].axes[0].get_yticklabels()]
        assert sorted(labels) == ["ens3", "knn", "linear", "mean", "svr"]
    own = report[0].predictions.query("model == 'ens3' and repeat == 0")
    _, *lines = figures["predicted"].axes[0].lines
    for line, rows in zip(lines, [own[own["fold"] >= 0], own[own["fold"] < 0]], strict=True):
        assert set(map(tuple, line.get_xydata())) == set(
            zip(rows["observed"], rows["predicted"], strict=True)
        )
    assert f"RMSE {report[0].table.loc['ens3', 'cv_rmse']:.0f}" in dict(
        drawn_texts(figures["predicted"])
    )
    assert figures["tuning"]._repr_png_().startswith(b"\x89PNG")


def test_the_scores_follow_from_the_stored_predictions(report):
    out = report[1]
    scores, stored = (
        pd.read_csv(out / "tables/scores.csv", index_col="model"),
        pd.read_csv(out / "predictions.csv"),
    )
    stored["square"] = (stored["predicted"] - stored["observed"]) ** 2
    for part, rows in {"cv": stored["fold"] >= 0, "test": stored["fold"] == -1}.items():
        errors = np.sqrt(stored[rows].groupby(["model", "repeat"])["square"].mean())
        assert dict(errors.groupby("model").mean()) == pytest.approx(dict(scores[f"{part}_rmse"]))
    assert scores["dataset"].str.startswith("'=").all()
    comparisons = pd.read_csv(out / "tables/comparisons.csv")
    assert comparisons["question"].notna().all()
    assert not comparisons.duplicated(["model", "against"]).any()
    written = {p.relative_to(out).as_posix() for p in out.rglob("*.*") if p.is_file()}
    assert written == {"run.json", *json.loads((out / "run.json").read_text())["files"]}


def test_the_statistics_are_of_every_row_used(report):
    out = report[1]
    data = pd.read_csv(next(out.parent.glob("*.csv")))
    found = pd.read_csv(out / "tables/data.csv", index_col="column")
    expected = data.describe().T.assign(skew=data.skew(numeric_only=True))
    names = ["rows", "mean", "sd", "min", "lower_quartile", "median", "upper_quartile", "max"]
    np.testing.assert_allclose(found.loc[expected.index, [*names, "skewness"]], expected, rtol=1e-9)


def test_the_latex_fits_an_article_and_has_its_key_and_the_test_scores(report, tmp_path):
    result, out = report
    main, every = ((out / f"tables/{name}.tex").read_text("utf-8") for name in ("main", "all"))
    assert "\n{*} " in main
    assert f"{result.table.loc['ens3', 'test_rmse']:.0f}" in main
    assert "XeLaTeX" in every
    assert "XeLaTeX" not in main
    assert latex_faults("\n".join([main, every, result.render("latex")]), tmp_path) == []
