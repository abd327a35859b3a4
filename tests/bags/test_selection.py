import numpy as np
import pytest

import milviz
from milviz import Bags, DataError

BAGS = Bags(
    np.arange(10.0).reshape(5, 2, 1),
    ["ill", "well", "ill", "well", "ill"],
    ids=["a", "b", "c", "d", "e"],
    groups=["P1", "P1", "P2", "P3", "P4"],
    metadata={
        "age": [45, 50, None, 61, 70],
        "stage": ["I", "II", "IV", "", "IX"],
        "site": [2001, 2001, 2002, 2003, 2003],
        "day": ["2021-01-05", "2021-03-01T09:30", "2021-03-02", "2022-01-01", ""],
    },
    instance_metadata={"blur": [0.1, 0.9, 0.5, 0.2, 0.8, 0.7, 0.1, 0.1, None, 0.3]},
    types={"stage": ["I", "II", "IV", "V", "IX"], "site": "category", "day": "date"},
)


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ({"where": {"age": (50, None)}}, "bde"),
        ({"where": {"age": (None, 61), "label": "well"}}, "bd"),
        ({"where": {"age": [45, None]}}, "ac"),
        ({"where": {"stage": ["I", "II"]}}, "ab"),
        ({"where": {"stage": ("II", "V")}}, "bc"),
        ({"where": {"site": [2001, "2002"]}}, "abc"),
        ({"where": {"day": ("2021-02-01", "2021-03-01")}}, "b"),
        ({"without": ["e", "P1"]}, "cd"),
        ({"ids": ["P1", "d"], "without": "a"}, "bd"),
        ({"instances": {"f1": (7, None)}}, "de"),
    ],
)
def test_conditions_keep_the_right_bags(options, left):
    chosen = milviz.select(BAGS, **options)
    assert "".join(chosen.ids) == left and chosen.types == BAGS.types
    assert milviz.select(BAGS, **chosen.selections[-1]).fingerprint == chosen.fingerprint


def test_instances_keep_their_rows_and_an_emptied_bag_is_named(tmp_path):
    chosen = milviz.select(BAGS, instances={"blur": (None, 0.5)}, without=["d"])
    assert chosen.instances.ravel().tolist() == chosen.source_rows.tolist() == [0, 2, 3, 9]
    assert "3 of 5 bags, and 4 of 10 instances" in chosen.notes[-1]
    assert chosen.notes[-1].endswith("No instance was left in c.")
    chosen.save(tmp_path / "chosen.npz")
    assert milviz.load(tmp_path / "chosen.npz").selections == chosen.selections


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": {"Stage": "I"}}, "no column Stage.*age, stage"),
        ({"where": {"stage": "III"}}, "stage is never III"),
        ({"where": {"label": ("a", "z")}}, "no order"),
        ({"where": {"age": (1, 2, 3)}}, "give a list"),
        ({"where": {"age": ("old", None)}}, "cannot be a number"),
        ({"where": {"age": (90, None)}}, "Nothing is left by this selection: age from 90"),
        ({"without": ["P9"]}, "no bag or group called P9"),
    ],
)
def test_a_slip_is_named(options, message):
    with pytest.raises(DataError, match=message):
        milviz.select(BAGS, **options)
