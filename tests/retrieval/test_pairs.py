import numpy as np
import pytest

import milviz
from milviz import Bags, DataError
from milviz.retrieval import read_pairs
from milviz.retrieval.pairs import checked_pairs, sample_pairs

BAGS = Bags(np.zeros((4, 1, 1)), ids=["a", "b", "007", "=é"])


def test_each_bag_draws_ten_and_ten_distinct_partners_or_all_there_are():
    labels = np.random.default_rng(0).permutation(np.repeat(["x", "y", "z"], [30, 4, 1]))
    pairs = sample_pairs(labels, 10, np.random.default_rng(0))
    counts = {"x": (10, 5), "y": (3, 10), "z": (0, 10)}
    for bag, label in enumerate(labels):
        own = pairs[pairs.positions[:, 0] == bag]
        partners = own.positions[:, 1]
        assert (own.similar.sum(), (~own.similar).sum()) == counts[label]
        assert len({bag, *partners}) == len(partners) + 1
        np.testing.assert_array_equal(own.similar, labels[partners] == label)


def test_partners_are_drawn_evenly():
    pairs = sample_pairs(np.arange(2000) < 20, 10, np.random.default_rng(0))
    drawn = np.bincount(pairs.positions[pairs.positions[:, 0] >= 20, 1])[:20]
    assert drawn == pytest.approx(990, abs=80)


def test_pairs_are_positions_or_ids():
    for pairs in ([[0, 2], [1, 0]], [["a", "007"], ["b", "a"]], [[0.0, 2.0], [1.0, 0.0]]):
        checked = checked_pairs(BAGS, pairs, [1, False])
        assert (checked.positions.tolist(), checked.similar.tolist()) == ([[0, 2], [1, 0]], [1, 0])


@pytest.mark.parametrize(
    ("pairs", "similar", "message"),
    [
        ([], [], "no pairs"),
        ([0, 1], [1], "two bags in every row"),
        ([[0, 1], [2]], [1, 0], "two bags in every row"),
        ([[0, 1]], [1, 0], "1 pairs, but similar"),
        ([[0, 1], [0, 4]], [1, 0], "Row 1 of pairs names bag 4, but positions run from 0 to 3"),
        ([[-1, 1]], [1], "names bag -1"),
        ([[0.5, 1]], [1], "names bag 0.5"),
        ([[0, 1]], [np.nan], "Row 0 of pairs has similar = nan"),
        ([[1, 1]], [1], "pairs bag b with itself"),
        ([[0, 1], [1, 0]], [1, 0], "Row 1 of pairs contradicts row 0"),
    ],
)
def test_bad_pairs_are_named(pairs, similar, message):
    with pytest.raises(DataError, match=message):
        checked_pairs(BAGS, pairs, similar)


def test_an_id_that_several_bags_share_is_refused():
    with pytest.raises(DataError, match="Row 1 names bag a, but several"):
        read_pairs(b"a,b,1", BAGS.replace(ids=["a", "a", "b", "c"]))


@pytest.mark.parametrize(
    "contents",
    [
        "a,007,1\nb,=é,0".encode(),
        "bag,other,similar\r\n\r\na, 007 ,Yes\r\nb,'=é,no\r\n".encode("utf-8-sig"),
        'a;"007";TRUE\nb;=é;false\n;;\n'.encode("cp1252"),
        "a\t007\tsimilar\nb\t=é\t-1\n".encode("utf-16"),
    ],
)
def test_files_are_read_as_spreadsheets_write_them(contents, tmp_path):
    (tmp_path / "pairs.csv").write_bytes(contents)
    pairs, similar = read_pairs(tmp_path / "pairs.csv", BAGS)
    assert (pairs.tolist(), similar.tolist()) == ([[0, 2], [1, 3]], [True, False])


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "no pairs"),
        (b"PK\x03\x04\x14\x00\x06", "not text"),
        (b"x,y,1", "Row 1 names bag x"),
        (b"x,y,dissimilar\np,q,similar\na,b,similar", "Row 1 names bag x"),
        (b"x,y,z\n\na,7,1", "Row 3 names bag 7, but no bag has that id"),
        (b"a,b,1\nb,b,1", "Row 2 pairs bag b with itself"),
        (b"a,b,1\na,007,0\nb,a,0", "Row 3 contradicts row 1"),
        (b"a,b,maybe", "Row 1 has similar = 'maybe'"),
        (b"a,b,1\na,b", "Row 2 has 2 values"),
        (b"a,b,1\n007,b,0", "Row 2 contradicts your mark that bags 007 and b are similar"),
    ],
)
def test_a_bad_file_names_its_row(contents, message):
    with pytest.raises(DataError, match=message):
        read_pairs(contents, BAGS, marked={(1, 2): True})


@pytest.mark.parametrize(
    "text",
    [
        "1,2,1,\n3,70,0,\n",
        "1.0,2.0,1.0\n3.0,70.0,0.0\n",
        "sep=;\nbag;bag;similar\n1;2;1\n3;70;0\n",
        "My pairs, spring\n\nfirst,second,similar\n1,2,1\n3,70,0\n",
        "Similar,first,second\n1,1,2\n0,3,70\n",
        ",first,second,similar,remark\n0,1,2,1,sure\n1,3,70,0,\n",
        "row,bag a,bag b,similar\n5,1,2,1\n6,3,70,0\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_pairs(text):
    bags = milviz.load("musk1")
    pairs, similar = read_pairs(text.encode(), bags)
    assert bags.ids[pairs].tolist() == [["1", "2"], ["3", "70"]]
    assert similar.tolist() == [True, False]


def test_a_header_that_leaves_the_bag_columns_in_doubt_is_refused():
    with pytest.raises(DataError, match="which two of row, first and second"):
        read_pairs(b"row,first,second,similar\n5,1,2,1\n", milviz.load("musk1"))


def test_commas_in_ids_do_not_outvote_the_semicolons_between_them():
    bags = BAGS.replace(ids=["1,2,3-triol", "1,2,4-triol", "c", "d"])
    text = "bag;bag;similar\n1,2,3-triol;1,2,4-triol;1\n1,2,3-triol;c;0\n1,2,4-triol;c;0\n"
    assert read_pairs(text.encode(), bags)[0].tolist() == [[0, 1], [0, 2], [1, 2]]
