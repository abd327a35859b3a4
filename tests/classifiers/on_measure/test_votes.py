from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from milviz import DataError
from milviz.bags.targets import Binary, Multiclass, Numeric
from milviz.classifiers.on_measure.votes import (
    choose_k,
    leave_one_out_hits,
    noise_floor,
    positive_share,
)


def share_over_all_orders(row, positive, k):
    """Break ties by position, in every order of the bags, and take the mean."""
    orders = np.array(list(permutations(range(len(row)))))
    nearest = np.argsort(row[orders], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(positive[orders], nearest, axis=1).mean()


@given(st.integers(0, 10_000), st.integers(1, 6))
def test_tied_neighbours_share_their_places(seed, k):
    random = np.random.default_rng(seed)
    distances, positive = random.integers(0, 3, (4, 6)).astype(float), random.random(6) < 0.5
    expected = [share_over_all_orders(row, positive, k) for row in distances]
    noisy = distances * (1 + 1e-13 * random.normal(size=(4, 6))) + 1e-15 * random.random((4, 6))
    assert positive_share(noisy, positive, k, 1e-12) == pytest.approx(expected)


@given(st.integers(0, 10_000), st.sampled_from([1, 3]))
def test_leave_one_out_hides_the_whole_group(seed, group_size):
    random = np.random.default_rng(seed)
    # Asymmetric, with a diagonal that is not the smallest, and more rows than one block.
    distances, positive = random.random((69, 69)), random.random(69) < 0.4
    units = np.arange(69) // group_size
    hidden = np.where(units[:, None] == units, np.inf, distances)
    votes = positive[hidden.argsort(axis=1)].cumsum(axis=1)[:, : 69 - group_size]
    expected = ((2 * votes > np.arange(1, 70 - group_size)) == positive[:, None]).sum(axis=0)
    assert (
        leave_one_out_hits(distances, Binary.of(positive), units, 0.0).tolist() == expected.tolist()
    )
    assert choose_k(None, distances, Binary.of(positive), units, 0.0) == expected.argmax() + 1


def test_one_huge_distance_does_not_make_the_small_ones_tie():
    distances = np.array([[2.0, 1.0, 3.0, 4.0, 5.0, 1e30]])
    assert positive_share(distances, np.arange(6) == 1, 1, noise_floor(distances)) == [1.0]


@pytest.mark.parametrize("k", [0, 5, 1.5])
def test_an_impossible_k_is_named(k):
    with pytest.raises(DataError, match=f"k is {k}, but must be from 1 to the 4"):
        choose_k(k, np.ones((4, 4)), Binary.of(np.arange(4) < 2), np.arange(4), 0.0)


@given(st.integers(0, 10_000))
def test_leave_one_out_with_several_classes_and_with_numbers(seed):
    random = np.random.default_rng(seed)
    distances, units = random.random((20, 20)), np.arange(20) // 2
    nearest = np.where(units[:, None] == units, np.inf, distances).argsort(axis=1)
    classes, numbers = random.integers(3, size=20), random.normal(size=20)
    right, errors = np.zeros((2, 18))
    for bag, k in np.ndindex(20, 18):
        votes = np.bincount(classes[nearest[bag, : k + 1]], minlength=3)
        right[k] += (votes[classes[bag]] == votes.max()) / (votes == votes.max()).sum()
        errors[k] += (numbers[nearest[bag, : k + 1]].mean() - numbers[bag]) ** 2
    assert leave_one_out_hits(distances, Multiclass(classes), units, 0.0) == pytest.approx(right)
    assert leave_one_out_hits(distances, Numeric(numbers), units, 0.0) == pytest.approx(-errors)
