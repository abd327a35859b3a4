"""Each tab of a browser has its own uploads, and nothing outlasts its time."""

import time

import pytest

from milviz.ui import browser
from milviz.ui.cache import MISSING, ByteLimitedCache
from tests.ui.app import open_page
from tests.ui.test_own_files import CELLS, OTHER, bags, drop
from tests.ui.test_shell import address

pytestmark = pytest.mark.usefixtures("same_browser")

BROKEN = {"model.pkl": b"\x80\x04N."}


@pytest.mark.parametrize("opened", ["before", "after"])
@pytest.mark.parametrize("drops", [[BROKEN], [{"a.csv": OTHER}, {"b.csv": OTHER + "b,1,7.5\n"}]])
def test_uploads_in_a_second_tab_leave_the_first_tabs_alone(opened, drops):
    second = open_page("data") if opened == "before" else None
    first = drop(open_page("data"), {"cells.csv": CELLS})
    second = second or open_page("data")
    for files in drops:
        drop(second, files)
    reloaded = open_page("data", **address(first))
    assert bags(reloaded) is bags(first)
    assert not reloaded.error


def test_a_second_tab_has_its_own_bags_to_predict():
    def held(app):
        return app.session_state["_kept_by_tab"].setdefault("new bags", {})

    first = drop(open_page("data"), {"cells.csv": CELLS})
    held(first)["file"] = "first"
    second = open_page("data", **address(first))
    assert held(second) == {"file": "first"}
    held(second).clear()
    assert held(first) == {"file": "first"}


def test_a_reloaded_tab_leaves_no_second_holder_of_its_file(monkeypatch):
    first = drop(open_page("data"), {"cells.csv": CELLS})
    monkeypatch.setattr(browser, "is_connected", lambda tab: False)
    assert bags(open_page("data", **address(first))) is bags(first)
    assert not first.session_state["_kept_by_tab"]


def test_removing_my_files_leaves_the_next_person_nothing_of_any_tab():
    first = drop(open_page("data"), {"cells.csv": CELLS})
    drop(open_page("data"), {"a.csv": OTHER}).button("forget_files").click().run()
    assert open_page("data", **address(first)).session_state["_dataset"] is None


def test_a_result_lasts_for_its_time_after_its_last_use(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    results = ByteLimitedCache(lambda: 10**6, seconds=10)
    results.put("used", 1)
    results.put("unused", 2)
    now[0] = 8
    assert (results.get("used"), results.expire()) == (1, False)
    now[0] = 16
    assert (results.expire(), results.get("used"), results.get("unused")) == (True, 1, MISSING)
