"""Each lesson's claim, on several seeds, and the same numbers behind its button."""

import json
import re

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from milviz.datasets.drawn import bags_from_text
from milviz.lessons import TITLES, lesson
from milviz.lessons.parts import Points
from tests.lessons.once import computed_once  # noqa: F401
from tests.ui.app import assert_healthy, figures, open_page, run_shown_python
from tests.ui.test_predict import answer_shown
from tests.ui.test_shell import go_to

pytestmark = pytest.mark.xdist_group("lessons")
seeds = pytest.mark.parametrize("seed", range(3))


def facts(name, **controls):
    return lesson(name).run(**controls).facts


def bold(outcome):
    return re.findall(r"\*\*([\d.]+)\*\*", outcome.conclusion)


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


@pytest.mark.parametrize("seed", [0, 2])
def test_only_tethered_prototypes_stay_in_the_data_and_find_their_classes(seed):
    printed, tethered = (facts("prototypes", recipe=r, seed=seed) for r in ("paper", "validated"))
    assert (printed["outside"], printed["classes_at_end"]) == (3, 0)
    assert (tethered["outside"], tethered["classes_at_end"]) == (0, 3)
    assert tethered["map"] > 0.95


@pytest.mark.parametrize("seed", range(2))
def test_training_on_the_queries_inflates_their_score(seed):
    found = facts("leakage", seed=seed)
    assert found["untrained"] + 0.1 < found["held_out"] < found["leaked"] - 0.04


def test_attention_moves_to_the_handbag_of_pictures_that_it_has_not_seen():
    outcome = lesson("attention").run(picture=2)
    assert outcome.facts["mean_on_handbag"] == pytest.approx(1 / 16)
    assert outcome.facts["attention_on_handbag"] > 10 / 16
    assert min(outcome.facts["attention"], outcome.facts["max"]) > outcome.facts["mean"] + 0.03
    [figure] = outcome.figures
    start, end = (np.array(figure.frames[at].data[2].z) for at in (0, -1))
    assert start.max() < 0.2
    assert np.array_equal(end, figure.data[2].z)
    # The frame, the brightest cell and the title all mean the same product.
    frame, cells = figure.layout.shapes[2], figure.data[2]
    row, column = np.unravel_index(end.argmax(), end.shape)
    assert (frame.x0, frame.y0) == pytest.approx((cells.x[column], cells.y[row]))
    assert cells.text[row][column] == "handbag"
    assert figure.layout.annotations[2].text.endswith(f"{end.max():.0%} on the handbag")


@seeds
def test_a_site_flatters_random_folds_only_when_it_goes_with_the_label(seed):
    confounded = lesson("site").run(0.9, 0.0, seed)
    assert confounded.facts["random_folds"] == pytest.approx(0.9, abs=0.05)
    assert confounded.facts["new_site"] == pytest.approx(0.5, abs=0.17)
    assert confounded.facts["site"] > 2 * confounded.facts["label"]
    assert bold(confounded) == [f"{auc:.2f}" for auc in confounded.figures[2].data[0].y]
    assert confounded.conclusion.endswith("it learned the site.")
    assert lesson("site").run(0.5, 0.0, seed).conclusion.endswith("it learned little.")
    assert lesson("site").run(0.5, 0.8, seed).conclusion.endswith("carries over.")


@seeds
def test_only_the_marker_of_the_disease_works_within_sites(seed):
    red, texture = (facts("diagnosis", marker=each, seed=seed) for each in ("red", "texture"))
    assert red["together"] > texture["together"] + 0.05
    assert red["within"] == pytest.approx(0.5, abs=0.12)
    assert texture["within"] > 0.67


@seeds
def test_only_reading_censored_times_as_lower_bounds_finds_the_median(seed):
    found = [facts("censoring", handling=h, seed=seed) for h in ("dropped", "counted", "censored")]
    dropped, counted, censored = (each["median"] / each["true_median"] for each in found)
    assert dropped < counted < 0.75
    assert censored == pytest.approx(1, abs=0.15)


def hausdorff_link(_):
    first, second = bags_from_text(lesson("operators").default(Points("points", "")))
    links = [(row.min(), a, row.argmin()) for a, row in enumerate(cdist(first, second))]
    links += [(row.min(), row.argmin(), b) for b, row in enumerate(cdist(second, first))]
    return "A{} to B{}".format(*np.add(max(links)[1:], 1))


def starred_corner(outcome):
    stars = outcome.figures[0].data[1]
    is_top_right = (np.array([stars.x, stars.y]) % 1 > 0.6).all() and len(stars.x) == 5
    return is_top_right and "One instance in the top right corner"


def when(holds, option):
    return lambda outcome: holds(**outcome.facts) and option


# The option that each lesson's own results bear out.
BORNE_OUT = {
    "bags": starred_corner,
    "operators": hausdorff_link,
    "outlier": when(
        lambda **f: f["hausdorff_change"] > 10 * f["mean_min_change"], "Hausdorff, many times more"
    ),
    "concept": when(lambda **f: f["distribution"] > f["concept"] + 0.1, "By its mean instance"),
    "earth": when(
        lambda **f: f["emd"] > 3 and f["assignment"] == pytest.approx(4.5), "Only the earth mover's"
    ),
    "space": when(lambda **f: f["misled"] > 0.9, "A tight bag"),
    "attention": when(lambda **f: f["attention_on_handbag"] > 0.5, "Mostly to the handbag"),
    "prototypes": when(lambda **f: f["outside"] == 3, "Outside the data"),
    "leakage": when(lambda **f: f["leaked"] > f["held_out"] + 0.04, "Raises it"),
    "site": when(lambda **f: 0.85 < f["random_folds"] < 0.95, "About 0.9"),
    "diagnosis": when(lambda **f: f["together"] > 0.85 and f["within"] < 0.55, "Next to nothing"),
    "censoring": when(lambda **f: f["median"] < f["true_median"] / 2, "It comes out too short"),
}


def percent(*names):
    return lambda outcome: [f"{100 * outcome.facts[name]:.1f}" for name in names]


ON_FULL_PAGE = {
    "bags": lambda _: ["10", "80"],
    "operators": lambda outcome: [f"{outcome.facts['value']:.2f}"],
    "outlier": bold,
    "concept": percent("concept", "distribution"),
    "earth": bold,
    "space": percent("on_distances", "in_space"),
    "attention": percent("attention"),
    "site": percent("random_folds"),
    "diagnosis": lambda _: ["600"],
    "censoring": lambda outcome: ["600", f"{600 * (1 - outcome.facts['censored']):.0f}"],
    "prototypes": lambda outcome: [f"{outcome.facts['map']:.2f}"],
    "leakage": lambda outcome: [f"{outcome.facts[name]:.3f}" for name in ("untrained", "held_out")],
}


def numbers_written(app):
    """In the page's sentences and in its figures' labels."""
    texts = [each.value for each in [*app.markdown, *app.caption, *app.metric]]
    for figure in figures(app):
        json.loads(figure, object_hook=lambda part: texts.extend(map(part.get, ("text", "name"))))
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", str(texts))]


@pytest.mark.parametrize("name", TITLES)
def test_a_lesson_asks_draws_concludes_and_opens_in_a_full_page(name):
    app, question = open_page("learn", lesson=name), lesson(name).question
    assert (len(figures(app)), len(app.success)) == (1, 0)
    app.button(key=f"guess_{question.answer}").click().run()
    assert_healthy(app)
    assert "Right]" in answer_shown(app)
    outcome = run_shown_python(app)["outcome"]
    assert BORNE_OUT[name](outcome) == question.options[question.answer]
    assert len(figures(app)) == len(outcome.figures)
    assert app.success[0].value == outcome.conclusion
    app.button(key="open_lesson").click().run()
    assert_healthy(app)
    assert not [each.value for each in app.warning if "link" in each.value]
    assert app.selectbox(key="data").value == outcome.settings["data"]
    on_page = numbers_written(app)
    for number in ON_FULL_PAGE[name](outcome):
        digits = len(number.partition(".")[2])
        assert number in {f"{each:.{digits}f}" for each in on_page}


def test_earlier_choices_do_not_change_what_a_lesson_opens():
    earlier = {"data": "three_class", "data_seed": 1, "view": "starts", "cost": "distance"}
    app = open_page("prototypes", **earlier, starts="1,-1;0,0.5;-1,0")
    go_to(app, "learn", lesson="prototypes", predict=0)
    outcome = run_shown_python(app)["outcome"]
    app.button(key="open_lesson").click().run()
    opened = run_shown_python(app)
    assert "trace" in opened
    assert opened["study"].held_out_maps[1] == outcome.facts["map"]
