"""The table of classifiers that work on the instances themselves, under their method names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from milviz.classifiers.apr import APR
from milviz.classifiers.bag_of_words import BagOfWords
from milviz.classifiers.base import BagClassifier
from milviz.classifiers.citation_knn import CitationKNN
from milviz.classifiers.diverse_density import DiverseDensity
from milviz.classifiers.mi_svm import MISVM
from milviz.classifiers.milboost import MILBoost
from milviz.classifiers.miles import MILES
from milviz.classifiers.simple_mil import SimpleMIL
from milviz.classifiers.summary_lda import SummaryLDA


@dataclass(frozen=True)
class ClassicMethod:
    """A concept method lets one instance decide; a distribution method weighs the whole bag."""

    title: str
    description: str
    family: Literal["concept", "distribution"]
    build: Callable[[], BagClassifier]


CLASSIC: dict[str, ClassicMethod] = {
    "apr_0.999": ClassicMethod(
        "APR (τ = 0.999)",
        "A tight box that holds an instance of every positive bag and shuts out the negatives.",
        "concept",
        partial(APR, tau=0.999),
    ),
    "apr_0.995": ClassicMethod(
        "APR (τ = 0.995)",
        "A box that holds an instance of every positive bag, widened a little more.",
        "concept",
        partial(APR, tau=0.995),
    ),
    "diverse_density": ClassicMethod(
        "Diverse Density",
        "Finds a point near every positive bag and far from the negatives, from 100 starts.",
        "concept",
        DiverseDensity,
    ),
    "milboost": ClassicMethod(
        "MiBoost",
        "Boosts 100 stumps on instances, so that some instance of each positive bag scores high.",
        "concept",
        MILBoost,
    ),
    "mi_svm_linear": ClassicMethod(
        "MI-SVM (linear)",
        "A linear SVM between all negative instances and one witness from each positive bag.",
        "concept",
        partial(MISVM, kernel="linear"),
    ),
    "mi_svm_rbf": ClassicMethod(
        "MI-SVM (RBF)",
        "A kernel SVM between all negative instances and one witness from each positive bag.",
        "concept",
        partial(MISVM, kernel="rbf"),
    ),
    "miles": ClassicMethod(
        "MILES",
        "Selects a few training instances, and scores a bag by how near it comes to each.",
        "concept",
        MILES,
    ),
    "simple_mil": ClassicMethod(
        "Simple MIL (max)",
        "LDA on instances that inherit their bag's label; a bag's best instance decides.",
        "concept",
        partial(SimpleMIL, combine="max"),
    ),
    "simple_mil_vote": ClassicMethod(
        "Simple MIL (vote)",
        "LDA on instances that inherit their bag's label; a bag's instances vote.",
        "distribution",
        partial(SimpleMIL, combine="vote"),
    ),
    "simple_mil_mean": ClassicMethod(
        "Simple MIL (mean)",
        "LDA on instances that inherit their bag's label; a bag gets their mean posterior.",
        "distribution",
        partial(SimpleMIL, combine="mean"),
    ),
    "lda_mean": ClassicMethod(
        "LDA on the mean",
        "LDA on each bag's mean instance.",
        "distribution",
        partial(SummaryLDA, summary="mean"),
    ),
    "lda_extremes": ClassicMethod(
        "LDA on the extremes",
        "LDA on the smallest and largest value of each feature in a bag.",
        "distribution",
        partial(SummaryLDA, summary="extremes"),
    ),
    "bag_of_words_10": ClassicMethod(
        "Bag of words (10)",
        "Counts a bag's instances in 10 k-means clusters, for a linear SVM.",
        "distribution",
        partial(BagOfWords, n_words=10),
    ),
    "bag_of_words_100": ClassicMethod(
        "Bag of words (100)",
        "Counts a bag's instances in 100 k-means clusters, for a linear SVM.",
        "distribution",
        partial(BagOfWords, n_words=100),
    ),
    "citation_knn": ClassicMethod(
        "Citation-kNN",
        "A bag's nearest bags vote, and so do the bags that it is nearest to.",
        "concept",
        CitationKNN,
    ),
}
