import numpy as np
import pandas as pd
import pytest

import milviz
from milviz.cli import main
from tests.inspection.cohort import cohort, cohort_table

KNOWN, NEW = cohort(0, 30), cohort(1, 12)


@pytest.fixture(scope="module")
def expected():
    return milviz.predict(milviz.fit(KNOWN, "lda_mean"), KNOWN, NEW).to_frame()


@pytest.fixture
def predict(tmp_path):
    def run(*tables, flags=("--label", "subtype"), status=0):
        paths = [tmp_path / name for name in ("known.csv", "new.csv")[: len(tables)]]
        for table, path in zip(tables, paths, strict=True):
            table.to_csv(path, index=False)
        output = ["-m", "lda_mean", "-o", str(tmp_path / "out.csv")]
        assert main(["predict", *map(str, paths), *flags, *output]) == status
        return None if status else pd.read_csv(tmp_path / "out.csv", index_col="bag")

    return run


def assert_same(table, expected):
    table = table.loc[[f"new{n}" for n in range(len(expected))]]
    assert table["predicted"].tolist() == expected["predicted"].tolist()
    assert table["probability"].tolist() == pytest.approx(expected["probability"].tolist())


def test_a_second_file_needs_no_label_and_may_order_its_columns_otherwise(predict, expected):
    new = cohort_table(NEW, "new").drop(columns="subtype")
    table = predict(cohort_table(KNOWN), new[new.columns[::-1]])
    assert_same(table, expected)
    assert "label" not in table


def test_a_second_files_labels_are_a_test_where_it_has_them(predict, expected, capsys):
    new = cohort_table(NEW, "new")
    new.loc[new["slide"] == "new3", "subtype"] = None
    table = predict(cohort_table(KNOWN), new)
    assert_same(table, expected)
    assert table["label"].isna().sum() == 1
    assert "External test on 11 new bags" in capsys.readouterr().out


def test_the_first_files_unlabelled_bags_are_predicted(predict, expected):
    both = pd.concat([cohort_table(NEW, "new").assign(subtype=None), cohort_table(KNOWN)])
    assert_same(predict(both), expected)


def test_a_feature_that_looks_like_metadata_in_a_few_bags_stays_a_feature(predict):
    known, new = (cohort_table(each).rename(columns={"f1": "mass"}) for each in (KNOWN, NEW))
    new["mass"] = np.repeat(np.linspace(0, 1, 12), 8)
    assert len(predict(known, new)) == 12


def test_mistakes_are_named(predict, capsys):
    predict(cohort_table(KNOWN), status=1)
    assert "Name a second file" in capsys.readouterr().err
    known = cohort_table(KNOWN).rename(columns={"f1": "mass"})
    predict(known, known.drop(columns="f2"), status=1)
    assert "lacks 1 column that the first file has: f2" in capsys.readouterr().err


def test_beside_saved_bags_the_flags_that_an_error_names_are_for_the_new_ones(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    values = np.random.default_rng(0).normal(size=(12, 3, 2))
    milviz.Bags(values, np.arange(12) % 2).save("known.npz")
    (tmp_path / "new").mkdir()
    np.save("new/whole.npy", values[0])
    np.save("new/gap.npy", [[1, np.nan], [2, 3]])
    np.save("new/narrow.npy", values[0, :, :1])
    flags = ["-m", "mean_min+knn", "--skip", "narrow.npy", "--missing", "drop_rows"]
    assert main(["predict", "known.npz", "new", *flags]) == 0
    rows = capsys.readouterr().out.splitlines()[1:]
    assert [row.split(",")[0] for row in rows] == ["gap", "whole"]
