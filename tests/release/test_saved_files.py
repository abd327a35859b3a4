"""Files saved by a release open whole.

Each folder beside this file was written by the release that it is named after. Never edit one.
Bags are checked in tests/runtime/test_storage.py, and the first encoder in tests/retrieval.
"""

from pathlib import Path

import numpy as np
import pytest

import milviz
from milviz.papers import fu2015, tax2011

FIRST = Path(__file__).parent / "8270ee6"
SECOND = Path(__file__).parent / "fc145ff"


@pytest.mark.parametrize(("name", "paper"), [("tax2011", tax2011), ("fu2015", fu2015)])
def test_saved_results_open(name, paper):
    cells = paper.read_results(FIRST / f"{name}-results.jsonl")
    assert [cell.seed for cell in cells.values()] == [0, 0]


def test_saved_pairs_open():
    bags = milviz.Bags(np.zeros((3, 1, 1)), ids=["é", "=b", "c,d"])
    pairs, similar = milviz.retrieval.read_pairs(FIRST / "pairs.csv", bags)
    assert (pairs.tolist(), similar.tolist()) == ([[0, 1], [1, 2]], [True, False])


def test_an_encoder_with_feature_names_still_encodes():
    # Prototypes at 0 and 4, which standardise to -1 and 1, and γ = 1.
    encoder = milviz.PrototypeEncoder.load(SECOND / "encoder.npz")
    assert encoder.feature_names_in_.tolist() == ["area"]
    features = encoder.transform(milviz.Bags([[[0.0]]], feature_names=["area"]))
    np.testing.assert_allclose(features[0], [1, np.exp(-4)] / np.hypot(1, np.exp(-4)))
