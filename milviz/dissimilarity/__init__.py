"""Dissimilarities between bags (Tax et al. 2011)."""

from milviz.dissimilarity.driver import pairwise
from milviz.dissimilarity.instances import METRICS
from milviz.dissimilarity.measures import MEASURES, MeasureLike, measure_title, resolve_measure
from milviz.dissimilarity.reduction import OPERATORS, Reduction

__all__ = [
    "MEASURES",
    "METRICS",
    "OPERATORS",
    "MeasureLike",
    "Reduction",
    "measure_title",
    "pairwise",
    "resolve_measure",
]
