"""Bundled, downloaded, synthetic and users' data."""

from milviz.datasets import drawn
from milviz.datasets.bundled import BUNDLED
from milviz.datasets.downloads import DOWNLOADS, is_at_hand
from milviz.datasets.loading import DataNote, load
from milviz.datasets.shrinking import shrink
from milviz.datasets.survival import make_survival
from milviz.datasets.synthetic import (
    make_concept,
    make_dose,
    make_outliers,
    make_shift,
    make_sites,
    make_spread,
    make_three_class,
)
from milviz.inspection.health import check_health

__all__ = [
    "BUNDLED",
    "DOWNLOADS",
    "DataNote",
    "check_health",
    "drawn",
    "is_at_hand",
    "load",
    "make_concept",
    "make_dose",
    "make_outliers",
    "make_shift",
    "make_sites",
    "make_spread",
    "make_survival",
    "make_three_class",
    "shrink",
]
