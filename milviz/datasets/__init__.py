"""Bundled, downloaded, synthetic and users' data."""

from milviz.datasets.bundled import BUNDLED
from milviz.datasets.downloads import DOWNLOADS, is_at_hand
from milviz.datasets.loading import load
from milviz.datasets.shrinking import shrink
from milviz.datasets.synthetic import make_three_class

__all__ = ["BUNDLED", "DOWNLOADS", "is_at_hand", "load", "make_three_class", "shrink"]
