"""Dissimilarities between bags (Tax et al. 2011)."""

from milviz.dissimilarity.block import Measure
from milviz.dissimilarity.cost import estimate_pairwise
from milviz.dissimilarity.distance import Distance, DistanceLike
from milviz.dissimilarity.driver import pairwise
from milviz.dissimilarity.explanation import explain, explain_instances
from milviz.dissimilarity.instances import METRICS
from milviz.dissimilarity.measures import MEASURES, MeasureLike, measure_title, resolve_measure
from milviz.dissimilarity.mmd import MMD
from milviz.dissimilarity.reduction import OPERATORS, Reduction

__all__ = [
    "MEASURES",
    "METRICS",
    "MMD",
    "OPERATORS",
    "Distance",
    "DistanceLike",
    "Measure",
    "MeasureLike",
    "Reduction",
    "estimate_pairwise",
    "explain",
    "explain_instances",
    "measure_title",
    "pairwise",
    "resolve_measure",
]
