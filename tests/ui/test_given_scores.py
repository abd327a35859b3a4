"""Another model's scores and attention, on the Classify and Instances pages."""

import json

import numpy as np
import pytest

import milviz
from tests.evaluation.clam import HOT, SLIDES, WORST, write_clam
from tests.io.test_sentences import DOCUMENTS
from tests.ui.app import assert_healthy, choose, figures, open_page, run_shown_python
from tests.ui.test_classify import text_of

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")
A, B = "scores:p_* (EVAL_a)", "scores:p_* (EVAL_b)"


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    write_clam(folder := tmp_path_factory.mktemp("clam"), "ab")
    return milviz.load(folder)


def shown(app, **settings):
    choose(app, **settings)
    assert_healthy(app.run())
    return [json.loads(each) for each in figures(app)]


def test_two_models_are_ranked_with_milvizs_and_each_paints_its_worst_bag(bags, monkeypatch):
    monkeypatch.setattr(milviz, "load", lambda path: bags)
    app = open_page("classify", upload=bags, methods=f"{A};{B};lda_mean", repeats=1, folds=2)
    assert_healthy(app)
    table = app.dataframe[0].value.set_index("Method")
    assert table.loc["Given: p_* (EVAL_a)"].iloc[0] == milviz.evaluate(bags, A).score_text
    assert table.loc["Given: p_* (EVAL_b)", "Family"] == "given"
    shown(app, view="threshold")
    assert app.select_slider(key="threshold").value == 0.5
    shown(app, view="bag")
    assert SLIDES[WORST] in text_of(app).replace("\\", "") and "wrongly" in text_of(app)
    assert "your threshold" not in text_of(app)
    shown(app, method=B, opened=WORST)
    painted = run_shown_python(app)["figure"].data[0]
    assert painted.customdata[np.argsort(-painted.marker.color)[:3]].tolist() == [
        at + 1 for at in HOT
    ]
    shown(app, view="save")
    assert app.selectbox(key="method").options == [milviz.classifiers.METHODS["lda_mean"].title]


def test_a_slide_without_a_heatmap_says_so(bags):
    scores = np.where(bags.bag_of_instance == WORST, np.nan, bags.instances[:, 0])
    some = bags.replace(instance_metadata={"attention": scores})
    for page, address in (("classify", {"methods": A}), ("instances", {"bag": WORST, "kinds": 2})):
        app = open_page(page, upload=some, view="bag", **address)
        assert app.info[0].value.startswith("No instance of this bag has a") and not figures(app)


@pytest.mark.parametrize("task", ["three classes", "a number", "a time"])
def test_other_tasks_open_on_the_given_scores(task):
    codes, plain = np.arange(18) % 3, [np.zeros((2, 1)) + at for at in range(18)]
    columns = {"predicted": np.arange(18) + 1.5}
    if task == "three classes":
        columns = {f"p_{at}": 0.2 + 0.4 * (codes == at) for at in range(3)}
    labels = codes if task == "three classes" else np.arange(18) + 1.25
    events = codes > 0 if task == "a time" else None
    bags = milviz.Bags(plain, labels, events=events, metadata=columns)
    name = "p_*" if task == "three classes" else "predicted"
    app = open_page("classify", upload=bags, methods=f"scores:{name}", repeats=1, folds=2)
    assert_healthy(app)
    assert milviz.scored(bags, name).score_text in text_of(app).replace("\\", "")
    shown(app, view="bag")


def test_two_models_attention_side_by_side_with_the_clicked_instance_marked(bags, monkeypatch):
    monkeypatch.setattr(milviz, "load", lambda path: bags)
    app = open_page("instances", upload=bags, view="bag", bag=3, marked=42, kinds=2)
    drawn = shown(app, beside="column:attention_scores (b)")
    titles = [each["data"][0]["marker"]["colorbar"]["title"]["text"] for each in drawn[::2]]
    assert titles == ["attention_scores (a)", "attention_scores (b)"]
    assert all(each["layout"]["yaxis"]["ticktext"][-1].endswith("row 42") for each in drawn[1::2])
    slide, ring = run_shown_python(app)["figure"].data
    assert slide.customdata[slide.marker.color.argmax()] == HOT[0] + 1
    assert (*ring.x, *ring.y) == (4 * 256, 2 * 256)
    assert len(shown(app, bag=4)[0]["data"]) == 1


@pytest.mark.parametrize("data", ["pictures", "sentences"])
def test_pictures_and_sentences_mark_the_clicked_instance_beside_a_second_model(data):
    sources = {"scores": "simple_mil", "beside": "simple_mil", "kinds": 2}
    bags = (
        milviz.load("shelves")[::10]
        if data == "pictures"
        else milviz.load(DOCUMENTS, text="sentence")
    )
    app = open_page("instances", upload=bags, view="bag", bag=1, marked=1, **sources)
    assert_healthy(app)
    marks = [*figures(app), *(each.proto.body for each in app.get("html"))]
    assert sum('"Marked"' in each or "outline: 2px" in each for each in marks) == 2
