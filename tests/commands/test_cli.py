import socket

import numpy as np
import pytest

import milviz
from milviz.cli import main
from milviz.runtime import estimate
from milviz.runtime.spreadsheet import csv_bytes


def test_pairwise_prints_the_matrix_with_ids_and_every_digit(capsysbinary):
    assert main(["pairwise", "musk1", "--measure", "min,min,max,max,max", "--no-standardize"]) == 0
    heading, *rows = capsysbinary.readouterr().out.decode().splitlines()
    bags = milviz.load("musk1")
    assert heading.split(",") == ["bag", *bags.ids]
    table = np.loadtxt(rows, delimiter=",")[:, 1:]
    np.testing.assert_array_equal(table, milviz.pairwise(bags, measure="hausdorff"))


def test_pairwise_can_approximate(tmp_path):
    assert main(["pairwise", "musk1", "--approximate", "-o", str(tmp_path / "out.npz")]) == 0
    expected = milviz.pairwise(milviz.standardize(milviz.load("musk1")), approximate=True)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npz")["matrix"], expected)
    assert np.load(tmp_path / "out.npz")["approximate"]
    assert main(["pairwise", "musk1", "--approximate", "-o", str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_text().startswith("bag (approximate_mean_min),")


def test_a_result_never_replaces_the_data(tmp_path, capsys):
    path = tmp_path / "mine.npz"
    milviz.make_three_class(2).save(path)
    assert main(["pairwise", str(path), "-o", str(path)]) == 1
    assert "is the data itself" in capsys.readouterr().err
    assert len(milviz.load(path)) == 6


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["pairwse"], "pairwse is no file, folder, data set or command"),
        (["--port", "99999"], "from 1 to 65535"),
        (["--max-upload-mb", "0"], "at least 1"),
        (["pairwise", "musk1", "--measure", "x"], "no measure 'x'"),
    ],
)
def test_mistakes_get_one_line(words, message, capsys):
    assert main(words) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["--port", str(port), "--no-browser"]) == 1
    assert f"Port {port} is in use" in capsys.readouterr().err


def test_a_matrix_that_cannot_fit_is_refused_with_ways_out(monkeypatch):
    monkeypatch.setattr(estimate, "free_memory", lambda: 8 * 2**30)
    bags = milviz.Bags.from_instances(np.zeros((200_000, 1)), np.ones(200_000, dtype=int))
    with pytest.raises(milviz.DataError, match=r"298\.\d GB of memory, and 8 GB.*k-means"):
        milviz.pairwise(bags)


def test_exported_text_is_not_a_formula():
    cells = ["=1+1", "@x", " +cmd", "-1", "007", "é"]
    lines = csv_bytes([("=a", cells), ("b", [-1.5] * 6)]).decode("utf-8-sig").splitlines()
    assert [line.split(",")[0] for line in lines] == [
        *("'=a", "'=1+1", "'@x", "' +cmd", "-1", "007", "é")
    ]
    assert lines[1].endswith(",-1.5")


def test_pairwise_leaves_fingerprints_unscaled_for_tanimoto(tmp_path):
    bags = milviz.Bags(np.random.default_rng(0).random((5, 2, 9)) < 0.5)
    bags.save(tmp_path / "bits.npz")
    flags = ["--metric", "tanimoto", "-o", str(tmp_path / "out.npz")]
    assert main(["pairwise", str(tmp_path / "bits.npz"), *flags]) == 0
    expected = milviz.pairwise(bags, metric="tanimoto")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npz")["matrix"], expected)
