import csv
import inspect
import io
import json
import os
import re
import subprocess
import sys

import pytest
import typer

import ensemblr
from ensemblr.cli.app import app
from ensemblr.display import FORMATS
from tests.helpers import run_cli, simulated

CHEAP = ["--learners", "linear,knn", "--repeats", "1", "--jobs", "1"]
HOSTILE = "=[red]<b>|$1_&%\\x*\x1b[2J"


def python(*arguments, stdin=None, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, env=os.environ | environment)


def test_json_holds_the_promised_keys_and_equals_the_api():
    content = json.loads(run_cli("evaluate", "dataset-ab", *CHEAP, "--format", "json").out)
    assert (
        content == ensemblr.evaluate("dataset-ab", learners=["linear", "knn"], repeats=1).to_dict()
    )
    assert content["dataset"].items() >= {"rows": 142, "target": "SMY", "simulated": True}.items()
    assert content["protocol"].items() >= {"name": "nested", "folds": 10, "seed": 0}.items()
    assert (content["default"], content["failed"]) == ("ens2", [])
    kinds = {"linear": "learner", "knn": "learner", "ens2": "ensemble", "mean": "baseline"}
    assert {model["name"]: model["kind"] for model in content["models"]} == kinds
    for model in content["models"]:
        assert (
            model["cv"].keys()
            >= model["final_fit"].keys()
            >= {"rmse", "nrmse", "mae", "r2", "mape"}
        )


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("command", [["evaluate", "dataset-a", *CHEAP], ["inspect", "dataset-a"]])
def test_every_output_says_that_simulated_data_is_simulated(command, format):
    assert "simulated stand-in" in run_cli(*command, "--format", format).out


@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_the_table_fits_80_columns_with_no_figure_cut(unit):
    table = simulated().assign(y=lambda t: (t["y"] - 9) * unit)
    result = ensemblr.evaluate(table, "y", learners="linear,sma-gbrt", budget=2, folds=3, repeats=1)
    lines = result.render().splitlines()
    cells = next(line for line in lines if line.startswith("sma-gbrt")).split()
    assert max(map(len, lines)) <= 80
    assert float(cells[2]) == pytest.approx(result.table.loc["sma-gbrt", "cv_rmse"], rel=0.01)
    assert (len(cells), cells[3]) == (9, "n/a")
    assert result.to_dict()["models"][0]["cv"]["nrmse"] is None


def test_chemists_symbols_become_latex_commands():
    found = ensemblr.inspect(simulated().rename(columns={"x0": "ΔCH₄ β⁻"}), "y")
    assert r"$\Delta$CH$_{4}$ $\beta$$^{-}$" in found.render("latex")


def test_users_text_stays_text():
    found = ensemblr.inspect(simulated().rename(columns={"x0": HOSTILE}), "y")
    assert "=[red]<b>|$1_&%\\x*" in found.render()
    assert "\x1b" not in found.render()
    assert r"\=\[red\]\<b\>\|\$1\_\&%\\x\*" in found.render("markdown")
    assert (
        r"={[}red{]}\textless{}b\textgreater{}\textbar{}\$1\_\&\%\textbackslash{}x"
        in found.render("latex")
    )
    assert "&lt;b&gt;" in found._repr_html_()
    assert list(csv.reader(io.StringIO(found.render("csv"))))[1][0].startswith("'=")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dataset-abc"], "Did you mean 'dataset-ab'"),
        (["absent.csv", "--target", "y"], "absent.csv"),
        (["dataset-a", "--target", "smyy"], "SMY"),
        (["dataset-a", "--set", "rf.mtyr=2"], "Did you mean 'mtry'"),
        (["dataset-a", "--set", "mtry=2"], "such as rf.mtry=2"),
        (["dataset-a", "--folds", "ten"], "--folds must be a whole number"),
        (["dataset-a", "--format", "jsn"], "Did you mean 'json'"),
        (["dataset-a", "--seed", "-1"], "--seed"),
        (["dataset-a", "--repeats", "0"], "--repeats"),
    ],
)
def test_a_mistake_exits_2_with_one_message(arguments, message):
    finished = run_cli("evaluate", *arguments)
    assert (finished.code, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert message in finished.err


@pytest.mark.parametrize("name", ["evaluate", "inspect", "fit", "predict", "explain"])
def test_every_option_is_a_typed_and_documented_keyword(name):
    function, flags = getattr(ensemblr, name), typer.main.get_command(app).commands[name].params
    keywords = inspect.signature(function).parameters
    options = {flag.name for flag in flags if flag.opts[0].startswith("--")} - {"format"}
    arguments = {"data", "model", "sample"}
    assert options | arguments == {*keywords, *arguments}
    for keyword in options:
        assert keywords[keyword].annotation is not inspect.Parameter.empty
        assert f"\n{keyword}: " in function.__doc__


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"learners": "ranger"}, "caret calls 'ranger' is named 'rf'"),
        ({"metric": "mae"}, "^Unknown option 'metric'. Choose from"),
    ],
)
def test_a_name_from_caret_is_not_met_with_a_wild_guess(keywords, message):
    with pytest.raises(ensemblr.InputError, match=message):
        ensemblr.evaluate("dataset-a", **keywords)


@pytest.mark.parametrize(
    "command",
    [
        "fit r/predictions.csv --target y --out r/predictions.csv --overwrite",
        "evaluate r/predictions.csv --target y --out r --overwrite",
        "evaluate dataset-a --test r/predictions.csv --out r/../r --overwrite",
        "predict m.ensemblr r/predictions.csv --out r/predictions.csv --overwrite",
    ],
)
def test_no_option_overwrites_an_input(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r").mkdir()
    table = simulated().assign(**dict.fromkeys([*"CHON", "VS/TS", "CEL"], 1.0))
    table.assign(HEM=1, LIG=1, SMY=1).to_csv(
        data := tmp_path / "r" / "predictions.csv", index=False
    )
    before, finished = data.read_bytes(), run_cli(*command.split())
    assert (finished.code, data.read_bytes()) == (2, before)
    assert "never writes over its input" in finished.err


def test_a_name_may_hold_an_equals_sign(tmp_path):
    table = simulated(features=2).rename(columns={"x0": "T at r=0"})
    ensemblr.fit(table, "y", model="linear", repeats=1, out=tmp_path / "m")
    assert run_cli("predict", tmp_path / "m", "T at r=0=0.5", "x1=0").out.count("\n") == 2


def test_results_are_printed_when_the_report_cannot_be_written(tmp_path, monkeypatch):
    def locked(*_):
        raise ensemblr.RunError("Cannot write scores.csv: it is open.")

    monkeypatch.setattr("ensemblr.report.writing.write", locked)
    finished = run_cli("evaluate", "dataset-a", *CHEAP, "--out", tmp_path)
    assert (finished.code, "expect an error" in finished.out) == (1, True)
    assert "it is open" in finished.err


def command_paths(command, path=()):
    yield path
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_paths(inner, (*path, name))


@pytest.mark.parametrize("path", list(command_paths(typer.main.get_command(app))), ids=" ".join)
def test_each_commands_help_has_an_example(path):
    assert re.search(r"Example.*ensemblr", run_cli(*path, "--help").out)


def test_help_and_version_import_nothing_heavy():
    finished = python("-X", "importtime", "-m", "ensemblr", "--version")
    assert finished.stdout.decode().strip() == f"ensemblr {ensemblr.__version__}"
    assert not re.search(r"\| +(numpy|pandas|sklearn)$", finished.stderr.decode(), re.MULTILINE)


def test_shell_completion():
    words = {"COMP_WORDS": "ensemblr evaluate --repe", "COMP_CWORD": "2"}
    finished = python("-m", "ensemblr", _ENSEMBLR_COMPLETE="complete_bash", **words)
    assert finished.stdout.split() == [b"--repeats"]


def test_stdin_to_a_windows_code_page():
    table = simulated().rename(columns={"y": "Δy"}).to_csv(index=False).encode()
    arguments = ["-m", "ensemblr", "evaluate", "-", "--target", "Δy", *CHEAP]
    finished = python(*arguments, stdin=table, PYTHONIOENCODING="cp1252")
    text = finished.stdout.decode("cp1252")
    assert (finished.returncode, finished.stderr) == (0, b"")
    assert "R²" in text
    assert text.count("?") == text.count("?y") == 2  # the Δ, and no rule or sign of ours


def test_a_test_set_on_stdin_reaches_the_report(tmp_path):
    simulated().to_csv(data := tmp_path / "data.csv", index=False)
    arguments = ["evaluate", data, "--target", "y", *CHEAP, "--test", "-", "--out", tmp_path / "r"]
    finished = python("-m", "ensemblr", *arguments, stdin=simulated()[:7].to_csv().encode())
    assert finished.returncode == 0, finished.stderr
    assert json.loads((tmp_path / "r" / "result.json").read_text())["test"]["rows"] == 7


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_a_progress_bar_and_respects_no_color(no_colour):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "ensemblr", "evaluate", "dataset-a", *CHEAP]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_colour}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        screen = b""
        while b"Protocol" not in screen:
            screen += os.read(ours, 65536)
    os.close(ours)
    assert b"Cross-validating" in screen
    assert (b"\x1b[1mScores" in screen) != bool(no_colour)
