"""A file of instance scores joins onto the rows that the instances came from."""

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz.inspection.instances import instance_table, instance_titles
from milviz.ui.instances import sources
from tests.ui.app import assert_healthy, open_page

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.DataNote")

RANDOM = np.random.default_rng(0)
OWNERS = RANDOM.permutation(np.arange(120) % 12)
CELLS = pd.DataFrame(
    {
        "bag": [f"s{owner}" for owner in OWNERS],
        "diagnosis": np.array(["healthy", "tumour"])[OWNERS % 2],
        "cell_type": RANDOM.choice(["T", "B", "blast"], 120),
        "area": RANDOM.normal(size=120),
        "ratio": np.where(np.arange(120) % 7 == 0, np.nan, RANDOM.normal(size=120)),
    }
)


def scores_file(bags):
    """With each instance's area as its score."""
    table = instance_table(bags, milviz.instance_kinds(bags, 2), bags.instances[:, 0])
    return pd.DataFrame(table)


@pytest.mark.parametrize(("how", "most"), [("instances", 99), ("instances", 4), ("bags", 6)])
def test_rows_are_found_again_after_dropping_sampling_and_saving(tmp_path, how, most):
    CELLS.to_csv(tmp_path / "cells.csv", index=False)
    bags = milviz.load(tmp_path / "cells.csv", label="diagnosis", missing="drop_rows")
    milviz.datasets.shrink(bags, how, most).save(tmp_path / "small.npz")
    file = scores_file(milviz.load(tmp_path / "small.npz"))
    joined = CELLS.iloc[file["source row"]]
    np.testing.assert_allclose(joined["area"], file["score"])
    assert (
        joined[["bag", "cell_type"]].values.tolist() == file[["bag", "cell_type"]].values.tolist()
    )


def test_in_a_folder_a_row_is_that_of_the_bags_own_file(tmp_path):
    slides = {name: rows[["area", "ratio"]].to_numpy() for name, rows in CELLS.groupby("bag")}
    for name, rows in slides.items():
        np.save(tmp_path / name, rows)
    bags = milviz.datasets.shrink(milviz.load(tmp_path, missing="drop_rows"), "instances", 4)
    file = scores_file(bags)
    found = [slides[bag][row, 0] for bag, row in zip(file["bag"], file["source row"], strict=True)]
    np.testing.assert_allclose(found, file["score"])


def test_a_sentence_has_the_row_of_its_text():
    reviews = pd.DataFrame({"review": ["Cold soup. We left.", "Fine bread!"], "label": [0, 1]})
    assert milviz.load(reviews, text="review").source_rows.tolist() == [0, 0, 1]


def test_an_instance_is_never_called_by_the_number_of_another():
    bags = milviz.Bags([[[0.0], [1.0], [9.0]], [[5.0]]])
    assert instance_titles(bags, np.array([2, 3])) == ["#2", "#0"]
    sampled = bags.keep_instances(np.array([False, False, True, True]))
    assert instance_titles(sampled, np.arange(2)) == ["row 2", "row 3"]
    centres = milviz.datasets.shrink(bags, "kmeans", 2)
    assert instance_titles(centres, np.arange(3)) == ["a centre", "a centre", "row 3"]


def test_the_apps_file_names_the_class_and_the_method(monkeypatch):
    tables = []
    monkeypatch.setattr(sources, "download_table", lambda *given: tables.append(given[-1]()))
    bags = milviz.load(CELLS, label="diagnosis", missing="drop_rows")
    assert_healthy(open_page("instances", upload=bags, view="telling", scores="simple_mil"))
    about = [set(tables[-1][title]) for title in ("predicting", "score for class", "method")]
    assert about == [{"diagnosis"}, {"tumour"}, {"simple_mil"}]
