"""Every lesson at every setting, in the exported site and in the app."""

import pytest
from playwright.sync_api import expect

from milviz.cli import main
from milviz.lessons import TITLES, lesson
from milviz.lessons.export import settings_of
from tests.lessons.once import computed_once  # noqa: F401
from tests.lessons.reading import assert_agrees
from tests.ui.app import assert_healthy, choose, figures, open_page
from tests.ui.test_predict import answer_shown

pytestmark = pytest.mark.xdist_group("lessons")

SHOWN = """async () => {
  while (document.querySelector("#lesson").ariaBusy !== "false") await new Promise(setTimeout);
  const text = (selector) => {
    const found = document.querySelector(selector);
    return found.checkVisibility() ? found.innerText : "";
  };
  const plots = [...document.querySelectorAll(".js-plotly-plot:has(.main-svg)")];
  const plain = (key, value) => (key.startsWith("_") ? undefined : value);
  const { scrollWidth, scrollHeight } = document.documentElement;
  return {
    text: text("#text"),
    answer: text("#answer"),
    conclusion: text("#conclusion"),
    figures: plots.map(({ data, layout }) => JSON.stringify({ data, layout }, plain)),
    size: [scrollWidth, scrollHeight],
  };
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "week 1"
    assert main(["lessons", "-o", str(folder)]) == 0
    return folder


def visit(browser, site, **device):
    """The contents, from the disk and with no network. Asking for anything else is a fault."""
    with browser.new_context(offline=True, **device) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((site / "index.html").as_uri())
        yield page
    assert not errors
    assert not [url for url in requests if not url.startswith((site.as_uri(), "data:", "blob:"))]


@pytest.fixture(scope="module")
def projector(browser, site):
    yield from visit(browser, site, viewport={"width": 1280, "height": 720})


@pytest.fixture
def phone(browser, site):
    size = {"width": 390, "height": 844}
    yield from visit(browser, site, viewport=size, is_mobile=True, has_touch=True)


def shown(page):
    page.wait_for_selector("#lesson:not([hidden])")
    return page.evaluate(SHOWN)


def plain(text):
    return text.replace("**", "")


def is_asked(taught, setting):
    return setting.items() <= taught.asked.items()


MOVE = """(setting) => {
  const { controls } = COURSE.lessons.find((each) => location.search.includes(`=${each.name}`));
  const form = document.querySelector("#controls");
  for (const { name, sliding, values } of controls) {
    form.elements[name].value = sliding ? values.indexOf(setting[name]) : setting[name];
  }
  form.dispatchEvent(new Event("input"));
}"""


@pytest.mark.parametrize("name", TITLES)
def test_the_site_says_what_its_figures_show(projector, site, name):
    taught, page = lesson(name), projector
    page.goto(f"{(site / 'index.html').as_uri()}?lesson={name}")
    asking = shown(page)
    assert asking["text"] == plain(taught.question.text)
    assert (len(asking["figures"]), asking["answer"], asking["conclusion"]) == (1, "", "")
    page.get_by_role("button", name=taught.question.options[taught.question.answer]).click()
    right = f"Right {plain(taught.question.solution)}"
    assert shown(page)["answer"] == right
    for setting in settings_of(taught):
        page.evaluate(MOVE, {key: str(value) for key, value in setting.items()})
        now = page.evaluate(SHOWN)
        assert_agrees(name, setting, now["conclusion"], now["figures"])
        assert now["text"] == plain(taught.introduction)
        assert now["answer"] == (right if is_asked(taught, setting) else "")
        assert now["size"] == [1280, 720], setting


@pytest.mark.parametrize("name", TITLES)
def test_the_app_says_what_its_figures_show(name):
    taught = lesson(name)
    app = open_page("learn", lesson=name, guess=taught.question.answer)
    for setting in settings_of(taught):
        choose(app, **{key: str(value) for key, value in setting.items()})
        assert_healthy(app.run())
        assert_agrees(name, setting, app.success[0].value, figures(app))
        assert bool(answer_shown(app)) == is_asked(taught, setting)


def test_the_site_is_small(site):
    assert sum(path.stat().st_size for path in site.rglob("*")) < 30e6


def tab_to(page, target):
    for _ in range(20):
        page.keyboard.press("Tab")
        if target.evaluate("(target) => target === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches {target}")


def test_a_lesson_and_its_animation_work_by_keyboard_with_back_and_a_reload(projector, site):
    page, press = projector, projector.keyboard.press
    page.goto((site / "index.html").as_uri())
    tab_to(page, page.get_by_role("link", name="Attention"))
    press("Enter")
    shown(page)
    tab_to(page, page.get_by_role("button", name="Evenly to all 16"))
    press("Enter")
    answered = shown(page)
    assert answered["answer"].startswith("Not quite. The answer: Mostly to the handbag.")

    tab_to(page, page.get_by_role("slider", name="Training step"))
    press("Home")
    expect(page.locator("#figures")).not_to_contain_text("Attention: 100%")
    assert shown(page)["conclusion"].startswith("After training")
    tab_to(page, page.get_by_role("button", name="Play"))
    press("Enter")
    expect(page.locator("#figures")).to_contain_text("Attention: 100%")

    tab_to(page, page.get_by_role("slider", name="Picture"))
    for _ in range(4):
        press("ArrowRight")
    missed = shown(page)
    assert "attention misses this handbag (it puts 0% there" in missed["conclusion"]
    assert not missed["answer"]
    page.reload()
    assert shown(page) == missed
    page.get_by_role("button", name="Back to the question's setting").press("Enter")
    assert shown(page) == answered
    page.go_back()
    expect(page.locator("#conclusion")).to_have_text(missed["conclusion"])


def test_a_phone_needs_no_sideways_scrolling(phone):
    phone.get_by_role("link", name=TITLES["diagnosis"]).tap()
    assert shown(phone)["size"][0] == 390
    phone.get_by_role("button", name="Next to nothing").tap()
    phone.get_by_text("Texture", exact=True).tap()
    now = shown(phone)
    assert "marks the disease" in now["conclusion"]
    assert now["size"][0] == 390
