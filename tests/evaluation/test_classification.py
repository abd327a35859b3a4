import dataclasses

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import milviz
from milviz import Bags, DataError
from milviz.bags.pooling import bag_mean
from milviz.classifiers import BagScaler, NearestBags, SpaceParzen, matrices
from milviz.classifiers.methods import METHODS, find_method
from milviz.classifiers.model import BagModel
from milviz.dissimilarity import Measure
from milviz.evaluation import schedule
from milviz.evaluation.classification import evaluate_each
from milviz.evaluation.cost import estimate_evaluation

BAGS = milviz.make_three_class(10, spread=2.5, random_state=0)
QUICK = {"repeats": 2, "folds": 3}
ON_EMD = [f"emd+{name}" for name in ("knnd", "knn", "parzen", "svm", "kernel_svm")]


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    # Over TCP, so that tasks and results are pickled as they are between machines.
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    local |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected


@pytest.mark.parametrize(
    ("measure", "printed"),
    [("min_min", 90.1), ("sum_min", 86.3), ("hausdorff", 89.0), ("emd", 90.1)],
)
def test_musk1_is_within_a_point_of_the_paper(measure, printed):
    result = milviz.evaluate(milviz.load("musk1"), f"{measure}+knnd")
    assert 100 * result.auc == pytest.approx(printed, abs=1)


def test_it_equals_a_plain_loop_over_its_folds():
    result = milviz.evaluate(BAGS, "hausdorff+parzen", positive="2", metric="euclidean", **QUICK)
    positive, aucs, precisions = BAGS.labels == 2, [], []
    for repeat, number in np.ndindex(2, 3):
        test = result.folds[repeat] == number
        model = make_pipeline(BagScaler(), SpaceParzen("hausdorff", metric="euclidean"))
        scores = model.fit(BAGS[~test], positive[~test]).decision_function(BAGS[test])
        assert result.scores[repeat, test] == pytest.approx(scores)
        aucs.append(roc_auc_score(positive[test], scores))
        precisions.append(average_precision_score(positive[test], scores))
    assert result.positive == 2
    assert result.auc == pytest.approx(np.mean(aucs))
    assert result.sd == pytest.approx(np.reshape(aucs, (2, 3)).mean(axis=1).std(ddof=1))
    assert result.average_precision == pytest.approx(np.mean(precisions))


@pytest.mark.parametrize("n_representatives", [None, 5])
def test_company_and_threads_change_no_score(n_representatives):
    options = {"n_representatives": n_representatives, **QUICK}
    together = milviz.compare(BAGS, [*ON_EMD, "mean"], n_jobs=2, **options)
    for name, result in together.items():
        alone = milviz.evaluate(BAGS, name, n_jobs=1, **options)
        assert (alone.folds == result.folds).all()
        assert alone.scores == pytest.approx(result.scores)


def test_each_folds_matrix_is_computed_once_for_all_classifiers(monkeypatch):
    calls = []

    def counted(bags, other, *arguments, **options):
        calls.append((len(bags), None if other is bags else len(other)))
        return milviz.pairwise(bags, other, *arguments, **options)

    monkeypatch.setattr(matrices, "pairwise", counted)
    milviz.compare(BAGS, ON_EMD, repeats=1, folds=2, n_jobs=1)
    assert calls == [(15, None), (15, 15)] * 2
    calls.clear()
    milviz.compare(BAGS, ON_EMD, repeats=1, folds=2, standardize="once")
    assert calls == []


@pytest.mark.parametrize("method", ["min,max,mean,max,mean+kernel_svm", "emd+knn", "auto"])
def test_slices_of_one_matrix_equal_matrices_made_in_the_fold(method):
    sliced = milviz.evaluate(BAGS, method, standardize="once", **QUICK)
    # A pipeline hides the measure, so that each fold computes its own matrix.
    hidden = make_pipeline(find_method(method).build())
    made = milviz.evaluate(milviz.standardize(BAGS), hidden, standardize=False, **QUICK)
    assert sliced.scores == pytest.approx(made.scores, abs=0.02)
    assert "scaled once" in repr(sliced)


def bag_means(bags):
    assert bags.labels is None and bags.instance_labels is None
    return np.array([bag.mean(axis=0) for bag in bags])


@pytest.mark.parametrize("final", [LogisticRegression(), GaussianNB()])
def test_any_estimator_works_and_is_shown_no_labels_on_the_bags(final):
    easy = milviz.make_three_class(10, positives_per_bag=4, random_state=0)
    model = make_pipeline(FunctionTransformer(bag_means), final)
    assert milviz.evaluate(list(easy), model, labels=easy.labels, **QUICK).auc > 0.95
    assert not hasattr(final, "classes_")


def test_results_are_frozen_and_name_their_bags():
    bags = BAGS.replace(ids=[f"bag {n}" for n in range(30)])
    result = milviz.evaluate(bags, "simple_mil", 0, **QUICK)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.scores = None
    for array in (result.scores, result.folds, result.fold_aucs, result.instance_scores):
        assert not array.flags.writeable
    row = result.to_frame().set_index(["repeat", "bag"]).loc[1, "bag 7"]
    assert (row.fold, row.score) == (result.folds[1, 7], result.scores[1, 7])


def test_more_repeats_keep_the_first_and_another_seed_does_not():
    one, two, other = (
        milviz.evaluate(
            BAGS, SpaceParzen(n_representatives=3), repeats=repeats, folds=3, random_state=seed
        )
        for repeats, seed in ((1, 0), (2, 0), (1, 1))
    )
    assert (one.scores[0] == two.scores[0]).all()
    assert (one.folds != other.folds).any()
    assert np.isnan(one.sd) and one.spread > 0


@pytest.mark.parametrize("standardize", [True, "once"])
def test_results_arrive_one_by_one_with_rising_progress(standardize):
    shares = []
    options = {"standardize": standardize, "n_jobs": 1, "progress": shares.append, **QUICK}
    results = evaluate_each(BAGS, ["emd+knnd", "bag_size"], **options)
    assert next(results).method == "emd+knnd" and max(shares) <= 0.5
    assert [result.method for result in results] == ["bag_size"]
    assert shares == sorted(shares) and shares[-1] == 1


@pytest.mark.parametrize("standardize", [True, "once"])
def test_folds_on_dask_workers_equal_local_ones(client, standardize):
    options = {"standardize": standardize, "n_representatives": 9, **QUICK}
    methods = ["mean_min+knn", "mean_min+kernel_svm", "simple_mil"]
    remote = milviz.compare(BAGS, methods, client=client, **options)
    for name, local in milviz.compare(BAGS, methods, **options).items():
        assert remote[name].scores == pytest.approx(local.scores)
        assert remote[name].chosen == local.chosen


def test_progress_stops_the_work_by_raising():
    def stop(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        milviz.evaluate(BAGS, progress=stop)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_slow_fold_can_be_stopped_before_it_ends(n_jobs, monkeypatch):
    def stop(share):
        raise KeyboardInterrupt

    finished = []
    monkeypatch.setattr(schedule, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(BagModel, "score_prepared", lambda *arguments: finished.append(arguments))
    with pytest.raises(KeyboardInterrupt):
        milviz.evaluate(BAGS, progress=stop, n_jobs=n_jobs)
    assert not finished


@pytest.mark.parametrize(
    ("bags", "options", "message"),
    [
        (list(BAGS), {}, "no labels"),
        (BAGS[:10], {}, "one class"),
        (BAGS, {"folds": 11}, "fewer bags than folds: class 0 has 10"),
        (BAGS, {"positive": "cat"}, "No bag has the label cat"),
        (BAGS, {"repeats": 0}, "repeats is 0"),
        (BAGS, {"random_state": -1}, "is -1, but a seed"),
        (BAGS, {"standardize": "twice"}, "standardize is 'twice'"),
        (BAGS, {"metric": "crow"}, "metric is 'crow'"),
        (BAGS, {"method": SpaceParzen}, "name or a scikit-learn estimator"),
        (BAGS, {"method": SpaceParzen(width=-1)}, "on 27 training bags: width is -1"),
        (BAGS.replace(groups=BAGS.labels), {}, "fewer groups than folds"),
    ],
)
def test_bad_input_names_its_cause(bags, options, message):
    with pytest.raises(DataError, match=message):
        milviz.evaluate(bags, **options)


def test_groups_stop_near_copies_from_vouching_for_each_other():
    random = np.random.default_rng(0)
    patients = np.repeat(np.arange(40), 3)
    centres, labels = random.normal(size=(40, 5)), random.permutation(np.arange(40) % 2)
    arrays = [centres[each] + 0.01 * random.normal(size=(2, 5)) for each in patients]
    bags = Bags(arrays, labels[patients])
    assert milviz.evaluate(bags, "mean_min+knn", repeats=1).auc > 0.95
    assert milviz.evaluate(bags.replace(groups=patients), "mean_min+knn", repeats=2).auc < 0.7


def test_the_estimate_counts_a_shared_matrix_once():
    def seconds(methods, **options):
        return estimate_evaluation(milviz.load("musk2"), methods, 5, 10, **options).seconds

    assert seconds(ON_EMD) < 1.5 * seconds(ON_EMD[:1])
    assert seconds(ON_EMD, standardize="once") < seconds(ON_EMD) / 10
    assert seconds(list(METHODS)) > seconds(ON_EMD)


@dataclasses.dataclass
class WeightedGap(Measure):
    """It can be neither hashed nor compared, as it holds an array."""

    weights: np.ndarray
    calls: list = dataclasses.field(default_factory=list)

    def tile(self, left, right, metric, upper):
        self.calls.append(len(left))
        means = (bag_mean(side.rows, side.offsets) @ self.weights for side in (left, right))
        return np.abs(np.subtract.outer(*means))


@pytest.mark.parametrize(("standardize", "matrices"), [(True, 4), (False, 1)])
def test_a_measure_that_cannot_be_hashed_is_shared_too(standardize, matrices):
    measure = WeightedGap(np.array([1.0, 2.0]))
    methods = {"vote": NearestBags(measure), "density": SpaceParzen(measure)}
    milviz.compare(BAGS, methods, repeats=1, folds=2, standardize=standardize)
    assert len(measure.calls) == matrices


def test_a_measure_that_learns_is_fitted_on_training_bags_alone():
    seen = []

    class Learning(Measure):
        def fit(self, bags, metric):
            return Learned(len(bags))

    @dataclasses.dataclass
    class Learned(Measure):
        n_bags: int

        def tile(self, left, right, metric, upper):
            seen.append(self.n_bags)
            return np.zeros((len(left), len(right)))

    milviz.evaluate(BAGS, NearestBags(Learning()), repeats=1, folds=2, standardize=False)
    assert seen == [15] * 4


def test_a_pipeline_keeps_its_instance_scores():
    plain = milviz.evaluate(BAGS, "simple_mil", **QUICK)
    piped = make_pipeline(BagScaler(), find_method("simple_mil").build())
    result = milviz.evaluate(BAGS, piped, standardize=False, **QUICK)
    assert result.instance_scores == pytest.approx(plain.instance_scores)
