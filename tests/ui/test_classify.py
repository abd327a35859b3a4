import json
import time

import numpy as np
import pytest
import streamlit as st

import milviz
from milviz import Bags
from milviz.ui import jobs
from milviz.ui.classify import comparison, running
from tests.ui.app import assert_healthy, choose, figures, open_page, run_shown_python
from tests.ui.test_shell import address

VIEWS = ["roc", "precision", "threshold", "bag", "grid"]
SMALL = milviz.make_three_class(8, spread=2, random_state=0)
TWO = SMALL[:16].replace(labels=np.repeat(["ill", "well"], 8))


def classify(**address):
    app = open_page("classify", **{"repeats": 1, "folds": 2, **address})
    assert_healthy(app)
    return app


def drawn(app, place=0):
    return json.loads(figures(app)[place])


def text_of(app):
    return " ".join(each.value for each in [*app.markdown, *app.caption, *app.info]).replace(
        "\\", ""
    )


def test_it_opens_on_roc_curves_with_baselines_and_a_verdict():
    app = classify()
    names = [trace["name"] for trace in drawn(app)["data"] if "name" in trace]
    assert len(names) == 6 and "Luck alone" in names[0] and "Bag size alone" in names[-1]
    assert "the area under it" in text_of(app) and "95% interval" in text_of(app)
    assert drawn(app)["layout"]["title"]["text"] == "Positive class: 1"
    assert "(concept)" in text_of(app)
    aucs = [float(cell.split()[0]) for cell in app.dataframe[0].value["AUC × 100"]]
    assert aucs == sorted(aucs, reverse=True) and aucs[0] > 85


def test_the_address_sets_the_run_and_the_script_gives_the_same_numbers():
    app = classify(
        data="three_class",
        spread=3.0,
        methods="parzen;auto",
        measure="custom",
        o3="median",
        metric="manhattan",
        positive=2,
        repeats=2,
        folds=3,
        seed=5,
        all_bags=0,
        R=7,
    )
    script = run_shown_python(app)
    direct = milviz.evaluate(
        script["bags"],
        "min,min,median,median,mean+parzen",
        *(2, 2, 3, 5),
        metric="manhattan",
        n_representatives=7,
    )
    shown = app.dataframe[0].value.set_index("Method")["AUC × 100"].to_dict()
    assert shown == {result.title: result.score_text for result in script["results"].values()}
    assert shown[direct.title] == direct.score_text
    assert "against the rest" in drawn(app)["layout"]["title"]["text"]
    assert "Auto chose" in text_of(app)


@pytest.mark.parametrize(
    ("data", "view"),
    [
        *(({"data": "three_class", "bags_per_class": 8, "positive": 1}, view) for view in VIEWS),
        *(({"data": "three_class", "bags_per_class": 8}, view) for view in ("roc", "bag", "grid")),
        *(({"data": "dose", "n_bags": 16}, view) for view in ("roc", "bag", "grid")),
    ],
)
def test_each_views_script_draws_every_figure_of_the_view(data, view):
    methods = "knn;ridge" if data["data"] == "dose" else "knn;simple_mil"
    app = classify(view=view, **data, methods=methods, rows="min_min")
    script = run_shown_python(app)
    made = [
        json.loads(each.to_json())["data"] for each in script.values() if hasattr(each, "layout")
    ]
    assert figures(app) and all(json.loads(each)["data"] in made for each in figures(app))
    if view == "bag":
        assert (
            app.dataframe[0].value["Bag"].tolist() == script["bags"].ids[script["nearest"]].tolist()
        )


def test_the_threshold_moves_the_confusion_matrix():
    app = classify(view="threshold", methods="kernel_svm")
    result = run_shown_python(app)["result"]
    for threshold in (0.0, float(app.select_slider(key="threshold").options[10])):
        app.select_slider(key="threshold").set_value(threshold).run()
        cells = np.ravel(drawn(app, 1)["data"][0]["text"])
        called, positive = result.mean_scores > threshold, result.is_positive
        expected = [
            (own & side).sum() for own in (positive, ~positive) for side in (called, ~called)
        ]
        assert [cell.split("</b>")[0] for cell in cells] == [f"<b>{count}" for count in expected]
    assert expected[2] > 30


def test_a_digits_bag_shows_thumbnails_and_the_instance_check():
    app = classify(view="bag", data="digits", methods="knn;simple_mil")
    assert app.selectbox(key="opened").options[0].startswith("✗")
    assert "wrongly" in text_of(app) and "instance AUC" in text_of(app)
    position = app.selectbox(key="opened").value
    assert len(drawn(app)["layout"]["images"]) == milviz.load("digits").sizes[position]
    assert len(app.dataframe[0].value) == 7


def test_instance_scores_are_drawn_at_coordinates():
    app = classify(
        view="bag", methods="simple_mil", upload=SMALL.replace(coordinates=SMALL.instances)
    )
    assert drawn(app)["data"][0]["marker"]["colorbar"]
    assert drawn(app.toggle(key="map").set_value(False).run())["data"][0]["type"] == "bar"


def test_instance_scores_are_laid_over_a_picture():
    app = classify(view="bag", data="shelves", methods="simple_mil")
    assert "Each patch is an instance" in text_of(app) and "picture_figure" in app.code[0].value


def test_adding_a_method_computes_only_that_method(monkeypatch):
    app, asked = classify(upload=TWO, methods="knnd", seed=77), []
    evaluate_each = running.evaluate_each

    def recorded(bags, methods, **options):
        asked.append(methods)
        return evaluate_each(bags, methods, **options)

    monkeypatch.setattr(running, "evaluate_each", recorded)
    app.multiselect(key="methods").select("lda_mean").run()
    assert asked == [["lda_mean"]] and len(app.dataframe[0].value) == 3
    assert app.query_params["methods"] in ("knnd;lda_mean", ["knnd;lda_mean"])


def test_shortcuts_are_labelled():
    grouped = SMALL.replace(groups=np.arange(24) // 2)
    app = classify(upload=grouped, methods="knnd")
    assert "Groups stay on one side" in text_of(app)
    assert app.slider(key="folds").max == 4
    app = classify(upload=grouped, methods="knnd", groups=0)
    assert "Groups are ignored" in text_of(app) and "Groups stay" not in text_of(app)
    assert "groups=bags.ids" in app.code[0].value


@pytest.mark.parametrize(
    ("bags", "message"),
    [
        (SMALL.replace(labels=None), "no labels"),
        (SMALL[:8], "one class"),
        (SMALL[[0, 1, 9]], "fewer bags than folds"),
        (SMALL.replace(groups=SMALL.labels), "fewer groups than folds"),
    ],
)
def test_data_that_cannot_be_classified_gets_the_reason(bags, message):
    app = open_page("classify", upload=bags)
    assert_healthy(app)
    assert message in text_of(app) and not figures(app)


@pytest.mark.parametrize("view", VIEWS)
def test_four_bags_with_markup_for_names_work_in_every_view(view):
    markup = "<b>![x](y)"
    bags = Bags(SMALL[[0, 1, 9, 10]], [markup, markup, "!", "!"], ids=[markup] * 4)
    app = open_page("classify", upload=bags, view=view)
    assert_healthy(app)
    assert figures(app) and not any(markup in each.value for each in app.markdown)
    assert not any(markup in json.dumps(drawn(app, n)) for n in range(len(figures(app))))


def test_no_methods_asks_for_one():
    assert "at least one method" in text_of(classify(methods=""))
    assert "at least one measure" in text_of(classify(view="grid", rows=""))


def test_switching_data_leaves_nothing_stale():
    app = classify(view="bag", methods="knnd", positive=0, opened=90, folds=12)
    app.session_state["_upload"] = open_page("home", upload=SMALL).session_state["_upload"]
    app.run().selectbox(key="data").select("upload").run()
    assert_healthy(app)
    assert len(app.selectbox(key="opened").options) == 24 and app.slider(key="folds").value == 8


def test_open_a_bag_keeps_the_method_and_the_threshold():
    app = classify(view="threshold", methods="kernel_svm;simple_mil", threshold=0.505)
    result = run_shown_python(app)["result"]
    assert app.select_slider(key="threshold").value == 0.505 and not app.warning
    go_to_view(app, "bag")
    wrong = ((result.mean_scores > 0.505) != result.is_positive).sum()
    assert wrong != ((result.mean_scores > 0) != result.is_positive).sum()
    assert app.selectbox(key="method").value == "mean_min+kernel_svm"
    assert sum(title.startswith("✗") for title in app.selectbox(key="opened").options) == wrong
    assert "your threshold of 0.505" in text_of(app)
    assert (address(app)["method"], address(app)["threshold"]) == (result.method, "0.505")
    app.selectbox(key="measure").select("hausdorff").run()
    assert app.selectbox(key="method").value == "hausdorff+kernel_svm" and not app.warning


def go_to_view(app, view):
    choose(app, view=view)
    assert_healthy(app.run())


@pytest.mark.parametrize("bags", [TWO.replace(instances=0 * TWO.instances), TWO[6:10]])
def test_a_threshold_that_calls_nothing_positive_is_no_fault(bags):
    app = classify(upload=bags, view="threshold", methods="knnd", threshold=9)
    assert "No bag is called positive" in text_of(app)


def test_a_method_with_one_score_for_all_gets_a_warning():
    app = classify(upload=TWO.replace(instances=0 * TWO.instances), methods="knnd")
    assert "the same score" in app.warning[0].value


def test_a_positive_class_that_only_the_alphabet_chose_is_said_to_be():
    assert "alphabetical" in text_of(classify(upload=TWO, methods="knnd"))
    assert "alphabetical" not in text_of(classify(upload=TWO, methods="knnd", positive="ill"))
    telling = TWO.replace(labels=np.repeat(["mutant", "wildtype"], 8))
    assert "alphabetical" not in text_of(classify(upload=telling, methods="knnd"))


def test_the_first_repeat_is_drawn_before_the_rest_is_computed(monkeypatch):
    steps, evaluate_each = [], running.evaluate_each

    def recorded(bags, methods, **options):
        steps.extend([options["repeats"]] * bool(methods))
        return evaluate_each(bags, methods, **options)

    monkeypatch.setattr(running, "evaluate_each", recorded)
    monkeypatch.setattr(comparison, "show_wide_figure", lambda *_, **__: steps.append("drawn"))
    app = classify(upload=TWO, methods="knnd", repeats=3, seed=78)
    assert steps == [1, "drawn", 3, "drawn"] and "first look" not in text_of(app)
    whole = milviz.evaluate(TWO, "mean_min+knnd", repeats=3, folds=2, random_state=78)
    assert whole.score_text in app.dataframe[0].value["AUC × 100"].tolist()


def test_another_view_leaves_a_job_running_and_stop_keeps_what_had_finished(monkeypatch):
    starts, evaluate_each = [], running.evaluate_each

    def endless_after_one(bags, methods, progress, **options):
        yield from evaluate_each(bags, methods[:1], **options)
        starts.append(methods)
        while len(methods) > 1:
            progress(0.5)
            time.sleep(0.01)

    monkeypatch.setattr(running, "evaluate_each", endless_after_one)
    monkeypatch.setattr(jobs, "_follow", lambda *_: st.stop())
    app = classify(upload=TWO, methods="knnd;knn", seed=79)
    for view in ("threshold", "roc"):
        go_to_view(app, view)
    assert sum(len(methods) > 1 for methods in starts) == 1 and not app.get("download_button")
    next(each for each in app.button if each.label == "Stop").click().run()
    assert "1 of 3 had finished" in text_of(app)
    assert "k-NN on distances" in drawn(app)["data"][-1]["name"]
