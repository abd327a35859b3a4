"""The one table of methods, which ``evaluate``, the app and the CLI all read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from typing import Any, Literal, TypeAlias

from sklearn.base import BaseEstimator, is_classifier, is_regressor

from milviz.bags.targets import TARGETS, Classes, Target
from milviz.classifiers import cost
from milviz.classifiers.auto import AutoClassifier, AutoRegressor
from milviz.classifiers.base import BagClassifier, BagEstimator, BagRegressor
from milviz.classifiers.baselines import (
    BagSize,
    BagSizeRegressor,
    ColumnClassifier,
    ColumnRegressor,
    CommonestClass,
    MeanRegressor,
)
from milviz.classifiers.concept.apr import APR
from milviz.classifiers.concept.attention import AttentionClassifier, AttentionRegressor
from milviz.classifiers.concept.diverse_density import DiverseDensity
from milviz.classifiers.concept.mi_svm import MISVM
from milviz.classifiers.concept.milboost import MILBoost
from milviz.classifiers.concept.miles import MILES
from milviz.classifiers.concept.rare import RareClassifier
from milviz.classifiers.concept.simple_mil import SimpleMIL
from milviz.classifiers.cost import Cost
from milviz.classifiers.on_measure.citation_knn import CitationKNN
from milviz.classifiers.on_measure.neighbours import (
    NearestBags,
    NearestBagsRegressor,
    SpaceNeighbours,
    SpaceNeighboursRegressor,
)
from milviz.classifiers.on_measure.parzen import SpaceParzen
from milviz.classifiers.on_measure.ridge import KernelRidgeClassifier, KernelRidgeRegressor
from milviz.classifiers.on_measure.svm import KernelSVM, SpaceSVM
from milviz.classifiers.summary.bag_of_words import BagOfWords
from milviz.classifiers.summary.kinds import KindsClassifier, KindsRegressor
from milviz.classifiers.summary.lda import SummaryLDA
from milviz.classifiers.summary.ridge import SummaryRidgeClassifier, SummaryRidgeRegressor
from milviz.classifiers.summary.trees import TreesClassifier, TreesRegressor
from milviz.dissimilarity import MEASURES, measure_title, resolve_measure
from milviz.errors import DataError

MethodLike: TypeAlias = str | BaseEstimator
COLUMN = "column:"
"""Before a metadata column's name, this names the baseline that sees only that column."""
SCORES = "scores:"
"""Before a metadata column's name, this names its values as they stand: another model's scores."""

Family = Literal["concept", "distribution", "mixed", "baseline", "given"]


@dataclass(frozen=True)
class Method:
    """A concept method lets one instance decide; a distribution method weighs the whole bag."""

    title: str
    description: str
    family: Family
    build: Callable[..., BagClassifier]
    cost: Cost
    regressor: Callable[..., BagRegressor] | None = None

    def serves(self, task: str) -> bool:
        return self.builder(TARGETS[task]) is not None

    def builder(self, kind: type[Target]) -> Callable[..., BagEstimator] | None:
        """Any target but classes hands a regressor a number to learn."""
        return self.build if issubclass(kind, Classes) else self.regressor


CLASSIC: dict[str, Method] = {
    "apr_0.999": Method(
        "APR (τ = 0.999)",
        "A tight box that holds an instance of every positive bag and shuts out the negatives.",
        "concept",
        partial(APR, tau=0.999),
        cost.INSTANCE_PAIRS,
    ),
    "apr_0.995": Method(
        "APR (τ = 0.995)",
        "A box that holds an instance of every positive bag, widened a little more.",
        "concept",
        partial(APR, tau=0.995),
        cost.INSTANCE_PAIRS,
    ),
    "diverse_density": Method(
        "Diverse Density",
        "Finds a point near every positive bag and far from the negatives, from 100 starts.",
        "concept",
        DiverseDensity,
        cost.PASSES_A_CLASS,
    ),
    "milboost": Method(
        "MiBoost",
        "Boosts 100 stumps on instances, so that some instance of each positive bag scores high.",
        "concept",
        MILBoost,
        cost.PASSES_A_CLASS,
    ),
    "mi_svm_linear": Method(
        "MI-SVM (linear)",
        "A linear SVM between all negative instances and one witness from each positive bag.",
        "concept",
        partial(MISVM, kernel="linear"),
        cost.WITNESSES,
    ),
    "mi_svm_rbf": Method(
        "MI-SVM (RBF)",
        "A kernel SVM between all negative instances and one witness from each positive bag.",
        "concept",
        partial(MISVM, kernel="rbf"),
        cost.WITNESSES,
    ),
    "miles": Method(
        "MILES",
        "Selects a few training instances, and scores a bag by how near it comes to each.",
        "concept",
        MILES,
        cost.INSTANCE_PAIRS,
    ),
    "simple_mil": Method(
        "Simple MIL (max)",
        "LDA on instances that inherit their bag's label; a bag's best instance decides.",
        "concept",
        partial(SimpleMIL, combine="max"),
        cost.INSTANCE_LDA,
    ),
    "simple_mil_vote": Method(
        "Simple MIL (vote)",
        "LDA on instances that inherit their bag's label; a bag's instances vote.",
        "distribution",
        partial(SimpleMIL, combine="vote"),
        cost.INSTANCE_LDA,
    ),
    "simple_mil_mean": Method(
        "Simple MIL (mean)",
        "LDA on instances that inherit their bag's label; a bag gets their mean posterior.",
        "distribution",
        partial(SimpleMIL, combine="mean"),
        cost.INSTANCE_LDA,
    ),
    "lda_mean": Method(
        "LDA on the mean",
        "LDA on each bag's mean instance.",
        "distribution",
        partial(SummaryLDA, summary="mean"),
        cost.LDA,
    ),
    "lda_extremes": Method(
        "LDA on the extremes",
        "LDA on the smallest and largest value of each feature in a bag.",
        "distribution",
        partial(SummaryLDA, summary="extremes"),
        cost.LDA,
    ),
    "bag_of_words_10": Method(
        "Bag of words (10)",
        "Counts a bag's instances in 10 k-means clusters, for a linear SVM.",
        "distribution",
        partial(BagOfWords, n_words=10),
        cost.PASSES,
    ),
    "bag_of_words_100": Method(
        "Bag of words (100)",
        "Counts a bag's instances in 100 k-means clusters, for a linear SVM.",
        "distribution",
        partial(BagOfWords, n_words=100),
        cost.PASSES,
    ),
    "citation_knn": Method(
        "Citation-kNN",
        "A bag's nearest bags vote, and so do the bags that it is nearest to.",
        "concept",
        CitationKNN,
        cost.BAG_PAIRS,
    ),
}


ON_DISSIMILARITIES = {
    "knnd": Method(
        "k-NN on distances",
        "The least dissimilar training bags vote.",
        "distribution",
        NearestBags,
        cost.BAG_PAIRS,
        NearestBagsRegressor,
    ),
    "knn": Method(
        "k-NN in space",
        "A bag's dissimilarities are its features, and the nearest bags in that space vote.",
        "distribution",
        SpaceNeighbours,
        cost.BAG_PAIRS,
        SpaceNeighboursRegressor,
    ),
    "parzen": Method(
        "Parzen in space",
        "A bag's dissimilarities are its features, and each class has a density in that space.",
        "distribution",
        SpaceParzen,
        cost.BAG_PAIRS,
    ),
    "svm": Method(
        "SVM in space",
        "A bag's dissimilarities are the features of a linear SVM.",
        "distribution",
        SpaceSVM,
        cost.BAG_TRIPLES,
    ),
    "kernel_svm": Method(
        "kernel SVM",
        "An SVM whose kernel decays with the dissimilarity.",
        "distribution",
        KernelSVM,
        cost.BAG_TRIPLES,
    ),
    "ridge": Method(
        "kernel ridge",
        "Least squares on a kernel that decays with the dissimilarity.",
        "distribution",
        KernelRidgeClassifier,
        cost.BAG_TRIPLES,
        KernelRidgeRegressor,
    ),
}
"""The classifiers that follow the plus in "<measure>+<classifier>". Each is built on a measure."""


def _on_measure(measure: str, classifier: Method) -> Method:
    closest_pair_decides = resolve_measure(measure) == resolve_measure("min_min")
    return Method(
        f"{measure_title(measure)} + {classifier.title}",
        classifier.description,
        "concept" if closest_pair_decides else classifier.family,
        partial(classifier.build, measure),
        classifier.cost,
        partial(classifier.regressor, measure) if classifier.regressor else None,
    )


METHODS: dict[str, Method] = {
    "auto": Method(
        "Auto",
        "Averages several kinds of method, weighted by how each does on the training bags.",
        "mixed",
        AutoClassifier,
        cost.MANY_METHODS,
        AutoRegressor,
    ),
    **{
        f"{measure}+{name}": _on_measure(measure, classifier)
        for measure in MEASURES
        for name, classifier in ON_DISSIMILARITIES.items()
    },
    **CLASSIC,
    "attention": Method(
        "Attention",
        "A small network learns which instances to listen to, and what each says.",
        "concept",
        AttentionClassifier,
        cost.SAMPLING,
        AttentionRegressor,
    ),
    "rare": Method(
        "Rare instances",
        "Finds the few instances whose neighbours all come from one class, and seeks their like.",
        "concept",
        RareClassifier,
        cost.NEIGHBOURS,
    ),
    "kinds": Method(
        "Kinds of instance",
        "Sorts instances into kinds, and finds the few whose shares in a bag tell its label.",
        "distribution",
        KindsClassifier,
        cost.SAMPLING,
        KindsRegressor,
    ),
    "trees": Method(
        "Extra trees",
        "300 random trees on each feature's mean, extremes and spread in a bag.",
        "distribution",
        TreesClassifier,
        cost.SAMPLING,
        TreesRegressor,
    ),
    "summary_ridge": Method(
        "Ridge on summaries",
        "Least squares on each feature's mean in a bag, or its mean, extremes and spread.",
        "distribution",
        SummaryRidgeClassifier,
        cost.READING,
        SummaryRidgeRegressor,
    ),
    "bag_size": Method(
        "Bag size alone",
        "Counts a bag's instances and looks at none of them. Where size says nothing, it can fall "
        "well below 50: taking test bags away tips the training bags the other way.",
        "baseline",
        BagSize,
        cost.READING,
        BagSizeRegressor,
    ),
    "mean": Method(
        "Training mean",
        "Gives every bag the training bags' mean, or their commonest class.",
        "baseline",
        CommonestClass,
        cost.READING,
        MeanRegressor,
    ),
}


def _one_column(column: str) -> Method:
    return Method(
        f"{column} alone",
        "Predicts from this one column, and looks at no instance.",
        "baseline",
        partial(ColumnClassifier, column),
        cost.READING,
        partial(ColumnRegressor, column),
    )


def _given(column: str) -> Method:
    description = "Another model's scores, as they stand. Nothing is fitted."
    return replace(
        _one_column(column), title=f"Given: {column}", description=description, family="given"
    )


def split_name(name: str) -> tuple[str, str]:
    """The measure, if any, and the rest of a method's name."""
    measure, _, classifier = name.rpartition("+")
    return measure, classifier


def find_method(name: str) -> Method:
    """A row of ``METHODS``, or a classifier on any O1 to O5: "min,min,max,max,mean+knn".

    "column:site" is the baseline that sees only the metadata column "site", and "scores:p" is
    the column "p" as it stands.
    """
    if name in METHODS:
        return METHODS[name]
    if name.startswith(COLUMN):
        return _one_column(name.removeprefix(COLUMN))
    if name.startswith(SCORES):
        return _given(name.removeprefix(SCORES))
    measure, classifier = split_name(name)
    if measure and classifier in ON_DISSIMILARITIES:
        return _on_measure(measure, ON_DISSIMILARITIES[classifier])
    close = get_close_matches(name, METHODS, n=1)
    raise DataError(
        f"There is no method {name!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Choose from {', '.join(other for other in METHODS if '+' not in other)}, or join a "
        f"measure ({', '.join(MEASURES)}) with + to one of {', '.join(ON_DISSIMILARITIES)}."
    )


def with_options(estimator: BagEstimator, **options: Any) -> BagEstimator:
    """The estimator, set to those of the ``options`` that it has a use for."""
    estimator.set_params(**{n: options[n] for n in options.keys() & estimator.get_params().keys()})
    return estimator


def build_method(method: MethodLike, target: Target, **options: Any) -> BaseEstimator:
    """The estimator for a target. Only a named method is given the ``options``."""
    if isinstance(method, str):
        row = find_method(method)
        if row.family == "given":
            raise DataError(f"{method} is a column of scores, so it cannot be trained or predict.")
        if (build := row.builder(type(target))) is None:
            plain = [name for name, each in METHODS.items() if each.regressor and "+" not in name]
            heads = [name for name, each in ON_DISSIMILARITIES.items() if each.regressor]
            raise DataError(
                f"{row.title} needs classes, and the label is a number or a time. Choose from "
                f"{', '.join(plain)}, or join a measure with + to one of {', '.join(heads)}."
            )
        return with_options(build(), **options)
    if isinstance(method, type) or not (hasattr(method, "fit") and hasattr(method, "get_params")):
        raise DataError(
            f"A method is a name or a scikit-learn estimator, and {method!r} is neither."
        )
    name, has_classes = type(method).__name__, isinstance(target, Classes)
    if isinstance(method, BaseEstimator) and is_classifier(method) and not has_classes:
        raise DataError(f"{name} needs classes, and the label is a number.")
    if isinstance(method, BaseEstimator) and is_regressor(method) and has_classes:
        raise DataError(f'{name} predicts a number, and the task is "{target.task}".')
    return method
