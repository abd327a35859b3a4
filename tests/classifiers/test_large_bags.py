"""The methods for large bags find the few instances that decide, and copy no data."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import Lasso

import milviz
from milviz import Bags
from milviz.bags import rows
from milviz.bags.pooling import bag_mean
from milviz.classifiers import (
    METHODS,
    AttentionClassifier,
    AutoClassifier,
    KindsClassifier,
    TreesClassifier,
    candidates,
)
from milviz.classifiers.candidates import classifiers_for, distances_for
from milviz.classifiers.concept import attention
from milviz.metrics import area_under_roc
from tests.classifiers.planted import planted_concept


def rare_witnesses(n_bags=40, size=400, n_features=192):
    """Bags mix five kinds in their own shares. In every other bag, 3% are of a sixth."""
    random = np.random.default_rng(0)
    kinds = np.array([random.choice(5, size, p=random.dirichlet([3] * 5)) for _ in range(n_bags)])
    kinds[1::2, : size * 3 // 100] = 5
    arrays = random.normal(size=(6, n_features))[kinds]
    arrays += random.standard_normal(arrays.shape, np.float32)
    marks = (kinds == 5).ravel().astype(int)
    return Bags(arrays, np.arange(n_bags) % 2, instance_labels=marks, dtype=np.float32)


@pytest.mark.parametrize("method", ["attention", "kinds", "auto"])
def test_rare_witnesses_are_found_out_of_fold(method):
    bags = rare_witnesses()
    assert bags.is_large
    result = milviz.evaluate(bags, method, repeats=1, folds=2)
    assert result.auc > 0.95
    assert area_under_roc(result.instance_scores, bags.instance_labels == 1) > 0.9


def test_methods_that_are_said_to_copy_no_data_never_stack_a_fold(monkeypatch):
    def copied(*_):
        raise MemoryError

    bags = rare_witnesses(16, 700, 400)
    monkeypatch.setattr(rows.Rows, "copied", copied)
    monkeypatch.setattr(candidates, "_MOST_WORK_ON_LARGE", 1e9)
    monkeypatch.setattr(attention, "_FEWEST_STEPS", 2)
    light = [name for name, row in METHODS.items() if 0 < row.cost.copies < 1]
    assert {"auto", "attention", "kinds", "trees", "lda_mean", "bag_size"} <= set(light)
    milviz.compare(bags, [*light, "approximate_mmd+knn", "mean"], repeats=1, folds=2)
    with pytest.raises(MemoryError):
        milviz.evaluate(bags, "simple_mil", repeats=1, folds=2)


@pytest.mark.parametrize("pooling", ["attention", "mean", "max"])
def test_the_weights_add_up_to_one_in_each_bag(pooling):
    train, test = planted_concept(0), planted_concept(1)
    model = AttentionClassifier(pooling).fit(train)
    scores, weights = model.instance_scores(test), model.instance_weights(test)
    bag = test.bag_of_instance
    assert np.bincount(bag, weights) == pytest.approx(1) and scores.min() < 0 <= weights.min()
    if pooling == "mean":
        assert weights == pytest.approx(1 / test.sizes[bag])
    if pooling == "max":
        assert set(weights) == {0, 1}


@pytest.mark.parametrize("counts", [(1, 2), (2, 1), (2, 2)])
def test_rounding_does_not_choose_a_class_for_bags_that_are_all_alike(counts):
    bags = Bags([[[5.0, 5.0]]] * sum(counts), np.repeat([0, 1], counts))
    assert not AttentionClassifier().fit(bags).decision_function(bags).any()


def test_a_stage_is_the_model_that_stopped_there():
    bags = planted_concept(0)
    stages = dict(AttentionClassifier(n_steps=25).fit(bags).stages())
    assert list(stages) == [0, 10, 20, 25]
    shorter = AttentionClassifier(n_steps=10).fit(bags)
    assert (stages[10].decision_function(bags) == shorter.decision_function(bags)).all()


@pytest.mark.parametrize("method", ["attention", "kinds"])
def test_each_of_several_classes_has_its_own_instance_scores(method):
    bags = milviz.make_three_class(15, random_state=0)
    result = milviz.evaluate(bags, method, task="multiclass", repeats=1, folds=3)
    assert result.auc > 0.9 and result.instance_scores.shape == (bags.n_instances, 3)


def test_the_weights_of_kinds_are_a_lassos_on_the_roots_of_shares():
    bags = planted_concept(0)
    model = KindsClassifier().fit(bags)
    kinds = cdist(model.components_(bags.instances), model.kinds_.centres).argmin(axis=1)
    table = np.sqrt(bag_mean(np.eye(len(model.kinds_))[kinds], bags.offsets))
    scores = model.decision_function(bags)
    # At the lasso's solution, the penalty is the largest slope of the squared error.
    penalty = np.abs((bags.labels - 0.5 - scores) @ table).max() / len(bags)
    plain = Lasso(penalty, tol=1e-8).fit(table, bags.labels)
    assert scores == pytest.approx(plain.predict(table) - 0.5, abs=0.02)
    assert 0 < np.count_nonzero(model.head_.weights) < len(model.kinds_)
    assert model.instance_scores(bags) == pytest.approx(plain.coef_[kinds], abs=0.05)


def test_the_trees_are_scikit_learns_on_the_four_statistics():
    train, test = planted_concept(0), planted_concept(1)
    model = TreesClassifier(20).fit(train)

    def table(bags):
        return [np.r_[bag.mean(0), bag.min(0), bag.max(0), bag.std(0)] for bag in bags]

    plain = ExtraTreesClassifier(20, random_state=model.head_.trees.random_state)
    votes = plain.fit(table(train), train.labels).predict_proba(table(test))[:, 1]
    assert model.decision_function(test) == pytest.approx(votes - 0.5)


def sized(n_bags, size, n_features):
    """Only its sizes are read."""
    return Bags.from_instances(np.zeros((n_bags * size, n_features)), [size] * n_bags)


@pytest.mark.parametrize(
    ("bags", "metric", "forms"),
    [
        (sized(100, 10, 5), "sqeuclidean", ["mean_min", "emd", "min_min", "hausdorff"]),
        (sized(100, 3000, 5), "sqeuclidean", ["approximate_mean_min", "approximate_emd"]),
        (sized(40, 1000, 64), "sqeuclidean", ["approximate_mean_min", "approximate_emd"]),
        (sized(1000, 300, 5), "sqeuclidean", ["approximate_mean_min"]),
        (sized(100, 3000, 5), "manhattan", []),
        (sized(4000, 1, 5), "sqeuclidean", []),
    ],
)
def test_auto_approximates_or_drops_the_matrices_that_would_be_large(bags, metric, forms):
    assert [each.name for each in distances_for(bags, metric).values()] == forms
    names = classifiers_for(bags, 0, metric=metric)
    assert {name.partition("+")[0] for name in names} == {
        *forms,
        "lda_mean",
        "attention",
        "kinds",
        "trees",
        *(["rare"] if bags.sizes[0] >= 100 else []),
    }


@pytest.mark.parametrize("name", ["musk1", "musk2", "elephant", "corel20", "digits", "shelves"])
def test_auto_has_all_ten_candidates_on_the_bundled_sets(name):
    names = classifiers_for(milviz.load(name), 0, metric="sqeuclidean")
    assert len(names) == 10 and not any("approximate" in each for each in names)


def test_auto_averages_its_candidates_on_one_scale():
    train, test = planted_concept(0), planted_concept(1)
    model = AutoClassifier().fit(train)
    test = test.replace(
        instances=test.instances.clip(train.instances.min(0), train.instances.max(0))
    )
    each = {
        name: member.decision_function(test) / model.units_[name]
        for name, member in model.members_.items()
    }
    assert len(each) > 1 and all(0.5 < scores.std() < 2 for scores in each.values())
    expected = sum(model.chosen_[name] * scores for name, scores in each.items())
    assert model.decision_function(test) == pytest.approx(expected, abs=1e-6)
