"""A result never costs the user a file, nor a file its privacy."""

import io
import os
import stat
import tracemalloc

import numpy as np
import pytest

import milviz
from milviz.cli import main
from milviz.dissimilarity import Distance
from milviz.dissimilarity.files import matrix_columns
from milviz.runtime import spreadsheet
from milviz.runtime.storage import atomic_write

LABELS = "slide,label\n" + "".join(f"s{k},{k % 2}\n" for k in range(8))


@pytest.fixture
def slides(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "slides").mkdir()
    for k, bag in enumerate(np.random.default_rng(0).random((8, 4, 3))):
        np.savez(folder / f"s{k}.npz", features=bag)
    (folder / "labels.csv").write_text(LABELS)
    return folder


@pytest.mark.parametrize(
    "words",
    [
        "predict slides -o slides/labels.csv",
        "predict musk1 slides -o slides/labels.csv",
        "evaluate slides -o slides/../slides/labels.csv",
        "pairwise slides -o slides/s3.npz",
        "pairwise slides -o soft.csv",
        "pairwise slides -o hard.csv",
        "pairwise linked -o slides/labels.csv",
        "report slides -o soft.html",
    ],
)
def test_no_file_that_is_read_is_written_over(slides, words, capsys):
    os.link(slides / "labels.csv", "hard.csv")
    for name in ("soft.csv", "soft.html"):
        (slides.parent / name).symlink_to(slides / "labels.csv")
    (linked := slides.parent / "linked").mkdir()
    for path in slides.iterdir():
        (linked / path.name).symlink_to(path)
    before = {path: path.read_bytes() for path in slides.iterdir()}
    assert main(words.split()) == 1
    assert "is among the data of" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in slides.iterdir()} == before


def test_a_result_goes_through_a_link_and_a_private_file_stays_private(slides):
    (private := slides.parent / "private.csv").touch(0o600)
    (link := slides.parent / "link.csv").symlink_to(private)
    assert main(["pairwise", "slides", "-o", "link.csv"]) == 0
    assert link.is_symlink()
    assert private.read_text().startswith("bag,s0,s1,")
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_the_draft_of_a_private_file_is_private_and_a_new_file_is_as_usual(tmp_path):
    (tmp_path / "a").touch(0o640)
    with atomic_write(tmp_path / "a") as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o600
    assert stat.S_IMODE((tmp_path / "a").stat().st_mode) == 0o640
    (tmp_path / "usual").touch()
    with atomic_write(tmp_path / "new"):
        pass
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "out.csv")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with atomic_write(pipe) as file:
            file.write(b"a,b")
        assert reader.read() == b"a,b"


@pytest.mark.parametrize("name", ["x.csv", "x.h5ad", "x.pkl", "x.npy"])
def test_nothing_is_saved_under_the_name_of_another_format(tmp_path, name):
    bags = milviz.make_three_class(2)
    (tmp_path / name).write_text("mine")
    for each in (bags, milviz.PrototypeEncoder(1, max_iter=0).fit(bags)):
        with pytest.raises(milviz.DataError, match=r"Call it x\.npz"):
            each.save(tmp_path / name)
    assert (tmp_path / name).read_text() == "mine"


def test_a_matrix_is_written_without_holding_its_text(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "_BLOCK_CELLS", 2000)
    matrix, ids = np.random.default_rng(0).random((300, 300)), np.arange(300).astype(str)
    with (tmp_path / "out.csv").open("wb") as file:
        tracemalloc.start()
        spreadsheet.write_csv(file, matrix_columns(matrix, ids, Distance.of()))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < (tmp_path / "out.csv").stat().st_size / 3
    read = np.loadtxt(io.BytesIO((tmp_path / "out.csv").read_bytes()), delimiter=",", skiprows=1)
    np.testing.assert_array_equal(read, np.column_stack([np.arange(300), matrix]))
