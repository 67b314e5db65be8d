import io
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import ensemblr
from tests.helpers import QUICK
from tests.model.models import CHEAP, rewrite, soil_model, soils

PLUGIN = """
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
import ensemblr

class Median(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.value_ = float(np.median(y))
        return self
    def predict(self, X):
        return np.full(len(X), self.value_)

@ensemblr.hookimpl
def ensemblr_learners():
    return [ensemblr.Learner("median", Median())]
"""


@pytest.fixture
def path(tmp_path):
    return ensemblr.save(soil_model(), tmp_path / "m.ensemblr").path


def npy(array):
    np.save(buffer := io.BytesIO(), array, allow_pickle=True)
    return buffer.getvalue()


def test_every_built_in_learner_predicts_the_same_in_a_new_process(tmp_path):
    model = ensemblr.fit(soils(30), "y", stacker="mean", folds=3, repeats=1, **QUICK)
    moved = ensemblr.save(model, tmp_path / "a" / "m").path.rename(tmp_path / "moved")
    with zipfile.ZipFile(moved) as archive:
        assert {name.rpartition(".")[2] for name in archive.namelist()} == {"json", "npy"}
    new = soils(20, seed=5)
    command = [sys.executable, "-m", "ensemblr", "predict", moved]
    run = subprocess.run(command, input=new.to_csv(index=False), capture_output=True, text=True)
    found, columns = pd.read_csv(io.StringIO(run.stdout)), ["prediction", "lower", "upper"]
    assert len(model.predictor.members) >= 8
    np.testing.assert_allclose(found[columns], model.predict_table(new)[columns], rtol=1e-9)


def test_saving_a_loaded_model_gives_the_same_bytes(path):
    again = ensemblr.save(ensemblr.load(path), path.with_name("again")).path
    assert again.read_bytes() == path.read_bytes()


def test_apart_from_its_runs_a_linear_model_holds_no_values_but_the_ends_of_ranges(tmp_path):
    table = soils()
    ensemblr.fit(table, "y", learners="linear", out=tmp_path / "m", **CHEAP)
    with zipfile.ZipFile(tmp_path / "m") as archive:
        names = [name for name in archive.namelist() if not name.startswith("runs/")]
        content = b"".join(map(archive.read, names))
    held = [v for v in table["dose"] if np.float64(v).tobytes() in content or b"%r" % v in content]
    assert sorted(held) == [table["dose"].min(), table["dose"].max()]


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(ensemblr.RunError, match="No space"):
        ensemblr.fit(soils(), "y", learners="linear", out=path, **CHEAP)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_a_damaged_file_is_refused_or_still_right(path):
    content, new, rng = path.read_bytes(), soils(5), np.random.default_rng(0)
    for broken in (b"", content[:-40], pickle.dumps([1])):
        path.write_bytes(broken)
        with pytest.raises(ensemblr.InputError, match="damaged, or is not an ensemblr model"):
            ensemblr.load(path)
    for at in rng.integers(len(content), size=40):
        path.write_bytes(content[:at] + bytes([content[at] ^ 255]) + content[at + 1 :])
        try:
            model = ensemblr.load(path)
        except ensemblr.InputError:
            continue
        assert (model.predict(new) == soil_model().predict(new)).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m, e: m.update(format=3), "newer format 3"),
        (lambda m, e: m["blend"].update(intercept=1.0), "no longer predicts"),
        (lambda m, e: m["members"]["knn"].update(learner="gone"), "'gone' is not installed"),
        (lambda m, e: m["effects"]["importance"]["features"].insert(0, "?"), "impossible effects"),
        (lambda m, e: e.update({"model/residuals.npy": npy([])}), "impossible residuals"),
        (lambda m, e: e.update({"model/probes.npy": npy([{}])}), "allow_pickle"),
    ],
)
def test_an_altered_file_names_its_fault(path, change, cause):
    rewrite(path, change)
    with pytest.raises(ensemblr.InputError, match=cause):
        ensemblr.load(path)


def test_keys_of_a_later_release_are_passed_over(path):
    def extend(manifest, _):
        for part in (manifest, manifest["provenance"], manifest["effects"]["importance"]):
            part["later"] = 1

    rewrite(path, extend)
    assert ensemblr.load(path).predictor.effects == soil_model().predictor.effects


def test_a_third_party_type_needs_trust_and_its_plugin(tmp_path):
    plugin, out, kind = tmp_path / "own.py", tmp_path / "m", "ensemblr_plugin_own.Median"
    plugin.write_text(PLUGIN)
    model = ensemblr.fit(soils(), "y", model="median", plugin=plugin, **CHEAP)
    assert json.loads(ensemblr.save(model, out, plugin=plugin).render("json"))["trust"] == [kind]
    with pytest.raises(ensemblr.InputError, match=f"--trust {kind}"):
        ensemblr.load(out, plugin=plugin)
    loaded = ensemblr.load(out, plugin=plugin, trust=kind)
    assert loaded.predict(soils(1))[0] == soils()["y"].median()
    module = sys.modules.pop("ensemblr_plugin_own")
    with pytest.raises(ensemblr.InputError, match="plugin that is missing"):
        ensemblr.load(out, trust=kind)
    sys.modules["ensemblr_plugin_own"] = module  # cloudpickle has it on its list


def test_a_file_that_fails_under_other_libraries_names_both_versions(path):
    def age(manifest, _):
        manifest["versions"]["scikit-learn"] = "0.9"
        manifest["members"]["knn"]["parameters"]["renamed_since"] = 1

    rewrite(path, age)
    with pytest.raises(ensemblr.InputError, match=r"scikit-learn 0.9 \(installed now: 1\."):
        ensemblr.load(path)
