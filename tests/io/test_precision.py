"""float32 from the file to the bags, and limits that count the real type."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse

from milviz import Bags, DataError
from milviz.io import precision
from milviz.io.files import File
from milviz.runtime import isolation, limits
from milviz.ui.data.opening import Opening
from tests.io.writers import WRITERS, bag_files, example, h5ad, load, load_folder, load_text

SINGLE = example().replace(dtype=np.float32)
ARRAYS = [
    *("cell.mat", "stacked.npz", "each.npz", "stacked.h5", "dense.h5ad", "rows.h5ad"),
    *("slides.zip", "arrays.zip", "columns.parquet"),
]


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_float32_on_request(tmp_path, name):
    bags = load_text(tmp_path, WRITERS[name](example()), name, dtype=np.float32)
    assert bags.dtype == np.float32
    np.testing.assert_array_equal(bags.instances, SINGLE.instances)


@pytest.mark.parametrize("name", ARRAYS)
def test_auto_takes_float32_for_large_files_that_hold_it(tmp_path, monkeypatch, name):
    single, double = WRITERS[name](SINGLE), WRITERS[name](example())
    assert load_text(tmp_path, single, name, dtype="auto").dtype == np.float64
    monkeypatch.setattr(precision, "LARGE_VALUES", SINGLE.instances.size)
    # A worker has its own threshold.
    monkeypatch.setattr(isolation, "isolated", lambda work: work())
    assert load_text(tmp_path, single, name, dtype="auto").dtype == np.float32
    assert load_text(tmp_path, double, name, dtype="auto").dtype == np.float64
    assert load_text(tmp_path, single, name).dtype == np.float64


def large():
    values = np.random.default_rng(0).random((10_000, 256), np.float32)
    ids = [f"m{number}" for number in range(40)]
    return Bags.from_instances(values, [250] * 40, labels=[0, 1] * 20, ids=ids, dtype="float32")


@pytest.mark.parametrize("suffix", ["h5", "npy"])
def test_a_folder_is_held_once_and_counted_as_float32(tmp_path, monkeypatch, suffix):
    bags = large()
    monkeypatch.setenv(limits.DECODED_VARIABLE, "14")
    with pytest.raises(DataError, match="limit is 14 MB"):
        load_folder(tmp_path, bag_files(bags, suffix))
    tracemalloc.start()
    found = load(tmp_path, dtype="auto")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(found.instances, bags.instances)
    assert peak < 1.3 * bags.instances.nbytes


def test_sparse_float64_is_refused_before_it_is_made_dense(tmp_path, monkeypatch):
    monkeypatch.setenv(limits.DECODED_VARIABLE, "14")
    obs = {"sample": np.arange(10_000) // 250}
    for dtype in (np.float32, np.float64):
        content = h5ad(scipy.sparse.eye(10_000, 256, dtype=dtype, format="csr"), obs)
        (tmp_path / f"{dtype.__name__}.h5ad").write_bytes(content)
    assert load(tmp_path / "float32.h5ad", dtype="auto").dtype == np.float32
    with pytest.raises(DataError, match=r"^X would take"):
        load(tmp_path / "float64.h5ad", dtype="auto")


def test_saved_bags_keep_their_type_unless_another_is_asked_for(tmp_path):
    SINGLE.save(tmp_path / "bags.npz")
    assert load(tmp_path / "bags.npz").fingerprint == SINGLE.fingerprint
    assert load(tmp_path / "bags.npz", dtype="float64").dtype == np.float64
    assert load("musk1", dtype="float32").dtype == np.float32


def test_a_wrong_type_and_an_overflow_are_named(tmp_path):
    with pytest.raises(DataError, match="must be float64 or float32"):
        load("musk1", dtype="int8")
    with pytest.raises(DataError, match="too large for the chosen dtype"):
        load_text(tmp_path, "bag,u\na,1e50\na,2\nb,3\n", dtype="float32", missing="impute")


def test_the_app_shares_the_matrix_with_a_correction_and_shows_the_type(monkeypatch):
    monkeypatch.setattr(precision, "LARGE_VALUES", 1)
    files = [File.of_bytes("slides.zip", WRITERS["slides.zip"](SINGLE))]
    first = Opening("slides.zip", files).read()
    second = first.corrected("group", "").read()
    assert (first.bags.groups is None, second.bags.groups is None) == (False, True)
    assert np.shares_memory(first.bags.instances, second.bags.instances)
    assert second.code == "milviz.load('slides.zip', group='', dtype='float32')"
    assert "no embedding" in str(second.corrected("embedding", "uni").read().error)
