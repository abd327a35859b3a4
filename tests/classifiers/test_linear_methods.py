"""The LDA family and bag of words, and the pooling that they rest on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score

from milviz.bags.pooling import bag_argmax, best_threshold
from milviz.classifiers.concept.simple_mil import SimpleMIL
from milviz.classifiers.solvers.discriminant import fit_discriminant
from milviz.classifiers.summary.bag_of_words import BagOfWords
from milviz.classifiers.summary.lda import SummaryLDA
from milviz.datasets import make_three_class
from tests.classifiers.planted import planted_concept

BAGS = planted_concept(0, 40)


def reference_lda(points, labels):
    """scikit-learn's, with equal priors after the covariance has been pooled by class size."""
    model = LinearDiscriminantAnalysis(solver="lsqr").fit(points, labels)
    model.intercept_ -= np.log(model.priors_[1] / model.priors_[0])
    unbiased = (len(points) - 2) / len(points)
    return lambda new: unbiased * model.decision_function(new)


@pytest.mark.parametrize(
    ("summary", "summarise"),
    [("mean", lambda bag: bag.mean(0)), ("extremes", lambda bag: [*bag.min(0), *bag.max(0)])],
)
def test_summary_lda_matches_scikit_learn_without_shrinkage(summary, summarise):
    points = np.array([summarise(bag) for bag in BAGS])
    scores = SummaryLDA(summary, shrinkage=1e-12).fit(BAGS).decision_function(BAGS)
    np.testing.assert_allclose(scores, reference_lda(points, BAGS.labels)(points), atol=1e-7)


@pytest.mark.parametrize(
    ("combine", "rule"),
    [
        ("max", np.max),
        ("vote", lambda odds: np.mean(odds > 0)),
        ("mean", lambda odds: np.mean(1 / (1 + np.exp(-odds)))),
    ],
)
def test_simple_mil_combines_the_instances_verdicts(combine, rule):
    log_odds = reference_lda(BAGS.instances, BAGS.labels[BAGS.bag_of_instance])
    model = SimpleMIL(combine, shrinkage=1e-12).fit(BAGS)
    expected = [rule(log_odds(bag)) - model.threshold_ for bag in BAGS]
    np.testing.assert_allclose(model.decision_function(BAGS), expected, atol=1e-7)


@pytest.mark.parametrize("combine", ["max", "vote", "mean"])
def test_simple_mil_on_several_classes_is_one_lda(combine):
    bags = make_three_class(10, spread=3, random_state=0)
    inherited = bags.labels[bags.bag_of_instance]
    lda = LinearDiscriminantAnalysis(solver="lsqr").fit(bags.instances, inherited)
    unbiased = 1 - 3 / bags.n_instances

    def combined(bag):
        logs = unbiased * (lda.decision_function(bag) - np.log(lda.priors_))
        return {
            "max": (logs - logs.mean(axis=1, keepdims=True)).max(axis=0),
            "vote": np.bincount(logs.argmax(axis=1), minlength=3) / len(bag),
            "mean": softmax(logs, axis=1).mean(axis=0),
        }[combine]

    model = SimpleMIL(combine, shrinkage=1e-12).fit(bags)
    expected = [combined(bag) - model.threshold_ for bag in bags]
    np.testing.assert_allclose(model.decision_function(bags), expected, atol=1e-7)


def test_bag_of_words_finds_its_words_once_and_scores_each_class_against_the_rest():
    bags = make_three_class(10, random_state=0)
    model = BagOfWords(6).fit(bags)
    alone = [BagOfWords(6).fit(bags, bags.labels == label) for label in bags.classes]
    assert model.words_.shape == (6, 2)
    for scores in (BagOfWords.decision_function, BagOfWords.instance_scores):
        expected = np.column_stack([scores(each, bags) for each in alone])
        np.testing.assert_allclose(scores(model, bags), expected)


def test_shrinkage_goes_to_the_diagonal_and_to_a_sphere():
    negatives = np.array([[-1.0, -3], [1, 3]])
    points = np.vstack([negatives, negatives + np.array([1, 0])])
    weights, _ = fit_discriminant(points, np.array([np.arange(4) > 1, np.arange(4) < 2]), 0.1)
    # The pooled covariance is [[2, 6], [6, 18]], and its mean variance 10.
    np.testing.assert_allclose(np.array([[2.8, 4.8], [4.8, 17.2]]) @ weights, [1, 0], atol=1e-12)


def test_a_bag_of_words_adds_up_the_weights_of_its_nearest_words():
    model = BagOfWords(6).fit(BAGS)
    weights = [model.coef_[cdist(bag, model.words_).argmin(axis=1)] for bag in BAGS]
    np.testing.assert_array_equal(model.instance_scores(BAGS), np.concatenate(weights))
    expected = [each.sum() + model.intercept_ for each in weights]
    np.testing.assert_allclose(model.decision_function(BAGS), expected)


@given(st.lists(st.tuples(st.integers(1, 5), st.booleans()), max_size=12))
def test_no_cut_beats_the_best_threshold(pairs):
    scores, positive = map(np.array, zip((0, False), (3, True), *pairs, strict=True))
    cuts = [best_threshold(scores.astype(float), positive), *np.unique(scores)[:-1]]
    found, *others = (balanced_accuracy_score(positive, scores > cut) for cut in cuts)
    assert found == pytest.approx(max(others))


def test_bag_argmax_takes_the_first_of_equals():
    assert bag_argmax(np.array([1.0, 3, 3, 0, 2, 2]), np.array([0, 3, 4, 6])).tolist() == [1, 3, 4]
