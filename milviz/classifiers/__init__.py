"""scikit-learn estimators whose samples are bags."""

from milviz.lazy import lazy_attributes

# Name → module. Loaded on first use, so that one estimator does not wait for all the others.
_HOMES = {
    "APR": "apr",
    "AutoClassifier": "auto",
    "BagClassifier": "base",
    "BagOfWords": "bag_of_words",
    "BagScaler": "scaler",
    "CitationKNN": "citation_knn",
    "DiverseDensity": "diverse_density",
    "InstanceClassifier": "base",
    "KernelSVM": "kernel_svm",
    "METHODS": "methods",
    "MILBoost": "milboost",
    "MILES": "miles",
    "MISVM": "mi_svm",
    "NearestBags": "knnd",
    "SimpleMIL": "simple_mil",
    "SpaceNeighbours": "knn",
    "SpaceParzen": "parzen",
    "SpaceSVM": "svm",
    "SummaryLDA": "summary_lda",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_attributes(__name__, _HOMES)
