import itertools
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import milviz
from milviz import DataError, Reduction, pairwise
from milviz.dissimilarity import MEASURES, METRICS, OPERATORS, measure_title
from milviz.dissimilarity.instances import TILE_CELLS
from milviz.runtime.paths import ROOT
from tests.dissimilarity import reference
from tests.dissimilarity.reference import assert_close

every_measure = pytest.mark.parametrize("measure", MEASURES)


def random_bags(sizes, n_features, seed=0):
    random = np.random.default_rng(seed)
    return [random.normal(size=(size, n_features)) for size in sizes]


@st.composite
def awkward_bags(draw):
    """Small bags drawn from one pool of rows, so that instances and bags repeat."""
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    pool = random.normal(size=(draw(st.sampled_from([3, 40, 400])), draw(st.integers(1, 12))))
    sizes = draw(st.lists(st.integers(1, 9), min_size=2, max_size=6))
    return [pool[random.integers(len(pool), size=size)] for size in sizes]


@every_measure
@given(bags=awkward_bags(), metric=st.sampled_from(list(METRICS)), cut=st.booleans())
def test_measures_equal_the_reference(measure, bags, metric, cut):
    rows, columns = (bags[:1], bags[1:]) if cut else (bags, None)
    expected = reference.matrix(rows, columns, measure, metric)
    assert_close(pairwise(rows, columns, measure, metric=metric), expected)


def test_all_3125_operator_combinations_equal_the_reference():
    bags = milviz.Bags(random_bags([1, 4, 5], 3))
    blocks = [[cdist(a, b, "sqeuclidean") for b in bags] for a in bags]
    for operators in itertools.product(OPERATORS, repeat=5):
        expected = np.array([[reference.reduce(d, operators) for d in row] for row in blocks])
        assert_close(pairwise(bags, measure=Reduction(*operators)), expected)


@every_measure
def test_features_far_from_the_origin(measure):
    bags = [bag + 1e8 for bag in random_bags([1, 2, 3, 7, 30, 45], 5)]
    assert_close(pairwise(bags, measure=measure), reference.matrix(bags, None, measure))


@every_measure
def test_one_instance_against_1044(measure):
    musk2 = milviz.standardize(milviz.load("musk2"))
    smallest, largest = musk2[musk2.sizes.argmin()], musk2[musk2.sizes.argmax()]
    assert (len(smallest), len(largest)) == (1, 1044)
    for rows, columns in (([smallest], [largest]), ([largest], [smallest])):
        assert_close(pairwise(rows, columns, measure), reference.matrix(rows, columns, measure))


@pytest.mark.parametrize("measure", [*MEASURES, Reduction("max", "median", "min", "sum", "mean")])
def test_many_tiles_on_threads(measure):
    bags = random_bags([3, 600, 1, 90, 200, 2, 170, 60, 17, 130], 4)
    matrix = pairwise(bags, measure=measure, n_jobs=3)
    assert_close(matrix, reference.matrix(bags, None, measure))
    np.testing.assert_array_equal(matrix, pairwise(bags, measure=measure, n_jobs=1))


@pytest.mark.parametrize("measure", ["emd", "assignment"])
def test_compiled_solver_on_ties_and_every_size_that_it_takes(measure):
    random = np.random.default_rng(1)
    bags = [random.integers(3, size=(size, 2)).astype(float) for size in range(1, 52, 2)]
    assert_close(pairwise(bags, measure=measure), reference.matrix(bags, None, measure))


def test_large_bags_with_repeated_instances_move_as_piles():
    random = np.random.default_rng(2)
    pool = random.normal(size=(60, 3))
    bags = [pool[random.integers(count, size=70)] for count in (1, 5, 60, 60)]
    bags += [np.vstack([pool[:9], pool[:9], *random_bags([30], 3)]), *random_bags([45], 3, seed=9)]
    assert_close(pairwise(bags, measure="emd"), reference.matrix(bags, None, "emd"))


def test_mahalanobis_on_elephant_where_covariances_are_singular():
    bags = list(milviz.standardize(milviz.load("elephant")))[::40]
    assert_close(pairwise(bags, measure="mahalanobis"), reference.matrix(bags, None, "mahalanobis"))


@pytest.mark.parametrize(
    "operators", ["min max mean sum mean", "mean sum max min sum", "median min median mean max"]
)
def test_bags_larger_than_a_tile(operators):
    measure = Reduction(*operators.split())
    rows, columns = random_bags([4500, 2], 2), random_bags([300, 200, 1500], 2, seed=1)
    assert TILE_CELLS < 4500 * 500
    assert_close(pairwise(rows, columns, measure), reference.matrix(rows, columns, measure))


def test_the_instance_matrix_is_never_held_whole():
    bags = milviz.Bags(random_bags([6000, 6000], 2))
    pairwise(random_bags([2, 2], 2))
    tracemalloc.start()
    pairwise(bags, n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000 * 6000 * 8 / 5


@pytest.mark.parametrize("metric", METRICS)
def test_repeated_instances_tie_exactly(metric):
    random = np.random.default_rng(0)
    shared = random.normal(size=(1, 37))
    holders = [np.vstack([far + 50, shared]) for far in random_bags(range(1, 60), 37)]
    probes = [shared + random.normal(size=(3, 37)) / 10 for _ in range(9)]
    matrix = pairwise(holders + probes, measure="min_min", metric=metric)
    assert not matrix[:59, :59].any()
    assert (matrix[:59, 59:] == matrix[0, 59:]).all()


@every_measure
def test_repeated_bags_tie_exactly(measure):
    bags = random_bags([7, 5, 300, 6, 300], 20)
    matrix = pairwise([*bags, bags[0]], measure=measure)
    np.testing.assert_array_equal(matrix[0], matrix[-1])
    np.testing.assert_array_equal(matrix, matrix.T)


def test_mahalanobis_tells_mirrored_bags_apart():
    bags = [np.array([[1.0], [5.0]]), np.array([[1.0], [-3.0]])]
    assert pairwise(bags, measure="mahalanobis")[0, 1] == pytest.approx(4**2 / 8)


@every_measure
def test_the_largest_values_that_bags_take_stay_finite(measure):
    bags = [bag * 1e59 for bag in random_bags([1, 2, 3, 9], 5)]
    assert_close(pairwise(bags, measure=measure), reference.matrix(bags, None, measure))


def test_tight_clusters_far_apart_keep_their_small_distances():
    near = [bag / 1000 + 1e6 for bag in random_bags([3, 4], 6)]
    matrix = pairwise([*near, -near[0]], metric="euclidean")
    assert matrix[0, 1] == pytest.approx(reference.one_pair(*near, "mean_min", "euclidean"))


def test_cosine_of_zero_vectors():
    matrix = pairwise([[[0, 0]], [[0, 0]], [[3, 4]]], metric="cosine")
    np.testing.assert_allclose(matrix[0], [0, 0, 1])


def test_progress_rises_to_one_and_can_stop_the_work():
    bags, shares = random_bags([300] * 8, 2), []
    pairwise(bags, progress=shares.append)
    assert len(shares) > 1
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def stop(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pairwise(bags, progress=stop)


def test_a_reduction_is_named_after_its_preset():
    assert measure_title(Reduction("min", "min", "max", "max", "max")) == "Hausdorff"
    assert measure_title("min,max,sum,sum,min") == "Custom (min, max, sum, sum, min)"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pairwise([[[1, 2]]], [[[1]]]), "2 features, but the other bags have 1"),
        (lambda: pairwise([[[1]]], measure="nearest"), "no measure 'nearest'.*mean_min"),
        (lambda: pairwise([[[1]]], metric="l7"), "metric is 'l7'"),
        (lambda: pairwise([[[1]]], n_jobs=0), "n_jobs is 0"),
        (lambda: Reduction("min", "min", "mode", "min", "min"), "O3 is 'mode'"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(DataError, match=message):
        call()


@pytest.mark.parametrize("huge", [1e4, 1e8, 1e15])
@pytest.mark.parametrize("sizes", [(60, 60), (40, 80), (6, 6)])
def test_the_earth_movers_distance_is_exact_beside_a_huge_shared_value(huge, sizes):
    random = np.random.default_rng(0)
    first, second = (random.normal(size=(size, 3)) for size in sizes)
    shared = sizes[1] // sizes[0]
    # The huge instances weigh the same on both sides, so they pair off and cost nothing.
    rest = reference.matrix([first[1:]], [second[shared:]], "emd")[0, 0] * (1 - 1 / sizes[0])
    first[0], second[:shared] = huge, huge
    assert pairwise([first], [second], "emd")[0, 0] == pytest.approx(rest, rel=1e-9)
    assert milviz.dissimilarity.explain(first, second, "emd").value == pytest.approx(rest, rel=1e-9)


def test_tanimoto_on_fingerprints_is_jaccards_distance():
    prints = np.random.default_rng(0).random((9, 1, 12)) < 0.3
    prints[:2] = False
    expected = cdist(prints[:, 0], prints[:, 0], "jaccard")
    assert pairwise(prints, metric="tanimoto") == pytest.approx(expected)
    result = milviz.evaluate(prints, labels=np.arange(9) % 2, folds=2, metric="tanimoto")
    assert result.standardize is False


def test_a_function_can_be_the_measure_or_the_instance_distance():
    bags = milviz.make_three_class(2, random_state=0)
    assert pairwise(bags, measure="emd", metric=lambda x, y: np.abs(x - y).sum()) == pytest.approx(
        pairwise(bags, measure="emd", metric="manhattan")
    )

    def one_way(first, second):
        return cdist(first, second).min(axis=1).max()

    expected = [[one_way(first, second) for second in bags] for first in bags]
    assert pairwise(bags, measure=one_way).tolist() == expected
    assert milviz.dissimilarity.explain(bags[0], bags[1], one_way).value == expected[0][1]
    own, named = (
        milviz.evaluate(bags, milviz.classifiers.KernelSVM(measure), folds=2).scores
        for measure in (lambda a, b: cdist(a, b, "sqeuclidean").min(), "min_min")
    )
    assert own == pytest.approx(named)


@pytest.mark.parametrize("value", [np.nan, -1.0, None, np.ones(2)])
@pytest.mark.parametrize("role", ["measure", "metric"])
def test_a_function_that_gives_no_dissimilarity_is_named(role, value):
    with pytest.raises(DataError, match=r"<lambda> gave .* one finite number"):
        pairwise(np.zeros((2, 1, 1)), **{role: lambda *_: value})


def test_pot_loads_no_deep_learning_library(tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('torch was imported')")
    code = "from milviz.dissimilarity.matching import load_pot; load_pot()"
    clean = {name: value for name, value in os.environ.items() if not name.startswith("POT_")}
    path = os.pathsep.join([str(tmp_path), str(ROOT)])
    subprocess.run([sys.executable, "-c", code], env=clean | {"PYTHONPATH": path}, check=True)


def test_a_subclass_is_fitted_on_the_bags_of_the_columns():
    class Weighted(milviz.dissimilarity.Measure):
        def __init__(self, weight=1):
            self.weight = weight

        def fit(self, bags, _):
            return Weighted(len(bags))

        def tile(self, left, right, metric, upper):
            return self.weight * np.abs(left.rows - right.rows.T)

    assert pairwise([[[0.0]]], [[[1.0]]] * 7, Weighted())[0, 0] == 7
