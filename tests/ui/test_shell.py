"""What all pages share: the address, the choice of data, and consent to long work."""

import numpy as np
import pytest

import milviz
from milviz.datasets.generators import GENERATORS
from milviz.runtime import estimate
from milviz.runtime.paths import PAGES
from milviz.ui import jobs, workload
from milviz.ui.text import escape
from tests.ui.app import assert_healthy, choose, figures, open_page, run_shown_python


def address(app):
    return {name: np.ravel(value)[0] for name, value in app.query_params.items()}


def go_to(app, page, **settings):
    choose(app, page, **settings)
    app.query_params.clear()  # As the browser does.
    app.switch_page(str(PAGES / f"{page}.py")).run()


def test_choices_enter_the_address_by_name_and_defaults_stay_out():
    app = open_page("dissimilarity")
    assert address(app) == {}
    app.selectbox(key="measure").set_value("emd").run()
    app.selectbox(key="data").set_value("three_class").run()
    app.slider(key="spread").set_value(2.0).run()
    assert address(app) == {"measure": "emd", "data": "three_class", "spread": "2.0"}
    again = open_page("dissimilarity", **address(app))
    assert figures(again) == figures(app)


def test_the_data_and_measure_follow_the_user():
    app = open_page("dissimilarity", data="concept", bag_size=3, measure="hausdorff", order="file")
    go_to(app, "data")
    assert address(app) == {"data": "concept", "bag_size": "3", "measure": "hausdorff"}
    assert "120" in [metric.value for metric in app.metric]
    go_to(app, "dissimilarity")
    assert app.selectbox(key="measure").value == "hausdorff"


@pytest.mark.parametrize(
    "bad",
    [{"data": "/etc/passwd"}, {"measure": "![x](y)"}, {"first": 92}, {"standardize": "maybe"}],
)
def test_a_bad_parameter_gets_a_notice_and_the_default(bad):
    app = open_page("dissimilarity", **bad)
    [(name, value)] = bad.items()
    assert_healthy(app)
    assert escape(f"{name} = {value} is not valid") in app.warning[0].value
    assert len(figures(app)) == 3
    assert address(app) == {}


def test_a_link_made_on_an_upload_asks_for_the_file_and_knows_another():
    mine = milviz.make_three_class(3, random_state=0)
    link = address(open_page("dissimilarity", upload=mine, measure="emd"))
    assert link == {"data": "upload", "file": mine.fingerprint[:8], "measure": "emd"}
    stranger = open_page("dissimilarity", **link)
    assert "Open that file here" in stranger.info[0].value
    assert not figures(stranger)
    assert address(stranger) == link
    assert not open_page("dissimilarity", upload=mine, **link).warning
    other = open_page("dissimilarity", upload=mine[:4], **link)
    assert "other data" in other.warning[0].value


@pytest.mark.parametrize("name", GENERATORS)
def test_each_generator_shows_and_its_script_gives_the_same_bags(name):
    app = open_page("data", data=name, data_seed=5, bag_size=4)
    assert_healthy(app)
    shown = app.session_state["_dataset"].bags
    assert set(shown.sizes) == {4}
    assert run_shown_python(app)["bags"].fingerprint == shown.fingerprint


def test_several_slow_jobs_can_follow_each_other_in_one_place(monkeypatch):
    monkeypatch.setattr(jobs, "_QUIET_SECONDS", 0)
    app = open_page("dissimilarity", data="three_class", data_seed=83, view="space")
    assert_healthy(app)
    assert len(app.metric) == 4


def test_long_work_waits_for_consent(monkeypatch):
    monkeypatch.setattr(workload, "_LONG_SECONDS", 0)
    app = open_page("dissimilarity", data="outliers", data_seed=71)
    assert "will take roughly" in app.info[0].value
    assert not figures(app)
    app.button(key="run_it").click().run()
    assert len(figures(app)) == 1
    assert "Working this pair will take roughly" in app.info[0].value
    app.button(key="run_it").click().run()
    assert len(figures(app)) == 3


def test_work_that_cannot_fit_offers_shrinking_and_every_figure_then_says_so(monkeypatch):
    monkeypatch.setattr(estimate, "free_memory", lambda: 1e9)
    monkeypatch.setattr(workload, "free_memory", lambda: 1e9)
    bags = milviz.Bags(np.random.default_rng(0).normal(size=(3, 5000, 2)))
    app = open_page("dissimilarity", upload=bags, measure="emd")
    assert "Shrink the data first" in app.warning[0].value
    assert "Run it" not in [button.label for button in app.button]
    app.button(key="shrink_kmeans").click().run()
    assert_healthy(app)
    assert len(figures(app)) == 3
    assert all("at most 50 k-means centres a bag" in each for each in figures(app))
