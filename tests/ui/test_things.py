"""Pictures and sentences on the pages."""

import json

import numpy as np
import pytest

import milviz
from milviz.dissimilarity import explain
from milviz.plots import sentences_html
from milviz.plots.data.sentences import MOST_SENTENCES, are_sentences
from milviz.plots.dissimilarity.matched import matched_links, matched_pictures_figure
from milviz.plots.theme import ACCENT, ORANGE
from milviz.ui.settings import FILE_VARIABLE
from tests.io.test_pictures import RAMPS
from tests.io.test_sentences import DOCUMENTS
from tests.io.writers import zipped
from tests.ui.app import assert_healthy, figures, open_page, run_shown_python

SHELVES = milviz.load("shelves")[94:106]


def pictures_on(app):
    assert_healthy(app)
    layouts = (json.loads(figure)["layout"] for figure in figures(app))
    return [
        len(each["images"])
        for each in layouts
        if "scaleanchor" in each.get("yaxis", ()) and "images" in each
    ]


def markup_on(app):
    return "".join(element.proto.body for element in app.get("html"))


def test_the_data_page_lays_instance_labels_over_a_picture():
    app = open_page("data", data="shelves", view="instances", bag=3, shade=-2)
    assert pictures_on(app) == [1]
    bags = milviz.load("shelves")
    shown = run_shown_python(app)["figure"].data[0].z
    np.testing.assert_array_equal(shown.ravel(), bags.instance_labels[bags.rows(3)])


@pytest.mark.parametrize(
    ("page", "view", "counts"),
    [
        ("data", "overview", [4]),
        ("dissimilarity", "heatmap", [2]),
        ("retrieve", "search", [7, 2]),
        ("prototypes", "nearest", [6]),
    ],
)
def test_the_pages_show_the_pictures(page, view, counts):
    assert pictures_on(open_page(page, upload=SHELVES, view=view)) == counts


def test_text_is_asked_for_shaded_and_matched(tmp_path, monkeypatch):
    table = DOCUMENTS.assign(sentence=DOCUMENTS["sentence"].str.replace("soup", "<b>soup</b>"))
    table.to_csv(tmp_path / "reviews.csv", index=False)
    monkeypatch.setenv(FILE_VARIABLE, str(tmp_path / "reviews.csv"))
    app = open_page("data")
    app.button("read_answer_0").click().run()
    assert_healthy(app)
    dataset = app.session_state["_dataset"]
    assert dataset.code == "milviz.load('reviews.csv', text='sentence')"
    monkeypatch.delenv(FILE_VARIABLE)
    for page, address in (
        ("data", {"view": "instances", "shade": 0}),
        ("dissimilarity", {"first": 0, "second": 1}),
        ("retrieve", {}),
    ):
        app = open_page(page, upload=dataset.bags, **address)
        assert_healthy(app)
        assert "The &lt;b&gt;soup&lt;/b&gt; came" in markup_on(app)


def test_the_strongest_shade_is_on_the_highest_score_and_a_long_text_is_cut():
    names = [f"This is sentence {number}." for number in range(MOST_SENTENCES + 2)]
    bags = milviz.Bags([np.zeros((len(names), 1))], instance_names=names)
    scores = np.r_[9, -1, -1, np.zeros(MOST_SENTENCES - 1)]
    markup = sentences_html(bags, 0, scores=scores)
    assert f'0.55); border-bottom: 2px solid {ACCENT}" title="9">{names[0]}</span> […] ' in markup
    assert (markup.count("<span"), markup.count("border-bottom")) == (MOST_SENTENCES, 1)
    assert (are_sentences(bags), are_sentences(milviz.load("digits"))) == (True, False)


def test_links_join_the_pair_that_adds_most_and_the_closest():
    why = explain([[0.0], [10], [20]], [[21.0], [0.5], [90]], "mean_min")
    links = [(each.first, each.second, each.colour) for each in matched_links(why)]
    assert links == [(2, 2, ACCENT), (0, 1, ORANGE)]
    assert matched_links(explain([[0.0], [1]], [[2.0], [4]], "mahalanobis")) == []

    why = explain(SHELVES[0], SHELVES[1], "hausdorff")
    [[row, column]] = np.argwhere(why.weights > 0)
    *overlays, line = matched_pictures_figure(why, SHELVES, (0, 1)).data
    for overlay, instance, x, y in zip(
        overlays, (row, column), line.x[::2], line.y[::2], strict=True
    ):
        down, across = divmod(instance, 4)
        assert overlay.x[across] - 1e-9 <= x <= overlay.x[across + 1] + 1e-9
        assert overlay.y[down] < y < overlay.y[down + 1]


def test_a_folder_of_pictures_is_put_right_with_a_click_each(tmp_path, monkeypatch):
    paths = [f"{site}/{kind}/{site}{kind}{n}.tif" for site in "NS" for kind in "xy" for n in (1, 2)]
    files = dict.fromkeys(paths, RAMPS["dim.tif"]) | {"N/x/bad.png": b"?"}
    (tmp_path / "set.zip").write_bytes(zipped(files))
    monkeypatch.setenv(FILE_VARIABLE, str(tmp_path / "set.zip"))
    app = open_page("data")
    for key, title in (("read_answer_0", "Leave it out"), ("read_answer_1", "folder 2")):
        assert app.button(key).label.startswith(title)
        app.button(key).click().run()
    app.number_input("read_white").set_value(1000).run()
    assert_healthy(app)
    dataset = app.session_state["_dataset"]
    assert dataset.bags.labels.tolist() == list("xxyyxxyy")
    assert "label='folder 2', white=1000.0, skip=['N/x/bad.png']" in dataset.code


def test_short_words_can_be_chosen_as_the_text(tmp_path, monkeypatch):
    (tmp_path / "words.csv").write_text("doc,word,label\na,gut,1\na,warm,1\nb,kalt,0\nb,alt,0\n")
    monkeypatch.setenv(FILE_VARIABLE, str(tmp_path / "words.csv"))
    app = open_page("data")
    app.selectbox("read_text").select("word").run()
    assert app.session_state["_dataset"].bags.instance_names.tolist() == [
        "gut",
        "warm",
        "kalt",
        "alt",
    ]
