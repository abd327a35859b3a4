"""scikit-learn estimators whose samples are bags."""

from importlib import import_module
from typing import Any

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


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'milviz.classifiers' has no attribute {name!r}")
    return getattr(import_module(f"milviz.classifiers.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
