"""Two AUCs side by side, with their intervals and the line of chance."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from milviz.evaluation.result import Evaluation
from milviz.lessons.parts import FIGURE_HEIGHT
from milviz.plots.theme import GREEN, GREY, PINK, new_figure

_CHANCE = 0.5


def beats_chance(result: Evaluation) -> bool:
    """As the figure shows it: the whole interval lies above the dashed line."""
    return result.interval[0] > _CHANCE


def auc_bars(results: Mapping[str, Evaluation | None]) -> go.Figure:
    """The usual way and then the one that the lesson teaches, by title. None leaves a gap."""
    aucs, low, high = np.transpose(
        [(each.auc, *each.interval) if each else [np.nan] * 3 for each in results.values()]
    )
    bars = go.Bar(
        x=list(results),
        y=aucs.tolist(),
        error_y={"array": high - aucs, "arrayminus": aucs - low, "color": GREY},
        marker_color=[PINK, GREEN],
        text=[f"<b>{each.auc:.2f}</b>" if each else "" for each in results.values()],
        **{"textposition": "inside", "insidetextanchor": "start", "textfont_size": 18},
        hoverinfo="skip",
    )
    figure = new_figure([bars], y="AUC, with its 95% interval", height=FIGURE_HEIGHT)
    figure.update_layout(xaxis_range=[-0.5, len(results) - 0.5], yaxis_range=[0, 1.02])
    figure.add_hline(_CHANCE, line={"color": GREY, "dash": "dash"})
    side = {"xref": "paper", "x": 1, "xanchor": "left", "textangle": 90, "showarrow": False}
    return figure.add_annotation(text="Chance", y=_CHANCE, **side).update_layout(margin_r=24)
