import pytest
from playwright.sync_api import expect

from tests.browser.driver import chart, select, settle
from tests.browser.test_upload import drop
from tests.io.networks import extra  # noqa: F401
from tests.io.photographs import photographs
from tests.io.writers import zipped

# The most by which red exceeds green in the patch that has the highest score.
UNDER_THE_HIGHEST = """async (plot) => {
  const scores = plot._fullData[0].z.map((row) => Array.from(row));
  const highest = Math.max(...scores.flat());
  const row = scores.findIndex((each) => each.includes(highest));
  const picture = Object.assign(new Image(), { src: plot.layout.images[0].source });
  await picture.decode();
  const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  canvas.drawImage(picture, 0, 0);
  const side = picture.height / scores.length;
  const { data } = canvas.getImageData(side * scores[row].indexOf(highest), side * row, side, side);
  return Math.max(...data.map((red, at) => (at % 4 ? 0 : Math.max(0, red - data[at + 1]))));
}"""
# The same for each picture of a chart.
REDDEST = """(plot) => Promise.all(plot.layout.images.map(async ({ source }) => {
  const picture = Object.assign(new Image(), { src: source });
  await picture.decode();
  const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  canvas.drawImage(picture, 0, 0);
  const { data } = canvas.getImageData(0, 0, picture.width, picture.height);
  return data.reduce((most, red, at) => (at % 4 ? most : Math.max(most, red - data[at + 1])), 0);
}))"""


def test_upload_photographs_and_see_the_scores_on_one(page):
    page.goto("/data")
    settle(page)
    drop(page, "photos.zip", zipped(photographs(10)))
    expect(page.get_by_text("Loaded photos.zip: 20 bags, 960 instances")).to_be_visible()
    settle(page)

    page.goto("/classify?data=upload&view=bag&methods=simple_mil&repeats=1")
    chart(page, "picture")
    settle(page)
    select(page, "opened", "with_ball3")
    expect(page.get_by_text("Bag with_ball3, of class with_ball")).to_be_visible()
    picture = chart(page, "picture")
    expect(picture.locator(".heatmaplayer image")).to_be_visible()
    # Only the ball is far redder than it is green.
    assert picture.evaluate(UNDER_THE_HIGHEST) > 150


@pytest.mark.usefixtures("extra")
def test_choose_a_network_and_see_its_kinds_and_scores_on_the_photographs(page):
    page.goto("/data")
    settle(page)
    drop(page, "photos.zip", zipped(photographs(6)))
    settle(page)
    select(page, "read_patches", "About 24")
    select(page, "read_pretrained", "facebook/dinov2-small")
    expect(page.get_by_text("12 bags, 288 instances, 384 features")).to_be_visible()
    settle(page)

    page.goto("/instances?data=upload")
    assert min(chart(page, "typical").evaluate(REDDEST)) > 150
    page.goto("/instances?data=upload&view=bag&bag=9")
    expect(page.get_by_text("Bag with_ball3")).to_be_visible()
    picture = chart(page, "picture")
    expect(picture.locator(".heatmaplayer image")).to_be_visible()
    assert picture.evaluate("plot => plot._fullData[0].z.map(row => row.length)") == [6] * 4
    assert picture.evaluate(REDDEST)[0] > 150
    # Every token of a transformer knows of the ball, so the highest need not lie on it.
    expect(page.get_by_text("a value may be due to another place")).to_be_visible()
