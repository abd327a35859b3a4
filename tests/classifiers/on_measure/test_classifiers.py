"""The five classifiers on a measure, and auto, against slow and obvious versions."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit, logsumexp
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import milviz
from milviz import Bags, DataError, Reduction, pairwise
from milviz.classifiers import (
    AutoClassifier,
    BagScaler,
    KernelSVM,
    NearestBags,
    SpaceNeighbours,
    SpaceParzen,
    SpaceSVM,
)
from milviz.classifiers.on_measure.representations import squared_distances

ALL = [NearestBags, SpaceNeighbours, SpaceParzen, SpaceSVM, KernelSVM]
ASYMMETRIC = Reduction("min", "max", "mean", "max", "mean")


def shifted(n_bags, seed, shift=0.8):
    random = np.random.default_rng(seed)
    labels = np.arange(n_bags) % 2
    return Bags([random.normal(shift * y, size=(random.integers(1, 6), 3)) for y in labels], labels)


TRAIN, TEST = shifted(40, 0), shifted(12, 1)
POSITIVE = TRAIN.labels == 1


def in_space(measure, columns=slice(None)):
    return (pairwise(bags, TRAIN, measure)[:, columns] for bags in (TRAIN, TEST))


@pytest.mark.parametrize("measure", ["emd", "mean_mean", ASYMMETRIC])
def test_knnd_scores_the_share_of_votes(measure):
    nearest = pairwise(TEST, TRAIN, measure, metric="manhattan").argsort(axis=1)[:, :5]
    model = NearestBags(measure, metric="manhattan", k=5).fit(TRAIN)
    assert model.decision_function(TEST) == pytest.approx(POSITIVE[nearest].mean(axis=1) - 0.5)


@pytest.mark.parametrize("n_representatives", [None, 7])
def test_one_neighbour_in_space_scores_by_distance(n_representatives):
    model = SpaceNeighbours(ASYMMETRIC, k=1, n_representatives=n_representatives, random_state=0)
    model.fit(TRAIN)
    assert len(model.representatives_) == (n_representatives or len(TRAIN))
    train, test = in_space(ASYMMETRIC, model.representatives_)
    near, far = (cdist(test, train[side], "sqeuclidean").min(1) for side in (POSITIVE, ~POSITIVE))
    assert model.decision_function(TEST) == pytest.approx(far / (near + far) - 0.5)


@pytest.mark.parametrize("group_size", [1, 4])
def test_parzen_takes_the_best_leave_one_out_width(group_size):
    groups = np.arange(len(TRAIN)) // group_size
    model = SpaceParzen().fit(TRAIN.replace(groups=groups))
    train, test = in_space("mean_min")
    within = cdist(train, train, "sqeuclidean")
    unit = np.median(np.sort(within, axis=1)[:, 1])

    def odds(squared, width):
        logs = -squared / (2 * width**2 * unit)
        return logsumexp(logs[:, POSITIVE], axis=1) - logsumexp(logs[:, ~POSITIVE], axis=1)

    def posterior(width):
        hidden = np.where(groups[:, None] == groups, np.inf, within)
        return expit(np.where(POSITIVE, 1, -1) * odds(hidden, width)).mean()

    assert posterior(model.width_) > max(map(posterior, np.geomspace(0.04, 20, 60))) - 2e-3
    expected = odds(cdist(test, train, "sqeuclidean"), model.width_)
    assert model.decision_function(TEST) == pytest.approx(expected, rel=1e-6)


def test_parzen_ranks_bags_that_are_far_from_all_training_bags():
    far = [bag + 1e4 for bag in TEST]
    scores = SpaceParzen().fit(TRAIN).decision_function(far)
    assert np.isfinite(scores).all() and len(set(scores)) == len(far)


def test_svm_in_space_is_a_linear_svm():
    train, test = in_space("hausdorff")
    centre, scale = train.mean(axis=0), np.sqrt(train.var(axis=0).sum())
    reference = SVC(kernel="linear", C=2, class_weight="balanced")
    reference.fit((train - centre) / scale, POSITIVE)
    expected = reference.decision_function((test - centre) / scale)
    scores = SpaceSVM("hausdorff", C=2).fit(TRAIN).decision_function(TEST)
    assert scores == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("measure", ["assignment", ASYMMETRIC])
def test_kernel_svm_uses_the_nearest_definite_kernel(measure):
    train, test = (
        (pairwise(b, TRAIN, measure) + pairwise(TRAIN, b, measure).T) / 2 for b in (TRAIN, TEST)
    )
    rate = 2 / np.median(train[np.triu_indices(len(TRAIN), 1)])
    values, vectors = np.linalg.eigh(np.exp(-rate * train))
    assert values.min() < -0.01
    keep = vectors[:, values > 0] @ vectors[:, values > 0].T
    reference = SVC(kernel="precomputed", C=10, class_weight="balanced")
    reference.fit(np.exp(-rate * train) @ keep, POSITIVE)
    expected = reference.decision_function(np.exp(-rate * test) @ keep)
    assert KernelSVM(measure).fit(TRAIN).decision_function(TEST) == pytest.approx(
        expected, abs=0.01
    )


def test_distances_in_space_survive_an_offset_and_a_huge_row():
    rows = np.random.default_rng(0).random((30, 8)) + 1e6
    rows[3], rows[7] = rows[4], 1e15
    found, expected = squared_distances(rows, rows), cdist(rows, rows, "sqeuclidean")
    assert found[3, 4] == 0
    assert found / found.max() == pytest.approx(expected / expected.max(), rel=1e-8, abs=0)


@pytest.mark.parametrize("build", [*ALL, AutoClassifier])
def test_identical_bags_sorted_by_class_give_exactly_chance(build):
    same = Bags([np.array([[0.1, 0.7], [0.3, 0.2]])] * 20, np.repeat([1, 0], 10))
    result = milviz.evaluate(same, build(), repeats=1, folds=5)
    assert result.auc == 0.5


@pytest.mark.parametrize("build", [NearestBags, SpaceNeighbours, SpaceParzen])
def test_the_order_of_training_bags_does_not_matter_among_duplicates(build):
    random = np.random.default_rng(0)
    words = random.normal(size=(6, 4))
    bags = Bags([words[random.integers(0, 6, 2)] for _ in range(50)], np.repeat([1, 0], 25))
    first = build("min_min").fit(bags).decision_function(bags)
    second = build("min_min").fit(bags[random.permutation(50)]).decision_function(bags)
    assert first == pytest.approx(second, abs=1e-8)


@pytest.mark.parametrize("build", [*ALL, AutoClassifier])
def test_they_train_on_two_bags_or_on_one_group(build):
    two = [np.zeros((2, 2)), np.ones((1, 2))]
    assert build().fit(two, ["no", "yes"]).predict(two).tolist() == ["no", "yes"]
    model = build().fit(TRAIN.replace(groups=np.zeros(len(TRAIN))))
    assert np.isfinite(model.decision_function(TEST)).all()


@pytest.mark.parametrize("build", ALL)
def test_they_work_in_a_pipeline_and_a_grid_search_with_any_labels(build):
    bags = milviz.make_three_class(8, spread=0.3, random_state=0)
    labels = np.array(["x", "y", "z"])[bags.labels]
    pipeline = make_pipeline(BagScaler(), build())
    name = f"{build.__name__.lower()}__measure"
    search = GridSearchCV(pipeline, {name: ["min_min", "hausdorff"]}, cv=2, error_score="raise")
    search.fit(list(bags), labels)
    assert search.best_params_ == {name: "hausdorff"}
    assert search.score(list(bags), labels) == 1


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SpaceParzen(width=0), "width is 0"),
        (SpaceSVM(C=-1), "C is -1"),
        (KernelSVM(gamma=0), "gamma is 0"),
        (SpaceNeighbours(n_representatives=0), "n_representatives is 0"),
        (NearestBags("nearest"), "no measure 'nearest'"),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises(DataError, match=message):
        model.fit(TRAIN)


def test_auto_drops_a_measure_that_cannot_see_the_classes():
    # Every bag holds the origin, so the overall minimum is zero throughout.
    bags = Bags([np.vstack([bag, np.zeros(3)]) for bag in shifted(40, 0, shift=2)], TRAIN.labels)
    model = AutoClassifier().fit(bags)
    assert model.chosen_["min_min+svm"] == 0
    assert sum(model.chosen_.values()) == pytest.approx(1)
    assert max(model.chosen_, key=model.chosen_.get) == max(
        model.inner_auc_, key=model.inner_auc_.get
    )


def test_auto_is_not_thrown_by_a_value_far_outside_the_training_range():
    def with_feature(bags, value):
        return bags.replace(instances=np.c_[bags.instances, np.full(bags.n_instances, value)])

    model = AutoClassifier().fit(with_feature(TRAIN, 0))
    usual, wild = (model.decision_function(with_feature(TEST, value)) for value in (0, 1e6))
    assert wild == pytest.approx(usual)
