"""Files that would run code, reach other files, or take all the memory."""

import gzip
import io
import os
import pickle
import struct
import tracemalloc
import zipfile
from unittest import mock

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import scipy.io
import scipy.sparse

from milviz import DataError
from milviz.runtime import isolation, limits
from tests.io.writers import (
    WRITERS,
    assert_same,
    bag_files,
    example,
    hdf5,
    load,
    load_text,
    written,
    zipped,
)

BAGS = example()


class LeavesAMark:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_is_unpickled(tmp_path):
    trap = LeavesAMark(tmp_path / "mark")
    pickled, array = pickle.dumps(trap), np.array([trap], dtype=object)
    for name, content in {
        "bags.pkl": pickle.dumps(trap, 0),
        "bags.pkl.gz": gzip.compress(pickled),
        "bags.pt": zipped({"bags/data.pkl": pickled}),
        "renamed.zip": zipped({"bags/data.pkl": pickled}),
        "renamed.csv": pickled,
        "bags.npy": written(np.save, array),
        "bags.npz": written(np.savez, features=array),
        "slides.zip": zipped({"a.pt": pickled, "b.pt": pickled, "labels.csv": "id,label\na,1"}),
        "arrays.zip": zipped({f"x/{n}.npy": written(np.save, array) for n in "ab"}),
    }.items():
        with pytest.raises(DataError, match=r"pickle.* convert it"):
            load_text(tmp_path, content, name)
    assert not (tmp_path / "mark").exists()


def test_an_archive_is_never_extracted(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    files = bag_files(BAGS, "npy")
    files["../m1.npy"] = files.pop("bags/m1.npy")
    files[f"{tmp_path}/m2.npy"] = files.pop("bags/m2.npy")
    assert_same(load_text(tmp_path / "inner", zipped(files), "bags.zip"), BAGS)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["bags.zip", "inner"]


@pytest.mark.parametrize("way", ["link", "soft link", "storage", "virtual"])
def test_hdf5_reads_no_other_file(tmp_path, way):
    other = tmp_path / "other.h5"
    other.write_bytes(hdf5(features=np.ones((2, 3))))

    def write(stream):
        with h5py.File(stream, "w") as file:
            if way == "link":
                file["features"] = h5py.ExternalLink(other, "features")
            elif way == "soft link":
                file["out"] = h5py.ExternalLink(other, "/")
                file["features"] = h5py.SoftLink("/out/features")
            elif way == "storage":
                file.create_dataset("features", (2, 3), "u1", external=[(other, 0, 6)])
            else:
                layout = h5py.VirtualLayout((2, 3), "f8")
                layout[:] = h5py.VirtualSource(other, "features", (2, 3))
                file.create_virtual_dataset("features", layout)

    folder = zipped(bag_files(BAGS, "h5") | {"bags/m1.h5": written(write)})
    for name, content in (("one.h5", written(write)), ("slides.zip", folder)):
        with pytest.raises(DataError, match="in the file itself"):
            load_text(tmp_path, content, name)


def test_a_damaged_heap_of_strings_does_not_hang(tmp_path):
    content = WRITERS["stacked.h5"](BAGS)
    entry = content.index(b"GCOL") + 16
    with pytest.raises(DataError, match="heap of strings"):
        load_text(tmp_path, content[:entry] + bytes(16) + content[entry + 16 :], "bags.h5")


def _vast_hdf5(stream):
    with h5py.File(stream, "w") as file:
        file.create_dataset("features", (10**9, 10**3), "f4", chunks=(10, 10))


def _npy_header(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return written(np.lib.format.write_array_header_1_0, header)


def _mat_declaring(value, rows, columns):
    content = written(scipy.io.savemat, {"data": value})
    return content[:160] + struct.pack("<ii", rows, columns) + content[168:]


ABSURD = {
    "vast.h5": written(_vast_hdf5),
    "vast.npy": _npy_header((10**9, 10**3)),
    "short.npy": _npy_header((10**5, 10**3)),
    "vast.npz": zipped({"features.npy": _npy_header((10**9, 10**3))}),
    "matrix.mat": _mat_declaring(np.eye(2), 10**9, 10**3),
    "cell.mat": _mat_declaring(np.array([np.eye(2), "a"], dtype=object), 10**4, 10**4),
    "sparse.mat": _mat_declaring(scipy.sparse.csc_matrix(np.eye(2)), 2 * 10**9, 2),
    "index.svm": b"0:0:1 999999999999:1\n",
    "wide.svm": b"0:0:1 99999999:1\n",
    "counts.svm": b"1 99999999999\n0:0:1 1:1\n",
}


def peak_of_refusal(tmp_path, content, name, message):
    tracemalloc.start()
    try:
        # In this process, since a worker's memory is not traced.
        here = mock.patch.object(isolation, "isolated", lambda work: work())
        with here, pytest.raises(DataError, match=message):
            load_text(tmp_path, content, name)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ABSURD)
def test_absurd_sizes_are_refused_before_allocating(tmp_path, name):
    assert peak_of_refusal(tmp_path, ABSURD[name], name, "limit is 4 GB|declares") < 2**24


def _one_text_in_every_cell():
    with zipfile.ZipFile(io.BytesIO(WRITERS["sheet.xlsx"](BAGS))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    row = "<row>" + '<c t="s"><v>0</v></c>' * 6 + "</row>"
    parts["xl/sharedStrings.xml"] = f"<sst {space}><si><t>{'a' * 32_000}</t></si></sst>"
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet {space}><sheetData>{row * 500}</sheetData></worksheet>"
    )
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    entry = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"</Types>", entry.encode())
    return zipped(parts)


def _vectors_of_zeros():
    vectors = pa.FixedSizeListArray.from_arrays(np.zeros(2**22, "f4"), 2**10)
    return written(lambda file: pyarrow.parquet.write_table(pa.table({"v": vectors}), file))


def _deflated(stream):
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bags.csv", bytes(2**25))


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("bomb.csv.gz", lambda: gzip.compress(bytes(2**25), 1)),
        ("shared.xlsx", _one_text_in_every_cell),
        ("vectors.parquet", _vectors_of_zeros),
        ("bomb.zip", lambda: written(_deflated)),
        ("bomb.npz", lambda: written(np.savez_compressed, X=np.zeros((2**11, 2**11), "u1"))),
        (
            "bomb.mat",
            lambda: written(scipy.io.savemat, {"X": np.zeros(2**22)}, do_compression=True),
        ),
        ("bomb.parquet", lambda: written(pd.DataFrame({"bag": np.zeros(2**22, "u1")}).to_parquet)),
    ],
)
def test_small_files_that_decode_past_the_limit(tmp_path, monkeypatch, name, make):
    monkeypatch.setenv(limits.DECODED_VARIABLE, "20")
    assert peak_of_refusal(tmp_path, make(), name, "limit is 20 MB") < 2**24


def test_a_vast_line_and_too_many_columns_are_refused_unparsed(tmp_path, monkeypatch):
    wide = (b"10," * limits.MOST_COLUMNS + b"10\n") * 4
    assert peak_of_refusal(tmp_path, wide, "wide.csv", "200,001 columns") < 4 * len(wide)
    monkeypatch.setenv(limits.DECODED_VARIABLE, "20")
    line = gzip.compress(b"ab " * 2**20, 1)
    assert peak_of_refusal(tmp_path, line, "line.csv.gz", "line of more than 1.25 MB") < 2**24


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_keeps_to_the_limit(tmp_path, monkeypatch, name):
    bags = example(sizes=[200] * 4, n_features=8)
    content = WRITERS[name](bags.replace(instances=bags.instances.round()))
    monkeypatch.setenv(limits.DECODED_VARIABLE, "0.04")
    with pytest.raises(DataError, match=limits.DECODED_VARIABLE):
        load_text(tmp_path, content, name)


def test_the_limits_and_their_settings(monkeypatch):
    assert (limits.upload_limit(), limits.decoded_limit()) == (500 * 2**20, 4 * 2**30)
    monkeypatch.setenv(limits.UPLOAD_VARIABLE, "2")
    limits.check_upload(2 * 2**20)
    with pytest.raises(DataError, match="The upload is 3 MB, and the limit is 2 MB"):
        limits.check_upload(3 * 2**20)
    monkeypatch.setenv(limits.UPLOAD_VARIABLE, "lots")
    with pytest.raises(DataError, match="positive number of megabytes"):
        limits.upload_limit()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(DataError, match="not an ordinary file"):
        load(tmp_path / "pipe.csv")
