"""The main job in clean environments outside the checkout. These tests download packages."""

import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.install
CHECKOUT = Path(__file__).resolve().parents[2]
SMALL = ["--folds", "3", "--repeats", "1"]
SAMPLE = ["VS/TS=88", "CEL=34", "HEM=22", "LIG=13"]
LEARNERS = {"rf", "svr", "ann", "hyfis", "xgb", "knn", "sma-gbrt", "gbrt", "gp", "linear"}


def run(*command, cwd=None, **environment):
    environment = os.environ | {"PYTHONPATH": ""} | environment  # nothing from the checkout
    finished = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout[-3000:] + finished.stderr[-3000:]
    return finished.stdout


def assert_every_learner_ran(result):
    assert {model["name"] for model in result["models"]} >= LEARNERS
    assert result["failed"] == []


class Environment:
    def __init__(self, folder, python):
        if subprocess.run(
            ["uv", "python", "find", "--system", python], capture_output=True
        ).returncode:
            pytest.skip(f"needs Python {python}")
        self.folder, self.bin = folder, folder / "venv" / "bin"
        run("uv", "venv", "--python", python, folder / "venv")

    def install(self, *what):
        run("uv", "pip", "install", "--compile-bytecode", "--python", self.bin / "python", *what)

    def uninstall(self, name):
        run("uv", "pip", "uninstall", "--python", self.bin / "python", name)

    def ensemblr(self, *arguments, **environment):
        return run(self.bin / "ensemblr", *arguments, cwd=self.folder, **environment)

    def prediction(self, model):
        output = self.ensemblr("predict", model, *SAMPLE)
        return float(next(csv.DictReader(io.StringIO(output)))["prediction"])


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree's files, as a repository of their own."""
    folder = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=CHECKOUT).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def lowest(tmp_path_factory, source):
    """A wheel on Python 3.11, with each dependency at its lower bound."""
    environment = Environment(tmp_path_factory.mktemp("lowest"), "3.11")
    run("uv", "build", "--wheel", "--out-dir", environment.folder, source)
    declared = ["-r", source / "pyproject.toml", "--extra", "serve"]
    environment.install("--resolution", "lowest-direct", *declared)
    environment.install("--no-deps", *environment.folder.glob("*.whl"))
    return environment


@pytest.fixture(scope="module")
def newest(tmp_path_factory, source):
    """A git URL on Python 3.13, with the newest dependencies and no extras."""
    environment = Environment(tmp_path_factory.mktemp("newest"), "3.13")
    environment.install(f"git+{source.as_uri()}")
    return environment


@pytest.mark.parametrize(
    "system", ["x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_other_systems_need_no_compiler(system):
    """As with pip, the newest allowed version of each library is taken, and must have a wheel."""
    command = ["uv", "pip", "compile", CHECKOUT / "pyproject.toml", "--no-header", "--no-annotate"]
    command += ["--python-platform", system, "--python-version", "3.13"]
    assert run(*command) == run(*command, "--only-binary", ":all:")


@pytest.mark.parametrize("name", ["lowest", "newest"])
def test_the_main_job(name, request):
    environment = request.getfixturevalue(name)
    options = ["--jobs", "2", "--format", "json", "--out", "report"]
    result = json.loads(environment.ensemblr("evaluate", "dataset-ab", *SMALL, *options))
    assert_every_learner_ran(result)
    assert (environment.folder / "report" / "report.html").exists()


def test_every_learner_saved_under_the_lowest_libraries_opens_under_the_newest(lowest, newest):
    model = lowest.folder / "all.ensemblr"
    options = ["--stacker", "mean", "--out", model, "--format", "json"]
    saved = json.loads(lowest.ensemblr("fit", "dataset-ab", *SMALL, *options))
    assert saved["weights"].keys() >= LEARNERS
    lowest.ensemblr("predict", model, *SAMPLE, "--out", "new.xlsx")
    assert "prediction" in newest.ensemblr("predict", model, lowest.folder / "new.xlsx")
    assert newest.prediction(model) == pytest.approx(lowest.prediction(model), rel=1e-9)
    assert "SHAP" in lowest.ensemblr("explain", model, "--data", "dataset-ab", "--shap-rows", "3")


def test_a_generated_plugin_from_its_package_to_a_prediction(newest, request):
    newest.ensemblr("plugin", "new", "huber")
    newest.install(newest.folder / "ensemblr-huber", "pytest")
    request.addfinalizer(lambda: newest.uninstall("ensemblr-huber"))  # other tests share it
    run(newest.bin / "pytest", cwd=newest.folder / "ensemblr-huber")
    assert "all passed" in newest.ensemblr("plugin", "check", "huber")
    options = ["dataset-ab", "--learners", "huber,knn", *SMALL, "--jobs", "2"]
    assert "\nhuber," in newest.ensemblr("evaluate", *options, "--format", "csv")
    newest.ensemblr("fit", *options, "--model", "huber", "--out", "huber.ensemblr")
    assert 200 < newest.prediction("huber.ensemblr") < 400


def test_a_read_only_install_with_no_home_to_write_in(newest):
    # A file in place of each cache folder stops even root, whom permissions do not bind.
    for package in (newest.folder / "venv").glob("lib/*/site-packages/ensemblr*/**/__init__.py"):
        shutil.rmtree(package.with_name("__pycache__"), ignore_errors=True)
        package.with_name("__pycache__").touch()
    nowhere = {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}
    output = newest.ensemblr("evaluate", "dataset-a", *SMALL, "--format", "json", **nowhere)
    result = json.loads(output)
    assert_every_learner_ran(result)
