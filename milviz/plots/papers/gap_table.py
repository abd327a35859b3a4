"""A table of a paper's results: words in cells that are coloured by our gap to the paper."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from milviz.plots.theme import ACCENT, BLUE, GREY, RED, bar_beside, new_figure, translucent

_SCALE = [(0, translucent(RED, 0.5)), (0.5, translucent(GREY, 0.08)), (1, translucent(BLUE, 0.4))]


def gap_table(
    gaps: Sequence[Sequence[float]],
    labels: Sequence[Sequence[str]],
    *,
    rows: Sequence[str],
    columns: Mapping[str, Sequence[str]],
    outlined: Iterable[tuple[int, int]],
    full_colour: float,
    text_size: int,
    height: int,
    **heatmap: Any,
) -> go.Figure:
    """``columns`` has the titles under each heading, and ``outlined`` (column, row) positions."""
    titles = [title for group in columns.values() for title in group]
    shades = go.Heatmap(
        z=gaps,
        colorscale=_SCALE,
        **{"zmin": -full_colour, "zmax": full_colour, "xgap": 2, "ygap": 2},
        colorbar=bar_beside("milviz − paper", 10),
        **heatmap,
    )
    # A trace of its own, because a heatmap picks its text's colour as if cells were opaque.
    words = go.Scatter(
        x=list(range(len(titles))) * len(rows),
        y=[row for row in range(len(rows)) for _ in titles],
        text=[label for row in labels for label in row],
        mode="text",
        textfont={"size": text_size},
        hoverinfo="skip",
    )
    figure = new_figure(
        [shades, words],
        height=height,
        showlegend=False,
        dragmode=False,
        margin={"t": 48, "b": 4},
        xaxis={**_axis(titles), "range": [-0.5, len(titles) - 0.5], "side": "top", "tickangle": 0},
        yaxis={**_axis(rows), "range": [len(rows) - 0.5, -0.5]},
    )
    left = -0.5
    for heading, group in columns.items():
        above = {"x": left + len(group) / 2, "y": 1, "yref": "paper", "yshift": 40}
        figure.add_annotation(text=f"<b>{heading}</b>", showarrow=False, **above)
        if left > 0:
            figure.add_vline(left, line={"color": GREY, "width": 1.5})
        left += len(group)
    for x, y in outlined:
        corners = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        figure.add_shape(type="rect", line={"color": ACCENT}, **corners)
    return figure


def _axis(titles: Sequence[str]) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(titles))), "ticktext": titles, "tickfont": {"size": 12}}
    return {**ticks, "showgrid": False, "fixedrange": True, "ticks": ""}
