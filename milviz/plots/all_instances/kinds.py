"""Each class's share of the kinds that differ most."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from milviz.bags import Bags
from milviz.inspection.columns import find_column
from milviz.inspection.kinds import InstanceKinds
from milviz.plots.theme import (
    ACCENT,
    column_title,
    legend_of,
    listed_styles,
    new_figure,
    translucent,
)

MOST_ROWS = 6


def kind_shares_figure(
    bags: Bags,
    kinds: InstanceKinds,
    shown: Sequence[int] | None = None,
    *,
    chosen: int | None = None,
    height: int = 300,
) -> go.Figure:
    """A row for each kind, with a marker at each class's mean share of it.

    Parameters
    ----------
    bags : Bags
        A numeric label is cut at its quartiles.
    kinds : InstanceKinds
        From ``milviz.instance_kinds``.
    shown : sequence of int, optional
        By default, the six kinds that differ most.
    chosen : int, optional
        The kind whose row is shaded.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.load("musk1")
    >>> [len(trace.x) for trace in kind_shares_figure(bags, milviz.instance_kinds(bags)).data]
    [6, 6]
    """
    rows = kinds.ranked[:MOST_ROWS].tolist() if shown is None else list(shown)
    label, places = find_column(bags), np.arange(len(rows))
    styles = listed_styles(bags, label)
    traces = [
        go.Scatter(
            x=kinds.compared[style.members][:, rows].mean(axis=0).clip(min=0),
            y=places,
            name=style.name,
            mode="markers",
            marker={"color": style.colour, "symbol": style.marker, "size": 13, "opacity": 0.85},
            cliponaxis=False,
            hovertemplate="%{x:.2%}",
        )
        for style in styles
    ]
    tests = ["" if kinds.untested else f", p = {kinds.p[kind]:.2g}" for kind in rows]
    ticks = [f"<b>Kind {kind}</b>{test}" for kind, test in zip(rows, tests, strict=True)]
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line_width": 0}
    bands = [
        {**band, "y0": place - 0.5, "y1": place + 0.5, "fillcolor": translucent(ACCENT, 0.12)}
        for place, kind in enumerate(rows)
        if kind == chosen
    ]
    return new_figure(
        traces,
        x="Mean share of a bag",
        height=height,
        shapes=bands,
        showlegend=label is not None,
        legend=legend_of(styles, column_title(label)),
        xaxis={"tickformat": ".1~%", "rangemode": "tozero"},
        yaxis={
            "tickvals": places,
            "ticktext": ticks,
            "range": [len(rows) - 0.5, -0.5],
            "ticklabelstandoff": 10,
        },
        margin={"b": 48},
    )
