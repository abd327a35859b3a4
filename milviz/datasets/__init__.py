"""Bundled, synthetic and users' data."""

from milviz.bags import Bags
from milviz.datasets.bundled import BUNDLED
from milviz.datasets.synthetic import make_three_class

__all__ = ["BUNDLED", "load", "make_three_class"]


def load(source: str) -> Bags:
    """A bundled data set, by name."""
    return BUNDLED[source].load()
