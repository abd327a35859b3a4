"""One trained encoder looked at closely: its run, its searches, and why a result is close."""

from milviz.evaluation.prototypes.explanation import Match, explain_match, nearest_real_instances
from milviz.evaluation.prototypes.results import Results, pair_distances, search
from milviz.evaluation.prototypes.study import Study, study_prototypes
from milviz.evaluation.prototypes.trace import Trace, trace_study

__all__ = [
    "Match",
    "Results",
    "Study",
    "Trace",
    "explain_match",
    "nearest_real_instances",
    "pair_distances",
    "search",
    "study_prototypes",
    "trace_study",
]
