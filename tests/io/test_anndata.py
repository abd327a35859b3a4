from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from milviz import DataError
from milviz.io.options import Question
from tests.io.writers import assert_same, example, h5ad, load, load_folder, load_text

BAGS = example(n_features=5)
OWNERS = BAGS.bag_of_instance
OBS = {
    "sample": BAGS.ids[OWNERS],
    "label": BAGS.labels[OWNERS],
    "cell_type": np.array(["T", "B", None, "T"] * 4, dtype=object),
    "n_counts": np.arange(16) * 1.5,
    "age": np.ma.masked_equal(40 + OWNERS, 41),
}
GENES = scipy.sparse.random(16, 2500, density=0.01, format="csr", random_state=0)
OBSM = {"X_umap": np.ones((16, 2)), "X_pca": BAGS.instances, "spatial": np.eye(16, 2)}


@pytest.fixture(params=["file", "object"])
def cells(request, tmp_path):
    if request.param == "file":
        (tmp_path / "cells.h5ad").write_bytes(h5ad(GENES, OBS, OBSM))
        return tmp_path / "cells.h5ad"
    obs = pd.DataFrame(OBS, index=[f"cell{row}" for row in range(16)]).astype(
        {"sample": "category"}
    )
    return SimpleNamespace(X=GENES, obs=obs, obsm=OBSM, var_names=[f"gene{n}" for n in range(2500)])


def test_among_thousands_of_genes_the_embedding_is_offered_first(cells):
    with pytest.raises(Question, match="X has 2,500 columns") as raised:
        load(cells)
    assert (raised.value.option, raised.value.choices[:2]) == ("embedding", ["X_pca", "X"])
    assert "=" not in raised.value.question
    with pytest.raises(Question, match="no embedding called X_scvi"):
        load(cells, embedding="X_scvi")


def test_obs_gives_the_bags_the_labels_and_the_metadata(cells):
    bags = load(cells, embedding="X_pca")
    assert_same(bags, BAGS)
    assert not np.shares_memory(bags.instances, BAGS.instances)
    np.testing.assert_equal(dict(bags.metadata), {"age": [40, np.nan, 42, 43, 44, 45]})
    expected = {"cell_type": ["T", "B", "", "T"] * 4, "n_counts": OBS["n_counts"]}
    np.testing.assert_equal(dict(bags.instance_metadata), expected)
    assert (bags.instance_names[3], bags.coordinates[1].tolist()) == ("cell3", [0, 1])


def test_sparse_genes_are_measured_before_they_are_made_dense(cells, monkeypatch):
    bags = load(cells, embedding="X")
    np.testing.assert_array_equal(bags.instances, GENES.toarray())
    assert bags.feature_names[7] == "gene7"
    monkeypatch.setenv("MILVIZ_MAX_DECODED_MB", "1")
    assert load(cells, embedding="X_pca").n_features == 5
    with pytest.raises(DataError, match=r"X in \S+ would take"):
        load(cells, embedding="X")


def test_a_clinical_table_beside_the_file_is_joined(tmp_path):
    clinical = pd.DataFrame({"Sample": BAGS.ids, "diagnosis": BAGS.labels}).to_csv(index=False)
    files = {"cells.h5ad": h5ad(BAGS.instances, {"sample": OBS["sample"]}), "study.csv": clinical}
    assert_same(load_folder(tmp_path, files), BAGS)


def test_an_embedding_of_a_plain_table_is_refused(tmp_path):
    with pytest.raises(DataError, match="no embedding to choose"):
        load_text(tmp_path, "bag,u\na,0.5\n", embedding="X_pca")


def test_the_kidney_cohort_needs_only_its_label(samples):
    path = samples / "anndata/Kidney_IgAN_G.h5ad"
    with pytest.raises(Question) as raised:
        load(path)
    assert (raised.value.option, raised.value.choices[0]) == ("label", "status")
    bags = load(path, label="status")
    assert (len(bags), bags.n_instances, bags.n_features) == (634, 24_227, 14)
    assert sorted(np.unique(bags.labels, return_counts=True)[1]) == [57, 177, 400]
    assert (list(bags.metadata), list(bags.instance_metadata)) == (["sex", "Age"], ["Cell_type"])


def test_a_file_for_each_sample(tmp_path):
    files = {
        f"{name}.h5ad": h5ad(bag, {"kind": ["T"] * len(bag)}, {"X_pca": -bag})
        for name, bag in zip(BAGS.ids, BAGS, strict=True)
    }
    files["labels.csv"] = pd.DataFrame({"id": BAGS.ids, "label": BAGS.labels}).to_csv(index=False)
    assert_same(load_folder(tmp_path, files), BAGS)
    np.testing.assert_array_equal(load(tmp_path, embedding="X_pca").instances, -BAGS.instances)


def test_long_ids_odd_titles_and_a_frame_of_features(tmp_path):
    obs = {"sample": np.ma.array(2**60 + OWNERS, mask=OWNERS < 0), "#genes": np.arange(16) / 3}
    (path := tmp_path / "cells.h5ad").write_bytes(h5ad(BAGS.instances, obs))
    with h5py.File(path, "a") as file:
        node = file.create_group("obsm/prot")
        node.update({"_index": np.arange(16), "CD3": np.ones(16), "DR/DP": np.arange(16) / 7})
        node.attrs.update({"_index": "_index", "column-order": ["CD3", "DR/DP"]})
    bags = load(path, embedding="prot")
    assert bags.ids.tolist() == [str(2**60 + n) for n in range(6)]
    assert (bags.feature_names.tolist(), list(bags.instance_metadata)) == (
        ["CD3", "DR/DP"],
        ["#genes"],
    )
