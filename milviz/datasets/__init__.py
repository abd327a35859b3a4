"""Bundled, downloaded, synthetic and users' data."""

from milviz.datasets.bundled import BUNDLED
from milviz.datasets.downloads import DOWNLOADS, is_at_hand
from milviz.datasets.health import check_health
from milviz.datasets.loading import DataNote, load
from milviz.datasets.shrinking import shrink
from milviz.datasets.synthetic import make_three_class
from milviz.datasets.teaching import make_concept, make_outliers, make_shift, make_spread

__all__ = [
    "BUNDLED",
    "DOWNLOADS",
    "DataNote",
    "check_health",
    "is_at_hand",
    "load",
    "make_concept",
    "make_outliers",
    "make_shift",
    "make_spread",
    "make_three_class",
    "shrink",
]
