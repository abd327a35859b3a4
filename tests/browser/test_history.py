"""One action is one step of history, and each step comes back as it was left.

For longer walks: ``MILVIZ_WALK_STEPS=200 MILVIZ_WALK_SEEDS=1,2,3 pytest -k walk tests/browser``.
"""

import os
import random
import time

import pytest

from milviz.ui.navigation import PAGE_TITLES
from tests.browser.test_app import pixel_of
from tests.browser.test_playground import pixel
from tests.browser.test_upload import TABLE, drop

STEPS = int(os.environ.get("MILVIZ_WALK_STEPS", 24))
SEEDS = [int(seed) for seed in os.environ.get("MILVIZ_WALK_SEEDS", "0").split(",")]
PATIENCE = 90

# A socket that comes back without its session's id gets a new session, as after a long outage.
FORGETFUL_SOCKET = """
window.WebSocket = class extends WebSocket {
  constructor(address, protocols) {
    super(address, protocols.slice(0, 2));
    window.socket = this;
    this.addEventListener("message", () => (this.isAnswered = true));
  }
};
"""
# The address, the words, the controls and the drawing. Null while any of them is on its way.
SCREEN = """() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const app = document.querySelector('[data-test-script-state="notRunning"]');
  if (!app || !window.socket?.isAnswered) return null;
  if (all('[data-stale="true"], [data-testid="stSkeleton"]').length) return null;
  const boards = all('[class*="st-key-board_"]').map(
    (each) => all("*", each).find((part) => part.shadowRoot)?.shadowRoot);
  if (boards.some((board) => !board?.querySelector(".status")?.textContent)) return null;
  return {
    address: location.pathname + location.search,
    words: all('[data-testid="stMarkdownContainer"], [data-testid="stCaptionContainer"], h3, code')
      .filter((each) => !each.closest('[role="tooltip"]')).map((each) => each.textContent),
    controls: all('[data-testid="stElementContainer"] input').map(
      (each) => (["radio", "checkbox"].includes(each.type) ? each.checked : each.value)),
    tab: all('[role="tab"][aria-selected="true"]').map((each) => each.textContent),
    points: boards.flatMap((board) => all(".point", board).map((each) => each.ariaLabel)),
  };
}"""
ENTRY = "(back) => navigation.entries()[navigation.currentEntry.index - back]?.key"

# What would take more than a moment is left out of the walk.
SLOW_TABS = {"Report", "Measures × classifiers", "All methods", "Number of prototypes"}
OPTIONS = {
    "data": ["Concept (synthetic)", "Outliers", "Three classes"],
    "measure": ["Mean of minima", "Hausdorff", "Build your own"],
}
BOXES = ["data", "measure", "order", "first", "preset", "highlight", "positive", "kind", "row"]
BUTTONS = ["guess_0", "guess_1", "open_lesson", "open_dissimilarity"]


class Tab:
    """Checks each action and each return against the screens that it has seen."""

    def __init__(self, page, address):
        self.page, self.screens = page, {}
        page.add_init_script(FORGETFUL_SOCKET)
        page.goto(address)
        self.screens[self.entry()] = self.screen()
        assert page.evaluate("navigation.entries().length") == 1

    def entry(self, back=0):
        return self.page.evaluate(ENTRY, back)

    def screen(self, wanted=None):
        """The screen once it is at rest, and like the ``wanted`` one if it ever is."""
        deadline, seen = time.monotonic() + PATIENCE, []
        while time.monotonic() < deadline:
            seen = [*seen[-2:], self.page.evaluate(SCREEN)]
            if seen[-1] and seen == [wanted or seen[-1]] * 3:
                break
            self.page.wait_for_timeout(100)
        assert seen[-1] and not [text for text in seen[-1]["words"] if "a fault in milviz" in text]
        return seen[-1]

    def act(self, action):
        before = self.entry()
        action()
        self.page.wait_for_function("key => navigation.currentEntry.key !== key", arg=before)
        screen = self.screens[self.entry()] = self.screen()
        assert self.entry(back=1) == before, "The action took more than one step."
        return screen

    def restore(self, action):
        entries = self.page.evaluate("navigation.entries().map((each) => each.key)")
        action()
        wanted = self.screens[self.entry()]
        assert self.screen(wanted) == wanted
        assert self.page.evaluate("navigation.entries().map((each) => each.key)") == entries
        return wanted

    def back(self):
        return self.restore(self.page.go_back)

    def forward(self):
        return self.restore(self.page.go_forward)

    def reload(self):
        return self.restore(self.page.reload)

    def outage(self):
        def cut():
            self.page.evaluate("socket.isAnswered = false; (window.lost = socket).close()")
            self.page.wait_for_function("socket !== lost && socket.isAnswered")

        return self.restore(cut)

    def click(self, locator):
        return self.act(locator.click)

    def go_to(self, title):
        return self.click(self.page.get_by_role("link", name=title, exact=True))

    def draw(self, x, y):
        self.page.locator(".plane").scroll_into_view_if_needed()
        return self.act(lambda: self.page.mouse.click(*pixel(self.page, x, y)))

    def choose(self, key, pick):
        """``pick`` gets the titles of the box's other options, and returns one."""
        box = self.page.locator(f".st-key-{key}").get_by_role("combobox")
        current = box.input_value()
        box.click()
        options = self.page.get_by_role("option")
        options.first.wait_for()
        title = pick([each for each in options.all_inner_texts() if each != current])
        box.fill(title)
        return self.click(self.page.get_by_role("option", name=title).first)

    def lesson(self, number):
        return self.click(
            self.page.locator(".st-key-lesson label").filter(has_text=f"{number}. ").first
        )


def actions(tab, rng):
    """What can be done on this screen, as pairs of a description and a function."""
    page, found = tab.page, []

    def present(keys):
        return [key for key in keys if page.locator(f".st-key-{key}:visible").count()]

    def picker(key):
        value = page.locator(f".st-key-{key}").get_by_role("combobox").input_value()
        allowed = [each for each in OPTIONS.get(key, ()) if not value.startswith(each)]
        return lambda titles: rng.choice(allowed or titles[:5])

    for key in present(BOXES):
        found.append((key, lambda key=key: tab.choose(key, picker(key))))
    for key in present(BUTTONS):
        found.append(
            (key, lambda key=key: tab.click(page.locator(f".st-key-{key} button:visible")))
        )
    others = page.locator('[role="tab"][aria-selected="false"]').all()
    if others := [each for each in others if each.inner_text() not in SLOW_TABS]:
        found += [("tab", lambda: tab.click(rng.choice(others)))] * 2
    if present(["lesson"]):
        radios = page.locator(".st-key-lesson input").all()[:5]
        numbers = [at for at, radio in enumerate(radios, start=1) if not radio.is_checked()]
        found.append(("lesson", lambda: tab.lesson(rng.choice(numbers))))
    if page.locator(".plane").count():
        found += [("draw", lambda: tab.draw(*free_place(page, rng)))] * 3
    return found


def free_place(page, rng):
    taken = [each.get_attribute("aria-label") for each in page.locator(".point").all()]
    points = [complex(*map(float, each.split(" at ")[1].split(", "))) for each in taken]
    places = [(x, y) for x in range(1, 10) for y in range(1, 10)]
    return rng.choice([at for at in places if all(abs(complex(*at) - p) > 0.6 for p in points)])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_walk_finds_each_step_as_it_was_left(page, seed):
    rng = random.Random(seed)
    tab = Tab(page, "/classify?data=concept&bags_per_class=8&methods=knnd&repeats=1&folds=2")
    for step in range(STEPS):
        title = rng.choice([each for each in PAGE_TITLES.values() if each != page.title()])
        moves = [("reload", tab.reload), ("outage", tab.outage)]
        moves += [(title, lambda title=title: tab.go_to(title))] * 4
        moves += [("back", tab.back)] * 5 * page.evaluate("navigation.canGoBack")
        moves += [("forward", tab.forward)] * 4 * page.evaluate("navigation.canGoForward")
        moves += rng.choices(found, k=7) if (found := actions(tab, rng)) else []
        name, move = rng.choice(moves)
        print(step, name, "from", page.url[:150])
        move()
    for _ in range(STEPS // 4):
        if page.evaluate("navigation.canGoBack"):
            tab.back()


def test_back_puts_no_drawing_over_another(page):
    tab = Tab(page, "/playground?preset=empty")
    first = tab.draw(2, 2)
    tab.click(page.get_by_role("tab", name="Fool Hausdorff"))
    second = tab.draw(9.5, 0.5)
    assert tab.go_to("Lessons")["address"] == "/learn"
    assert tab.go_to("Playground") == second
    tab.back()
    assert tab.back() == second
    assert tab.click(page.get_by_role("tab", name="Draw", exact=True))["points"] == first["points"]


def test_the_points_of_one_lesson_stay_out_of_another(page):
    tab = Tab(page, "/learn?lesson=operators&predict=0")
    board = page.locator(".st-key-operators_1 .js-plotly-plot")
    board.locator(".annotation").first.wait_for()

    def drag():
        page.mouse.move(*pixel_of(board, 5, 5))
        page.mouse.down()
        page.mouse.move(*pixel_of(board, 6, 6), steps=5)
        page.mouse.up()

    moved = tab.act(drag)
    assert tab.lesson(5)["address"] == "/learn?lesson=earth&predict=0"
    tab.go_to("Playground")
    tab.back()
    assert tab.back() == moved


def test_a_link_that_is_put_right_and_a_button_to_another_page_are_one_step_each(page):
    tab = Tab(page, "/playground?preset=concept&method=nearest")
    assert page.url.endswith("/playground?method=nearest")
    opened = tab.click(page.get_by_role("button", name="Open in Dissimilarity"))
    assert opened["address"].startswith("/dissimilarity?data=drawn")
    assert tab.back()["address"] == "/playground?method=nearest"


def test_after_a_long_outage_the_next_action_counts_and_an_undone_point_stays_undone(page):
    tab = Tab(page, "/playground?preset=empty")
    one = tab.draw(2, 2)
    tab.draw(4, 4)
    tab.back()
    tab.outage()
    changed = tab.choose("measure", lambda _: "Hausdorff")
    assert changed["points"] == one["points"] and "measure=hausdorff" in changed["address"]
    tab.draw(6, 6)
    tab.outage()
    assert tab.back() == changed


def test_a_drop_and_a_correction_are_one_step_each(page):
    tab = Tab(page, "/data?view=file")
    by_slide = tab.act(lambda: drop(page, "cells.csv", TABLE.encode()))
    by_patient = tab.choose("read_bag", lambda _: "patient")
    assert "read_bag=patient" in by_patient["address"]
    assert tab.back() == by_slide
    assert tab.forward() == by_patient
    tab.reload()
