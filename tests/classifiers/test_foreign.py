"""A user's scikit-learn estimator keeps its own decisions, and its inner folds keep groups."""

import numpy as np
import pytest
from sklearn import model_selection as selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import milviz
from benchmarks.simulation.cohorts import Cohort
from milviz import Bags, DataError
from milviz.classifiers import BagScaler, BagSummaries, NearestBags, SummaryLDA

TWO = Cohort(40).draw(0, signal=1)
THREE = Cohort(45, shares=(0.4, 0.3, 0.3)).draw(0, signal=2)


class Wary(SummaryLDA):
    def predict(self, bags):
        return self.classes_[(self.decision_function(bags) > 6).astype(int)]


def on_means(*steps):
    return make_pipeline(BagSummaries(["mean"]), *steps)


def fixed(**settings):
    return on_means(selection.FixedThresholdClassifier(LogisticRegression(), **settings))


@pytest.mark.parametrize(
    ("bags", "estimator"),
    [
        (TWO, fixed(threshold=0.1)),
        (TWO, fixed(threshold=0.1, pos_label="normal")),
        (TWO, fixed(threshold=-2, response_method="decision_function")),
        (TWO, on_means(selection.TunedThresholdClassifierCV(SVC(), scoring="accuracy", cv=2))),
        (TWO, on_means(SVC(class_weight={"normal": 5, "tumour": 1}))),
        (TWO, Wary()),
        (THREE, on_means(SVC(decision_function_shape="ovo"))),
        (
            THREE,
            on_means(selection.GridSearchCV(SVC(), {"decision_function_shape": ["ovo"]}, cv=2)),
        ),
    ],
)
def test_its_own_predictions_stand(bags, estimator):
    result = milviz.evaluate(bags, estimator, repeats=1, folds=2, standardize=False)
    test = result.folds[0] == 0
    model = milviz.fit(bags[~test], estimator, standardize=False)
    own = estimator.fit(bags[~test], bags.labels[~test]).predict(bags[test]).tolist()
    assert result.predictions[test].tolist() == own == model.predict(bags[test]).tolist()
    assert milviz.predict(model, bags[~test], bags[test]).predictions.tolist() == own
    assert result.confusion.sum(axis=0).tolist() == [
        (result.predictions == each).sum() for each in result.classes
    ]
    assert result.auc > (0.6 if bags is TWO else 0.9)


def test_a_threshold_moves_the_scores_and_not_their_order():
    low, usual = (milviz.evaluate(TWO, fixed(threshold=t), repeats=2, folds=2) for t in (0.1, 0.5))
    assert low.scores == pytest.approx(usual.scores + 0.4)


def test_its_own_probabilities_stand_whichever_class_is_positive():
    estimator = on_means(LogisticRegression())
    model = milviz.fit(TWO, estimator, "normal", standardize=False)
    expected = estimator.fit(TWO, TWO.labels).predict_proba(TWO)
    assert model.predict_proba(TWO) == pytest.approx(expected, abs=1e-3)


def test_a_regressor_is_not_taken_for_a_classifier():
    with pytest.raises(DataError, match="Pipeline predicts a number"):
        milviz.evaluate(TWO, on_means(Ridge()))


PATIENTS = np.repeat(np.arange(24), 3)[np.random.default_rng(0).permutation(72)]
LOOKS = np.random.default_rng(1).normal(size=(72, 2, 4)) / 100 + PATIENTS[:, None, None]
TRIPLETS = Bags(LOOKS, PATIENTS % 2, metadata={"MRN": 7000 + PATIENTS})


class Strict(KNeighborsClassifier):
    """Fails unless it is given all three bags of each patient."""

    def fit(self, X, y):
        assert set(np.unique(X[:, 0].round(), return_counts=True)[1]) == {3}
        return super().fit(X, y)


def search(estimator, cv, **grid):
    return selection.GridSearchCV(estimator, grid, cv=cv, error_score="raise")


@pytest.mark.parametrize(
    "estimator",
    [
        search(on_means(Strict()), None, strict__p=[1, 2]),
        on_means(search(Strict(), selection.StratifiedKFold(3, shuffle=True), p=[1, 2])),
        on_means(search(Strict(), selection.ShuffleSplit(2), p=[1])),
        on_means(search(Strict(), selection.GroupKFold(2), p=[1])),
        on_means(CalibratedClassifierCV(Strict(), cv=2)),
        on_means(selection.TunedThresholdClassifierCV(Strict(), cv=0.3)),
        search(
            on_means(CalibratedClassifierCV(Strict(), cv=2)), 2, calibratedclassifiercv__n_jobs=[1]
        ),
    ],
)
def test_inner_folds_keep_patients_whole(estimator):
    milviz.evaluate(TRIPLETS, estimator, repeats=1, folds=2, standardize=False)
    assert "MRN" in milviz.fit(TRIPLETS, estimator, standardize=False).notes_[0]


def test_innermost_folds_that_cannot_be_told_the_groups_are_named():
    stack = StackingClassifier([("tuned", search(SVC(), 2, C=[1]))], cv=2)
    with pytest.warns(UserWarning, match="innermost folds"):
        milviz.fit(TRIPLETS, on_means(stack))


def test_milvizs_own_methods_are_told_the_groups_inside_a_search():
    # A patient's nearest others have the other label, so any k that works shows a leak.
    estimator = search(make_pipeline(BagScaler(), NearestBags()), 3, nearestbags__measure=["emd"])
    found = milviz.fit(TRIPLETS, estimator).estimator_
    assert found.best_score_ < 0.7 and found.best_estimator_[-1].k_ > 3
