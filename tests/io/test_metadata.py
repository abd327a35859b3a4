"""Columns that have no role and are no features stay with their bags or instances."""

import numpy as np
import pandas as pd
import pytest

import milviz
from tests.io.writers import assert_same, example, frame, load, load_folder, load_text, written

BAGS = example()
OWNERS = BAGS.bag_of_instance
METADATA = {
    "site": ["north", "", "south", "north", "south", "south"],
    "age": [61, 45, np.nan, 70, 52, 45],
    "pIC50": [5.25, 6.5, 7.125, 4.75, 8.5, 6.25],
    "code": ["007", "7", "12", "12", "7", "007"],
}
CELLS = np.array(["T", "B", "", "T"])[np.arange(16) % 4]
TABLE = frame(BAGS).assign(cell=CELLS, **{k: np.array(v)[OWNERS] for k, v in METADATA.items()})
SAVED = {
    "a.csv": lambda table: table.to_csv(index=False),
    "b.csv": lambda table: table.to_csv(sep=";", decimal=",", na_rep="NA"),
    "c.xlsx": lambda table: written(table.to_excel),
    "d.parquet": lambda table: written(table.to_parquet),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_other_column_is_kept_however_the_table_was_saved(tmp_path, name):
    bags = load_text(tmp_path, SAVED[name](TABLE), name)
    np.testing.assert_allclose(bags.instances, BAGS.instances, rtol=1e-14)
    np.testing.assert_equal(dict(bags.metadata), METADATA)
    np.testing.assert_equal(dict(bags.instance_metadata), {"cell": CELLS})


def test_metadata_follows_its_rows_when_they_are_apart_or_dropped():
    table = TABLE.assign(f1=TABLE["f1"].where(OWNERS != 1)).sample(frac=1, random_state=0)
    bags = load(table, missing="drop_rows")
    expected = dict(zip(BAGS.ids, METADATA["pIC50"], strict=True))
    assert bags.metadata["pIC50"].tolist() == [expected[name] for name in bags.ids]
    cells = dict(zip(TABLE["f2"], CELLS, strict=True))
    assert bags.instance_metadata["cell"].tolist() == [cells[f2] for f2 in bags.instances[:, 1]]


def test_a_number_for_each_bag_can_be_the_label_a_feature_or_ignored():
    bags = load(TABLE, label="pIC50", ignore=["site", "code"])
    assert (bags.labels.tolist(), set(bags.metadata)) == (METADATA["pIC50"], {"label", "age"})
    assert load(TABLE, keep="pIC50").feature_names.tolist() == ["f1", "f2", "f3", "pIC50"]


def test_bags_with_measured_labels_can_be_sampled():
    assert len(milviz.datasets.shrink(load(TABLE, label="pIC50"), "bags", 3)) == 3


def test_features_that_need_not_vary_within_a_bag_stay():
    table = frame(BAGS).assign(**{"f4": OWNERS * 1.5, "bin 1": OWNERS * 2.5, "bin 2": TABLE["f1"]})
    assert load(table).n_features == 6
    single = TABLE.drop(columns="age").drop_duplicates("bag")
    assert "pIC50" in load(single).feature_names


@pytest.mark.parametrize("name", ["musk1", "elephant"])
def test_the_benchmarks_keep_their_features_under_any_names(name):
    bags = milviz.load(name)
    words = [f"q{chr(97 + at // 26)}{chr(97 + at % 26)}" for at in range(bags.n_features)]
    assert_same(load(frame(bags.replace(feature_names=words))), bags)


def test_lists_beside_arrays_and_columns_of_bag_files(tmp_path):
    arrays = {"X": BAGS.instances, "sizes": BAGS.sizes, "site": METADATA["site"], "cell": CELLS}
    stacked = load_text(tmp_path, written(np.savez, **arrays), "bags.npz")
    assert (stacked.labels, stacked.metadata["site"].tolist()) == (None, METADATA["site"])
    columns = ["label", "f1", "f2", "f3", "cell", "age"]
    files = {f"{bag}.csv": rows[columns].to_csv(index=False) for bag, rows in TABLE.groupby("bag")}
    folder = load_folder(tmp_path / "folder", files)
    assert_same(folder, BAGS)
    np.testing.assert_equal(folder.metadata["age"], METADATA["age"])
    for bags in (stacked, folder):
        assert bags.instance_metadata["cell"].tolist() == CELLS.tolist()


def test_one_long_remark_does_not_stop_a_table_from_loading(monkeypatch):
    monkeypatch.setenv("MILVIZ_MAX_DECODED_MB", "1")
    bags = load(frame(BAGS).assign(remark=["word " * 10_000, *"ab" * 7, "a"]))
    assert bags.notes == ("Kept remark as metadata: not numbers.",)


def test_genes_that_repeat_by_chance_in_a_few_cells_stay():
    counts = np.random.default_rng(0).poisson(1, (4, 676))
    genes = [f"G{chr(65 + at // 26)}{chr(65 + at % 26)}X" for at in range(676)]
    table = pd.DataFrame(counts, columns=genes).assign(bag=list("aabb"), label=[0, 0, 1, 1])
    np.testing.assert_array_equal(load(table).instances, counts)


@pytest.mark.parametrize("form", ["%d %b %Y", "%B %d, %Y", "%d-%b-%Y"])
def test_dates_with_the_months_name(form):
    days = pd.date_range("2021-03-25", periods=6, freq="9D")
    bags = load(frame(BAGS).assign(seen=days.strftime(form)[OWNERS]))
    assert bags.metadata["seen"].tolist() == days.strftime("%Y-%m-%d").tolist()


def test_relabel_says_where_labels_of_ones_own_go():
    with pytest.raises(milviz.DataError, match=r"bags\.replace"):
        milviz.relabel(milviz.Bags(np.zeros((2, 1, 1))), pd.Series([0, 1]))


def test_an_age_is_not_guessed_to_be_the_label():
    bags = example(sizes=[2] * 40)
    ages = 20 + 3 * (bags.bag_of_instance % 15)
    found = load(frame(bags).drop(columns="label").assign(age=ages))
    assert (found.labels, list(found.metadata)) == (None, ["age"])
