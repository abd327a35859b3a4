"""A bar for each column's share of the dissimilarities."""

from collections.abc import Sequence

import plotly.graph_objects as go

from milviz.inspection.associations import beyond_luck, percent
from milviz.inspection.permanova import Association
from milviz.plots.theme import GREY, LEGEND_ABOVE, SLATE, new_figure, short_names, translucent

MOST_BARS = 10


def associations_figure(rows: Sequence[Association], *, height: int | None = None) -> go.Figure:
    """Bars with their p-values. A tick marks what chance gives, and a pale bar may be chance.

    Parameters
    ----------
    rows : sequence of Association
        From ``milviz.associations``. The first ten that could be tested are drawn.
    height : int, optional
        In pixels. By default it follows the number of bars.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(5, random_state=0)
    >>> figure = associations_figure(milviz.associations(milviz.pairwise(bags), bags))
    >>> figure.layout.yaxis.ticktext
    ('label',)
    """
    sure = beyond_luck(rows)
    rows = [row for row in rows if not row.untested][:MOST_BARS]
    places = list(range(len(rows)))
    ends = [max(row.share, row.chance) for row in rows]
    bars = go.Bar(
        x=[row.share for row in rows],
        y=places,
        orientation="h",
        marker_color=[translucent(SLATE, 1 if row in sure else 0.3) for row in rows],
        customdata=[[row.chance, row.bags] for row in rows],
        hovertemplate="%{x:.1%} among %{customdata[1]:,} bags. Chance gives %{customdata[0]:.1%}."
        "<extra></extra>",
        showlegend=False,
    )
    chance = go.Scatter(
        x=[row.chance for row in rows],
        y=places,
        name="What chance gives",
        mode="markers",
        marker={"symbol": "line-ns-open", "size": 20, "color": GREY, "line": {"width": 3}},
        hoverinfo="skip",
    )
    words = go.Scatter(
        x=ends,
        y=places,
        text=[f"  {percent(row.share)}, p = {row.p:.{2 if row.p >= 0.1 else 3}f}" for row in rows],
        **{"mode": "text", "textposition": "middle right", "cliponaxis": False},
        **{"hoverinfo": "skip", "showlegend": False},
    )
    names = short_names((row.name for row in rows), 16)
    return new_figure(
        [bars, chance, words],
        x="Share of the differences between bags",
        height=height or 96 + 30 * len(rows),
        legend=LEGEND_ABOVE,
        margin={"l": 10, "r": 100, "b": 50},
        xaxis={"tickformat": ".1~%", "range": [0, 1.05 * max(ends, default=1) or 1], "nticks": 5},
        yaxis={"tickvals": places, "ticktext": names, "range": [len(rows) - 0.5, -0.5]},
        yaxis_showgrid=False,
    )
