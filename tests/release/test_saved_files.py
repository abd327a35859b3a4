"""Files saved by a release open whole.

Each folder beside this file is of the release or format version in its name. Never edit one.
Bags are checked in tests/runtime/test_storage.py, and the first encoder in tests/retrieval.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz.papers import fu2015, tax2011

FIRST = Path(__file__).parent / "8270ee6"
ANALYSIS = Path(__file__).parent / "analysis-1" / "study.milviz"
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


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_analysis_of_version_1_opens_whole():
    analysis = milviz.Analysis.load(ANALYSIS)
    bags, settings = analysis.bags, {"repeats": 2, "folds": 3, "random_state": 7, "within": "site"}
    assert analysis == milviz.Analysis(bags, "summary_ridge", columns=["age"], **settings)
    assert (bags.ids[0], bags.labels[0], bags.events.sum(), len(bags)) == ("é1", 2.5, 16, 23)
    assert bags.selections[0]["where"] == {"age": {"from": "41", "to": None}}
    assert analysis.evaluate().score > 0.6
    # Its schema says that a 1 is censored, which these rows alone could not tell.
    rows = {"slide": ["a", "b"], "os_months": [3, 9], "status": 1, "site": "north", "f1": [0, -3]}
    new = analysis.predict(pd.DataFrame(rows).assign(f2=0.5)).to_frame()
    assert new["event"].tolist() == [False, False]
    assert new["risk"][0] > new["risk"][1]
