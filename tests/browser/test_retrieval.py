import pytest
from playwright.sync_api import expect

from tests.browser.driver import chart, settle

# Where the first prototype, a bag and the cost's marker are drawn.
PLACES = """figure => ["Prototype", "Bags", "Training cost now"].map(name => {
    const drawn = [...figure.querySelectorAll(".scatterlayer .trace")]
        .findLast(node => node.__data__[0].trace.name === name);
    const { e: x, f: y } = drawn.querySelector(".point").transform.baseVal[0].matrix;
    return [x.toFixed(2), y.toFixed(2)];
})"""


def reach_frame(page, name):
    page.wait_for_function(
        "name => document.querySelector('.js-plotly-plot')._fullLayout._currentFrame === name",
        arg=name,
    )


def test_the_animation_fits_the_screen_steps_and_plays(page):
    page.goto("/prototypes?data=three_class&bags_per_class=20")
    settle(page)
    figure = chart(page, "animation")
    box, finished = figure.bounding_box(), figure.evaluate(PLACES)
    assert box["y"] + box["height"] <= 720

    for frame in "012":
        figure.locator(".updatemenu-button", has_text="Step").click()
        reach_frame(page, frame)
    page.wait_for_timeout(700)
    reach_frame(page, "2")
    assert all(now != end for now, end in zip(figure.evaluate(PLACES), finished, strict=True))

    figure.locator(".updatemenu-button", has_text="Play").click()
    reach_frame(page, figure.evaluate("figure => figure._transitionData._frames.at(-1).name"))
    page.wait_for_function(
        f"end => String(({PLACES})(document.querySelector('.js-plotly-plot'))) === String(end)",
        arg=finished,
    )


def test_dragging_a_start_refits_and_goes_into_the_address(page):
    page.goto("/prototypes?data=three_class&view=starts")
    settle(page)
    figure = chart(page, "start_map")
    handle = figure.locator(".annotation-text").first.bounding_box()
    page.mouse.move(handle["x"] + 4, handle["y"] + 6)
    page.mouse.down()
    page.mouse.move(950, 480, steps=5)
    page.mouse.up()
    page.wait_for_url("**starts=*")
    expect(page.get_by_role("button", name="Back to k-means")).to_be_enabled()


def test_marks_survive_a_reload_and_a_bad_file(page):
    page.goto("/retrieve?data=three_class")
    settle(page)
    expect(page.locator(".st-key-marks")).to_contain_text("After optimisation: 10 of 10 hits")
    page.locator(".st-key-marks").get_by_text("Not", exact=True).first.click()
    expect(page.locator(".st-key-marks")).to_contain_text("Marked, and further down")
    expect(page.locator(".st-key-marks")).to_contain_text("10 of 10 hits")
    page.reload()
    expect(page.get_by_text("Before your marks").first).to_be_visible()
    expect(page.locator(".st-key-marks")).to_contain_text("Marked, and further down")

    page.get_by_role("tab", name="My pairs").click()
    for rows, outcome in (
        (b"bag,bag,similar\n1,2,1\n3,nobody,0", "Row 3 names bag nobody"),
        (b"1,2,1\n3,140,0", "You have 3 pairs"),
    ):
        expect(page.get_by_text("You have 1 pair,")).to_be_visible()
        file = {"name": "pairs.csv", "mimeType": "text/csv", "buffer": rows}
        page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text(outcome)).to_be_visible()

    page.get_by_role("button", name="Forget all pairs").click()
    page.get_by_role("button", name="Undo: bring back 3").click()
    expect(page.get_by_text("You have 3 pairs")).to_be_visible()

    page.get_by_role("tab", name="Search").click()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Bag features (CSV)").click()
    lines = download.value.path().read_text().splitlines()
    assert (lines[0], len(lines)) == ("bag,label,role,prototype 1,prototype 2,prototype 3", 151)


@pytest.mark.parametrize("width", [1280, 390])
def test_each_pair_of_buttons_is_level_with_its_result(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    page.goto("/retrieve?data=three_class&k=30")
    settle(page)
    marks = page.locator(".st-key-marks")
    rows, buttons = marks.locator(".milviz-result"), marks.get_by_text("Not", exact=True)
    expect(buttons).to_have_count(30)
    for rank in (1, 8, 30):
        row, button = rows.nth(rank).bounding_box(), buttons.nth(rank - 1).bounding_box()
        assert rows.nth(rank).locator("b").inner_text() == str(rank)
        assert row["y"] < button["y"] + button["height"] / 2 < row["y"] + row["height"]
        assert button["x"] + button["width"] < width
