"""Every format gives back what was written, and a damaged file gives bags or a DataError."""

import contextlib
import json
import random
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from milviz import Bags, DataError
from milviz.datasets.loading import open_files
from milviz.io.files import File
from milviz.io.options import Options
from milviz.io.reading import to_bags
from tests.io.writers import WITHOUT_IDS, WRITERS, assert_same, example, load

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def from_bytes(name, content):
    return to_bags(open_files([File.of_bytes(name, content)], name, Options()), Options())


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=8)
@given(
    seed=st.integers(0, 1000),
    sizes=st.lists(st.integers(1, 6), min_size=2, max_size=7),
    n_features=st.integers(2, 6),
    exponent=st.integers(-12, 9),
)
def test_round_trip(name, seed, sizes, n_features, exponent):
    bags = example(seed, [5, *sizes], n_features)
    values = bags.instances * 10.0**exponent
    if name.endswith(".xlsx"):  # which keeps fewer digits
        values = np.vectorize(lambda value: float(f"{value:.15g}"))(values)
    bags = bags.replace(instances=values)
    assert_same(from_bytes(name, WRITERS[name](bags)), bags, ids=name not in WITHOUT_IDS)


def mutated(content, chance):
    data = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        at, span = chance.randrange(len(data) + 1), chance.randint(1, 24)
        match chance.randrange(8):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + span]
            case 2:
                data[at:at] = data[at : at + span]
            case 3:
                data[at : at + 4] = chance.choice([b"\xff\xff\xff\x7f", b"\0\0\0\0", b"9e99"])
            case 4:
                data[at : at + 1] = bytes([chance.choice(b",;:\n\"'{}?#%-. 0")])
            case _:
                data[at : at + 1] = chance.randbytes(1)
    return bytes(data)


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_gives_bags_or_a_data_error(name):
    content, chance = WRITERS[name](example()), random.Random(name)
    for _ in range(40):
        with contextlib.suppress(DataError):
            assert isinstance(from_bytes(name, mutated(content, chance)), Bags)


def test_real_files_have_their_true_counts(samples):
    entries = json.loads((samples / "expected.json").read_text())
    assert entries
    for entry in entries:
        path = samples / entry["path"]
        if entry["bags"] is None:
            with pytest.raises(DataError, match="export"):
                load(path)
            continue
        options = {}
        if entry["class_sizes"] is None:
            with pytest.raises(DataError, match=r"Candidates: BRCR, PAWR, .* and CONI"):
                load(path)
            options = {"label": "SWTH"}
        bags = load(path, **options)
        counts = (len(bags), bags.n_instances, bags.n_features)
        assert counts == (entry["bags"], entry["instances"], entry["features"]), path
        sizes = sorted(np.unique(bags.labels, return_counts=True)[1])
        assert entry["class_sizes"] in (None, sizes), path


def test_every_copy_of_musk1_has_the_same_instances(samples, tmp_path):
    def contents(bags):
        return sorted(sorted(bag.tolist()) for bag in bags)

    without_names = shutil.copy(samples / "c45/musk1.data", tmp_path)
    copies = ("arff_relational/musk1.arff", "arff_flat/musk1.arff", "mat_prtools/musk1.mat")
    for path in (without_names, *(samples / copy for copy in copies)):
        assert contents(load(path)) == contents(load("musk1")), path
