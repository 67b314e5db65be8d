import functools
import hashlib
import http.server
import threading

import pandas as pd
import pytest

import ensemblr
from ensemblr_datasets import heating_value, methane
from tests.helpers import simulated
from tests.shared_data import shared_file


def test_the_stand_ins_have_the_papers_figures():
    a, b, ab = methane.dataset_a(), methane.dataset_b(), methane.dataset_ab()
    assert [table.shape for table in (a, b, ab)] == [(40, 9), (102, 7), (142, 5)]
    assert ab.equals(pd.concat([a, b], ignore_index=True).dropna(axis=1))
    assert [table["SMY"].mean() for table in (a, b, ab)] == pytest.approx([243, 326, 300], rel=0.01)
    assert a["SMY"].std() == pytest.approx(50, abs=1)
    rho = pd.DataFrame(
        [t.corr("spearman")["SMY"].drop("SMY") for t in (a, b, ab)], ["a", "b", "ab"]
    )
    assert list(rho.abs().idxmax(axis=1)) == ["VS/TS", "LIG", "LIG"]
    assert list(rho["LIG"][["a", "ab"]]) == pytest.approx([-0.25, -0.66], abs=0.01)
    assert [rho["HEM"].min(), rho["HEM"].max()] == pytest.approx([0.04, 0.29], abs=0.01)
    assert list(rho["CEL"] > 0) == [False, True, False]


def test_diabetes_is_real_and_offline():
    facts = ensemblr.inspect("diabetes").to_dict()["dataset"]
    assert (facts["rows"], facts["simulated"]) == (442, False)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves a simulated table on loopback in place of the real one."""
    (served := tmp_path / "served").mkdir()
    simulated().rename(columns={"x0": "C_Percentage"}).to_csv(served / "table.csv", index=False)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        digest = hashlib.sha256((served / "table.csv").read_bytes()).hexdigest()
        monkeypatch.setattr(
            heating_value, "URL", f"http://127.0.0.1:{running.server_port}/table.csv"
        )
        monkeypatch.setattr(heating_value, "SHA256", digest)
        monkeypatch.setenv("ENSEMBLR_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served / "table.csv"
        running.shutdown()


def test_it_is_downloaded_once(server):
    first = heating_value.load()
    server.unlink()
    assert first.columns[0] == "C"
    assert heating_value.load().equals(first)


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_text("a,b")])
def test_a_failed_download_says_what_to_fetch_and_where_to_put_it(server, harm):
    harm(server)
    with pytest.raises(ensemblr.InputError, match=r"Fetch http://127.* put it at .*ENSEMBLR_DATA"):
        heating_value.load()


def test_a_local_file_that_differs_is_refused_and_kept(server, tmp_path):
    (mine := tmp_path / "data" / heating_value.FILE).parent.mkdir()
    mine.write_text("my own")
    with pytest.raises(ensemblr.InputError, match="checksum differs"):
        heating_value.load()
    assert mine.read_text() == "my own"


def test_the_real_copy(monkeypatch):
    monkeypatch.setenv("ENSEMBLR_DATA", str(shared_file("msw_all.csv").parent))
    table = heating_value.load()
    assert list(table.columns) == ["C", "H", "N", "S", "O", "HHV"]
    assert (len(table), round(table["HHV"].mean(), 2)) == (252, 21.19)
