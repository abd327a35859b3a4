import json

import numpy as np
import pytest

import milviz
from milviz import Bags
from milviz.ui.retrieval import searching
from milviz.ui.retrieval.feedback import Feedback
from tests.ui.app import assert_healthy, choose, figures, open_page, run_shown_python

SMALL = {"data": "three_class", "bags_per_class": 12}
BAGS = milviz.make_three_class(bags_per_class=6, random_state=0)
VIEWS = {
    "prototypes": ("animation", "before_after", "nearest"),
    "retrieve": ("search", "methods", "distances", "sweep", "pairs"),
}
AWKWARD = {
    "unlabelled": Bags(BAGS),
    "three bags": Bags([[[0, 1, 2]], [[1, 1, 0], [2, 2, 2]], [[5, 0, 1]]], ["a", "b", "a"]),
    "measured": BAGS.replace(labels=np.linspace(0.1, 9, len(BAGS))),
    "one class": BAGS[:6],
    "one feature": BAGS.replace(instances=BAGS.instances[:, :1]),
    "all alike": Bags(np.ones((4, 1, 2)), [0, 0, 1, 1], ids=["<b>", "x", "x", "![](y)"]),
}
WITHOUT_CLASSES = {
    **dict.fromkeys(("methods", "sweep"), "Scores need at least two classes"),
    "distances": "There are no pairs yet",
}


def words(app):
    return " ".join(each.value for each in [*app.markdown, *app.info, *app.caption])


def marks(app):
    return [group for group in app.button_group if group.key.startswith("mark_")]


@pytest.mark.parametrize("data", AWKWARD)
def test_every_view_copes_with_awkward_data(data):
    for page, views in VIEWS.items():
        for view in views:
            app = open_page(page, upload=AWKWARD[data], view=view)
            assert_healthy(app)
            if view == "nearest":
                assert len(app.dataframe[0].value) == app.number_input(key="prototypes").value
            elif view == "pairs":
                assert "Upload a CSV" in words(app)
            elif data in ("unlabelled", "measured", "one class") and view in WITHOUT_CLASSES:
                assert app.info[0].value.startswith(WITHOUT_CLASSES[view])
            else:
                assert figures(app), view


def test_one_bag_gets_a_message():
    [error] = open_page("retrieve", upload=BAGS[:1]).error
    assert "only one bag" in error.value


@pytest.mark.parametrize(
    ("page", "settings"),
    [
        ("prototypes", {"recipe": "paper", "seed": 3, "cost": "distance"}),
        ("prototypes", {"view": "before_after", "encoding": "miles", "gamma": 6, "range": "free"}),
        ("prototypes", {"view": "starts", "prototypes": 2, "starts": "1,-1;0,0.5"}),
        ("retrieve", {"left": "measure", "measure": "emd", "metric": "manhattan", "k": 4}),
        ("retrieve", {"left": "after", "right": "linked"}),
        ("retrieve", {"view": "distances"}),
        ("retrieve", {"view": "methods", "split": "halves", "repeats": 2, "linked": 1}),
        ("retrieve", {"view": "sweep", "recipe": "paper"}),
    ],
)
def test_the_shown_python_draws_the_same_figure(page, settings):
    app = open_page(page, **SMALL, **settings)
    assert_healthy(app)
    assert not app.warning
    on_page = json.loads(figures(app)[0])
    assert on_page["data"] == json.loads(run_shown_python(app)["figure"].to_json())["data"]


def test_chosen_starts_are_used_and_bad_ones_get_a_notice():
    app = open_page("prototypes", **SMALL, starts="1,-1;0,0.5;-1,0")
    start = run_shown_python(app)["study"].encoder.trajectory_[0]
    np.testing.assert_allclose(start, [[1, -1], [0, 0.5], [-1, 0]], atol=1e-12)
    for starts in ("1,2", "1,2;3;4,5", "nan,0;0,0;0,0"):
        app = open_page("prototypes", **SMALL, starts=starts)
        assert_healthy(app)
        assert "starts" in app.warning[0].value


def test_one_click_switches_to_the_papers_set():
    app = open_page("prototypes", upload=AWKWARD["three bags"])
    app.button(key="use_three_class").click().run()
    assert_healthy(app)
    assert "2,400 pairs among 120 bags" in words(app)


def test_marks_teach_unlabelled_data_and_stay_with_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    AWKWARD["unlabelled"].save("mine.npz")
    app = open_page("retrieve", upload=AWKWARD["unlabelled"])
    disliked, *others, liked = (group.key for group in marks(app))
    for key in (liked, *others):
        app.button_group(key=key).set_value(key == liked).run()
    assert app.button(key="retrain").disabled
    assert app.button(key="retrain").label == "Mark 1 more to retrain"
    app.button_group(key=disliked).set_value(False).run()
    app.button(key="retrain").click().run()
    assert_healthy(app)
    order = [group.key for group in marks(app)]
    assert order[0] == liked
    assert set(order[-9:]) == {disliked, *others}
    before, after = json.loads(figures(app)[0])["layout"]["annotations"]
    assert "Before your marks" in before["text"] and "After optimisation" in after["text"]
    script = run_shown_python(app)
    assert [script["after"].marks[at] for at in script["left"].positions] == [False] * 9 + [True]
    assert json.loads(figures(app)[0]) == json.loads(script["figure"].to_json())
    assert "Not held out" in words(app)

    app.selectbox(key="data").set_value("three_class").run()
    assert_healthy(app)
    assert [group.value for group in marks(app)] == [None] * 10
    app.selectbox(key="data").set_value("upload").run()
    assert app.button_group(key=liked).value is True


@pytest.mark.parametrize("right", ["after", "linked"])
def test_a_wrong_mark_moves_its_bag_at_once_and_spares_the_other_hits(right, monkeypatch):
    app = open_page("retrieve", **SMALL, data_seed=5, k=5, right=right)
    before = [group.key for group in marks(app)]
    with monkeypatch.context() as frozen:
        frozen.delattr(milviz.PrototypeEncoder, "fit")
        marks(app)[4].set_value(False).run()
    assert_healthy(app)
    *now, below = (group.key for group in marks(app))
    assert (now[:4], below) == (before[:4], before[4])
    shown = json.loads(figures(app)[0])
    assert all("5 of 5" in title["text"] for title in shown["layout"]["annotations"])
    assert shown == json.loads(run_shown_python(app)["figure"].to_json())


def test_marks_outlast_a_change_of_label_that_drops_bags():
    stages = ["", "", *["I", "II"] * 8]
    app = open_page("retrieve", upload=BAGS.replace(metadata={"stage": stages}), query=5)
    marks(app)[-1].set_value(False).run()
    choose(app, view="pairs")
    app.run()
    pairs = app.dataframe[0].value.to_dict()
    app.selectbox(key="label").set_value("stage").run()
    assert_healthy(app)
    assert app.dataframe[0].value.to_dict() == pairs


def test_verdicts_follow_their_bags_through_any_regrouping():
    feedback = Feedback()
    feedback.upload(b"0,3,1\n3,7,0", BAGS)
    regrouped = BAGS.replace(groups=np.arange(18) // 2, labels=None)[[7, 5, 3]]
    assert feedback.among(regrouped).verdicts == {(0, 2): False}
    assert feedback.among(BAGS).verdicts == {(0, 3): True, (3, 7): False}
    assert feedback.among(milviz.make_three_class(6, random_state=1)).verdicts == {}


def test_a_refused_file_leaves_marks_and_earlier_pairs_as_they_were():
    feedback = Feedback()
    feedback.mark((0, 1), True)
    feedback.upload(b"3,2,0", BAGS)
    for bad in (b"4,5,1\n1,0,0", b"4,5,1\n4,4,1", b"4,5,1\n4,99,1"):
        feedback.upload(bad, BAGS)
        assert feedback.problem.startswith("Row 2")
        assert feedback.verdicts == feedback.applied == {(0, 1): True, (2, 3): False}
    feedback.upload(b"2,3,1", BAGS)
    assert "reversed 1 from an earlier file" in feedback.news
    assert (feedback.problem, feedback.applied) == ("", {(0, 1): True, (2, 3): True})


def test_a_second_file_adds_to_the_first_and_forgetting_can_be_undone():
    feedback = Feedback()
    feedback.mark((0, 1), True)
    feedback.upload(b"2,3,0", BAGS)
    feedback.upload(b"4,5,1", BAGS)
    everything = {(0, 1): True, (2, 3): False, (4, 5): True}
    assert feedback.applied == everything
    feedback.clear()
    assert feedback.verdicts == feedback.applied == {}
    feedback.mark((2, 3), True)
    feedback.restore()
    assert (feedback.applied, feedback.verdicts) == (everything, everything | {(2, 3): True})


def test_a_search_by_a_measure_is_not_repeated_for_k_or_the_encoder(monkeypatch):
    search, asked = searching.search, []

    def noted(*arguments, **options):
        asked.extend(arguments[3:4])
        return search(*arguments, **options)

    monkeypatch.setattr(searching, "search", noted)
    app = open_page("retrieve", **SMALL, data_seed=77, left="measure", measure="emd")
    app.slider(key="k").set_value(3).run()
    app.number_input(key="prototypes").set_value(4).run()
    assert_healthy(app)
    assert (asked, len(marks(app))) == ([milviz.dissimilarity.Distance.of("emd")], 3)


@pytest.mark.parametrize("settings", [{"left": "measure", "measure": "emd"}, {"view": "methods"}])
def test_long_work_is_quoted_once_and_waits(settings):
    bags = Bags(np.random.default_rng(0).normal(size=(60, 2000, 1)), np.arange(60) % 2)
    app = open_page("retrieve", upload=bags, prototypes=1, recipe="paper", **settings)
    assert_healthy(app)
    [quote] = app.info
    assert "will take roughly" in quote.value


def test_chance_is_stated_only_where_the_queries_have_labels_to_shuffle():
    for bags, is_stated in ((BAGS, True), (BAGS[[0, 1, 2, 6, 7, 8, 9]], False)):
        app = open_page("retrieve", upload=bags)
        [score] = [each.value for each in app.markdown if "(MAP)" in each.value]
        assert ("chance" in score) == is_stated
