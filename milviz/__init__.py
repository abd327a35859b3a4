"""See and understand multiple-instance data, in which each object is a bag of feature vectors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from milviz.bags import Bags
from milviz.errors import DataError
from milviz.scaling import standardize
from milviz.version import __version__

if TYPE_CHECKING:
    from milviz.datasets import load, make_three_class
    from milviz.dissimilarity import Reduction, pairwise
    from milviz.evaluation.classification import compare, evaluate
    from milviz.evaluation.retrieval import evaluate_retrieval
    from milviz.retrieval import PrototypeEncoder

# Loaded on first use: scikit-learn and Numba take seconds that the app's first page does not need.
_HOMES = {
    "PrototypeEncoder": "retrieval",
    "Reduction": "dissimilarity",
    "compare": "evaluation.classification",
    "evaluate": "evaluation.classification",
    "evaluate_retrieval": "evaluation.retrieval",
    "load": "datasets",
    "make_three_class": "datasets",
    "pairwise": "dissimilarity",
}
_SUBPACKAGES = (
    "classifiers",
    "datasets",
    "dissimilarity",
    "evaluation",
    "lessons",
    "plots",
    "report",
    "retrieval",
)

__all__ = [
    "Bags",
    "DataError",
    "PrototypeEncoder",
    "Reduction",
    "__version__",
    "compare",
    "evaluate",
    "evaluate_retrieval",
    "load",
    "make_three_class",
    "pairwise",
    "standardize",
]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"milviz.{_HOMES[name]}"), name)
    if name in _SUBPACKAGES:
        return import_module(f"milviz.{name}")
    raise AttributeError(f"module 'milviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES]
