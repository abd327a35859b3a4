"""Drawing with a mouse and with a finger."""

import time
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

from milviz.lessons.playground.challenges import CHALLENGES
from tests.browser.driver import chart, select, settle
from tests.lessons.playground.test_challenges import SOLUTIONS

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def pixel(page, x, y):
    box = page.locator(".plane").bounding_box()
    return box["x"] + box["width"] * x / 10, box["y"] + box["height"] * (1 - y / 10)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def drag(page, start, end):
    page.mouse.move(*pixel(page, *start))
    page.mouse.down()
    page.mouse.move(*pixel(page, *end), steps=3)
    page.mouse.up()


def flick(page, *places):
    """Drag a finger fast. The touches carry their times, so a busy machine cannot slow it down."""
    touch = page.context.new_cdp_session(page)
    touches = [[dict(zip("xy", pixel(page, *at), strict=True))] for at in places]
    kinds = ["touchStart", *["touchMove"] * (len(places) - 1), "touchEnd"]
    start = time.time()
    for frame, (kind, points) in enumerate(zip(kinds, [*touches, []], strict=True)):
        event = {"type": kind, "touchPoints": points, "timestamp": start + frame / 60}
        touch.send("Input.dispatchTouchEvent", event)


def expect_drawing(page, drawing):
    page.wait_for_url(lambda url: parse_qs(urlparse(url).query).get("points") == [drawing])


def test_a_student_draws_a_data_set_and_solves_a_challenge(page):
    page.goto("/playground?view=hausdorff")
    expect(page.get_by_text("Hausdorff + Nearest bag: 0 wrong")).to_be_visible()
    press(page, "Clear")
    for label, x in ((0, 1), (1, 4)):
        for y in (1, 2, 3):
            press(page, f"+ Class {label} bag")
            for step in (0, 1):
                page.mouse.click(*pixel(page, x + step, y))
    drawn = "0:1,1 2,1;0:1,2 2,2;0:1,3 2,3;1:4,1 5,1;1:4,2 5,2;1:4,3 5,3"
    expect_drawing(page, drawn)
    settle(page)
    assert page.get_by_text("Solved.").count() == 0

    page.mouse.click(*pixel(page, 4, 7))
    press(page, "Bag C, class 0")
    page.mouse.click(*pixel(page, 8, 8))
    drag(page, (8, 8), (2, 7))
    expect(page.get_by_text("Solved.")).to_be_visible()
    expect(page.locator(".bags .wrong")).to_have_text(["C", "F"])
    solved = drawn.replace("2,3;", "2,3 2,7;") + " 4,7"
    expect_drawing(page, solved)

    drag(page, (2, 7), (11, 7))
    expect_drawing(page, f"{drawn} 4,7")
    expect(page.get_by_text("Solved.")).to_have_count(0)
    press(page, "Undo")
    expect_drawing(page, solved)
    page.reload()
    expect(page.get_by_text("Solved.")).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Dissimilarity").click()
    chart(page, "heatmap")
    select(page, "data", "Drawn bags")
    expect_drawing(page, solved)


def test_a_finger_draws_on_a_phone_while_the_server_is_silent(browser, server):
    with browser.new_context(**PHONE) as context:
        page, held = context.new_page(), []
        page.set_default_timeout(90_000)

        def relay(socket):
            backend = socket.connect_to_server()
            socket.on_message(
                lambda sent: held.append(lambda: backend.send(sent)) if held else backend.send(sent)
            )

        page.route_web_socket("**/stream", relay)
        page.goto(f"{server}/playground?preset=empty")
        expect(page.get_by_text("Click to start bag A")).to_be_visible()
        settle(page)
        held.append(lambda: None)
        for place in ((2, 2), (5, 5), (8, 2)):
            page.touchscreen.tap(*pixel(page, *place))
        expect(page.locator(".point")).to_have_count(3)
        flick(page, (5, 5), (5, 6), (5, 7), (5, 8))
        expect(page.get_by_label("Instance of bag A at 5, 8")).to_be_visible()
        page.get_by_role("button", name="Erase").tap()
        page.touchscreen.tap(*pixel(page, 2, 2))
        expect(page.locator(".point")).to_have_count(2)
        assert "points" not in page.url
        while held:
            held.pop(0)()
        expect_drawing(page, "0:5,8 8,2")
        expect(page.locator(".point")).to_have_count(2)


def test_homework_is_undone_by_key_and_handed_in_by_link(page, browser):
    page.context.grant_permissions(["clipboard-read"])
    page.goto("/playground?preset=empty")
    expect(page.get_by_text("Click to start bag A")).to_be_visible()
    for label, x in ((0, 1), (1, 4)):
        for y in (1, 2):
            press(page, f"+ Class {label} bag")
            page.mouse.click(*pixel(page, x, y))
    drawn = "0:1,1;0:1,2;1:4,1;1:4,2"
    for place in ((8, 8), (9, 9)):
        page.mouse.click(*pixel(page, *place))
    page.keyboard.press("Control+z")
    expect_drawing(page, f"{drawn} 8,8")
    settle(page)
    page.get_by_role("link", name="Lessons").click()
    expect(page.locator(".plane")).to_have_count(0)
    page.get_by_role("link", name="Playground").click()
    expect(page.locator(".plane .point")).to_have_count(5)
    press(page, "Undo")
    press(page, "Copy the link to hand in")
    link = page.evaluate("navigator.clipboard.readText()")
    assert parse_qs(urlparse(link).query)["points"] == [drawn]

    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        lecturer = context.new_page()
        lecturer.set_default_timeout(90_000)
        lecturer.goto(link)
        expect(lecturer.locator(".plane .point")).to_have_count(4)
        settle(lecturer)
        lecturer.get_by_role("link", name="Dissimilarity", exact=True).click()
        chart(lecturer, "heatmap")
        expect_drawing(lecturer, drawn)


def test_a_phone_shows_the_aim_at_once_and_closing_the_sidebar_draws_nothing(browser, server):
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.goto(f"{server}/playground?view=hausdorff&points={SOLUTIONS['hausdorff']}")
        for words in (CHALLENGES["hausdorff"].task, "Hint", "Solved."):
            expect(page.get_by_text(words)).to_be_in_viewport(ratio=1)
        settle(page)
        points, sidebar = page.locator(".plane .point").count(), page.get_by_test_id("stSidebar")
        page.get_by_test_id("stExpandSidebarButton").tap()
        expect(sidebar).to_be_in_viewport(ratio=0.99)
        page.touchscreen.tap(*pixel(page, 9.5, 6))
        expect(sidebar).not_to_be_in_viewport()
        page.get_by_text("Hint").tap()
        hint = page.get_by_text(CHALLENGES["hausdorff"].hint)
        expect(hint).to_be_visible()
        page.touchscreen.tap(*pixel(page, 1, 1))
        expect(hint).to_have_count(0)
        assert page.locator(".plane .point").count() == points
        page.touchscreen.tap(*pixel(page, 9.5, 6))
        expect(page.locator(".plane .point")).to_have_count(points + 1)
