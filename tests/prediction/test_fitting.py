import pickle

import numpy as np
import pytest
from scipy.stats import rankdata, spearmanr
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score

import milviz
from benchmarks.simulation.cohorts import Cohort
from milviz import Bags, DataError
from milviz.bags.targets import TARGETS, Target
from milviz.classifiers import SummaryLDA
from milviz.datasets import make_dose

THREE = milviz.make_three_class(10, spread=2.5, random_state=0)
TWO = THREE[:20].replace(labels=np.repeat(["musk", "non-musk"], 10))


@pytest.mark.parametrize(
    ("bags", "method", "options"),
    [
        (TWO, "simple_mil", {}),
        (TWO, "emd+svm", {"metric": "manhattan"}),
        (THREE, "hausdorff+parzen", {"positive": 2}),
        (THREE, "emd+kernel_svm", {"task": "multiclass"}),
        (make_dose(30, 5, random_state=0), "emd+ridge", {}),
    ],
)
def test_it_is_the_model_that_a_fold_evaluated(bags, method, options):
    result = milviz.evaluate(bags, method, repeats=1, folds=2, **options)
    test = result.folds[0] == 0
    model = pickle.loads(pickle.dumps(milviz.fit(bags[~test], method, **options)))
    assert model.scores(bags[test]) == pytest.approx(result.scores[0, test])
    assert model.predict(bags[test]).tolist() == pytest.approx(result.predictions[test].tolist())
    if result.instance_scores is not None:
        expected = result.instance_scores[test[bags.bag_of_instance]]
        assert model.instance_scores(bags[test]) == pytest.approx(expected)


@pytest.mark.parametrize("bags", [TWO, THREE])
def test_it_follows_scikit_learns_conventions(bags):
    model = milviz.fit(bags, "hausdorff+svm")
    shares, scores = model.predict_proba(bags), model.decision_function(bags)
    best = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
    assert (model.classes_ == bags.classes).all() and shares.sum(axis=1) == pytest.approx(1)
    assert (model.classes_[best] == model.predict(bags)).all()
    assert (shares.argmax(axis=1) == best).all()
    by_hand = [
        (milviz.fit(bags[train], "hausdorff+svm").predict(bags[test]) == bags.labels[test]).mean()
        for train, test in StratifiedKFold(2).split(bags.ids, bags.labels)
    ]
    assert cross_val_score(clone(model), list(bags), bags.labels, cv=2).tolist() == by_hand


@pytest.mark.parametrize(("rare", "shift"), [(0.5, 1.0), (0.12, 1.0), (0.5, 0.0)])
def test_probabilities_come_true_on_new_bags(rare, shift):
    # One training set can be unlucky, so the promises and the outcomes of several are pooled.
    promised, came_true = [], []
    for random in map(np.random.default_rng, range(5)):
        labels = (random.random(900) < rare).astype(int)
        bags = Bags(random.normal(0.4 * shift * labels[:, None, None], size=(900, 3, 4)), labels)
        shares = milviz.fit(bags[:300], "mean_min+kernel_svm").predict_proba(bags[300:])[:, 1]
        thirds = np.argsort(shares).reshape(3, -1)
        promised.append(shares[thirds].mean(axis=1))
        came_true.append(labels[300:][thirds].mean(axis=1))
    assert np.mean(promised, axis=0) == pytest.approx(np.mean(came_true, axis=0), abs=0.05)


def test_features_are_matched_by_name():
    model = milviz.fit(TWO, "lda_mean")
    columns = np.column_stack([np.ones(TWO.n_instances), TWO.instances[:, ::-1]])
    other = TWO.replace(instances=columns, feature_names=["extra", *TWO.feature_names[::-1]])
    np.testing.assert_array_equal(model.scores(other), model.scores(TWO))
    with pytest.raises(DataError, match=f"lack features .*: {TWO.feature_names[1]}"):
        model.predict(TWO.replace(feature_names=[TWO.feature_names[0], "depth"]))
    with pytest.raises(DataError, match="SummaryLDA does not score instances"):
        model.instance_scores(TWO)


def test_headers_that_only_overlap_are_not_matched_by_position():
    bags = Cohort(20).draw(0, signal=1)
    shifted = bags.replace(feature_names=["f2", "f3", "f4", "f5", "f6", "note"])
    with pytest.raises(DataError, match=r"lack features .*: f1"):
        milviz.fit(bags, "lda_mean").predict(shifted)
    with pytest.raises(DataError, match="Feature 1 of these bags is f2"):
        SummaryLDA().fit(bags).predict(shifted)
    model = milviz.fit(shifted, "lda_mean")
    with pytest.raises(DataError, match=r"lack features .*: note"):
        model.predict(bags)
    assert (model.predict(list(bags)) == model.predict(shifted)).all()


@pytest.mark.parametrize("shares", [(0.9, 0.1), (0.7, 0.2, 0.1)])
def test_the_predicted_class_is_the_most_probable(shares):
    known, new = (Cohort(100, shares).draw(seed, signal=0.5) for seed in (0, 1))
    model = milviz.fit(known, "lda_mean")
    likeliest = model.classes_[model.predict_proba(new).argmax(axis=1)]
    prediction = milviz.predict(model, known, new)
    assert (model.predict(new) == likeliest).all() and (prediction.predictions == likeliest).all()
    assert (prediction.test.predictions == likeliest).all()
    assert (model.target_.predict(model.scores(new)) != likeliest).any()


@pytest.mark.parametrize(
    ("names", "positive"), [("case control", None), ("a b", "a"), ("a b", None)]
)
def test_cross_val_predict_keeps_the_positive_class(names, positive):
    bags = Cohort(20).draw(0, signal=1)
    bags = bags.replace(labels=np.where(bags.labels == "tumour", *names.split()))
    model = milviz.fit(bags, "simple_mil", positive)
    shares = cross_val_predict(model, bags, bags.labels, cv=2, method="predict_proba")
    for train, test in StratifiedKFold(2).split(bags.ids, bags.labels):
        by_hand = milviz.fit(bags[train], "simple_mil", positive).predict_proba(bags[test])
        assert shares[test] == pytest.approx(by_hand, abs=1e-3)


def test_probabilities_are_not_calibrated_on_a_patients_own_bags():
    bags = Cohort(30, bags_a_patient=(4, 6), individuality=3).draw(0)
    found, told, leaky = (
        milviz.fit(bags.replace(groups=groups), "mean_min+kernel_svm").calibration_.slope
        for groups in (None, bags.metadata["MRN"], bags.ids)
    )
    assert found == told < leaky / 1.5


@pytest.mark.parametrize("method", ["mean_min+svm", "lda_mean", "attention"])
def test_an_almost_constant_feature_does_not_drown_the_others(method):
    known, new = (Cohort(40).draw(seed, signal=2) for seed in (0, 1))
    known = known.replace(instances=known.instances * [1, 1, 1, 1, 1, 1e-9])
    model = milviz.fit(known, method)
    assert np.abs(model.prepare(new).instances).max() < 25
    assert milviz.predict(model, known, new).test.auc > 0.9


def test_a_new_kind_of_target_needs_only_its_own_class(monkeypatch):
    monkeypatch.setitem(TARGETS, "order", None)

    class Order(Target):
        task, title, score_name, chance = "order", "The order", "Spearman", 0.0

        @property
        def y(self):
            return rankdata(self.labels) / len(self.labels) - 0.5

        def score(self, scores, folds):
            return float(np.mean([spearmanr(each, self.labels).statistic for each in scores]))

    known, new = (make_dose(40, 8, random_state=seed) for seed in (0, 1))
    methods = ["auto", "emd+knnd", "emd+knn", "emd+ridge", "summary_ridge", "attention", "trees"]
    results = milviz.compare(known, methods, task="order", repeats=1, folds=2)
    assert min(each.score for each in results.values()) > 0.5
    prediction = milviz.predict(milviz.fit(known, "summary_ridge", task="order"), known, new)
    assert prediction.test.score > 0.5 and np.abs(prediction.predictions).max() < 1
    assert "Spearman" in prediction.summary()


def test_a_model_keeps_its_positive_class_as_a_method_and_on_booleans():
    bags = Cohort(20).draw(0, signal=1)
    bags = bags.replace(labels=np.where(bags.labels == "tumour", "case", "control"))
    model = milviz.fit(bags, "simple_mil")
    wrapped, plain = (milviz.evaluate(bags, m, repeats=1, folds=2) for m in (model, "simple_mil"))
    assert wrapped.auc == plain.auc
    assert wrapped.instance_scores == pytest.approx(plain.instance_scores)
    assert clone(model).fit(bags, bags.labels == "case").target_.positive is True
