"""The installed wheel, used as a newcomer would."""

import re
import sys
import zipfile
from xml.etree import ElementTree

import pandas as pd
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

import milviz
from benchmarks.serving import serve
from milviz.runtime.paths import ROOT
from milviz.runtime.wording import short
from milviz.ui.navigation import PAGE_TITLES
from tests.browser.driver import chart, select, settle


def first_chart(page):
    expect(page.locator(":is(.js-plotly-plot .main-svg, .riddle):visible").first).to_be_visible()
    settle(page)


def pixel_of(figure, x, y):
    """Where a point of the figure's first axes is on the screen."""
    return figure.evaluate(
        """(chart, [x, y]) => {
            const box = chart.getBoundingClientRect(), {xaxis, yaxis} = chart._fullLayout;
            return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
        }""",
        [x, y],
    )


def click_at(page, key, x, y):
    figure = chart(page, key)
    page.mouse.move(*pixel_of(figure, x, y))
    page.wait_for_timeout(200)
    page.mouse.click(*pixel_of(figure, x, y))


def test_the_wheel_holds_the_app_and_nothing_stray(installed):
    [wheel] = installed.parent.glob("*.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    wanted = ["app.py", ".streamlit/config.toml", "data/musk1.npz", "data/README.md"]
    wanted += [f"pages/{name}.py" for name in PAGE_TITLES]
    assert {f"milviz/_bundle/{name}" for name in wanted} <= names
    static = (ROOT / "milviz" / "lessons" / "export" / "static").iterdir()
    assert {path.relative_to(ROOT).as_posix() for path in static} <= names
    assert not [name for name in names if re.search(r"__pycache__|\.nb[ic]$|\.lock$|^tests", name)]


@pytest.mark.parametrize("name", PAGE_TITLES)
def test_a_page_opens_by_a_deep_link_on_a_cold_server(launch, page, name):
    with launch() as address:
        page.goto(f"{address}/{'' if name == 'home' else name}")
        first_chart(page)
        assert page.title() == PAGE_TITLES[name]
        assert page.get_by_test_id("stAlertContentError").count() == 0


def test_streamlit_run_works_in_the_clone_and_listens_only_on_loopback(page):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]
    with serve([*command, "--server.port"], ROOT) as (address, process_id):
        page.goto(f"{address}/data")
        first_chart(page)
        sockets = psutil.Process(process_id).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize(("data", "row", "column"), [("musk1", 20, 70), ("corel10", 333, 666)])
def test_a_click_on_a_cell_explains_that_cell(page, data, row, column):
    bags = milviz.standardize(milviz.load(data))
    page.goto(f"/dissimilarity?data={data}&order=file")
    for measure, title in (("mean_min", "Mean of minima"), ("hausdorff", "Hausdorff")):
        settle(page)
        if measure != "mean_min":
            select(page, "measure", title)
        click_at(page, "heatmap", column, row)
        # With more bags than pixels, a click lands on a neighbour.
        slack = len(bags) // 200
        rows, columns = ("|".join(map(str, range(k - slack, k + slack + 1))) for k in (row, column))
        expect(page).to_have_url(re.compile(f"first=({rows})&second=({columns})(&|$)"))
        i, j = (int(re.search(f"{name}=(\\d+)", page.url)[1]) for name in ("first", "second"))
        value = short(milviz.pairwise([bags[i]], [bags[j]], measure)[0, 0], 5)
        expect(
            page.get_by_text(f"{title}, bag {bags.ids[i]} to bag {bags.ids[j]}: {value}")
        ).to_be_visible()
        expect(chart(page, "working")).to_contain_text(value)
        row, column = column, row


def test_a_shared_link_gives_the_same_numbers_in_a_new_browser(page, browser):
    page.goto("/data")
    settle(page)
    select(page, "data", "Outliers")
    page.get_by_role("link", name="Dissimilarity").click()
    chart(page, "heatmap")
    select(page, "measure", "Earth")
    expect(page).to_have_url(re.compile(r"/dissimilarity\?data=outliers&measure=emd$"))
    heading = page.get_by_text(re.compile("Earth mover's, bag")).inner_text()
    with browser.new_context() as elsewhere:
        other = elsewhere.new_page()
        other.goto(page.url)
        expect(other.get_by_text(heading)).to_be_visible()
    page.go_back()
    expect(page.get_by_text(re.compile("Mean of minima, bag"))).to_be_visible()


def test_controls_show_their_values_after_a_page_switch(page):
    page.goto("/dissimilarity?data=concept&bag_size=3&measure=hausdorff")
    settle(page)
    page.get_by_role("link", name="Classify").click()
    expect(page.get_by_text("True positive rate")).to_be_visible()
    expect(page.locator(".st-key-data input")).to_have_value("Concept (synthetic)")
    expect(page.locator(".st-key-measure input")).to_have_value("Hausdorff")


def test_a_matrix_and_a_figure_download(page):
    page.goto("/dissimilarity")
    settle(page)
    with page.expect_download() as table:
        page.get_by_role("button", name="Matrix as CSV").click()
    matrix = pd.read_csv(table.value.path(), index_col="bag")
    heatmap = chart(page, "heatmap")
    on_screen = heatmap.evaluate("plot => Object.values(plot.layout.yaxis.labelalias)")
    assert list(map(str, matrix.index)) == list(matrix) == on_screen != sorted(on_screen, key=int)
    expected = milviz.pairwise(milviz.standardize(milviz.load("musk1"))[on_screen])
    assert matrix.to_numpy() == pytest.approx(expected)
    heatmap.hover()
    with page.expect_download() as picture:
        heatmap.get_by_label("Download as SVG").click()
    assert heatmap.locator(".shapelayer path").count() == 4
    assert 'class="shape-group"' not in picture.value.path().read_text(encoding="utf-8")
    assert heatmap.locator(".shape-group").count() == 4
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        chart(page, "working").hover()
        with page.expect_download() as picture:
            chart(page, "working").get_by_label(f"Download as {kind}").click()
        assert picture.value.suggested_filename == f"working.{kind.lower()}"
        assert picture.value.path().read_bytes().startswith(start)


def test_a_figure_for_print_has_the_chosen_size_and_is_white_in_the_dark_theme(page):
    def saved(kind):
        chart(page, "bags_question").hover()
        page.get_by_label("Download for print").click()
        page.get_by_label("Width").fill("127")
        page.get_by_label("Height").fill("50.8")
        with page.expect_download() as picture:
            page.get_by_role("button", name=f"Save {kind}").click()
        return picture.value.path()

    page.emulate_media(color_scheme="dark")
    page.goto("/learn")
    settle(page)
    image = Image.open(saved("PNG"))
    assert image.size == pytest.approx((1500, 600), abs=1)
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    drawing = ElementTree.parse(saved("SVG")).getroot()
    assert (drawing.get("width"), drawing.get("height")) == ("127mm", "50.8mm")
    points_a_unit = 5 * 72 / float(drawing.get("viewBox").split()[2])
    [tick] = [each for each in drawing.iter() if each.text == "Class 1"]
    size = float(re.search(r"font-size: (\d+)px", tick.get("style"))[1])
    assert size * points_a_unit == pytest.approx(8, abs=0.05)
    assert "fill: rgb(0, 0, 0)" in tick.get("style")


def test_a_student_solves_the_riddle_answers_questions_and_drags_a_point(page):
    page.goto("/")
    page.get_by_role("button", name="sneaker").first.click()
    expect(page.get_by_text("Not the sneaker: class 0 has that too.")).to_be_visible()
    page.get_by_role("button", name="handbag").first.click()
    expect(page.get_by_text("Yes, the handbag.")).to_be_visible()
    page.get_by_role("button", name="Learn").click()
    page.get_by_role("button", name="More instances").click()
    expect(page.get_by_text("Not quite.")).to_be_visible()
    expect(chart(page, "bags_1")).to_contain_text("Positive instance")
    page.get_by_role("button", name="Next lesson").click()
    page.get_by_role("button", name="A2 to B4").click()
    expect(page.get_by_text("B4 is far from all of A")).to_contain_text("Right")
    expect(page.get_by_text("Hausdorff is 17.")).to_be_visible()
    settle(page)
    board = chart(page, "operators_1")
    page.mouse.move(*pixel_of(board, 5, 5))
    page.mouse.down()
    page.mouse.move(*pixel_of(board, 6, 6), steps=5)
    page.mouse.up()
    # B4 is now at (6, 6), and its nearest in A at (1, 4).
    expect(page.get_by_text("Hausdorff is 29.")).to_be_visible()
    page.get_by_role("button", name="Open in Dissimilarity").click()
    expect(page.get_by_text("Hausdorff, bag A to bag B: 29")).to_be_visible()


def test_long_work_survives_a_page_switch_and_can_be_stopped(page):
    page.goto("/classify?data=musk2&methods=emd%2Bknnd&repeats=5")
    page.get_by_role("button", name="Run it").click()

    def percent():
        text = page.get_by_text(re.compile(r": \d+%, about .* left")).inner_text()
        return int(re.search(r"(\d+)%", text)[1])

    before = percent()
    page.get_by_role("link", name="Data", exact=True).click()
    chart(page, "instances")
    page.get_by_role("link", name="Classify").click()
    # A job begun again would say "starting" first, and then less than this.
    status = page.get_by_text(re.compile(r": (starting|\d+%)")).inner_text()
    assert int(re.search(r"(\d+)%", status)[1]) >= before
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Start again")).to_be_visible()


def test_the_report_opens_offline_and_plays(page, browser, tmp_path):
    page.goto("/data?data=three_class&view=report&repeats=1")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    download.value.save_as(tmp_path / "report.html")
    with browser.new_context(offline=True) as offline:
        report, requests, faults = offline.new_page(), [], []
        report.on("request", lambda request: requests.append(request.url))
        report.on("pageerror", lambda error: faults.append(error))
        report.goto((tmp_path / "report.html").as_uri())
        expect(report.get_by_label("Download as SVG")).to_have_count(10)
        expect(report.get_by_text("True positive rate")).to_be_visible()
        expect(report.get_by_role("columnheader", name="Macro AUC × 100")).to_be_visible()
        report.get_by_text("▶ Play").click()
        animation = report.locator(".js-plotly-plot").last.element_handle()
        report.wait_for_function("chart => chart._fullLayout._currentFrame > 0", arg=animation)
    assert not faults
    assert not [url for url in requests if url.startswith("http")]
