"""The app's figures, for notebooks too. Each function takes results and gives a Plotly figure."""

from importlib import import_module
from typing import Any

# Function → module. Loaded on first use, as some figures' results need scikit-learn or Numba.
_HOMES = {
    "animation_figure": "animation",
    "before_after_figure": "before_after",
    "match_figure": "match",
    "pair_distances_figure": "pair_distances",
    "prototype_sweep_figure": "prototype_sweep",
    "rankings_figure": "rankings",
    "retrieval_curves_figure": "retrieval_curves",
    "retrieval_table_figure": "retrieval_table",
    "starts_figure": "starts",
    "auc_grid_figure": "auc_grid",
    "confusion_figure": "confusion",
    "instance_scores_figure": "instance_scores",
    "precision_recall_figure": "roc",
    "roc_figure": "roc",
    "scores_figure": "scores",
    "bag_map_figure": "bag_map",
    "bag_pair_figure": "bag_pair",
    "bag_sizes_figure": "bag_sizes",
    "heatmap_figure": "heatmap",
    "separation_figure": "separation",
    "working_figure": "working",
    "coordinates_figure": "coordinates",
    "features_figure": "features",
    "instances_figure": "instances",
    "paper_agreement_figure": "paper_agreement",
    "paper_table_figure": "paper_table",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'milviz.plots' has no attribute {name!r}")
    return getattr(import_module(f"milviz.plots.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
