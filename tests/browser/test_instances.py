from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import milviz
from tests.browser.driver import chart, select, settle


def test_a_telling_instance_opens_its_picture_with_the_scores_on_it(page):
    page.goto("/instances?data=shelves")
    expect(page.get_by_text("1 of the 10 types in product differs")).to_be_visible()
    expect(chart(page, "typical").locator("image")).to_have_count(8)
    page.get_by_role("tab", name="Most telling").click()
    third = chart(page, "telling").locator(".trace").last.locator(".point").nth(2)
    settle(page)
    hover = chart(page, "telling").evaluate("plot => plot.data.at(-1).text[2]")
    third.hover(force=True)
    third.click(force=True)
    chart(page, "picture")
    bag = hover.removeprefix("<b>").partition("</b>")[0]
    expect(page.locator("strong", has_text=bag)).to_have_text(bag)
    assert "view=bag" in page.url


@pytest.mark.filterwarnings("ignore::milviz.datasets.DataNote")
def test_from_the_kidney_cohort_to_a_saved_figure_of_the_types_that_differ(page, samples):
    path = samples / "anndata" / "Kidney_IgAN_G.h5ad"
    page.goto("/data")
    settle(page)
    page.locator("input[type=file]").set_input_files(path)
    page.get_by_role("button", name="status").click()
    expect(page.get_by_text("634 bags, 24,227 instances")).to_be_visible()
    page.get_by_role("link", name="Instances", exact=True).click()
    expect(page.get_by_text("9 of the 14 types in Cell_type differ")).to_be_visible()
    settle(page)

    shares = chart(page, "shares")
    shares.hover()
    shares.get_by_label("Download for print").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save SVG").click()
    drawing = ElementTree.parse(download.value.path()).getroot()
    words = list(drawing.itertext())
    kinds = milviz.instance_kinds(milviz.load(path, label="status"), by="Cell_type")
    named = [each for each in words if each.startswith("Cell_type")]
    assert named == [kinds.titles[kind] for kind in kinds.differing]
    assert {"30-60 (n = 177)", "<30 (n = 57)", ">60 (n = 400)"} <= set(words)
    assert sum(each.get("class") == "point" for each in drawing.iter()) == 9 * 634
    assert drawing.get("width") == "170mm"

    page.get_by_role("tab", name="Measurements").click()
    expect(page.get_by_text("of the 14 features differ")).to_be_visible()
    chart(page, "measurements")
    settle(page)
    select(page, "among", "Cell_type")
    expect(page.get_by_text("of the 196 pairs of a feature and a type")).to_be_visible()
    expect(chart(page, "measurements")).to_contain_text("Cell_type")
