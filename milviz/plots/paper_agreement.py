"""Every cell of the 2011 tables at once: our figure against the paper's."""

import plotly.graph_objects as go

from milviz.classifiers.methods import find_method
from milviz.evaluation.tax2011 import BLOCKS, COLUMNS
from milviz.evaluation.tax2011.targets import Cells, gap
from milviz.plots.theme import GREY, LEGEND_ABOVE, MARKERS, PALETTE, new_figure, translucent

_LIMITS = [35, 100]
_BAND = 5


def paper_agreement_figure(cells: Cells, *, height: int = 480) -> go.Figure:
    """A point for each cell that the paper has a trustworthy figure for."""
    figure = new_figure(
        x="AUC × 100 in the paper", y="AUC × 100 in milviz", height=height, legend=LEGEND_ABOVE
    )
    low, high = _LIMITS
    figure.add_shape(
        type="path",
        path=f"M {low},{low - _BAND} L {high},{high - _BAND} "
        f"L {high},{high + _BAND} L {low},{low + _BAND} Z",
        fillcolor=translucent(GREY, 0.15),
        line_width=0,
        layer="below",
    )
    figure.add_shape(
        type="line",
        x0=low,
        y0=low,
        x1=high,
        y1=high,
        line={"color": GREY, "width": 1},
        layer="below",
    )
    for (block, methods), colour, marker in zip(BLOCKS.items(), PALETTE, MARKERS, strict=False):
        gaps = [
            (cell, found)
            for cell in cells.values()
            if cell.method in methods and (found := gap(cell)) is not None
        ]
        if gaps:
            figure.add_scatter(
                x=[cell.auc - found for cell, found in gaps],
                y=[cell.auc for cell, _ in gaps],
                text=[
                    f"{find_method(cell.method).title} on {COLUMNS[cell.dataset].title}"
                    for cell, _ in gaps
                ],
                hovertemplate="%{text}<br>milviz %{y:.1f}, paper %{x:.1f}<extra></extra>",
                name=block,
                mode="markers",
                marker={"color": colour, "symbol": marker, "size": 8, "opacity": 0.8},
            )
    return figure.update_xaxes(range=_LIMITS).update_yaxes(range=_LIMITS)
