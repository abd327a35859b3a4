"""How each task's results are shown, in the app and in the report. A new target adds a row."""

from collections.abc import Callable
from typing import NamedTuple

import plotly.graph_objects as go

from milviz.plots.classification.observed import observed_figure
from milviz.plots.classification.roc import roc_figure
from milviz.plots.classification.survival import survival_figure
from milviz.plots.classification.threshold import confusion_figure

Draw = Callable[..., go.Figure]


class Views(NamedTuple):
    tabs: dict[str, str]
    """The Classify page's first tabs. "roc" always opens it, so a change of label stays there."""
    figures: tuple[Draw, ...]
    """Of one method's result."""
    compares: bool = False
    """Whether the first figure takes all methods' results together."""


VIEWS = {
    "binary": Views(
        {"roc": "ROC curves", "precision": "Precision and recall", "threshold": "Threshold"},
        (roc_figure, confusion_figure),
        compares=True,
    ),
    "multiclass": Views(
        {"roc": "ROC and confusion", "precision": "Precision and recall"},
        (roc_figure, confusion_figure),
    ),
    "regression": Views({"roc": "Predicted and observed"}, (observed_figure,)),
    "survival": Views({"roc": "Survival curves"}, (survival_figure,)),
}
