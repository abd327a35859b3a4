"""Each challenge can be solved as its hint says, and each preset shows what its hint says."""

import numpy as np
import pytest

from milviz.datasets.drawn import from_drawing
from milviz.lessons.playground.challenges import CHALLENGES
from milviz.lessons.playground.judges import METHOD_TITLES, NEAREST, Judge
from milviz.lessons.playground.presets import PRESETS
from tests.ui.app import assert_healthy, open_page


def added(challenge, **points):
    bags = dict(zip("ABCDEFGH", CHALLENGES[challenge].start.split(";"), strict=False))
    return ";".join(f"{bag} {points.get(name, '')}".strip() for name, bag in bags.items())


SOLUTIONS = {
    "hausdorff": added("hausdorff", A="4.5,9.5", D="5.5,9.5"),
    "plant": added("plant", E="4.2,6", F="4.5,6", G="4.2,6.3", H="4.5,6.3"),
    "mean": "0:4.5,5 5.5,5.2;0:5,4.4 5.2,5.4;0:4.6,4.6 5.2,5.2;0:5.5,4.6 4.5,5.4;"
    "1:1,5 9,5.4;1:1.4,4.4 9,5.2;1:1,5.4 8.6,4.4;1:1.2,5 8.8,5",
    "closest": "0:1,1 1,8 2,9;0:1.4,1 5,8 6,9;0:1,1.4 9,8 9,6;"
    "1:3,1 2,8 1,9;1:3.4,1 6,8 5,9;1:3,1.4 9,7 8,8",
    "together": PRESETS["both"].drawing,
}


@pytest.mark.parametrize("name", CHALLENGES)
def test_a_challenge_is_open_at_the_start_and_can_be_solved(name):
    start = open_page("playground", view=name)
    assert_healthy(start)
    assert any("Aim: " in each.value for each in start.markdown)
    assert not start.success
    solved = open_page("playground", view=name, points=SOLUTIONS[name])
    assert solved.success[0].value == CHALLENGES[name].moral
    assert any("Solved." in each.value for each in solved.markdown)


def test_two_bags_a_class_solve_nothing():
    points = ";".join(SOLUTIONS["hausdorff"].split(";")[k] for k in (0, 1, 3, 4))
    app = open_page("playground", view="hausdorff", points=points)
    assert "at least 3 bags of each class" in app.info[0].value
    assert not app.success


@pytest.mark.parametrize(
    ("preset", "fails", "succeeds"),
    [
        ("concept", Judge(NEAREST, "hausdorff"), Judge("miles")),
        ("shift", Judge(NEAREST, "min_min"), Judge(NEAREST, "emd")),
        ("outlier", Judge(NEAREST, "hausdorff"), Judge(NEAREST, "mean_min")),
        ("both", Judge("diverse_density"), Judge("miles")),
    ],
)
def test_a_preset_parts_two_methods(preset, fails, succeeds):
    bags = from_drawing(PRESETS[preset].drawing)
    assert fails.wrong(bags).sum() >= 2
    assert not succeeds.wrong(bags).any()


@pytest.mark.parametrize("method", METHOD_TITLES)
def test_every_method_judges_four_points_in_one_place(method):
    bags, judge = from_drawing("0:5,5;0:5,5;1:5,5;1:5,5"), Judge(method)
    # Nothing tells these bags apart, so they cannot all be called rightly.
    assert judge.wrong(bags).sum() >= 2
    surface = judge.surface(bags)
    assert surface is None or np.isfinite(surface).all()
