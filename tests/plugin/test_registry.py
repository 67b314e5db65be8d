import importlib.metadata

import pytest

import ensemblr
from ensemblr import InputError
from ensemblr.plugin import registry
from tests.helpers import run_cli

GOOD = """
import ensemblr, pandas
from sklearn.linear_model import Ridge

@ensemblr.hookimpl
def ensemblr_learners():
    return [ensemblr.Learner("{name}", Ridge(), {{"alpha": [0.1, 1, 10]}})]
"""
OTHER_HOOKS = """
@ensemblr.hookimpl
def ensemblr_datasets():
    table = pandas.DataFrame({"x": [n**0.5 for n in range(12)], "y": range(12)})
    return [ensemblr.Dataset("roots", lambda: table, "y", simulated=True)]

@ensemblr.hookimpl
def ensemblr_searches():
    def last(space, budget, rng):
        yield space.grid()[-1:]
    return [ensemblr.Search("last", last)]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a distribution on the path. All of them use one entry-point name."""

    def install(name, source):
        module = f"{name}_{tmp_path.name}"
        (tmp_path / f"{module}.py").write_text(source)
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[ensemblr]\nplugin = {module}\n")
        importlib.invalidate_caches()
        registry._entry_points.cache_clear()

    monkeypatch.syspath_prepend(tmp_path)
    yield install
    registry._entry_points.cache_clear()


def test_two_distributions_with_one_entry_point_name_both_load(install):
    install("first", GOOD.format(name="one"))
    install("second", GOOD.format(name="two"))
    listing = run_cli("learners", "--format", "csv").out
    assert "one,,first" in listing
    assert "two,,second" in listing


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("import no_such_library", "no_such_library"),
        (
            GOOD.format(name="x").replace("_learners", "_lerners"),
            "Did you mean 'ensemblr_learners'",
        ),
        (GOOD.format(name="rf"), "'rf' is taken by ensemblr"),
        (GOOD.format(name="x").replace("Ridge()", "Ridge"), "needs an instance"),
        (GOOD.format(name="x").replace("[ensemblr.L", "[1, ensemblr.L"), "list of Learner"),
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_work(install, source, complaint):
    install("broken", source)
    finished = run_cli("evaluate", "dataset-a", "--learners", "linear", "--repeats", "1")
    assert finished.code == 0
    assert "plugin broken" in finished.err
    assert complaint in finished.err


def test_one_file_adds_a_learner_a_dataset_and_a_search(tmp_path):
    (path := tmp_path / "mine.py").write_text(GOOD.format(name="ridge") + OTHER_HOOKS)
    options = ["--learners", "ridge", "--search", "last", "--folds", "3", "--jobs", "2", "--full"]
    finished = run_cli("evaluate", "roots", "--plugin", path, *options)
    assert "roots (simulated stand-in)" in finished.out
    assert "alpha=10" in finished.out


@pytest.mark.parametrize(
    ("source", "cause"), [("1 +", "SyntaxError"), ("", "hookimpl"), (None, "no such")]
)
def test_a_broken_file_stops_the_run(tmp_path, source, cause):
    if source is not None:
        (tmp_path / "bad.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        registry.Registry(tmp_path / "bad.py")


PLUGGY_FEATURES = """
import dataclasses, ensemblr, numpy
from sklearn.linear_model import Ridge

@ensemblr.hookimpl(specname="ensemblr_learners")
def more():
    return [ensemblr.Learner("mine", Ridge())]

@ensemblr.hookimpl(specname="ensemblr_learners", wrapper=True)
def without_forests():
    found = yield
    return [[each for each in own if each.name != "rf"] for own in found]

@ensemblr.hookimpl(optionalhook=True)
def ensemblr_from_a_later_release(anything):
    pass

@ensemblr.hookimpl
def ensemblr_stackers():
    return [ensemblr.Stacker("best", lambda members, _: (numpy.eye(len(members))[0], 0.0))]
"""


def test_pluggys_specname_wrapper_and_optionalhook_work_and_stackers_plug_in(tmp_path):
    (path := tmp_path / "features.py").write_text(PLUGGY_FEATURES)
    names = set(ensemblr.learners(path).table["name"])
    assert ({"mine", "svr"} <= names, "rf" in names) == (True, False)
    options = {"learners": "mine,knn", "stacker": "best", "repeats": 1}
    result = ensemblr.evaluate("dataset-a", plugin=path, **options)
    assert list(result.weights["ens2"].values()) == [1, 0]
