"""All classes at once, numeric labels, and folds made from a column."""

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import metrics
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline

import milviz
from milviz import Bags, DataError
from milviz.classifiers import METHODS, BagSummaries, NearestBags, SummaryLDA
from milviz.datasets import make_dose

THREE = milviz.make_three_class(9, spread=2.5, random_state=0)
THREE = THREE.replace(labels=np.array(["x", "y", "z"])[THREE.labels])
DOSE = make_dose(40, 8, random_state=0)
QUICK = {"repeats": 2, "folds": 3}
ONE_OF_EACH = [name for name in METHODS if "+" not in name or name.startswith("mean_min")]
REGRESSORS = [name for name in ONE_OF_EACH if METHODS[name].regressor]


def test_the_figures_for_all_classes_are_scikit_learns():
    result = milviz.evaluate(THREE, "hausdorff+parzen", task="multiclass", **QUICK)
    members = THREE.labels[:, None] == result.classes
    aucs = [
        metrics.roc_auc_score(members[folds == fold], scores[folds == fold])
        for scores, folds in zip(result.scores, result.folds, strict=True)
        for fold in range(3)
    ]
    called = result.classes[result.scores.mean(axis=0).argmax(axis=1)]
    assert 0.6 < result.auc == result.score == pytest.approx(np.mean(aucs))
    assert (result.confusion == metrics.confusion_matrix(THREE.labels, called)).all()
    assert result.balanced_accuracy == metrics.balanced_accuracy_score(THREE.labels, called) < 1
    assert {"predicted", "score x", "score z"} <= set(result.to_frame())
    assert milviz.evaluate(THREE, "lda_mean", **QUICK).task == "multiclass"
    assert milviz.evaluate(THREE, "lda_mean", "x", **QUICK).task == "binary"


def test_the_figures_of_a_regression_are_scikit_learns():
    result = milviz.evaluate(DOSE, "emd+knnd", **QUICK)
    assert result.task == "regression" and not hasattr(result, "auc")
    r2s = [metrics.r2_score(DOSE.labels, each) for each in result.scores]
    assert (result.r2, result.sd) == pytest.approx((np.mean(r2s), np.std(r2s, ddof=1)))
    ranks = [spearmanr(DOSE.labels, each).statistic for each in result.scores]
    assert result.spearman == pytest.approx(np.mean(ranks))


@pytest.mark.parametrize("name", REGRESSORS)
def test_a_regressor_learns_the_dose_in_any_unit_and_nothing_from_shuffled_labels(name):
    r2, tiny, shuffled = (
        milviz.evaluate(DOSE, name, labels=labels, repeats=1, folds=4).r2
        for labels in (DOSE.labels, DOSE.labels * 1e-12, np.random.default_rng(0).random(40))
    )
    assert -0.1 < r2 <= 0 if METHODS[name].family == "baseline" else r2 > 0.5
    assert tiny == pytest.approx(r2, abs=1e-3)
    assert shuffled < 0.15


def test_any_regressor_can_follow_the_summaries():
    model = make_pipeline(BagSummaries(), RandomForestRegressor(10))
    assert milviz.evaluate(DOSE, model, repeats=1, folds=3).r2 > 0.7


@pytest.mark.parametrize(
    ("task", "name"),
    [*(("multiclass", n) for n in ONE_OF_EACH), *(("regression", n) for n in REGRESSORS)],
)
def test_nothing_of_a_test_bag_reaches_a_fit(task, name):
    bags = THREE if task == "multiclass" else DOSE
    split = np.where(np.arange(len(bags)) % 3, "train", "test")
    labels = bags.labels.copy()
    labels[0] = labels[-1]
    changed = Bags([100 + 50 * np.vstack([bags[0], bags[0]]), *bags[1:]], labels)
    before, after = (
        milviz.evaluate(each.replace(metadata={"split": split}), name, task=task, hold_out="split")
        for each in (bags, changed)
    )
    assert after.scores[0, 3::3] == pytest.approx(before.scores[0, 3::3], rel=1e-7, abs=1e-9)
    assert after.chosen == before.chosen


def cohort(seed=0):
    """Site moves the features and goes with the label. The label itself moves nothing."""
    random, site = np.random.default_rng(seed), np.arange(90) % 3
    labels = (random.random(90) < np.array([0.1, 0.5, 0.9])[site]).astype(int)
    arrays = random.normal(3 * np.eye(3)[site, None], size=(90, 4, 3))
    return Bags(arrays, labels, metadata={"site": np.array(["A", "B", "C"])[site]})


def test_holding_out_each_site_takes_away_what_only_the_site_gave():
    bags = cohort()
    mixed = milviz.compare(bags, ["lda_mean", "column:site"], repeats=1, folds=5)
    held = milviz.evaluate(bags, "lda_mean", hold_out="site")
    assert min(each.auc for each in mixed.values()) > 0.75 and held.interval[0] < 0.5
    assert (np.array(held.held_out)[held.folds[0]] == bags.metadata["site"]).all()
    assert (held.to_frame()["held out"] == bags.metadata["site"]).all()


def test_a_split_column_is_used_as_it_stands():
    split = np.array(["Train", "Train", "val", "TEST", ""] * 18)
    bags = cohort().replace(metadata={"split": split})
    result = milviz.evaluate(bags, "lda_mean", hold_out="split")
    expected = milviz.fit(bags[split == "Train"], "lda_mean").decision_function(bags[result.tested])
    assert (result.tested == (split == "TEST")).all() and len(result.to_frame()) == 18
    assert result.scores[0, result.tested] == pytest.approx(expected)
    assert result.auc == pytest.approx(metrics.roc_auc_score(bags.labels[result.tested], expected))
    assert result.confusion.sum() == 18 and result.interval[0] < result.auc < result.interval[1]


def test_a_site_of_one_bag_is_named_and_changes_nothing():
    bags = cohort()
    sites = np.where(np.arange(90) == 0, "D", bags.metadata["site"])
    result = milviz.evaluate(bags.replace(metadata={"site": sites}), "lda_mean", hold_out="site")
    own = {
        site: metrics.roc_auc_score(bags.labels[sites == site], result.scores[0, sites == site])
        for site in "ABC"
    }
    assert result.held_out_scores == pytest.approx(own | {"D": np.nan}, nan_ok=True)
    assert result.auc == pytest.approx(np.mean(list(own.values())))
    assert "cannot be scored" in repr(result) and result.notes[0].endswith(": D.")


def test_values_of_one_class_each_are_held_out_together_so_that_one_model_scores_both_sides():
    bags = cohort()[:20].replace(metadata={"patient": np.arange(20)})
    result = milviz.evaluate(bags, "lda_mean", hold_out="patient")
    assert np.isfinite(result.fold_aucs).all() and result.auc == result.fold_aucs.mean()
    assert "held out together" in result.notes[0]


def test_a_test_bags_copy_is_not_trained_on_whatever_the_column_says():
    bags = Bags(np.random.default_rng(0).normal(size=(120, 3, 4)), np.arange(120) % 2)
    split = {"split": ["train"] * 120 + ["test"] * 60}
    twice = bags[np.arange(180) % 120].replace(ids=np.arange(180), metadata=split)
    assert milviz.evaluate(twice, NearestBags(k=1), hold_out="split").auc < 0.7


@pytest.mark.parametrize(
    ("bags", "options", "message"),
    [
        (cohort(), {"hold_out": "centre"}, "no metadata column 'centre'.*Choose from site"),
        (cohort().replace(groups=np.arange(90) // 2), {"hold_out": "site"}, "not be on new groups"),
        (
            cohort(),
            {"hold_out": "site", "labels": np.arange(90) % 3 == 0},
            "lack a bag of class True",
        ),
        (cohort().replace(metadata={"site": [""] * 90}), {"hold_out": "site"}, "needs two values"),
        (cohort().replace(metadata={"site": [None] * 90}), {"hold_out": "site"}, "needs two"),
        (cohort()[::3], {"hold_out": "site"}, "needs two values"),
        (DOSE.replace(metadata={"dose": DOSE.labels}), {"hold_out": "dose"}, "measured values"),
        (DOSE, {"method": "miles"}, "MILES needs classes.*Choose from auto"),
        (DOSE, {"method": SummaryLDA()}, "SummaryLDA needs classes"),
        (DOSE[:8], {}, "fewer bags than folds: 8 for 10"),
        (THREE, {"task": "regression"}, "needs finite numbers"),
        (THREE, {"task": "ranking"}, "task is 'ranking'"),
    ],
)
def test_what_cannot_be_done_is_named(bags, options, message):
    with pytest.raises(DataError, match=message):
        milviz.evaluate(bags, **options)


def test_folds_of_a_regression_keep_groups_whole_and_span_the_values():
    bags = DOSE.replace(groups=np.argsort(np.argsort(DOSE.labels)) // 2)
    result = milviz.evaluate(bags, "mean", repeats=2, folds=4)
    for folds in result.folds[:, np.argsort(bags.groups, kind="stable")]:
        assert (folds[::2] == folds[1::2]).all()
        assert (np.sort(folds[::2].reshape(5, 4)) == np.arange(4)).all()
    assert (result.to_frame()["group"][:40] == bags.groups).all()
