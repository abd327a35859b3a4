import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import milviz
from milviz import Bags, DataError, PrototypeEncoder
from milviz.datasets.synthetic import CLASS_CENTRES
from milviz.retrieval.scores import QueryScores
from milviz.runtime.paths import ROOT
from milviz.runtime.storage import read_arrays, write_arrays
from tests.retrieval import reference

BAGS = milviz.make_three_class(bags_per_class=15, random_state=0)


def fit_and_query(seed, **options):
    bags, queries = (milviz.make_three_class(random_state=each) for each in (seed, seed + 1000))
    encoder = PrototypeEncoder(n_prototypes=3, random_state=seed, **options).fit(bags, bags.labels)
    distances = cdist(encoder.transform(queries), encoder.transform(bags))
    scores = QueryScores.of(distances, queries.labels, bags.labels)
    return bags, encoder, scores.average_precision.mean()


@pytest.mark.parametrize("seed", range(20))
def test_the_default_solves_the_synthetic_set(seed):
    bags, encoder, score = fit_and_query(seed)
    moves = np.linalg.norm(np.diff(encoder.trajectory_, axis=0), axis=2)
    assert score >= 0.95
    assert cdist(CLASS_CENTRES, encoder.prototypes_).min(axis=1).max() <= 0.35
    assert np.delete(moves, encoder.relocations_ - 1, axis=0).max() <= 0.5
    assert (encoder.trajectory_ >= bags.instances.min(axis=0)).all()
    assert (encoder.trajectory_ <= bags.instances.max(axis=0)).all()
    assert (np.diff(encoder.costs_) <= 0).all()
    assert encoder.trajectory_.shape == (len(encoder.costs_), 3, 2)
    np.testing.assert_array_equal(encoder.trajectory_[-1], encoder.prototypes_)


def test_a_step_backwards_is_no_longer_than_any_other():
    _, encoder, _ = fit_and_query(220)
    moves = np.linalg.norm(np.diff(encoder.trajectory_, axis=0) / encoder.scaling_.scale, axis=2)
    assert np.delete(moves, encoder.relocations_ - 1, axis=0).max() == pytest.approx(0.15)


def test_the_printed_algorithm_often_fails_there():
    runs = [fit_and_query(seed, recipe="paper") for seed in range(20)]
    assert 9 <= sum(score < 0.95 for *_, score in runs) <= 13
    for _, encoder, _ in runs:
        assert (encoder.gamma_, encoder.targets_, encoder.validated_) == (0.5, (0, 1), False)
        assert len(encoder.costs_) <= 101
        assert len(encoder.relocations_) == 0


@pytest.mark.parametrize(
    ("n_features", "options", "tethered"),
    [(3, {}, True), (4, {}, False), (2, {"confine": True}, False), (2, {"confine": False}, False)],
)
def test_the_tether_is_for_dense_instances_and_yields_to_confine(n_features, options, tethered):
    # 225 instances could fill a grid of 4³ cells, but not one of 4⁴.
    bags = Bags([bag[:, np.arange(n_features) % 2] for bag in BAGS], BAGS.labels)
    assert bool(PrototypeEncoder(3, random_state=0, **options).fit(bags).tether_) == tethered


def test_relocations_free_prototypes_that_start_in_the_background():
    start = [[1.0, -1.0], [1.3, -1.2], [1.0, 1.0]]
    _, encoder, score = fit_and_query(0, init=start)
    np.testing.assert_allclose(encoder.trajectory_[0], start)
    assert score >= 0.95
    jumps = np.linalg.norm(np.diff(encoder.trajectory_, axis=0), axis=2).max(axis=1)
    assert jumps[encoder.relocations_ - 1].max() > 1


@pytest.mark.parametrize(
    "options", [{}, {"cost": "distance"}, {"normalize": False}, {"targets": (0.1, 0.8)}]
)
def test_features_and_costs_are_those_of_the_trajectory(options):
    encoder = PrototypeEncoder(3, random_state=0, **options).fit(BAGS)
    scaled = encoder.scaling_.apply(BAGS)
    for step in (0, -1):
        prototypes = encoder.scaling_.to_standard(encoder.trajectory_[step])
        rows = reference.features(scaled, prototypes, encoder.gamma_, encoder.normalize)
        cost = reference.cost(
            rows, encoder.pairs_, encoder.similar_, encoder.cost, encoder.targets_
        )
        cost += encoder.tether_ * len(encoder.pairs_) * reference.slack(scaled, prototypes)
        np.testing.assert_allclose(encoder.transform(BAGS, step=step), rows, atol=1e-10)
        assert encoder.costs_[step] == pytest.approx(cost, rel=1e-4, abs=1e-4)
    assert encoder.costs_[-1] < encoder.costs_[0] / 2


def test_pairs_alone_teach_all_that_labels_do():
    taught = PrototypeEncoder(3, random_state=0).fit(BAGS)
    alike = clone(taught).fit(list(BAGS), pairs=taught.pairs_, similar=taught.similar_)
    np.testing.assert_array_equal(alike.trajectory_, taught.trajectory_)


def test_units_and_offsets_change_nothing():
    moved = BAGS.replace(instances=BAGS.instances * [1e-3, 1e6] + [1e3, 1e8])
    plain, scaled = (PrototypeEncoder(3, max_iter=5, random_state=0).fit(b) for b in (BAGS, moved))
    np.testing.assert_allclose(scaled.transform(moved), plain.transform(BAGS), atol=1e-3)


def test_random_starts_are_instances_and_need_no_supervision():
    encoder = PrototypeEncoder(5, init="random", max_iter=0, random_state=0).fit(list(BAGS))
    assert cdist(encoder.prototypes_, BAGS.instances).min(axis=1) == pytest.approx(0, abs=1e-12)
    assert len(encoder.costs_) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("recipe", ["validated", "paper"])
@pytest.mark.parametrize(
    ("bags", "count"),
    [
        (Bags(np.ones((40, 2, 3)), np.arange(40) % 2), 4),
        (Bags([[[0.0]], [[1.0]]], [0, 1]), 2),
        (Bags([[[0.0, 5]], [[1.0, 5]], [[1.0, 5]]], ["a", "b", "c"]), 3),
        (BAGS, 1),
    ],
)
def test_degenerate_data_gives_unit_rows(bags, count, recipe):
    rows = PrototypeEncoder(count, recipe=recipe, random_state=0).fit_transform(bags)
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), np.ones(len(bags)))


def test_it_works_in_a_pipeline():
    model = make_pipeline(PrototypeEncoder(3, random_state=0), KNeighborsClassifier())
    fresh = milviz.make_three_class(random_state=1)
    assert model.fit(list(BAGS), BAGS.labels).score(list(fresh), fresh.labels) > 0.95


def test_progress_only_rises_and_can_stop_the_fit():
    shares = []
    PrototypeEncoder(3, random_state=0).fit(BAGS, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] <= 1
    with pytest.raises(ZeroDivisionError):
        (stopped := PrototypeEncoder(3)).fit(BAGS, progress=lambda share: 1 / (share < 0.61))
    with pytest.raises(NotFittedError):
        stopped.transform(BAGS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_prototypes": 0}, "n_prototypes is 0"),
        ({"n_prototypes": 2.5}, "whole number"),
        ({"n_prototypes": 999}, "only 225 instances"),
        ({"recipe": "best"}, "one of: validated, paper"),
        ({"cost": "hinge"}, "cost is 'hinge'"),
        ({"init": "grid"}, "init is 'grid'"),
        ({"init": [[0, 0]]}, r"init has shape \(1, 2\)"),
        ({"n_prototypes": 1, "init": [[0, np.nan]]}, "starting positions has NaN"),
        ({"gamma": 0}, "gamma is 0"),
        ({"gamma": np.nan}, "gamma is nan"),
        ({"max_iter": -1}, "max_iter is -1"),
        ({"targets": (1, 0)}, "two rising numbers"),
        ({"random_state": -1}, "is -1, but a seed"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with pytest.raises(DataError, match=message):
        PrototypeEncoder(**options).fit(BAGS)


def test_bad_input_is_named():
    encoder = PrototypeEncoder(3)
    with pytest.raises(DataError, match="Give labels, or pairs"):
        encoder.fit(list(BAGS))
    with pytest.raises(DataError, match="one class"):
        encoder.fit(BAGS, np.zeros(len(BAGS)))
    with pytest.raises(DataError, match="together"):
        encoder.fit(BAGS, pairs=[[0, 1]])
    with pytest.raises(DataError, match="3 features, but the training bags had 2"):
        encoder.fit(BAGS).transform([np.zeros((1, 3))])


def test_a_saved_encoder_comes_back_whole(tmp_path):
    encoder = PrototypeEncoder(np.int64(3), init=CLASS_CENTRES, normalize=False, random_state=4)
    encoder.fit(BAGS).save(tmp_path / "encoder.npz")
    loaded = PrototypeEncoder.load(tmp_path / "encoder.npz")
    fresh = milviz.make_three_class(random_state=1)
    np.testing.assert_array_equal(loaded.transform(fresh), encoder.transform(fresh))
    np.testing.assert_array_equal(clone(loaded).fit(BAGS).costs_, loaded.costs_)
    assert vars(loaded).keys() == vars(encoder).keys()


def test_a_file_of_format_version_1_still_encodes():
    # Prototypes at 0 and 2, which standardise to -1 and 1, and γ = 1.
    encoder = PrototypeEncoder.load(ROOT / "tests/release/8270ee6/encoder.npz")
    assert encoder.tether_ == 0
    expected = np.array([[1, np.exp(-4)] / np.hypot(1, np.exp(-4)), [np.sqrt(0.5)] * 2])
    np.testing.assert_allclose(encoder.transform([[[0.0]], [[0.0], [2.0]]]), expected)


@pytest.mark.parametrize(
    ("version", "changes", "message"),
    [
        (2, {}, "format version 2"),
        (1, {"gamma": None}, "not a whole encoder"),
        (1, {"gamma": np.nan}, "not a whole encoder"),
        (1, {"mean": np.zeros(5)}, "not a whole encoder"),
        (1, {"scale": np.zeros(2)}, "not a whole encoder"),
        (1, {"trajectory": np.zeros((0, 3, 2))}, "not a whole encoder"),
        (1, {"parameters": "{"}, "not a whole encoder"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, version, changes, message):
    path = tmp_path / "encoder.npz"
    PrototypeEncoder(3, max_iter=0).fit(BAGS).save(path)
    write_arrays(path, "encoder", version, read_arrays(path, "encoder", 1) | changes)
    with pytest.raises(DataError, match=message):
        PrototypeEncoder.load(path)


def test_a_file_of_bags_is_no_encoder(tmp_path):
    BAGS.save(tmp_path / "bags.npz")
    with pytest.raises(DataError, match="encoder"):
        PrototypeEncoder.load(tmp_path / "bags.npz")


def test_named_features_must_keep_their_order_also_after_saving(tmp_path):
    named = BAGS.replace(feature_names=["size", "weight"])
    swapped = named.replace(instances=BAGS.instances[:, ::-1], feature_names=["weight", "size"])
    encoder = PrototypeEncoder(3, max_iter=0, random_state=0).fit(named)
    encoder.save(tmp_path / "encoder.npz")
    for each in (encoder, PrototypeEncoder.load(tmp_path / "encoder.npz")):
        np.testing.assert_array_equal(each.transform(list(BAGS)), encoder.transform(named))
        with pytest.raises(DataError, match="another order"):
            each.transform(swapped)
    assert not hasattr(encoder.fit(list(BAGS)), "feature_names_in_")


def test_a_refit_that_fails_leaves_nothing_of_the_earlier_one():
    encoder = PrototypeEncoder(3, max_iter=2).fit(BAGS)
    with pytest.raises(DataError):
        encoder.fit(list(BAGS))
    assert vars(encoder).keys() == encoder.get_params().keys()


def test_a_random_state_object_seeds_the_fit(tmp_path):
    first, same, other = (
        PrototypeEncoder(3, max_iter=2, random_state=np.random.RandomState(seed)).fit(BAGS)
        for seed in (1, 1, 2)
    )
    first.save(tmp_path / "encoder.npz")
    loaded = PrototypeEncoder.load(tmp_path / "encoder.npz")
    np.testing.assert_array_equal(loaded.trajectory_, same.trajectory_)
    assert not np.array_equal(first.pairs_, other.pairs_)


def test_continuous_labels_are_not_taken_as_classes():
    activities = np.linspace(0.1, 7.3, len(BAGS))
    with pytest.raises(DataError, match="continuous"):
        PrototypeEncoder(3).fit(BAGS, activities)
    with pytest.raises(DataError, match="continuous"):
        milviz.evaluate_retrieval(BAGS, "min_dist", labels=activities)


def test_a_feature_that_hardly_varied_in_training_does_not_drown_a_query(tmp_path):
    bags = milviz.make_three_class(6, random_state=0)
    tiny = 1e-9 * np.random.default_rng(0).normal(size=(bags.n_instances, 1))
    known, queries, at_the_end = (
        bags.replace(instances=np.c_[bags.instances, column])
        for column in (tiny, 1 + tiny, 0 * tiny + tiny.max())
    )
    PrototypeEncoder(4, max_iter=3, random_state=0).fit(known).save(tmp_path / "encoder.npz")
    encoder = PrototypeEncoder.load(tmp_path / "encoder.npz")
    assert encoder.transform(queries) == pytest.approx(encoder.transform(at_the_end))
