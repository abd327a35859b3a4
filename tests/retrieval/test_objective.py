import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from milviz import Bags
from milviz.dissimilarity.points import NearestInstances
from milviz.retrieval.encoding import encode
from milviz.retrieval.objective import Objective
from milviz.retrieval.pairs import sample_pairs
from tests.retrieval import reference


def problem(seed, n_features=3, n_prototypes=4):
    random = np.random.default_rng(seed)
    bags = Bags([random.normal(size=(size, n_features)) for size in random.integers(1, 7, 9)])
    pairs = sample_pairs(np.arange(9) % 3, 2, random)
    return bags, pairs, random.normal(size=(n_prototypes, n_features))


@given(st.integers(0, 999), st.integers(1, 20), st.integers(1, 20), st.booleans())
def test_features_follow_equation_6(seed, n_features, n_prototypes, normalize):
    bags, _, prototypes = problem(seed, n_features, n_prototypes)
    expected = reference.features(bags, prototypes, 0.3, normalize)
    np.testing.assert_allclose(encode(bags, prototypes, 0.3, normalize=normalize), expected, 1e-9)


def test_a_bag_far_from_every_prototype_still_has_a_unit_row():
    rows = encode(Bags([[[1e4, 0.0]]]), np.array([[0.0, 0.0], [1.0, 0.0]]), 1.0)
    np.testing.assert_array_equal(rows, [[0, 1]])


@pytest.mark.parametrize(("targets", "tether"), [((0.0, 1.0), 0), ((0.2, 0.9), 0), ((0, 1), 0.3)])
@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize("kind", ["correlation", "distance"])
def test_cost_is_the_formula_and_gradient_its_finite_difference(kind, normalize, targets, tether):
    bags, pairs, prototypes = problem(1)

    def slow_cost(at):
        rows = reference.features(bags, at, 0.4, normalize)
        slack = tether * len(pairs) * reference.slack(bags, at)
        return slack + reference.cost(rows, pairs.positions, pairs.similar, kind, targets)

    objective = Objective(NearestInstances(bags), pairs, 0.4, kind, normalize, targets, tether)
    cost, gradient = objective(prototypes)
    nudges = 1e-6 * np.eye(prototypes.size).reshape(-1, *prototypes.shape)
    slopes = [(slow_cost(prototypes + h) - slow_cost(prototypes - h)) / 2e-6 for h in nudges]
    assert cost == pytest.approx(slow_cost(prototypes), rel=1e-10)
    assert objective.cost_at(objective.nearest(prototypes)[0]) == pytest.approx(cost)
    np.testing.assert_allclose(gradient.ravel(), slopes, atol=1e-6)


def test_single_precision_agrees_with_double():
    bags, pairs, prototypes = problem(2, 40, 33)
    single, double = (
        Objective(NearestInstances(bags, dtype), pairs, 0.1)(prototypes)
        for dtype in (np.float32, np.float64)
    )
    assert single[0] == pytest.approx(double[0], rel=1e-5)
    np.testing.assert_allclose(single[1], double[1], atol=1e-4 * np.abs(double[1]).max())


def test_equal_bags_give_the_distance_cost_a_finite_gradient():
    bags, pairs, prototypes = problem(3)
    twins = Bags([bags[0]] * len(bags))
    cost, gradient = Objective(NearestInstances(twins), pairs, 1.0, "distance")(prototypes)
    assert cost == pytest.approx(2 * (~pairs.similar).sum())
    assert np.isfinite(gradient).all()
