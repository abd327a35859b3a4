"""`rare` finds one telling instance in a hundred, and learns nothing from a test bag's label."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

import milviz
from milviz import Bags, DataError
from milviz.bags.targets import Binary
from milviz.classifiers import AutoClassifier, RareClassifier, candidates
from milviz.classifiers.concept import detector, neighbourhood, rare
from milviz.classifiers.matrices import Matrices
from milviz.metrics import area_under_roc


def needles(seed, names=(0, 1), n_bags=36, size=100, individuality=0.0):
    """Bags mix four kinds. Those of each class but the first have one instance of its own kind."""
    random, classes = np.random.default_rng(seed), np.arange(n_bags) % len(names)
    kinds = np.array([random.choice(4, size, p=random.dirichlet([3] * 4)) for _ in classes])
    kinds[classes > 0, 0] = 3 + classes[classes > 0]
    arrays = 2 * np.random.default_rng(0).normal(size=(6, 12))[kinds]
    arrays += random.normal(size=arrays.shape)
    arrays += individuality * random.normal(size=(n_bags, 1, 12))
    return Bags(arrays, np.array(names)[classes], instance_labels=(kinds > 3).ravel().astype(int))


@pytest.mark.parametrize("individuality", [0, 0.5])
def test_it_finds_the_one_witness_of_new_bags(individuality):
    train, test = (needles(seed, individuality=individuality) for seed in (1, 2))
    model = RareClassifier().fit(train)
    assert area_under_roc(model.decision_function(test), test.labels == 1) > 0.95
    assert model.score(test, test.labels) > 0.8
    scores = model.instance_scores(test).reshape(len(test), -1)
    assert (scores[1::2].argmax(axis=1) == 0).all()
    assert np.array_equal(scores.max(axis=1), model.decision_function(test))


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_either_of_two_arbitrary_names_may_have_the_witnesses(names):
    model, test = RareClassifier().fit(needles(1, list(names))), needles(2, list(names))
    assert model.score(test, test.labels) > 0.9
    towards = model.instance_scores(test) * (1 if model.positive_ == names[1] else -1)
    assert area_under_roc(towards, test.instance_labels == 1) > 0.99


def test_of_three_classes_one_may_have_no_witnesses():
    train, test = (needles(seed, ["normal", "tumour", "cyst"]) for seed in (1, 2))
    model = RareClassifier().fit(train)
    assert model.score(test, test.labels) > 0.9
    scores = model.instance_scores(test).reshape(len(test), -1, 3)
    for column, name in enumerate(model.classes_):
        if name != "normal":
            assert (scores[test.labels == name, :, column].argmax(axis=1) == 0).all()


def test_witnesses_may_be_exact_copies_among_other_copies():
    words = np.random.default_rng(0).integers(5, size=(80, 20))
    words[1::2, 3] = 5
    bags = Bags(np.eye(6)[words], np.arange(80) % 2)
    assert RareClassifier().fit(bags).score(bags, bags.labels) == 1


def test_witnesses_may_be_a_tight_clump_amid_the_common_instances():
    arrays = np.random.default_rng(0).normal(size=(40, 200, 10))
    arrays[1::2, :3] = 1 + 0.05 * arrays[1::2, :3]
    model = RareClassifier().fit(arrays, np.arange(40) % 2)
    assert (model.instance_scores(arrays[1::2]).reshape(20, -1).argmax(axis=1) < 3).all()


def test_a_number_is_refused():
    with pytest.raises(DataError, match="Rare instances needs classes"):
        milviz.evaluate(milviz.datasets.make_dose(random_state=0), "rare")


def test_inner_folds_share_the_neighbours_but_no_test_label():
    bags, splits = needles(1), [(np.arange(24), np.arange(24, 36))]
    swapped = np.r_[bags.labels[:24], 1 - bags.labels[24:]]
    models = (RareClassifier().fit_target(bags, Binary.of(y)) for y in (bags.labels, swapped))
    right, wrong = (each.held_out(bags, splits, Matrices())[24:] for each in models)
    assert np.array_equal(right, wrong)
    assert area_under_roc(right, bags.labels[24:] == 1) == 1


def test_every_patient_of_a_large_class_lends_a_bag():
    owners = np.r_[np.zeros(5000, int), 1, 2]
    lent = rare._in_turn(np.ones(len(owners), bool), owners)[:100]
    assert len(set(lent)) == 100 and set(owners[lent]) == {0, 1, 2}


def test_an_exact_search_gives_the_evidence_of_all_pairs(monkeypatch):
    monkeypatch.setattr(neighbourhood, "_SLACK", 0)
    bags, owners = needles(1, n_bags=12, size=20), np.arange(12) // 3
    positive, owner = bags.labels == 1, owners[bags.bag_of_instance]
    found = neighbourhood.Neighbourhood(np.fromiter(bags, object), owners, positive)
    squares = cdist(bags.instances, bags.instances, "sqeuclidean")
    squares[owner[:, None] == owner] = np.inf
    rows, nearest = squares.argsort()[:, :32], np.sort(squares)[:, :32]
    is_positive = positive[bags.bag_of_instance]
    votes = nearest[:, -1:] - nearest
    for asking in (is_positive & (owner == each) for each in set(owners)):
        sums = votes[asking].sum(axis=1, keepdims=True)
        votes[asking] *= np.maximum(1, np.median(sums) / sums)
    votes *= np.where(is_positive[rows], 1, -1) / is_positive.sum()
    own = is_positive * votes.sum(axis=1)
    expected = own + 2 * own[rows[:, :8]].mean(axis=1)
    evidence = np.concatenate(found.evidence(positive, ~positive))
    assert evidence[is_positive] == pytest.approx(expected[is_positive], abs=1e-4)


def test_halved_points_still_give_nearly_all_true_neighbours(monkeypatch):
    monkeypatch.setattr(neighbourhood, "_SLACK", 0)
    monkeypatch.setattr(neighbourhood, "_LARGEST_TREE", 500)
    queries, points = np.split(np.random.default_rng(0).normal(size=(2100, 2)), [100])
    distances, rows = neighbourhood._nearest(queries, points, 4)
    exact = cdist(queries, points)
    assert distances == pytest.approx(np.take_along_axis(exact, rows, axis=1))
    assert 0.8 < np.mean(rows == exact.argsort()[:, :4]) < 1


def test_scores_without_a_patient_are_those_of_a_fit_without_them():
    points, owners = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) // 6
    y, chosen = points[:, 0] > 0, np.arange(0, 24, 2)
    kernel = np.exp(-cdist(points, points[chosen], "sqeuclidean"))
    weights, scores = detector.ridge_without_own(kernel, chosen, y, owners)
    plain = KernelRidge(alpha=detector._RIDGE, kernel="rbf", gamma=1)
    assert weights == pytest.approx(plain.fit(points[chosen], y[chosen]).dual_coef_)
    for owner in range(5):
        others = chosen[owners[chosen] != owner]
        expected = plain.fit(points[others], y[others]).predict(points[owners == owner])
        assert scores[owners == owner] == pytest.approx(expected)


def test_auto_leans_on_it_and_shows_its_witnesses(monkeypatch):
    monkeypatch.setattr(candidates, "_MOST_BAGS", 0)  # The matrices would take most of the time.
    model, test = AutoClassifier().fit(needles(1)), needles(2)
    assert model.chosen_["rare"] > 0.3
    assert (model.instance_scores(test).reshape(len(test), -1)[1::2].argmax(axis=1) == 0).all()
