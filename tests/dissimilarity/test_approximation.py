import tracemalloc

import numpy as np
import pytest

import milviz
from milviz import Bags, DataError, pairwise
from milviz.dissimilarity import measure_title, resolve_measure
from milviz.dissimilarity.geometry import rank_agreement

every_measure = pytest.mark.parametrize("measure", ["mean_min", "emd", "mmd"])


def mixtures(n_bags=14, n_features=100, size=150, dtype=np.float64):
    """Each bag has its own shares of eight clusters, and its own offset."""
    random = np.random.default_rng(0)
    centres = random.normal(size=(8, n_features))

    def bag():
        kinds = random.choice(8, size, p=random.dirichlet(np.ones(8)))
        offset = 5 + random.normal(size=n_features) * random.uniform(0, 0.3)
        return centres[kinds] + offset + random.normal(size=(size, n_features)) / 2

    return Bags([bag() for _ in range(n_bags)], np.arange(n_bags) % 2, dtype=dtype)


@every_measure
@pytest.mark.parametrize(
    ("n_features", "metric", "dtype"),
    [
        (100, "sqeuclidean", np.float32),
        (100, "cosine", np.float64),
        (10, "sqeuclidean", np.float64),
    ],
)
def test_it_ranks_and_scales_as_the_exact_matrix(measure, n_features, metric, dtype):
    bags = mixtures(n_features=n_features, dtype=dtype)
    exact, rough = (
        pairwise(bags, measure=measure, metric=metric, approximate=flag) for flag in (False, True)
    )
    pairs = np.triu_indices(len(bags), 1)
    assert rank_agreement(exact, rough) > 0.95
    assert np.median(rough[pairs] / exact[pairs]) == pytest.approx(1, abs=0.1)
    assert not rough.diagonal().any() and (rough == rough.T).all() and rough[pairs].min() > 0


@pytest.mark.parametrize("measure", ["mean_min", "emd"])
def test_bags_that_share_an_outlier_are_close(measure):
    """There are more such outliers than components, so the components cannot hold them all."""
    random = np.random.default_rng(0)
    arrays, outliers = random.normal(size=(16, 200, 120)), 15 * random.normal(size=(8, 10, 120))
    arrays[:, :10] += outliers.repeat(2, axis=0)
    exact, rough = (pairwise(arrays, measure=measure, approximate=flag) for flag in (False, True))
    assert rough == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize("measure", ["mean_min", "emd"])
def test_bags_that_share_a_rare_kind_are_close_though_it_outnumbers_the_strays(measure):
    random = np.random.default_rng(0)
    arrays = random.normal(size=(4, 1000, 80))
    arrays[:2, :50] += 8 * random.normal(size=80)
    exact, rough = (pairwise(arrays, measure=measure, approximate=flag) for flag in (False, True))
    assert exact[0, 1] < 0.6 * exact[0, 2]
    assert rough == pytest.approx(exact, rel=0.1)


@every_measure
def test_new_bags_are_sketched_as_the_training_bags_were(measure):
    bags = mixtures(6, size=40)
    whole = pairwise(bags, measure=measure, approximate=True)
    assert pairwise(bags[[4, 1]], bags, measure, approximate=True) == pytest.approx(whole[[4, 1]])


@every_measure
@pytest.mark.parametrize("bags", [np.ones((3, 2, 70)), [[[1.0]]], [[[0.0]], [[2.0]]]])
def test_hardly_any_data_gives_the_exact_matrix(measure, bags):
    expected = pairwise(bags, measure=measure)
    assert pairwise(bags, measure=measure, approximate=True) == pytest.approx(expected, abs=1e-5)


def test_large_bags_are_never_copied_whole():
    bags = mixtures(80, 256, 1500, np.float32)
    pairwise(bags[:2], approximate=True)
    tracemalloc.start()
    pairwise(milviz.standardize(bags), approximate=True, n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.6 * bags.instances.nbytes


@pytest.mark.parametrize(("measure", "n_features"), [("mean_min", 30), ("emd", 30), ("mmd", 80)])
def test_a_site_that_shifts_every_instance_a_little_keeps_its_share(measure, n_features):
    random, sites = np.random.default_rng(0), np.arange(12) % 2
    centres, shift = random.normal(size=(8, n_features)), 0.35 * random.normal(size=n_features)
    arrays = centres[random.choice(8, (12, 400))] + random.normal(size=(12, 400, n_features))
    bags = Bags(arrays + sites[:, None, None] * shift, metadata={"site": sites})
    exact, rough = (
        milviz.associations(pairwise(bags, measure=measure, approximate=each), bags)[0].share
        for each in (False, True)
    )
    assert rough == pytest.approx(exact, abs=0.007)


@every_measure
def test_a_bag_read_in_pieces_gives_the_same_matrix(measure, monkeypatch):
    bags = mixtures(4)
    whole = pairwise(bags, measure=measure, approximate=True)
    monkeypatch.setattr("milviz.dissimilarity.sketching._PIECE", 40)
    assert pairwise(bags, measure=measure, approximate=True) == pytest.approx(whole, rel=1e-3)


def test_one_huge_bag_takes_less_memory_than_it_holds():
    rows = np.random.default_rng(0).random((200_000, 64), np.float32)
    bags = Bags.from_instances(rows, [199_050] + [50] * 19, dtype=np.float32)
    pairwise(bags[1:3], approximate=True)
    tracemalloc.start()
    pairwise(milviz.standardize(bags), approximate=True, n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.9 * rows.nbytes


def test_progress_covers_the_reading_and_the_tiles():
    shares = []
    pairwise(mixtures(40, 5, 20), measure="emd", approximate=True, progress=shares.append)
    assert len(shares) > 40 and shares == sorted(shares) and shares[-1] == pytest.approx(1)


def test_an_approximation_has_a_name_and_goes_under_any_classifier():
    assert measure_title("approximate_emd") == "Earth mover's, approximate"
    assert resolve_measure("approximate_mmd").same_as(resolve_measure("approximate_mmd"))
    bags = milviz.make_three_class(10, random_state=0)
    assert milviz.evaluate(bags, "approximate_emd+knnd", repeats=1, folds=2).auc > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "hausdorff"}, "Hausdorff has no approximation.*mean_min, emd, mmd"),
        ({"metric": "manhattan"}, "Only squared Euclidean and cosine"),
    ],
)
def test_what_cannot_be_approximated_is_named(options, message):
    with pytest.raises(DataError, match=message):
        pairwise(np.ones((2, 2, 2)), approximate=True, **options)


@pytest.mark.parametrize("metric", ["sqeuclidean", "cosine"])
@pytest.mark.parametrize("measure", ["mean_min", "emd", "mmd"])
def test_one_training_bag_gives_no_exact_pair_and_still_the_right_scale(measure, metric):
    random = np.random.default_rng(0)
    one, other = (100 * random.normal([5, shift], size=(1, 200, 2)) for shift in (0, 1))
    exact, rough = (
        milviz.pairwise(other, one, measure, metric=metric, approximate=each).item()
        for each in (False, True)
    )
    assert 0.6 < rough / exact < 1.5


@pytest.mark.parametrize("width", [0, -1.0, np.inf, "wide"])
def test_a_width_that_is_no_positive_number_is_refused(width):
    with pytest.raises(milviz.DataError, match="above zero"):
        milviz.dissimilarity.MMD(width)
