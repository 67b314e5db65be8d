import pandas as pd
import pytest

import ensemblr
from tests.browser import browser_page
from tests.model.models import CHEAP, soils

MARKUP = '<img src="x"> & "dose"'
LONG = "a_name_without_any_spaces_" * 4


def test_the_page_on_a_phone(tmp_path):
    table = soils().rename(columns={"dose": MARKUP, "noise": LONG}).replace("clay", "<b>clay</b>")
    model = ensemblr.fit(table, "y", learners="linear", **CHEAP)
    table.head(5).to_excel(tmp_path / "new.xlsx", index=False)
    (tmp_path / "wrong.csv").write_text("a,b\n1,2\n")
    with ensemblr.serve(model, port=0, block=False) as server, browser_page(360, 740) as page:
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.url)
        assert page.inner_text("#about") == model.description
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
