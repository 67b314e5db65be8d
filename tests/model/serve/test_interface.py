import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import ensemblr
from ensemblr.display.data_formats import as_csv
from tests.model.models import soil_model, soils

httpx = pytest.importorskip("httpx", reason="needs the 'test' extra")
SAMPLE = {"dose": 4.5, "soil": "clay", "noise": 0}


@pytest.fixture(scope="module")
def client():
    with (
        ensemblr.serve(soil_model(), port=0, max_upload=0.2, block=False) as server,
        httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client,
    ):
        yield client


def test_answers_are_those_of_predict(client):
    expected = soil_model().predict_table(SAMPLE, 0.8).iloc[0]
    for dose in (4.5, "4.5", " 4,5 "):
        answer = client.post("/predict?level=0.8", json=SAMPLE | {"dose": dose}).json()
        assert all(answer[key] == expected[key] for key in ("prediction", "lower", "upper", "note"))
    assert answer["model"]["applies_to"] == "new samples like these"
    several = client.post("/predict", json=[SAMPLE, SAMPLE | {"dose": None}]).json()
    assert [row["note"] for row in several["predictions"]] == ["", "dose is empty (imputed)"]
    assert client.base_url.host == "127.0.0.1"


@pytest.mark.parametrize(
    ("dose", "message"),
    [
        ("abc", "'abc' is not a number"),
        ("1,234", "Write 1,2340 or 1234"),
        ("1e999", "infinite"),
        (True, "not a number"),
        ([1], "one number"),
    ],
)
def test_a_bad_value_is_told_by_its_field(client, dose, message):
    response = client.post("/predict", json=SAMPLE | {"dose": dose})
    assert (response.status_code, list(response.json()["fields"])) == (422, ["dose"])
    assert message in response.json()["fields"]["dose"]


def test_no_input_gives_a_500(client, caplog):
    cells = [
        1.7e308,
        10**400,
        float("nan"),
        float("inf"),
        "\ud800",
        "\0",
        "",
        "9" * 5000,
        "<b>",
        {},
    ]
    bodies = [json.dumps(SAMPLE | {name: cell}).encode() for name in SAMPLE for cell in cells]
    bodies += [b"", b"{", b"[]", b"{}", b"[1]", b"null", b"\xff\xfe", b"[" * 100_000, b'{"": 1}']
    responses = [client.post("/predict", content=body) for body in bodies]
    for content in (b"", b"\0\1\2", b"PK\x03\x04x", b"PAR1\0", b"dose\n", b"a,b\n1,2,3\n"):
        responses.append(client.post("/predict/table", files={"file": ("t.csv", content)}))
    for kind in ("text/csv", "multipart/form-data", "multipart/form-data; boundary=x"):
        responses.append(
            client.post("/predict/table", content=b"?", headers={"content-type": kind})
        )
    responses += [client.post(f"/predict?level={x}", json=SAMPLE) for x in ("2", "nan", "x")]
    for response in responses:
        assert response.status_code in (200, 400, 422)
        assert ("error" in response.json()) == response.is_error
    assert "could not be read" not in caplog.text  # each was foreseen, and got its own message
    assert list(client.post("/predict", json={"dose": 1}).json()["fields"]) == ["soil", "noise"]


def test_an_upload_gets_the_table_of_predict(client, tmp_path):
    soils(7).to_csv(path := tmp_path / "new.csv", index=False, sep=";", decimal=",")
    response = client.post("/predict/table", files={"file": path.read_bytes()})
    assert response.text == as_csv(ensemblr.predict(soil_model(), path))


def test_size_is_limited_with_or_without_a_stated_length(client):
    assert client.post("/predict/table", files={"file": b"1" * 300_000}).status_code == 413
    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="t"\r\n\r\n'
    for path in ("/predict", "/predict/table"):
        chunks = iter([head, *[b"1" * 10_000] * 30])
        headers = {"content-type": "multipart/form-data; boundary=x"}
        response = client.post(path, content=chunks, headers=headers)
        assert (response.status_code, "0.2 MB" in response.json()["error"]) == (413, True)


def test_the_description_is_the_models_own_and_needs_no_other_host(client):
    response = client.get("/openapi.json")
    body = response.json()["paths"]["/predict"]["post"]["requestBody"]["content"][
        "application/json"
    ]
    assert body["schema"]["oneOf"][0]["required"] == ["dose", "soil", "noise"]
    assert client.post("/predict", json=body["example"]).json()["note"] == ""
    assert "://" not in response.text
    assert [client.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


def test_twenty_clients_each_get_their_own_answers(client):
    rows = soils(200, seed=4).drop(columns="y")

    def ask(sample):
        return client.post("/predict", json=sample).raise_for_status().json()["prediction"]

    with ThreadPoolExecutor(20) as pool:
        found = list(pool.map(ask, rows.to_dict("records")))
    assert found == pytest.approx(soil_model().predict(rows), rel=1e-12)


def test_what_stops_a_start_is_named(client, monkeypatch):
    for keywords, cause in (
        ({"port": client.base_url.port}, "Cannot listen"),
        ({"port": 70000}, "65535"),
        ({"port": 0, "level": 90}, "--level"),
        ({"port": 0, "max_upload": 0}, "--max-upload"),
    ):
        with pytest.raises(ensemblr.InputError, match=cause):
            ensemblr.serve(soil_model(), block=False, **keywords)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(ensemblr.InputError, match=r'pip install "\.\[serve\]"'):
        ensemblr.serve(soil_model(), port=0, block=False)
