"""The data model, and what every method does with it: scaling, pooling, splitting and scoring."""

from milviz.bags.core import Bags, BagsLike, as_bags
from milviz.bags.saved import FORMAT_KIND, FORMAT_VERSION

__all__ = ["FORMAT_KIND", "FORMAT_VERSION", "Bags", "BagsLike", "as_bags"]
