"""A few instances out of all the bags, as thumbnails or as bars."""

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import Floats, Ints
from milviz.bags import Bags
from milviz.errors import DataError
from milviz.inspection.instances import checked_scores, instance_titles
from milviz.plots.data.points import bag_hover
from milviz.plots.theme import (
    class_styles,
    legend_of,
    new_figure,
    range_of_scores,
    short_name,
    short_names,
)
from milviz.plots.thumbnails import thumbnail_strip

_LONGEST_NAME = 44


def thumbnails_figure(
    bags: Bags,
    rows: Ints | list[int],
    scores: Floats | None = None,
    *,
    across: int = 6,
    height: int = 440,
) -> go.Figure:
    """Instances in reading order, each above a marker in the colour of its bag's class.

    Parameters
    ----------
    bags : Bags
        Bags that have thumbnails.
    rows : array of int
        Rows of ``bags.instances``. Number k is drawn at x = k % across, y = k // across.
    scores : array of shape (n_instances,), optional
        Written under the thumbnails.
    across, height : int
        Thumbnails in a line, and the figure's height in pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> len(thumbnails_figure(milviz.load("digits"), [5, 70]).layout.images)
    2
    """
    if bags.thumbnails is None:
        raise DataError("These bags have no thumbnails.")
    rows, scores = np.asarray(rows), None if scores is None else checked_scores(bags, scores)
    y, x = np.divmod(np.arange(len(rows)), across)
    owners, styles = bags.bag_of_instance[rows], class_styles(bags)
    texts = np.array([""] * len(rows) if scores is None else _alike(scores[rows]))
    traces = [
        go.Scatter(
            **{"x": x[own] - 0.28 * (scores is not None), "y": y[own] + 0.45, "name": style.name},
            **{"mode": "markers+text", "text": texts[own], "textposition": "middle right"},
            marker={"color": style.colour, "symbol": style.marker, "size": 10},
            hoverinfo="skip",
        )
        for style in styles
        if (own := style.members[owners]).any()
    ]
    # An image takes no clicks, so an unseen square lies on each.
    square = {"symbol": "square", "size": 48, "opacity": 0}
    hover = {"text": bag_hover(bags, owners), "hovertemplate": "%{text}<extra></extra>"}
    traces.append(go.Scatter(x=x, y=y, mode="markers", marker=square, showlegend=False, **hover))
    place = {"xref": "x", "yref": "y", "xanchor": "center", "yanchor": "middle"}
    images = [
        {
            "source": thumbnail_strip(image[None]),
            "x": a,
            "y": b,
            "sizex": 0.9,
            "sizey": 0.7,
            **place,
        }
        for image, a, b in zip(bags.thumbnails[rows], x.tolist(), y.tolist(), strict=True)
    ]
    is_gallery = bool(y.any())
    return new_figure(
        traces,
        height=height,
        images=images,
        showlegend=is_gallery and bags.labels is not None,
        legend=legend_of(styles, _legend_title(bags)),
        xaxis={"visible": False, "range": [-0.5, across - 0.5], "fixedrange": True},
        yaxis={"visible": False, "range": [y.max() + 0.6, -0.4], "fixedrange": True},
        margin={"l": 0, "r": 0, "t": 36 * is_gallery, "b": 0},
    )


def _alike(values: Floats) -> list[str]:
    """The same decimals for all, so that a tiny score does not look large by its digits."""
    largest = np.abs(values).max(where=np.isfinite(values), initial=0)
    decimals = max(0, 2 - int(np.floor(np.log10(largest or 1))))
    return [f"{value:z.{decimals}f}" if decimals < 6 else f"{value:.2g}" for value in values]


def instance_bars_figure(
    bags: Bags,
    rows: Ints | list[int],
    scores: Floats,
    *,
    score_name: str = "Score",
    height: int = 440,
) -> go.Figure:
    """A bar for each instance, in the colour of its bag's class. Number k is drawn at y = k.

    The axis spans the scores of all the bags.

    Parameters
    ----------
    bags, rows, scores, height
        As for ``thumbnails_figure``.
    score_name : str
        The axis title.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> bags = Bags([[[0.0], [1.0]]], ids=["a"])
    >>> instance_bars_figure(bags, [1], np.array([0.1, 0.9])).layout.yaxis.ticktext
    ('a · #1',)
    """
    rows, scores = np.asarray(rows), checked_scores(bags, scores)
    owners, places, styles = bags.bag_of_instance[rows], np.arange(len(rows)), class_styles(bags)
    names = instance_titles(bags, rows)
    ticks = zip(short_names(bags.ids[owners], 14), short_names(names, _LONGEST_NAME), strict=True)
    hover = bag_hover(bags, owners) + [f"<br>{short_name(name, 120)}" for name in names]
    traces = [
        go.Bar(
            **{"x": scores[rows[own]], "y": places[own], "orientation": "h", "width": 0.75},
            **{"hovertext": hover[own], "hovertemplate": "%{hovertext}: %{x:.3g}<extra></extra>"},
            name=style.name,
            marker_color=style.colour,
        )
        for style in styles
        if (own := style.members[owners]).any()
    ]
    ends = np.r_[0, range_of_scores(scores), scores[rows]]
    return new_figure(
        traces,
        x=short_name(score_name, 36),
        xaxis_range=[np.nanmin(ends), np.nanmax(ends)],
        height=height,
        barmode="overlay",
        showlegend=bags.labels is not None,
        legend=legend_of(styles, _legend_title(bags)),
        yaxis={
            "tickvals": places,
            "ticktext": list(map(" · ".join, ticks)),
            "autorange": "reversed",
        },
    )


def _legend_title(bags: Bags) -> str:
    return "From a bag of" if bags.events is None else "Its bag's observed risk"
