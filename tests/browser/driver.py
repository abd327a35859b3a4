"""Use the app as a person would."""

from playwright.sync_api import expect


def settle(page):
    """Wait until the script has run, and check that it showed no traceback or fault."""
    page.wait_for_selector(
        '[data-testid="stMain"] [data-testid="stElementContainer"]', state="attached"
    )
    page.wait_for_timeout(300)
    page.wait_for_selector('[data-testid="stApp"][data-test-script-state="notRunning"]')
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0, timeout=90_000)
    assert page.get_by_test_id("stException").count() == 0
    assert page.get_by_text("a fault in milviz").count() == 0


def chart(page, key):
    """The drawn chart that ``show_figure`` gave this key."""
    found = page.locator(f".st-key-{key} .js-plotly-plot")
    expect(found.locator(".main-svg").first).to_be_visible()
    return found


def select(page, key, option):
    """Choose in the select box that has this key."""
    box = page.locator(f".st-key-{key}").get_by_role("combobox")
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)
