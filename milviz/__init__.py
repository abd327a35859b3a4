"""See and understand multiple-instance data, in which each object is a bag of feature vectors."""

from typing import TYPE_CHECKING

from milviz.bags import Bags
from milviz.errors import DataError
from milviz.lazy import lazy_attributes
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
__getattr__, __dir__ = lazy_attributes(__name__, _HOMES | {name: name for name in _SUBPACKAGES})
