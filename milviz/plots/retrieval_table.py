"""Table 1 of the 2015 paper: our figure beside the paper's in each cell, coloured by the gap."""

from collections.abc import Mapping

import plotly.graph_objects as go

from milviz.evaluation.fu2015 import DATASETS, ROWS, Cell, Measurement, printed_scores
from milviz.plots.theme import ACCENT, BLUE, GREY, RED, new_figure, translucent

_FULL_COLOUR = 0.15
_SCALE = [(0, translucent(RED, 0.5)), (0.5, translucent(GREY, 0.08)), (1, translucent(BLUE, 0.4))]


def retrieval_table_figure(
    cells: Mapping[Cell, Measurement], *, selected: Cell | None = None, height: int = 450
) -> go.Figure:
    """Columns are the data sets' Prec@10, then their MAP. ``selected`` is outlined in both."""
    gaps, labels = [], []
    for row in ROWS:
        entries = [_entry(cells, Cell(name, *row), score) for score in (0, 1) for name in DATASETS]
        gaps.append([gap for gap, _ in entries])
        labels += [label for _, label in entries]
    width = 2 * len(DATASETS)
    heatmap = go.Heatmap(
        z=gaps,
        hovertemplate="milviz − paper: %{z:+.3f}<extra></extra>",
        colorscale=_SCALE,
        **{"zmin": -_FULL_COLOUR, "zmax": _FULL_COLOUR, "xgap": 2, "ygap": 2},
        colorbar={"title": {"text": "milviz − paper", "side": "right"}, "thickness": 10},
    )
    # A trace of its own, because a heatmap picks its text's colour as if cells were opaque.
    text = go.Scatter(
        x=[place % width for place in range(len(labels))],
        y=[place // width for place in range(len(labels))],
        text=labels,
        mode="text",
        textfont={"size": 12},
        hoverinfo="skip",
    )
    figure = new_figure([heatmap, text], height=height, showlegend=False, margin={"t": 48, "b": 4})
    fixed = {"showgrid": False, "fixedrange": True, "ticks": "", "tickfont": {"size": 12}}
    figure.update_xaxes(
        tickvals=list(range(width)), ticktext=[*DATASETS.values()] * 2, side="top", **fixed
    )
    figure.update_yaxes(
        tickvals=list(range(len(ROWS))),
        ticktext=[Cell("", *row).row_title for row in ROWS],
        **fixed,
    )
    figure.update_layout(xaxis_range=[-0.5, width - 0.5], yaxis_range=[len(ROWS) - 0.5, -0.5])
    figure.add_vline(len(DATASETS) - 0.5, line={"color": GREY, "width": 1.5})
    for left, title in ((0, "Prec@10"), (len(DATASETS), "MAP")):
        place = {"x": left + (len(DATASETS) - 1) / 2, "y": 1, "yref": "paper", "yshift": 40}
        figure.add_annotation(text=f"<b>{title}</b>", showarrow=False, **place)
        if selected is not None:
            x, y = left + list(DATASETS).index(selected.dataset), ROWS.index(selected[1:])
            corners = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
            figure.add_shape(type="rect", line={"color": ACCENT}, **corners)
    return figure


def _entry(cells: Mapping[Cell, Measurement], cell: Cell, score: int) -> tuple[float, str]:
    printed = printed_scores(cell)[score]
    if (found := cells.get(cell)) is None:
        return 0.0, f"<i>not run</i> {printed:.3f}"
    ours = (found.precision_at_10, found.mean_average_precision)[score]
    return (
        ours - printed,
        f"<b>{ours:.3f}{'' if found.follows_paper else '*'}</b>\u2002{printed:.3f}",
    )
