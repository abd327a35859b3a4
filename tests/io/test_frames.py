import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import milviz
from milviz import Bags

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BAG = np.arange(48) // 4


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "bag": BAG,
            "label": BAG % 2,
            "u": random.normal(size=48),
            "v": random.normal(size=48),
            "k": pd.Categorical(random.integers(0, 5, 48).astype(str)),
            "m": pd.Categorical(random.integers(20, 60, 48)),
            "mood": pd.Categorical.from_codes(BAG % 3, ["sad", "so-so", "glad", "wild"], True),
            "day": pd.Timestamp("2021-03-04") + pd.to_timedelta(np.arange(48), "D"),
            "number": pd.array([None if bag == 0 else 2**60 + int(bag) for bag in BAG], "Int64"),
        }
    )


def plain_types(bags):
    return {name: each.plain for name, each in bags.types.items()}


@pytest.mark.parametrize("as_parquet", [False, True])
def test_declared_types_are_obeyed(frame, as_parquet, tmp_path):
    frame.to_parquet(tmp_path / "a.parquet")
    bags = milviz.load(tmp_path / "a.parquet" if as_parquet else frame)
    assert bags.feature_names.tolist() == ["u", "v"]
    types = plain_types(bags)
    assert [types[name] for name in ("k", "m", "day")] == ["category", "category", "date"]
    assert types["mood"][:3] == ["sad", "so-so", "glad"]
    assert bags.instance_metadata["day"][1] == "2021-03-05"
    assert bags.metadata["number"].tolist() == ["", *(str(2**60 + bag) for bag in range(1, 12))]


def test_a_cut_column_is_ordered_and_can_be_the_label(frame):
    frame["band"] = pd.cut(BAG, [-1, 3, 10, 20])
    bags = milviz.load(frame, label="band")
    assert bags.label_type.order == ("(-1, 3]", "(3, 10]", "(10, 20]")
    assert bags.labels[[0, 4, 11]].tolist() == list(bags.label_type.order)


def test_kept_categories_and_dates_are_features_also_with_a_new_level(frame):
    bags = milviz.load(frame, keep=["k", "day"])
    of_k = [at for at, name in enumerate(bags.feature_names) if name.startswith("k")]
    assert len(of_k) == 5
    assert any(name.startswith("day") for name in bags.feature_names)
    new = milviz.load(frame.assign(k="unseen"), like=bags)
    assert new.feature_names.tolist() == bags.feature_names.tolist()
    assert not new.instances[:, of_k].any()


def test_a_tensor_column_holds_features(tmp_path):
    vectors = np.arange(240.0).reshape(48, 5)
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(vectors)
    pyarrow.parquet.write_table(pa.table({"bag": BAG, "e": tensors}), tmp_path / "a.parquet")
    np.testing.assert_array_equal(milviz.load(tmp_path / "a.parquet").instances, vectors)


def test_bags_come_back_from_their_frame():
    random = np.random.default_rng(0)
    bags = Bags(
        np.dstack([random.normal(size=(12, 4)), np.arange(48).reshape(12, 4), np.ones((12, 4))]),
        np.arange(12) % 4,
        [f"{number:03}" for number in range(12)],
        [f"P{number // 2}" for number in range(12)],
        instance_names=[f"cell {number}" for number in range(48)],
        instance_labels=np.arange(48) % 2,
        coordinates=random.normal(size=(48, 2)),
        feature_names=["x", "id", "class"],
        metadata={
            "site": [2001, 2002, 2003] * 4,
            "age": [61.0, None, 45.0] * 4,
            "stage": ["II", "I", None] * 4,
            "grade": [3, 1, 2] * 4,
            "seen": ["2021-03-04", None, "2020-01-01"] * 4,
        },
        instance_metadata={"kind": list("abc") * 16, "blur": random.random(48)},
        types={"label": "number"},
    )
    frame = bags.to_frame()
    assert frame["stage"].cat.ordered
    assert frame["seen"].dt.year[0] == 2021
    back = milviz.load(frame)
    assert plain_types(back) == plain_types(bags)
    assert back.replace(name="", notes=()).fingerprint == bags.fingerprint


def test_a_frame_of_bags_can_be_changed_before_it_is_read():
    frame = milviz.make_three_class(2, random_state=0).to_frame()
    frame = frame.drop(columns="label").assign(diagnosis=frame["label"])
    assert len(milviz.load(frame).classes) == 3
