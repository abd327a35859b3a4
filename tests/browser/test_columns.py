"""Numbered hospitals, whole ages and a stage in words, from the upload to new bags."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import chart, select, settle

STAGES = ["early", "intermediate", "advanced"]


def table(seed, count):
    """Each hospital shifts the area its own way, and the ratio grows with age."""
    random = np.random.default_rng(seed)
    hospital, age = np.arange(count) % 15, random.integers(40, 70, count)
    patients = pd.DataFrame({"hospital": 2001 + hospital, "age": age})
    patients["stage"] = random.choice(STAGES, count)
    patients["label"] = random.choice(["normal", "tumour"], count)
    rows = patients.loc[patients.index.repeat(4)].rename_axis("bag").reset_index()
    rows["area"] = 6 * abs(rows["hospital"] - 2008) + random.normal(size=len(rows))
    rows["ratio"] = rows["age"] / 5 + random.normal(size=len(rows))
    return rows


def drop(page, name, rows):
    file = {"name": name, "mimeType": "text/csv", "buffer": rows.to_csv(index=False).encode()}
    page.locator("input[type=file]").set_input_files(file)


def assert_types(page, **types):
    for name, expected in types.items():
        box = page.locator(f".st-key-Type-of-{name}").get_by_role("combobox")
        expect(box).to_have_value(expected)


def test_each_column_keeps_its_type_on_every_page(page):
    page.goto("/data")
    settle(page)
    drop(page, "cohort.csv", table(0, 150))
    expect(page.get_by_text("Loaded cohort.csv: 150 bags")).to_be_visible()
    settle(page)
    page.get_by_role("tab", name="Columns").click()
    assert_types(page, label="Category", hospital="Category", age="Number", stage="Ordered")
    expect(page.locator(".st-key-Order-of-stage")).to_contain_text("".join(STAGES))
    settle(page)

    select(page, "Type-of-hospital", "Number")
    page.reload()
    assert_types(page, hospital="Number")
    settle(page)
    page.go_back()
    assert_types(page, hospital="Category")
    settle(page)

    page.get_by_role("link", name="Dissimilarity", exact=True).click()
    page.get_by_role("tab", name="Map and geometry").click()
    # A straight line through the hospitals' numbers would explain nothing.
    expect(page.get_by_text("Hospital explains")).to_be_visible()
    settle(page)
    select(page, "colour_by", "stage")
    expect(chart(page, "bag_map").locator(".legendtext")).to_have_text(STAGES)
    select(page, "colour_by", "age")
    expect(chart(page, "bag_map").locator(".colorbar")).to_be_visible()

    select(page, "label", "age")
    page.get_by_role("link", name="Classify", exact=True).click()
    expect(page.get_by_text("R²").first).to_be_visible()
    settle(page)
    page.get_by_role("tab", name="Predict new bags").click()
    expect(page.get_by_text("A file or a folder of new bags")).to_be_visible()
    # Alone, six ages would be six classes.
    new = table(1, 6)
    drop(page, "new.csv", new.iloc[:, ::-1])
    with page.expect_download() as download:
        page.get_by_role("button", name="Predictions").click()
    settle(page)
    predicted = pd.read_csv(download.value.path())["predicted"]
    assert np.abs(predicted - new["age"][::4].to_numpy()).mean() < 4
