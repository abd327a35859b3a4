"""From a folder with an outside model's scores to its worst slide, painted."""

import shutil

import numpy as np
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from tests.browser.driver import chart, settle
from tests.evaluation.clam import HOT, SLIDES, WORST, Y, write_clam

FILLS = "points => points.map(each => each.style.fill.match(/\\d+/g).map(Number))"
ROWS = "plot => Array.from(plot._fullData[0].customdata)"


def test_from_clams_folder_to_its_worst_slide_painted(page, tmp_path):
    auc = roc_auc_score(Y, write_clam(tmp_path / "clam")["a"])
    page.goto("/data")
    settle(page)
    archive = shutil.make_archive(tmp_path / "clam", "zip", tmp_path / "clam")
    page.locator("input[type=file]").set_input_files(archive)
    expect(page.get_by_text("Loaded clam.zip: 24 bags")).to_be_visible()
    settle(page)

    page.goto(page.url.replace("/data?", "/classify?repeats=1&folds=2&"))
    given = chart(page, "roc").locator(".legendtext", has_text="Given: p_*")
    expect(given).to_contain_text(f"{100 * auc:.1f}")
    page.get_by_role("tab", name="Open a bag").click()
    expect(
        page.get_by_text(f"Bag {SLIDES[WORST]}, of class tumor_tissue, is wrongly")
    ).to_be_visible()
    tiles = chart(page, "coordinates").locator(".scatterlayer .point")
    expect(tiles).to_have_count(200)
    # Viridis gains green all the way up.
    green = np.array(tiles.evaluate_all(FILLS))[:, 1]
    assert chart(page, "coordinates").evaluate(ROWS)[:-4:-1] == HOT
    assert green[-3:].min() > 150 and green[:-3].max() < 20
    settle(page)

    page.get_by_role("link", name="Instances", exact=True).click()
    page.get_by_role("tab", name="Most telling").click()
    bar = chart(page, "telling").locator(".point").first
    settle(page)
    bar.hover(force=True)
    bar.click(force=True)
    expect(
        page.get_by_text(f"The instance that you clicked, row {HOT[0]}, is marked")
    ).to_be_visible()
    page.reload()
    expect(chart(page, "coordinates").locator(".scatterlayer .point")).to_have_count(201)
