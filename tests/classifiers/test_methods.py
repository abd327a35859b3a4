"""Promises that every row of the table of methods keeps."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone

import milviz
from milviz import Bags, DataError
from milviz.bags import splits
from milviz.classifiers.methods import METHODS, find_method
from milviz.classifiers.model import BagModel
from milviz.classifiers.on_measure import votes

every_method = pytest.mark.parametrize("name", METHODS)


def two_clouds(n_bags, seed=0):
    """Sorted by class, as files are, and easy to tell apart."""
    random = np.random.default_rng(seed)
    labels = np.repeat([1, 0], n_bags // 2)
    return Bags([random.normal(2 * y, size=(random.integers(2, 5), 3)) for y in labels], labels)


def run(bags, methods, folds=2, seed=0):
    return milviz.compare(bags, methods, repeats=1, folds=folds, random_state=seed, n_jobs=1)


@pytest.fixture(scope="module")
def on_shuffled_labels():
    bags, random = two_clouds(80), np.random.default_rng(0)
    shuffled = [bags.replace(labels=random.permutation(bags.labels)) for _ in range(3)]
    return [run(each, list(METHODS)) for each in shuffled]


@every_method
def test_shuffled_labels_give_chance(name, on_shuffled_labels):
    # One shuffle's AUC has an SD of about 0.08 here, so this allows three SDs of the mean.
    assert np.mean([each[name].auc for each in on_shuffled_labels]) == pytest.approx(0.5, abs=0.14)


@pytest.fixture(scope="module")
def before_and_after_changing_a_bag():
    bags = two_clouds(24)
    changed = Bags([100 + 50 * np.vstack([bags[0], bags[0]]), *bags[1:]], bags.labels)
    return run(bags, list(METHODS)), run(changed, list(METHODS))


@every_method
def test_changing_a_test_bag_changes_nothing_fitted(name, before_and_after_changing_a_bag):
    before, after = (results[name] for results in before_and_after_changing_a_bag)
    own_fold = before.folds[0, 0]
    others = (before.folds[0] == own_fold) & (np.arange(24) != 0)
    assert after.scores[0, others] == pytest.approx(before.scores[0, others], rel=1e-7, abs=1e-9)
    assert after.chosen[own_fold] == before.chosen[own_fold]


def test_that_check_would_catch_scaling_on_all_bags():
    bags = two_clouds(24)
    changed = Bags([bags[0] * [100, 1, 1], *bags[1:]], bags.labels)
    before, after = (
        milviz.evaluate(each, "mean_min+svm", repeats=1, folds=2, standardize="once")
        for each in (bags, changed)
    )
    others = (before.folds[0] == before.folds[0, 0]) & (np.arange(24) != 0)
    assert after.scores[0, others] != pytest.approx(before.scores[0, others], rel=1e-3)


@every_method
def test_groups_never_straddle_a_split(name, monkeypatch):
    groups = np.arange(32) // 2
    bags, fitted = two_clouds(32).replace(groups=groups), []
    place_groups, hits, scores = (
        splits._place_groups,
        votes.leave_one_out_hits,
        BagModel.score_prepared,
    )

    def checked_outer(model, test, matrices):
        fitted.append(name)
        assert (np.unique(test.groups, return_counts=True)[1] == 2).all()
        return scores(model, test, matrices)

    def checked_folds(labels, given, *arguments):
        assert given is not None, "an inner split was made without the groups"

    def checked_placing(classes, codes, *arguments):
        folds = place_groups(classes, codes, *arguments)
        assert (np.bincount(codes) == 2).all() and (folds[::2] == folds[1::2]).all()
        return folds

    def checked_leave_one_out(distances, positive, units, floor):
        assert (np.bincount(units) == 2).all()
        return hits(distances, positive, units, floor)

    monkeypatch.setattr(BagModel, "score_prepared", checked_outer)
    monkeypatch.setattr(splits, "_check", checked_folds)
    monkeypatch.setattr(splits, "_place_groups", checked_placing)
    monkeypatch.setattr(votes, "leave_one_out_hits", checked_leave_one_out)
    run(bags, [name])
    assert fitted == [name, name]


@every_method
def test_it_clones_pickles_and_takes_any_labels(name):
    bags = two_clouds(16)
    labels = np.where(bags.labels, "active", "inactive")
    model = clone(METHODS[name].build()).fit(list(bags), labels)
    bags = two_clouds(40, seed=1)
    predicted = pickle.loads(pickle.dumps(model)).predict(list(bags))
    assert set(predicted) <= {"active", "inactive"}
    assert (predicted == model.predict(bags)).all()
    if METHODS[name].family != "baseline":
        assert np.mean((predicted == "active") == bags.labels) >= (
            0.55 if "mahalanobis" in name else 0.7
        )


def test_bag_size_finds_sizes_in_either_direction():
    bags = Bags([np.zeros((size, 1)) for size in (1, 2, 1, 2, 8, 9, 8, 9)], np.repeat([1, 0], 4))
    for positive in (0, 1):
        assert milviz.evaluate(bags, "bag_size", positive, folds=2).auc == 1


def test_any_five_operators_name_a_method():
    assert find_method("min,min,min,min,min+knn").title == METHODS["min_min+knn"].title
    assert find_method("min,max,sum,sum,max+svm").title.startswith("Custom")


@pytest.mark.parametrize(
    ("name", "message"),
    [("emd+knnx", "Did you mean emd"), ("far+knn", "no measure 'far'"), ("", "Choose from auto")],
)
def test_unknown_methods_list_the_choices(name, message):
    with pytest.raises(DataError, match=message):
        find_method(name)


def test_a_column_baseline_follows_the_columns_type():
    hospital = np.arange(90) % 15 + 2001
    bags = two_clouds(90).replace(labels=hospital % 2, metadata={"hospital": hospital})
    as_levels, as_line = (
        milviz.evaluate(
            bags.replace(types={"hospital": each}, groups=bags.ids), "column:hospital", repeats=1
        ).auc
        for each in ("category", "number")
    )
    assert as_levels > 0.99 and as_line < 0.7
