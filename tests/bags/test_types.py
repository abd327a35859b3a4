import pickle

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz import Bags, DataError
from milviz.datasets.shrinking import shrink

RANDOM = np.random.default_rng(0)


def with_column(name, values, **details):
    return Bags(np.zeros((len(values), 1, 1)), metadata={name: values}, **details)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("hospital", RANDOM.integers(2001, 2016, 60), "category"),
        ("Klinik", RANDOM.integers(2001, 2016, 120), "category"),
        ("v", 101 + np.arange(200) % 12, "category"),
        ("v", RANDOM.choice(RANDOM.integers(10_000, 99_999, 14), 200), "category"),
        ("v", np.arange(1000) % 500, "category"),
        ("v", np.tile([0.5, 1.0, 1.5], 10), "category"),
        ("v", [True, False], "category"),
        ("v", ["0", "1", "2"] * 4, "category"),
        ("site", ["I", "II", "III"] * 4, "category"),
        ("v", ["1-2", "1-3", "2-2"] * 4, "category"),
        ("v", ["T1", "N1", "N2"] * 4, "category"),
        ("hospital_number", RANDOM.integers(11, 29, 200), "category"),
        ("age_group", [1, 2, 3] * 4, "category"),
        ("patientId", RANDOM.permutation(900)[:40], "category"),
        ("v", 40 + np.arange(400) % 30, "number"),
        ("v", RANDOM.normal(50, 15, 600).astype(int), "number"),
        ("v", RANDOM.normal(170, 9, 900).astype(int), "number"),
        ("v", RANDOM.normal(size=6), "number"),
        ("v", np.arange(40), "number"),
        ("patient_age", [61, 45, None, 61], "number"),
        ("days_in_hospital", np.arange(400) % 20, "number"),
        ("hospital_stay", RANDOM.integers(3, 60, 200), "number"),
        ("lab_value", RANDOM.integers(70, 190, 200), "number"),
        ("n_lesions", [0, 1, 2, 3] * 9, "number"),
        ("year_of_birth", RANDOM.integers(1950, 1970, 300), "number"),
        ("grade", [1, 2, None, 3], "ordered"),
        ("v", ["2021-03-04", "", "2020-12-31"], "date"),
        ("v", ["25/03/2021", "04/03/2021"], "date"),
        ("v", ["05/03/2021", "04/03/2021"] * 2, "category"),
        ("scan_date", [20210304, 20201231], "date"),
        ("v", [f"seen again on ward {ward} today" for ward in range(5)], "text"),
        ("file", [f"slide{number}.svs" for number in range(30)], "text"),
    ],
)
def test_a_type_follows_from_the_name_and_the_values(name, values, expected):
    assert with_column(name, values).types[name] == expected


@pytest.mark.parametrize(
    "order",
    [
        ["I", "II", "III", "IV", "IX"],
        ["Stage IA", "Stage IB", "Stage II", "Stage IIIA", "Stage IV"],
        ["low", "Medium", "HIGH"],
        ["none", "mild", "moderate", "severe"],
        ["low_risk", "intermediate_risk", "high_risk"],
        ["T1a", "T1b", "T2"],
        ["<30", "30-60", ">60"],
        ["(-0.5, 9.0]", "(9.0, 10.0]", "(10.0, 100.0]"],
    ],
)
def test_words_of_a_scale_are_ordered(order):
    bags = with_column("v", [*order[::-1], None])
    assert bags.types["v"].plain == order
    assert bags.types["v"].levels(bags.metadata["v"]).tolist() == order
    ranks = bags.types["v"].numbers(bags.metadata["v"])
    np.testing.assert_array_equal(ranks, [*range(len(order))[::-1], np.nan])


def test_what_pandas_declares_is_obeyed():
    frame = pd.DataFrame(
        {
            "age": pd.Categorical(range(20, 60)),
            "size": pd.cut(np.arange(40), [-1, 5, 10, 40]),
            "mood": pd.Categorical(["sad", "glad"] * 20, ["sad", "so-so", "glad"], ordered=True),
            "seen": pd.date_range("2021-03-04", periods=40),
        }
    )
    bags = Bags(np.zeros((40, 1, 1)), frame["age"], metadata=frame)
    assert {name: each.plain for name, each in bags.types.items()} == {
        "label": "category",
        "age": "category",
        "size": ["(-1, 5]", "(5, 10]", "(10, 40]"],
        "mood": ["sad", "so-so", "glad"],
        "seen": "date",
    }
    assert bags.metadata["seen"][0] == "2021-03-04"
    assert np.diff(bags.types["seen"].numbers(bags.metadata["seen"])).tolist() == [1] * 39


def test_a_label_of_a_few_steps_has_classes_whatever_it_is_called():
    steps = pd.Series([6, 7, 8, 9] * 5, name="gleason_score")
    assert Bags(np.zeros((20, 1, 1)), steps).label_type.order == ("6", "7", "8", "9")


def test_a_duration_is_a_number_of_days():
    assert with_column("v", pd.to_timedelta([36, 12], "h")).metadata["v"].tolist() == [1.5, 0.5]


def test_a_given_type_converts_the_values():
    assert with_column("v", ["7", "8"], types={"v": "number"}).metadata["v"].tolist() == [7, 8]
    dates = with_column("v", ["25.3.2021", None], types={"v": "date"}).metadata["v"]
    assert dates.tolist() == ["2021-03-25", ""]


@pytest.mark.parametrize(
    ("values", "types", "message"),
    [
        (["61", "90+"], {"v": "number"}, r'v cannot be a number, as it has the value "90\+"'),
        (["2021-01-01", "soon"], {"v": "date"}, 'cannot be a date, as it has the value "soon"'),
        (["01/02/2021", "03/04/2021"], {"v": "date"}, "the day or the month first"),
        (["I", "IV"], {"v": ["I", "II"]}, "v has IV, which its order lacks: I and II"),
        (["I", "II"], {"v": ["I", "II", "I"]}, "names a level twice"),
        ([1, 2], {"v": "numeric"}, "Choose from category, ordered, number, date, text"),
        ([1, 2], {"w": "number"}, "no column w to give a type to"),
    ],
)
def test_a_type_that_does_not_fit_is_refused_by_its_cause(values, types, message):
    with pytest.raises(DataError, match=message):
        with_column("v", values, types=types)


def saved_and_opened(bags, folder):
    bags.save(folder / "bags.npz")
    return milviz.load(folder / "bags.npz")


@pytest.mark.parametrize(
    "change",
    [
        lambda bags, _: bags[:3],
        lambda bags, _: bags[:3].replace(name="few", instances=np.ones((9, 5))),
        lambda bags, _: bags[:3].replace(labels=bags.labels[:3][::-1], metadata=bags[:3].metadata),
        lambda bags, _: shrink(bags[:3], "instances", 1),
        lambda bags, _: shrink(bags, "bags", 4),
        lambda bags, _: pickle.loads(pickle.dumps(bags[:3])),
        lambda bags, folder: saved_and_opened(bags[:3], folder),
    ],
)
def test_types_are_never_decided_anew(change, tmp_path):
    bags = Bags(
        RANDOM.normal(size=(60, 3, 2)),
        40 + np.arange(60) % 30,
        metadata={"v": np.arange(60) * 3, "w": ["b"] * 30 + ["a"] * 30},
        instance_metadata={"v": [1, 2, 3] * 60},
        types={"w": ["b", "a"], "v (of instances)": "number"},
    )
    types = {name: each.plain for name, each in change(bags, tmp_path).types.items()}
    assert types == {
        "label": "number",
        "v": "number",
        "w": ["b", "a"],
        "v (of instances)": "number",
    }


def test_a_label_and_a_column_take_their_types_along_when_they_change_places():
    bags = with_column(
        "v", [1, 2, 3], labels=["b", "a", "b"], types={"v": "number", "label": ["b", "a"]}
    )
    swapped = milviz.relabel(bags, "v")
    assert swapped.label_type == "number"
    assert swapped.types["former label"].order == ("b", "a")
    assert milviz.relabel(swapped, "former label").types["former label"] == "number"


def test_other_labels_get_their_own_type():
    bags = Bags(np.zeros((40, 1, 1)), np.arange(40))
    assert (bags.label_type, bags.replace(labels=bags.labels % 2).label_type) == (
        "number",
        "category",
    )
    assert bags.replace(types={"label": "category"}).fingerprint != bags.fingerprint


def test_one_long_note_does_not_widen_every_entry(tmp_path):
    notes = ["x" * 2000, *["fine"] * 19_998, None]
    bags = Bags.from_instances(
        np.zeros((20_000, 1)), [10_000] * 2, instance_metadata={"note": notes}
    )
    assert bags.instance_metadata["note"].nbytes <= 8 * 20_000
    opened = saved_and_opened(bags, tmp_path)
    assert opened.instance_metadata["note"].tolist() == [*notes[:-1], ""]
    assert opened.fingerprint == bags.fingerprint


@pytest.mark.parametrize("wrap", [list, lambda cells: pd.Series(cells, dtype="Int64")])
def test_long_ids_stay_exact(wrap):
    big = [2**53 + 1, 2**53 + 2, 2**53 + 3]
    bags = with_column(
        "v", wrap([*big[:2], None]), ids=wrap(big), groups=[2**63 + 1, 2**63 + 2, -1]
    )
    assert bags.ids.tolist() == list(map(str, big))
    assert bags.metadata["v"].tolist() == [str(big[0]), str(big[1]), ""]
    assert len(set(bags.groups)) == 3
