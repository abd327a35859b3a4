import pandas as pd
from playwright.sync_api import expect

import milviz
from tests.browser.driver import chart, select, settle


def test_a_deep_link_gives_roc_curves_whose_scores_download(page):
    page.goto("/classify?methods=knnd;simple_mil&measure=hausdorff&repeats=2&folds=5&seed=3")
    musk1 = milviz.load("musk1")
    expected = milviz.evaluate(musk1, "hausdorff+knnd", repeats=2, folds=5, random_state=3)
    roc = chart(page, "roc")
    settle(page)
    expect(roc.locator(".legendtext").first).to_contain_text(expected.score_text)
    expect(roc).to_be_in_viewport(ratio=1)

    with page.expect_download() as download:
        page.get_by_role("button", name="Folds and scores").click()
    saved = pd.read_csv(download.value.path(), dtype={"bag": str}).query(
        "method == 'hausdorff+knnd'"
    )
    assert saved["bag"].tolist() == musk1.ids.tolist() * 2
    assert saved["fold"].tolist() == expected.folds.ravel().tolist()

    select(page, "positive", "0")
    expect(roc.locator(".gtitle")).to_have_text("Positive class: 0")
    assert "positive=0" in page.url


def test_the_grid_fills_in_and_a_digits_bag_opens(page):
    page.goto("/classify?data=digits&view=grid&methods=simple_mil&repeats=1&rows=min_min;mean_min")
    expect(chart(page, "grid").locator(".heatmap-label")).to_have_count(6)
    page.get_by_role("tab", name="Open a bag").click()
    expect(chart(page, "instances").locator(".imagelayer image").first).to_be_visible()
    settle(page)
