import numpy as np
import pytest

import milviz
from benchmarks.simulation.cohorts import COHORTS
from milviz import DataError

QUICK = {"repeats": 1, "folds": 4}


@pytest.mark.parametrize("cohort", ["200 bags", "three classes", "a number"])
def test_three_models_share_their_folds_and_a_real_gain_is_shown(cohort):
    bags = COHORTS[cohort].draw(0, 2)
    added = milviz.added_value(bags, "summary_ridge", columns=["age"], **QUICK)
    assert (added.columns.folds == added.both.folds).all()
    assert added.bags.score == milviz.evaluate(bags, "summary_ridge", **QUICK).score
    assert 0 < added.interval[0] < added.gain == added.both.score - added.columns.score
    assert added.sentence.startswith("The bags add to age:") and len(added.to_frame()) == 4


def test_a_method_that_memorises_its_training_bags_does_not_drown_the_column():
    bags = COHORTS["200 bags"].draw(0)
    marker = 2.0 * (bags.labels == "tumour") + np.random.default_rng(0).normal(size=200)
    nearest = milviz.classifiers.NearestBags(k=1)
    added = milviz.added_value(
        bags.replace(metadata={"marker": marker}), nearest, "marker", **QUICK
    )
    assert added.columns.auc > 0.85 and abs(added.gain) < 0.02


def test_no_test_bags_label_or_column_reaches_a_fit():
    bags = COHORTS["40 bags"].draw(0, 1)
    first, split = np.arange(40) == 0, np.where(np.arange(40) % 4, "train", "test")
    ages, other = (
        bags.metadata["age"],
        next(each for each in bags.classes if each != bags.labels[0]),
    )
    before, after = (
        milviz.added_value(
            bags.replace(labels=labels, metadata={"age": age, "split": split}),
            "lda_mean",
            ["age"],
            hold_out="split",
        )
        for labels, age in (
            (bags.labels, ages),
            (np.where(first, other, bags.labels), ages + 900 * first),
        )
    )
    assert after.both.scores[0, 4::4] == pytest.approx(before.both.scores[0, 4::4])


@pytest.mark.parametrize(
    ("columns", "message"), [([], "There are: age"), (["Age"], "no metadata column 'Age'")]
)
def test_columns_must_be_named(columns, message):
    with pytest.raises(DataError, match=message):
        milviz.added_value(COHORTS["40 bags"].draw(0), "lda_mean", columns)
