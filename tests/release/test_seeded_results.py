"""A seed gives what it gave in 0.1.0. A change on purpose gets a row in CHANGELOG.md."""

import pytest

import milviz

AUCS = {
    "emd+knnd": 0.95395062,
    "emd+knn": 0.92469136,
    "emd+parzen": 0.90814815,
    "emd+svm": 0.94518519,
    "emd+kernel_svm": 0.96691358,
    "mahalanobis+knnd": 0.58395062,
    "min,max,mean,mean,mean+kernel_svm": 0.93259259,
    "citation_knn": 0.91333333,
    "simple_mil": 0.80888889,
    "lda_mean": 0.87333333,
    "lda_extremes": 0.89382716,
    "milboost": 0.84444444,
    "apr_0.999": 0.9337037,
    "bag_size": 0.49061728,
}
MEAN_AVERAGE_PRECISIONS = {"min_dist": 0.61055547, "mean_sim": 0.61247011, "random": 0.56733415}
FINGERPRINTS = {
    "musk1": "18fdc8317782f9486c8cfbaff08aac180310727f7b78b1ce04d5a8239ad8be67",
    "elephant": "0e640b5da358047f789a46a86d114b2d4b8033b3011b8707e9777293f0bc1c16",
}


def test_classifiers_score_the_same():
    # One of these folds tests stray values, which 0.1.0 did not bound.
    options = {"repeats": 1, "folds": 5, "random_state": 3, "standardize": "unbounded"}
    results = milviz.compare(milviz.load("musk1"), list(AUCS), **options)
    assert {name: each.auc for name, each in results.items()} == pytest.approx(AUCS)


@pytest.mark.parametrize(("method", "then"), MEAN_AVERAGE_PRECISIONS.items())
def test_retrieval_scores_the_same(method, then):
    result = milviz.evaluate_retrieval(milviz.load("musk1"), method, 8, 1, 3)
    assert result.mean_average_precision == pytest.approx(then)


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_bundled_sets_keep_their_fingerprints(name):
    assert milviz.load(name).fingerprint == FINGERPRINTS[name]
