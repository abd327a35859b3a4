"""The confusion matrix of one classifier at one threshold."""

import numpy as np
import plotly.graph_objects as go

from milviz.evaluation.curves import confusion
from milviz.evaluation.result import Evaluation
from milviz.plots.sides import LABELLED_CELLS, side_styles
from milviz.plots.theme import new_figure

_CELLS = (("found", "missed"), ("false alarms", "rightly rejected"))


def confusion_figure(result: Evaluation, *, threshold: float = 0.0, height: int = 440) -> go.Figure:
    """Each bag counted once, by its mean out-of-fold score. Colour is the share of the row."""
    counts = np.reshape(confusion(result.mean_scores, result.is_positive, threshold), (2, 2))
    axis = {
        "tickvals": [0, 1],
        "ticktext": [name for name, _ in side_styles(result)],
        "showgrid": False,
    }
    heatmap = go.Heatmap(
        z=counts / counts.sum(axis=1, keepdims=True),
        text=[[f"<b>{counts[i, j]:,}</b><br>{_CELLS[i][j]}" for j in (0, 1)] for i in (0, 1)],
        zmin=0,
        zmax=1,
        showscale=False,
        hovertemplate="%{z:.0%} of this true class<extra></extra>",
        **LABELLED_CELLS,
    )
    return new_figure(
        heatmap,
        x="Called",
        y="True class",
        height=height,
        xaxis=axis,
        yaxis={**axis, "autorange": "reversed", "tickangle": -90},
    )
