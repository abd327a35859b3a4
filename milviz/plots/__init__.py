"""The app's figures, for notebooks too. Each function takes results and gives a Plotly figure."""

from milviz.lazy import lazy_attributes

# Function → module. Loaded on first use, as some figures' results need scikit-learn or Numba.
_HOMES = {
    "animation_figure": "animation",
    "auc_grid_figure": "auc_grid",
    "bag_map_figure": "bag_map",
    "bag_pair_figure": "bag_pair",
    "bag_shelf_figure": "bag_shelf",
    "bag_sizes_figure": "bag_sizes",
    "before_after_figure": "before_after",
    "confusion_figure": "confusion",
    "coordinates_figure": "coordinates",
    "features_figure": "features",
    "heatmap_figure": "heatmap",
    "instance_scores_figure": "instance_scores",
    "instances_figure": "instances",
    "match_figure": "match",
    "pair_distances_figure": "pair_distances",
    "paper_agreement_figure": "paper_agreement",
    "paper_table_figure": "paper_table",
    "precision_recall_figure": "roc",
    "prototype_sweep_figure": "prototype_sweep",
    "rankings_figure": "rankings",
    "retrieval_curves_figure": "retrieval_curves",
    "retrieval_table_figure": "retrieval_table",
    "roc_figure": "roc",
    "scores_figure": "scores",
    "separation_figure": "separation",
    "starts_figure": "starts",
    "sweep_figure": "sweep",
    "working_figure": "working",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_attributes(__name__, _HOMES)
