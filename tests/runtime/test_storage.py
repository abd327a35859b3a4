import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from milviz import Bags, DataError
from milviz.retrieval import PrototypeEncoder
from milviz.runtime.paths import ROOT
from milviz.runtime.storage import read_arrays, write_arrays
from tests.io.writers import load, written

# The contents of a saved file of each version, which must open for ever. Never write them again.
EVERYTHING = {
    "labels": ["ill", "well"],
    "ids": ["007", "Zoë"],
    "groups": [3, 4],
    "instance_labels": [1, 0, 0],
    "instance_names": ["a", "b", "c"],
    "coordinates": [[0, 256], [256, 256], [0, 0]],
    "thumbnails": [[[0, 1]], [[2, 3]], [[4, 5]]],
    "feature_names": ["area", "ratio"],
}
METADATA = {"site/ward": ["Łódź", ""], "names": [61.5, np.nan]}
INSTANCE_METADATA = {"cell type": ["T", "", "B"]}
ARRAYS = [[[0.1, 2], [3, -4e-9]], [[5, 6]]]


def assert_whole(bags):
    assert [bag.tolist() for bag in bags] == ARRAYS
    assert {key: getattr(bags, key).tolist() for key in EVERYTHING} == EVERYTHING
    assert (bags.name, bags.notes) == ("tiny", ("Made up.", "Twice."))


def test_a_file_of_format_version_1_opens_whole():
    assert_whole(load(ROOT / "tests/release/8270ee6/bags.npz"))


def test_a_file_of_format_version_1_keeps_its_fingerprint():
    bags = load(ROOT / "tests/release/8270ee6/bags.npz")
    assert (bags.metadata, bags.instance_metadata) == ({}, {})
    assert bags.fingerprint == "fbae2acc02fca7a4e2a9c920b17a4bdc57f72cfeadec93065595fa4079c25723"


def test_a_file_of_format_version_2_opens_whole():
    bags = load(ROOT / "tests/release/fc145ff/bags.npz")
    assert_whole(bags)
    np.testing.assert_equal(dict(bags.metadata), METADATA)
    np.testing.assert_equal(dict(bags.instance_metadata), INSTANCE_METADATA)


def test_a_file_of_format_version_3_opens_whole():
    bags = load(ROOT / "tests/runtime/bags-version3.npz")
    assert_whole(bags)
    np.testing.assert_equal(dict(bags.metadata), METADATA)
    assert (bags.label_name, bags.label_type.order) == ("state", ("well", "ill"))
    assert (bags.types["names"], bags.types["cell type"]) == ("category", "text")
    assert (np.argwhere(bags.imputed).tolist(), bags.source_rows.tolist()) == ([[2, 0]], [4, 0, 2])


@pytest.mark.parametrize("name", ["bags.npz", "no suffix"])
def test_saving_keeps_everything(tmp_path, name):
    bags = Bags(ARRAYS, **EVERYTHING, name="tiny", notes=["Made up.", "Twice."])
    bags.save(tmp_path / name)
    assert_whole(load(tmp_path / name))
    described = bags.replace(metadata=METADATA, instance_metadata=INSTANCE_METADATA)
    for original in (bags, described, Bags(ARRAYS)):
        original.save(tmp_path / name)
        assert load(tmp_path / name).fingerprint == original.fingerprint


def test_a_failed_save_leaves_the_earlier_file(tmp_path):
    write_arrays(tmp_path / "a.npz", "things", 1, {"x": [1]})
    with pytest.raises(ValueError, match="allow_pickle"):
        write_arrays(tmp_path / "a.npz", "things", 1, {"x": [2], "y": np.array([{}])})
    assert read_arrays(tmp_path / "a.npz", "things", 1)["x"].tolist() == [1]
    assert [path.name for path in tmp_path.iterdir()] == ["a.npz"]


def test_an_error_in_saving_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError) as raised:
        Bags(ARRAYS).save(tmp_path / "nowhere" / "a.npz")
    assert raised.value.filename == str(tmp_path / "nowhere" / "a.npz")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"milviz_kind": "bags", "format_version": 2}, "format version 2.* Upgrade"),
        ({"milviz_kind": "bags", "format_version": "one"}, "no valid format version"),
        ({"milviz_kind": "bags"}, "no valid format version"),
        ({"milviz_kind": "encoder", "format_version": 1}, "does not hold milviz bags"),
        ({"milviz_kind": "bags", "format_version": 1, "x": np.array([{}])}, "object array"),
    ],
)
def test_files_that_cannot_be_read(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(DataError, match=message):
        read_arrays(tmp_path / "a.npz", "bags", 1)


def test_a_file_that_was_cut_short(tmp_path):
    path = tmp_path / "a.npz"
    Bags(ARRAYS).save(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(DataError, match=r"a\.npz is damaged"):
        read_arrays(path, "bags", 1)


def test_files_with_the_stray_array_of_numpy_before_2_2_open(tmp_path):
    def with_stray_array(name):
        path = Path(shutil.copy(ROOT / "tests/release/8270ee6" / name, tmp_path))
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("allow_pickle.npy", written(np.save, False))
        return path

    assert_whole(load(with_stray_array("bags.npz")))
    clean = PrototypeEncoder.load(ROOT / "tests/release/8270ee6/encoder.npz")
    stray = PrototypeEncoder.load(with_stray_array("encoder.npz"))
    assert stray.get_params() == clean.get_params()
    np.testing.assert_array_equal(stray.prototypes_, clean.prototypes_)
