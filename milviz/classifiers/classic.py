"""The table of classifiers that work on the instances themselves, under their method names."""

from functools import partial

from milviz.classifiers.apr import APR
from milviz.classifiers.bag_of_words import BagOfWords
from milviz.classifiers.citation_knn import CitationKNN
from milviz.classifiers.diverse_density import DiverseDensity
from milviz.classifiers.method import Method
from milviz.classifiers.mi_svm import MISVM
from milviz.classifiers.milboost import MILBoost
from milviz.classifiers.miles import MILES
from milviz.classifiers.simple_mil import SimpleMIL
from milviz.classifiers.summary_lda import SummaryLDA

CLASSIC: dict[str, Method] = {
    "apr_0.999": Method(
        "APR (τ = 0.999)",
        "A tight box that holds an instance of every positive bag and shuts out the negatives.",
        "concept",
        partial(APR, tau=0.999),
    ),
    "apr_0.995": Method(
        "APR (τ = 0.995)",
        "A box that holds an instance of every positive bag, widened a little more.",
        "concept",
        partial(APR, tau=0.995),
    ),
    "diverse_density": Method(
        "Diverse Density",
        "Finds a point near every positive bag and far from the negatives, from 100 starts.",
        "concept",
        DiverseDensity,
    ),
    "milboost": Method(
        "MiBoost",
        "Boosts 100 stumps on instances, so that some instance of each positive bag scores high.",
        "concept",
        MILBoost,
    ),
    "mi_svm_linear": Method(
        "MI-SVM (linear)",
        "A linear SVM between all negative instances and one witness from each positive bag.",
        "concept",
        partial(MISVM, kernel="linear"),
    ),
    "mi_svm_rbf": Method(
        "MI-SVM (RBF)",
        "A kernel SVM between all negative instances and one witness from each positive bag.",
        "concept",
        partial(MISVM, kernel="rbf"),
    ),
    "miles": Method(
        "MILES",
        "Selects a few training instances, and scores a bag by how near it comes to each.",
        "concept",
        MILES,
    ),
    "simple_mil": Method(
        "Simple MIL (max)",
        "LDA on instances that inherit their bag's label; a bag's best instance decides.",
        "concept",
        partial(SimpleMIL, combine="max"),
    ),
    "simple_mil_vote": Method(
        "Simple MIL (vote)",
        "LDA on instances that inherit their bag's label; a bag's instances vote.",
        "distribution",
        partial(SimpleMIL, combine="vote"),
    ),
    "simple_mil_mean": Method(
        "Simple MIL (mean)",
        "LDA on instances that inherit their bag's label; a bag gets their mean posterior.",
        "distribution",
        partial(SimpleMIL, combine="mean"),
    ),
    "lda_mean": Method(
        "LDA on the mean",
        "LDA on each bag's mean instance.",
        "distribution",
        partial(SummaryLDA, summary="mean"),
    ),
    "lda_extremes": Method(
        "LDA on the extremes",
        "LDA on the smallest and largest value of each feature in a bag.",
        "distribution",
        partial(SummaryLDA, summary="extremes"),
    ),
    "bag_of_words_10": Method(
        "Bag of words (10)",
        "Counts a bag's instances in 10 k-means clusters, for a linear SVM.",
        "distribution",
        partial(BagOfWords, n_words=10),
    ),
    "bag_of_words_100": Method(
        "Bag of words (100)",
        "Counts a bag's instances in 100 k-means clusters, for a linear SVM.",
        "distribution",
        partial(BagOfWords, n_words=100),
    ),
    "citation_knn": Method(
        "Citation-kNN",
        "A bag's nearest bags vote, and so do the bags that it is nearest to.",
        "concept",
        CitationKNN,
    ),
}
