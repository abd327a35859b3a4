"""Each lesson's claim, on several seeds, and the same numbers behind its button."""

import json

import pytest

from milviz.lessons import TITLES, lesson
from tests.ui.app import assert_healthy, figures, open_page, run_shown_python

seeds = pytest.mark.parametrize("seed", range(3))


def facts(name, **controls):
    return lesson(name).run(**controls).facts


def test_most_instances_of_a_positive_bag_are_negative():
    hidden, revealed = (lesson("bags").run(labels) for labels in ("hidden", "revealed"))
    assert revealed.facts["wrong_if_copied"] == 7 / 8
    assert [len(trace.x) for trace in hidden.figures[0].data] == [80]
    assert [len(trace.x) for trace in revealed.figures[0].data] == [75, 5]


def test_the_operators_give_what_a_student_gets_by_hand():
    # Squared distances: (0,0) to (1,0) is 1 and to (0,3) is 9.
    by_hand = {"after_o3": 5, "after_o4": 1, "value": 3}
    assert facts("operators", reduction="mean_min", points="0,0;1,0 0,3") == pytest.approx(by_hand)
    drawn = [len(lesson("operators").run(step).figures[1].data[-1].text) for step in range(6)]
    assert drawn == sorted(set(drawn))


@seeds
def test_hausdorff_jumps_and_the_mean_of_minima_hardly_moves(seed):
    found = facts("outlier", distance=12.0, seed=seed)
    assert found["hausdorff_change"] > 6
    assert found["mean_min_change"] < 0.35


@seeds
def test_the_best_method_changes_with_the_share_of_informative_instances(seed):
    few, all_ = (facts("concept", informative=share, seed=seed) for share in (0.05, 1.0))
    assert few["concept"] > few["distribution"] + 0.1
    assert all_["distribution"] > all_["concept"] + 0.1


def test_extra_instances_raise_the_earth_movers_distance_and_not_the_assignment():
    equal, *unequal = (facts("earth", extra=extra) for extra in range(7))
    assert equal["assignment"] == pytest.approx(3 * equal["emd"])
    for found in unequal:
        assert found["assignment"] == pytest.approx(equal["assignment"])
        assert found["emd"] > 2 * equal["emd"]


@seeds
def test_nearest_bags_fail_where_dissimilarity_space_succeeds(seed):
    found = facts("space", features=30, seed=seed)
    assert found["misled"] > 0.9
    assert found["on_distances"] < 0.6
    assert found["in_space"] > 0.95


def test_the_printed_algorithm_often_sticks_and_relocation_frees_it():
    printed, freed = (
        [facts("prototypes", recipe=recipe, seed=seed) for seed in range(6)]
        for recipe in ("paper", "validated")
    )
    assert all(found["classes_at_start"] < 3 for found in printed)
    assert facts("prototypes")["classes_at_end"] < 3
    assert sum(found["classes_at_end"] < 3 for found in printed) >= 3
    assert all(found["classes_at_end"] == 3 and found["map"] > 0.95 for found in freed)


@pytest.mark.parametrize("seed", range(2))
def test_training_on_the_queries_inflates_their_score(seed):
    found = facts("leakage", seed=seed)
    assert found["untrained"] + 0.1 < found["held_out"] < found["leaked"] - 0.04


@pytest.mark.parametrize("name", TITLES)
def test_a_lesson_draws_concludes_and_opens_in_a_full_page(name):
    app = open_page("learn", lesson=name)
    assert_healthy(app)
    outcome = run_shown_python(app)["outcome"]
    assert len(figures(app)) == len(outcome.figures)
    assert app.success[0].value == outcome.conclusion
    app.button(key="open_lesson").click().run()
    assert_healthy(app)
    assert not [each.value for each in app.warning if "link" in each.value]
    assert app.selectbox(key="data").value == outcome.settings["data"]
    drawn = json.dumps([json.loads(each) for each in figures(app)])
    for fact in {"concept", "distribution", "on_distances", "in_space"} & set(outcome.facts):
        assert f"{100 * outcome.facts[fact]:.1f}" in drawn
