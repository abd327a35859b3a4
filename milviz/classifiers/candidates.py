"""What ``auto`` chooses among. Only the data's sizes decide which candidates take part."""

from typing import Any

from milviz.bags import Bags
from milviz.classifiers.composed import Composed
from milviz.classifiers.concept.attention import AttentionClassifier, AttentionRegressor
from milviz.classifiers.concept.rare import RareClassifier
from milviz.classifiers.cost import can_hide_witnesses
from milviz.classifiers.on_measure.ridge import KernelRidgeRegressor
from milviz.classifiers.on_measure.svm import SVM, Decay, KernelSVM, SpaceSVM
from milviz.classifiers.summary.kinds import KindsClassifier, KindsRegressor
from milviz.classifiers.summary.lda import SummaryLDA
from milviz.classifiers.summary.ridge import SummaryRidgeClassifier, SummaryRidgeRegressor
from milviz.classifiers.summary.trees import TreesClassifier, TreesRegressor
from milviz.dissimilarity import Distance
from milviz.dissimilarity.block import MetricLike

_SVMS = (
    ("mean_min", "kernel_svm"),
    ("emd", "kernel_svm"),
    ("mean_min", "svm"),
    ("emd", "svm"),
    ("min_min", "svm"),
    ("hausdorff", "svm"),
)
# An exact matrix's work is instances² × (features + 32). On large bags it also needs a copy.
_MOST_WORK, _MOST_WORK_ON_LARGE, _OVERHEAD_FEATURES = 2e11, 6e10, 32
# emd solves a problem for each pair of bags, and so does its approximation.
_MOST_EMD_INSTANCES, _MOST_APPROXIMATE_EMD_BAGS = 12_000, 140
# The heads on a matrix are cubic in the bags, and LDA in the features.
_MOST_BAGS, _MOST_FEATURES = 3000, 1500


class _UnclippedSVM(KernelSVM):
    """The kernels of mean_min and emd are too nearly definite to be worth clipping."""

    def _head(self) -> SVM:
        return SVM(Decay(self.gamma), self.C)


def distances_for(bags: Bags, metric: MetricLike) -> dict[str, Distance]:
    """Each measure that takes part, in its exact form or else in its approximate one."""
    work = bags.n_instances**2 * (bags.n_features + _OVERHEAD_FEATURES)
    is_small = work <= (_MOST_WORK_ON_LARGE if bags.is_large else _MOST_WORK)
    found = {}
    for name, _ in _SVMS if len(bags) <= _MOST_BAGS else ():
        exact, is_emd = Distance.of(name, metric), name == "emd"
        if is_small and not (is_emd and bags.n_instances > _MOST_EMD_INSTANCES):
            found[name] = exact
        elif exact.approximated and not (is_emd and len(bags) > _MOST_APPROXIMATE_EMD_BAGS):
            found[name] = exact.approximated
    return found


def classifiers_for(bags: Bags, seed: int, **options: Any) -> dict[str, Composed]:
    """``options`` are the ``metric`` and ``n_jobs`` of the methods on a measure."""
    distances, found = distances_for(bags, options["metric"]), dict[str, Composed]()
    for measure, head in _SVMS:
        if distance := distances.get(measure):
            build = SpaceSVM if head == "svm" else _UnclippedSVM
            found[f"{distance.name}+{head}"] = build(distance, **options)
    if can_hide_witnesses(bags):
        found["rare"] = RareClassifier()
    wide = bags.n_features > _MOST_FEATURES
    return found | {
        "summary_ridge" if wide else "lda_mean": SummaryRidgeClassifier() if wide else SummaryLDA(),
        "attention": AttentionClassifier(random_state=seed),
        "kinds": KindsClassifier(random_state=seed),
        "trees": TreesClassifier(random_state=seed),
    }


def regressors_for(bags: Bags, seed: int, **options: Any) -> dict[str, Composed]:
    distances = distances_for(bags, options["metric"]).values()
    return {f"{each.name}+ridge": KernelRidgeRegressor(each, **options) for each in distances} | {
        "summary_ridge": SummaryRidgeRegressor(),
        "attention": AttentionRegressor(random_state=seed),
        "kinds": KindsRegressor(random_state=seed),
        "trees": TreesRegressor(random_state=seed),
    }
