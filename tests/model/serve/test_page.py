import numpy as np
import pandas as pd
import pytest

import ensemblr
from tests.browser import browser_page
from tests.model.models import CHEAP, soil_model, soils

MARKUP = '<img src="x"> & "dose"'
LONG = "a_name_without_any_spaces_" * 4


@pytest.fixture
def page():
    with browser_page(360, 640) as page:
        yield page


def test_the_page_on_a_phone(page, tmp_path):
    table = soils().rename(columns={"dose": MARKUP, "noise": LONG}).replace("clay", "<b>clay</b>")
    model = ensemblr.fit(table, "y", learners="linear", **CHEAP)
    table.head(5).to_excel(tmp_path / "new.xlsx", index=False)
    (tmp_path / "wrong.csv").write_text("a,b\n1,2\n")
    with ensemblr.serve(model, port=0, block=False) as server:
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.url)
        assert page.text_content("#about") == model.description
        assert model.schema.features[0].range_text in page.inner_text("#field-0-hint")

        page.get_by_label(MARKUP).fill("<i>lots</i>")
        page.click("#sample button")
        message = page.wait_for_selector("#field-0-error:not(:empty)").inner_text()
        assert message == "'<i>lots</i>' is not a number."

        page.get_by_label(MARKUP).fill("12,5")
        page.get_by_label("soil").select_option(label="<b>clay</b>")
        page.click("#sample button")
        shown = float(page.wait_for_selector("#prediction:not(:empty)").inner_text())
        expected = model.predict_table({MARKUP: 12.5, "soil": "<b>clay</b>", LONG: None}).iloc[0]
        assert shown == pytest.approx(expected["prediction"], abs=0.005)
        interval = f"90% interval: {expected['lower']:.2f} to {expected['upper']:.2f}"
        assert page.inner_text("#interval") == interval
        assert page.locator("#notes li").all_inner_texts() == expected["note"].split("; ")
        assert page.locator("img, b, i").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.get_by_label(MARKUP).fill("3")
        assert page.inner_text("#prediction") == ""  # it belonged to other values

        page.set_input_files("#file", tmp_path / "wrong.csv")
        page.click("#upload button")
        assert "lacks the columns" in page.wait_for_selector("#file-error:not(:empty)").inner_text()
        page.set_input_files("#file", tmp_path / "new.xlsx")
        with page.expect_download() as download:
            page.click("#upload button")
        found = pd.read_csv(download.value.path())
    assert list(found["prediction"]) == pytest.approx(model.predict(table.head(5)))
    assert all(url.removeprefix("blob:").startswith(server.url) for url in requests)
    assert not errors


def on_screen(page, selector):
    box = page.wait_for_selector(selector).bounding_box()
    return 0 <= box["y"] <= 640 - min(box["height"], 100)


def predicted(page, values):
    for label, value in values.items():
        page.get_by_label(label).fill(value)
    page.click("#sample button")
    return page.wait_for_selector(".prediction:not(:empty)").inner_text()


def test_units_caveats_and_forty_fields(page):
    rng = np.random.default_rng(0)
    table = (
        pd.DataFrame(rng.uniform(size=(60, 38)))
        .add_prefix("a; b")
        .assign(
            T=[f"{value:.7f} °C" for value in rng.uniform(200, 300, 60)],
            site=np.repeat([f"s{n}" for n in range(12)], 5),
            y=[
                f"{value:.2f} MPa"
                for value in rng.normal(50, 9, 12).repeat(5) + rng.normal(size=60)
            ],
        )
    )
    model = ensemblr.fit(table, "y", learners="linear", **CHEAP)
    with ensemblr.serve(model, port=0, block=False) as server:
        page.goto(server.url)
        header = page.inner_text("header")
        assert ("MPa (RMSE)" in header, "For a new 'site'" in header, "--" in header) == (
            True,
            True,
            False,
        )
        low, high = model.schema.features[38].range_text.split(" to ")
        for end in (low, high):
            predicted(page, {"T (°C)": end})
            notes = page.locator("#notes li").all_inner_texts()
            assert "a; b0 is empty (imputed)" in notes
            assert not any("training range" in note for note in notes)
        assert page.inner_text(".unit") == "MPa"
        assert on_screen(page, "#prediction")
        page.get_by_label("a; b0").fill("lots")
        page.click("#sample button")
        assert on_screen(page, "#field-0-error:not(:empty)")
        page.goto(f"{server.url}/openapi.json".replace("//o", "/o"))
        page.go_back()
        assert page.get_by_label("T (°C)").input_value() == high


def test_several_targets_classes_and_a_server_with_another_model(page):
    table = soils().assign(z=lambda t: -t["dose"])
    both = ensemblr.fit(table, "y,z", learners="linear", **CHEAP)
    grades = ensemblr.fit(table, "soil", features="dose,y", learners="linear", **CHEAP)
    with ensemblr.serve(both, port=0, block=False) as server:
        page.goto(server.url)
        predicted(page, {"dose": "4"})
        assert float(page.inner_text("#prediction-1")) == pytest.approx(-4, abs=0.01)
    with ensemblr.serve(grades, port=int(server.url.rstrip("/").rpartition(":")[2]), block=False):
        page.click("#sample button")
        assert "another model" in page.wait_for_selector("#sample-error:not(:empty)").inner_text()
        page.reload()
        page.locator("[data-feature=y]").fill("40.5")
        assert predicted(page, {"dose": "4"}) == "clay"
        assert page.locator("#classes li").count() == 3


def test_a_corrected_file_a_reading_option_and_a_silent_server(page, tmp_path):
    def refusal():
        page.click("#upload button")
        return page.wait_for_selector("#file-error:not(:empty)").inner_text()

    (path := tmp_path / "new.csv").write_text("dose,soil,noise\n<0.1,clay,0\n2,clay,0\n")
    with ensemblr.serve(soil_model(), port=0, block=False) as server:
        page.goto(server.url)
        page.set_input_files("#file", path)
        message = refusal()
        assert ('set "Cells like <0.01" to missing' in message, "--" in message) == (True, False)
        page.get_by_label("Sheet").fill("left over")  # the options have opened by themselves
        path.write_text("dose,soil,noise\n0.05,clay,0\n2,clay,0\n")
        assert "has changed since you chose it" in refusal()
        page.set_input_files("#file", path.rename(tmp_path / "other.csv"))
        assert page.get_by_label("Sheet").input_value() == ""

        page.evaluate("const real = AbortSignal.timeout; AbortSignal.timeout = () => real(300); 0")
        page.route("**/predict/table", lambda route: None)
        page.click("#upload button")
        assert (
            "within 180 seconds" in page.wait_for_selector("#file-error:not(:empty)").inner_text()
        )
        assert page.locator("#upload button").is_enabled()
