"""The guide's five minutes, on a folder of slides from three sites."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import milviz
from tests.browser.driver import chart, select, settle
from tests.inspection.cohort import cohort

KNOWN, NEW = cohort(0), cohort(1, 9)


def drop_folder(page, name, bags, table=None):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for number, bag in zip(bags.ids, bags, strict=True):
            with archive.open(f"{name}{number}.npy", "w") as file:
                np.save(file, bag)
        if table:
            slides = {"slide": np.char.add(name, bags.ids), **table}
            archive.writestr("labels.csv", pd.DataFrame(slides).to_csv(index=False))
    file = {"name": f"{name}.zip", "mimeType": "application/zip", "buffer": content.getvalue()}
    page.locator("input[type=file]").set_input_files(file)


def test_from_a_folder_with_a_site_effect_to_predictions_for_new_bags(page):
    page.goto("/data")
    settle(page)
    drop_folder(page, "slide", KNOWN, {"label": KNOWN.labels, **KNOWN.metadata})
    expect(page.get_by_text("Loaded slide.zip: 90 bags")).to_be_visible()
    settle(page)
    page.get_by_role("tab", name="Health").click()
    expect(page.get_by_text("The column site goes with both")).to_be_visible()

    page.get_by_role("link", name="Dissimilarity", exact=True).click()
    page.get_by_role("tab", name="Map and geometry").click()
    expect(page.get_by_text("Site explains")).to_be_visible()
    settle(page)
    select(page, "colour_by", "site")
    expect(chart(page, "bag_map").locator(".legendtext")).to_have_text(["Leeds", "Oslo", "Pune"])

    page.get_by_role("link", name="Classify", exact=True).click()
    expect(chart(page, "roc").locator(".gtitle")).to_contain_text("within site")
    page.get_by_role("button", name="Hold out site").click()
    # The new chart takes another place, and the old one stays until the run has ended.
    expect(page.locator(".st-key-roc .gtitle")).to_have_text([re.compile("site held out")])
    settle(page)
    select(page, "method", "MILES")
    held_out = milviz.evaluate(KNOWN, "miles", task="multiclass", hold_out="site")
    expect(page.get_by_text(f"Macro AUC is {held_out.score_text}")).to_be_visible()

    cells = chart(page, "confusion").locator(".nsewdrag").bounding_box()
    page.mouse.click(cells["x"] + cells["width"] / 2, cells["y"] + cells["height"] / 6, delay=50)
    expect(page.get_by_text("of class ccRCC, is wrongly called chRCC")).to_be_visible()
    settle(page)

    page.get_by_role("tab", name="Predict new bags").click()
    expect(page.get_by_text("A file or a folder of new bags")).to_be_visible()
    drop_folder(page, "new", NEW)
    with page.expect_download() as download:
        page.get_by_role("button", name="Predictions").click()
    saved = pd.read_csv(download.value.path())
    assert saved["bag"].tolist() == [f"new{number}" for number in NEW.ids]
    assert saved["predicted"].tolist() == milviz.fit(KNOWN, "miles").predict(NEW).tolist()
    assert saved["most telling instances"].str.startswith("row ").all()
