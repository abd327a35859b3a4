"""From a finding to a saved analysis: the filter, sites, added value and censored times."""

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz.ui.text import escape
from tests.bags.test_neighbourhoods import cells
from tests.ui.app import assert_healthy, choose, open_page, run_shown_python
from tests.ui.test_own_files import drop
from tests.ui.test_shell import go_to

QUICK = {"methods": "summary_ridge", "repeats": 1, "folds": 3}
SURVIVAL = {"data": "survival", "n_bags": 60, "bag_size": 5}


def said(app):
    return " ".join(each.value for each in (*app.markdown, *app.caption, *app.warning))


def test_the_filter_counts_what_is_left_and_is_in_the_script():
    app = open_page("data", **SURVIVAL)
    app.multiselect("filter_by").set_value(["where_site", "where_age", "instances_x"]).run()
    app.multiselect("filter_where_site").set_value(["North", "East"]).run()
    app.text_input("filter_from_where_age").set_value("60").run()
    app.text_input("filter_to_instances_x").set_value("2").run()
    whole = milviz.datasets.make_survival(60, 5, random_state=0)
    chosen = np.isin(whole.metadata["site"], ["North", "East"]) & (whole.metadata["age"] >= 60)
    rows = chosen[whole.bag_of_instance] & (whole.instances[:, 0] <= 2)
    linked = open_page("retrieve", **app.query_params)
    for each in (app, linked):
        assert_healthy(each)
        left = len(set(whole.bag_of_instance[rows]))
        assert f"**{left} of 60 bags** and {rows.sum()} of 300 instances" in said(each)
    assert np.array_equal(run_shown_python(app)["bags"].instances, whole.instances[rows])


@pytest.mark.parametrize("link", [{"where_age": '{"from":200,"to":null}'}, {"ids": '["nobody"]'}])
def test_a_filter_that_leaves_nothing_can_be_cleared(link):
    app = open_page("data", **SURVIVAL, **link)
    assert app.warning and not app.metric
    next(each for each in app.button if each.label == "Clear the filter").click().run()
    assert app.metric[0].value == "60"


@pytest.mark.parametrize(
    ("link", "within"), [({}, "site"), ({"within": ""}, None), ({"hold_out": "site"}, None)]
)
def test_classify_opens_within_a_confounder_unless_the_address_says_otherwise(link, within):
    app = open_page("classify", data="sites", methods="lda_mean", repeats=1, **link)
    assert_healthy(app)
    assert run_shown_python(app)["results"]["lda_mean"].within == within
    assert ("so it is taken out" in said(app)) == bool(within)


def test_the_gain_is_the_librarys():
    app = open_page("classify", view="added", added="age;stage", **SURVIVAL, **QUICK)
    assert escape(run_shown_python(app)["added"].sentence) in said(app)


def test_the_paragraph_is_that_of_the_saved_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = open_page("classify", view="save", added="age", within="site", **SURVIVAL, **QUICK)
    run_shown_python(app)
    assert app.code[0].value == milviz.Analysis.load("analysis.milviz").describe()
    assert "holds the training data" in said(app)
    assert_healthy(app.toggle("report").set_value(True).run())
    assert "Download the report" in app.get("download_button")[1].label


@pytest.mark.parametrize("method", ["min,min,max,max,min+knnd", "hausdorff+ridge", "kinds"])
def test_a_saved_analysis_opens_with_its_settings(tmp_path, monkeypatch, method):
    monkeypatch.chdir(tmp_path)
    bags = milviz.select(milviz.datasets.make_survival(60, 5, random_state=1), without=["3"])
    options = {"within": "site", "columns": ["stage"], "metric": "manhattan"}
    saved = milviz.Analysis(bags, method, repeats=1, folds=2, random_state=7, **options)
    saved.save("study.milviz")
    monkeypatch.setenv("MILVIZ_FILE", str(tmp_path / "study.milviz"))
    app = open_page("classify")
    assert app.query_params["view"] in ("predict", ["predict"])
    choose(app, view="save")
    assert app.run().code[0].value == saved.describe()
    assert "Saved with a filter" in said(app)


def test_a_censored_bag_is_said_to_be():
    bags = milviz.datasets.make_survival(60, 5, random_state=0)
    position = int(np.argmin(bags.events))
    app = open_page("classify", view="bag", opened=position, **SURVIVAL, **QUICK)
    assert_healthy(app)
    assert f"was censored at {bags.labels[position]:.4g}" in said(app)
    result = run_shown_python(app)["result"]
    worst = int(app.selectbox("opened").options[0].split()[0])
    assert result.mean_scores[worst] * result.target.y[worst] < 0
    events = bags.events.sum()
    assert open_page("data", **SURVIVAL).metric[1].value == f"{events} + {60 - events}"


def test_a_column_of_times_as_the_label_asks_how_its_events_are_coded():
    bags = milviz.datasets.make_survival(60, 5, random_state=0)
    columns = {"months": bags.labels, "cens": (~bags.events).astype(int)}
    app = open_page("data", upload=milviz.Bags(list(bags), metadata=columns), label="months")
    assert not app.metric
    next(each for each in app.button if each.label == "0 is the event").click().run()
    assert app.metric[1].value == f"{bags.events.sum()} + {(~bags.events).sum()}"
    app.selectbox("event_value").select("1").run()
    assert app.metric[1].value == f"{(~bags.events).sum()} + {bags.events.sum()}"


def test_an_event_column_that_does_not_suit_the_label_is_dropped_with_a_notice():
    columns = {"change": np.linspace(-1, 1, 12), "dead": np.arange(12) % 2}
    bags = milviz.Bags(np.random.default_rng(0).random((12, 3, 2)), metadata=columns)
    app = open_page("data", upload=bags, label="change", event="dead")
    assert_healthy(app)
    assert app.warning and app.selectbox("event").value == ""


def as_csv(bags, *columns):
    of_bags = {"patient": bags.ids, "months": bags.labels, "dead": bags.events * 1, **bags.metadata}
    table = {name: of_bags[name][bags.bag_of_instance] for name in ("patient", *columns)}
    return pd.DataFrame(table | dict(zip("uv", bags.instances.T, strict=True))).to_csv(index=False)


def test_a_files_events_can_be_read_the_other_way():
    bags = milviz.datasets.make_survival(60, 5, random_state=0)
    app = drop(open_page("data"), {"known.csv": as_csv(bags, "months", "dead")})
    app.selectbox("read_label").select("months").run()
    assert f"Read {bags.events.sum()} events" in app.info[0].value
    app.multiselect("read_event_value").set_value(["0"]).run()
    assert f"Read {(~bags.events).sum()} events" in app.info[0].value


def test_new_bags_need_their_site_and_lose_the_filtered_instances():
    known, new = (milviz.datasets.make_survival(n, 9, random_state=n) for n in (60, 15))
    app = drop(open_page("data"), {"known.csv": as_csv(known, "months", "dead", "site")})
    app.selectbox("read_label").select("months").run()
    link = {"within": "site", "instances_u": '{"from":0,"to":null}', "methods": "summary_ridge"}
    go_to(app, "classify", view="predict", **link)
    assert "no column site" in said(drop(app, {"new.csv": as_csv(new)}))
    drop(app, {"new.csv": as_csv(new, "site")})
    known, new = (milviz.select(each, instances={"x": (0, None)}) for each in (known, new))
    expected = milviz.predict(milviz.fit(known, "summary_ridge", within="site"), known, new)
    shown = app.dataframe[0].value.set_index("Bag")["Risk"]
    assert shown[new.ids].tolist() == pytest.approx(expected.scores)


def test_neighbourhoods_come_before_the_filter_and_are_in_the_script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (bags := milviz.load(cells())).save("mine.npz")
    app = open_page("data", upload=bags, instances_phenotype='["T"]')
    app.selectbox("around").set_value("of_phenotype").run()
    assert_healthy(app)
    assert "nearest others with the same ROI" in said(app)
    niches = milviz.neighbourhoods(bags, app.number_input("nearest").value, "phenotype")
    expected = niches.instances[bags.instance_metadata["phenotype"] == "T"]
    np.testing.assert_array_equal(run_shown_python(app)["bags"].instances, expected)
