import threading
from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score, precision_recall_curve

import milviz
from benchmarks.simulation.cohorts import COHORTS
from milviz import Bags, DataError, PrototypeEncoder, evaluate_retrieval
from milviz.bags.scaling import Scaling
from milviz.bags.splits import choose_protocol, query_splits
from milviz.retrieval.methods import METHODS, TITLES
from milviz.retrieval.scores import RECALLS, QueryScores

BAGS = milviz.make_three_class(bags_per_class=24, random_state=0)
QUICK = {"n_prototypes": 3, "repeats": 1, "protocol": "halves"}


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    distances, database = random.random((4, 30)), random.integers(3, size=30)
    scores = QueryScores.of(distances, np.arange(4), database)
    for query in range(3):
        relevant = database == query
        expected = average_precision_score(relevant, -distances[query])
        precisions, recalls, _ = precision_recall_curve(relevant, -distances[query])
        best = [precisions[:-1][recalls[:-1] >= level - 1e-9].max() for level in RECALLS]
        assert scores.average_precision[query] == pytest.approx(expected)
        assert (
            scores.precision_by_rank[query, 9] == relevant[distances[query].argsort()[:10]].mean()
        )
        assert scores.precision_by_rank[query, -1] == relevant.mean()
        np.testing.assert_allclose(scores.precision_by_recall[query], best)
    assert all(np.isnan(values[3]).all() for values in vars(scores).values())


def test_min_dist_is_the_closest_pair_scaled_by_the_database():
    result = evaluate_retrieval(BAGS, "min_dist", **QUICK)
    asked = ~np.isnan(result.average_precisions[0])
    queries, database = map(Scaling.fit(BAGS[~asked]).apply, (BAGS[asked], BAGS[~asked]))
    expected = [
        average_precision_score(database.labels == label, [-cdist(q, b).min() for b in database])
        for q, label in zip(queries, queries.labels, strict=True)
    ]
    assert len(expected) == 36
    assert result.mean_average_precision == pytest.approx(np.mean(expected))


def test_optimised_prototypes_beat_every_other_method_on_the_same_splits():
    results = {method: evaluate_retrieval(BAGS, method, **QUICK) for method in METHODS}
    best = results.pop("optimized")
    assert best.mean_average_precision > 0.95
    for result in results.values():
        assert 0.33 < result.mean_average_precision < best.mean_average_precision
        assert (np.isnan(result.average_precisions) == np.isnan(best.average_precisions)).all()


def test_any_measure_can_rank():
    named, built = (
        evaluate_retrieval(BAGS, measure, **QUICK)
        for measure in ("hausdorff", milviz.Reduction("min", "min", "max", "max", "max"))
    )
    other = evaluate_retrieval(BAGS, "hausdorff", metric="cosine", **QUICK)
    assert named.title == built.title == "Hausdorff"
    assert named.mean_average_precision == built.mean_average_precision > 0.8
    assert other.mean_average_precision != named.mean_average_precision


@pytest.mark.parametrize("method", TITLES)
def test_no_query_touches_scaling_clustering_pairs_or_tuning(method):
    """Were anything fitted on a query, wrecking half of them would move the others' scores."""
    bags = milviz.make_three_class(bags_per_class=24, spread=2.5, random_state=0)

    def scores(bags, **options):
        return evaluate_retrieval(bags, method, **QUICK, **options).average_precisions[0]

    queries = np.flatnonzero(~np.isnan(scores(bags)))
    wrecked = np.isin(bags.bag_of_instance, queries[::2])[:, None]
    changed = bags.replace(instances=np.where(wrecked, [9, 1] * bags.instances, bags.instances))
    others = queries[1::2]
    np.testing.assert_array_equal(scores(changed)[others], scores(bags)[others])
    leaky = [scores(each, train_on_queries=True)[others] for each in (bags, changed)]
    assert not np.array_equal(*leaky)


def test_each_fold_fits_on_exactly_the_bags_that_are_not_its_queries(monkeypatch):
    seen, fit = [], PrototypeEncoder.fit

    def spy(self, bags, **options):
        seen.append({bag.tobytes() for bag in bags})
        return fit(self, bags)

    monkeypatch.setattr(PrototypeEncoder, "fit", spy)
    result = evaluate_retrieval(BAGS, "optimized", 3, repeats=1, max_iter=2)
    assert result.protocol == "folds"
    assert not np.isnan(result.average_precisions).any()
    assert [sum(bag.tobytes() in fitted for fitted in seen) for bag in BAGS] == [9] * len(BAGS)


def test_linked_search_lifts_corel_well_above_the_papers_method():
    result = evaluate_retrieval(milviz.load("corel10"), "linked", repeats=1)
    assert (result.title, result.n_prototypes) == ("Linked search", 32)
    assert result.mean_average_precision > 0.78


@pytest.mark.parametrize("train_on_queries", [False, True])
def test_the_graph_joins_database_bags_of_one_class_and_no_query(monkeypatch, train_on_queries):
    seen = []

    def spy(queries, database, pairs):
        seen.append(pairs)
        return cdist(queries, database)

    monkeypatch.setattr("milviz.retrieval.protocol.linked_distances", spy)
    result = evaluate_retrieval(BAGS, "linked", **QUICK, train_on_queries=train_on_queries)
    [pairs] = seen
    first, second = BAGS.labels[np.isnan(result.average_precisions[0])][pairs.positions].T
    assert pairs.has_both_kinds
    np.testing.assert_array_equal(first == second, pairs.similar)


@pytest.mark.parametrize("method", ["optimized", "linked"])
def test_shuffled_labels_score_at_chance(method):
    labels = np.random.default_rng(0).permutation(BAGS.labels)
    result = evaluate_retrieval(list(BAGS), method, labels=labels, **QUICK | {"repeats": 3})
    assert result.precision_at_10 == pytest.approx(1 / 3, abs=0.08)


def test_threads_and_further_repeats_change_no_number():
    shares = []
    alone = evaluate_retrieval(BAGS, n_jobs=1, **QUICK)
    more = evaluate_retrieval(BAGS, n_jobs=2, progress=shares.append, **QUICK | {"repeats": 4})
    np.testing.assert_array_equal(more.average_precisions[:1], alone.average_precisions)
    assert shares == sorted(set(shares))
    assert shares[-1] == 1


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_single_round_reports_to_the_callers_thread_and_can_be_stopped(n_jobs):
    heard = []

    def stop(share):
        heard.append((share, threading.current_thread()))
        raise InterruptedError

    with pytest.raises(InterruptedError):
        evaluate_retrieval(BAGS, "optimized", 3, 1, protocol="halves", n_jobs=n_jobs, progress=stop)
    [(share, thread)] = heard
    assert share < 0.1
    assert thread is threading.current_thread()


@pytest.mark.parametrize("protocol", ["halves", "folds"])
def test_splits_keep_groups_whole_and_classes_even(protocol):
    bags = BAGS.replace(groups=np.arange(len(BAGS)) // 2)
    for database, queries in query_splits(bags, protocol, np.random.default_rng(0)):
        assert not np.isin(bags.groups[queries], bags.groups[database]).any()
        assert np.ptp(np.bincount(bags.labels[queries], minlength=3)) <= 2


def test_auto_is_the_papers_protocol_on_its_sets():
    chosen = [choose_protocol(milviz.load(name), "auto") for name in ("musk2", "corel10")]
    assert chosen == ["folds", "halves"]


@pytest.mark.parametrize(
    ("bags", "options", "message"),
    [
        (list(BAGS), {}, "no labels"),
        (BAGS[:24], {}, "one class"),
        (BAGS[::10], {}, "fewer bags than folds: 8"),
        (Bags(BAGS, np.arange(len(BAGS))), {"method": "min_dist"}, "classes are too small"),
        (BAGS, {"method": "best"}, "no retrieval method 'best'"),
        (BAGS, {"repeats": 0}, "repeats is 0"),
        (BAGS, {"protocol": "thirds"}, "protocol is 'thirds'"),
        (BAGS, {"random_state": -1}, "is -1, but a seed"),
    ],
)
def test_bad_input_is_named(bags, options, message):
    with pytest.raises(DataError, match=message):
        evaluate_retrieval(bags, **options)


def test_an_approximate_measure_ranks_float32_bags_as_they_are(monkeypatch):
    seen, direct = [], milviz.retrieval.protocol.direct_distances
    monkeypatch.setattr(
        "milviz.retrieval.protocol.direct_distances",
        lambda queries, *rest: seen.append(queries.dtype) or direct(queries, *rest),
    )
    rough = evaluate_retrieval(BAGS.replace(dtype="float32"), "approximate_mean_min", **QUICK)
    assert set(seen) == {np.dtype("float32")}
    exact = evaluate_retrieval(BAGS, "mean_min", **QUICK)
    assert rough.mean_average_precision == pytest.approx(exact.mean_average_precision, abs=0.03)
    assert rough.distance.approximate and "approximate" in repr(rough)


@pytest.mark.parametrize("cohort", ["several bags a patient", "copies"])
def test_no_query_finds_its_own_patient_or_copy(cohort):
    bags = COHORTS[cohort].draw(0)
    patients = bags.metadata.get("MRN", bags.statistic("max")[:, 0])
    result = evaluate_retrieval(bags, "mean_min", repeats=1, protocol="halves")
    asked = ~np.isnan(result.average_precisions[0])
    assert not np.isin(patients[asked], patients[~asked]).any()
    assert "one group" in repr(result)


def test_chance_is_the_mean_over_all_shuffles_of_the_queries_labels():
    random, queries = np.random.default_rng(0), np.array(["a", "a", "b", "c"])
    distances, database = random.random((4, 30)), random.choice(["a", "b", "c", "d"], 30)
    shuffled = [
        QueryScores.of(distances, np.array(each), database) for each in permutations(queries)
    ]
    expected = [np.c_[each.precision_by_rank[:, 9], each.average_precision] for each in shuffled]
    assert shuffled[0].chance == pytest.approx(np.mean(expected, axis=0))


def test_fingerprints_are_not_standardised_for_tanimoto():
    prints = np.random.default_rng(0).random((20, 3, 12)) < np.linspace(0.05, 0.6, 12)
    labels = np.arange(20) % 2
    result = evaluate_retrieval(prints, "mean_min", labels=labels, metric="tanimoto", **QUICK)
    asked = ~np.isnan(result.average_precisions[0])
    distances = milviz.pairwise(prints[asked], prints[~asked], metric="tanimoto")
    expected = QueryScores.of(distances, labels[asked], labels[~asked]).average_precision
    table = result.to_frame().query("repeat == 1")
    assert table["average_precision"].tolist() == pytest.approx(expected)
