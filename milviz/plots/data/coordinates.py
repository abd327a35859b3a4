"""One bag's instances where they lie, such as the tiles of a slide, coloured by a score."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from milviz.bags import Bags
from milviz.errors import DataError
from milviz.plots.data.pictures import scores_in_bag
from milviz.plots.data.points import coloured_points, hover_lines, instance_colouring
from milviz.plots.theme import ACCENT, GREY, new_figure, score_scale

_MOST_IN_SVG = 3000
_MARGINS = 100
# A few high scores among tiny tiles are drawn this many pixels wide, or they would be lost.
_FEW, _HIGH, _SEEN = 20, 0.15, 10


def coordinates_figure(
    bags: Bags,
    position: int | str,
    *,
    scores: ArrayLike | None = None,
    score_name: str = "Score",
    colour_by: str | None = None,
    marked: int | None = None,
    height: int = 440,
) -> go.Figure:
    """The bag at ``position``, with y running down as in an image.

    Parameters
    ----------
    bags : Bags
        Bags that have coordinates.
    position : int or str
        Which bag to draw.
    scores : array, optional
        A number for each instance of that bag, or of all the bags. With those of all the bags,
        every bag has the same colour scale. A few high scores among tiny tiles are drawn larger.
    score_name : str
        The title of the colour bar.
    colour_by : str, optional
        Without scores, a metadata column of the instances. By default, the bag's label.
    marked : int, optional
        The number in its bag of an instance to put a ring around.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> bags = Bags([[[0.5], [0.7]]], coordinates=[[0, 0], [256, 0]])
    >>> coordinates_figure(bags, 0, scores=[0.1, 0.9]).data[0].marker.cmax
    0.9
    """
    if bags.coordinates is None:
        raise DataError("These bags have no coordinates.")
    rows = np.arange(bags.n_instances)[bags.rows(position)]
    points = bags.coordinates[rows]
    x, y = points.T
    size = _tile_size(x, y, height)
    marker: dict[str, Any] = {"symbol": "square", "size": size}
    if scores is None:
        column, places = instance_colouring(bags, colour_by, rows)
        shown = [] if column is None else [column]
        hover = [f"Instance {k}{hover_lines(shown, place)}" for k, place in enumerate(places)]
        traces, legend = coloured_points(points, np.array(hover), bags, column, places, marker)
    else:
        values = scores_in_bag(bags, position, scores)
        # Where tiles overlap, the higher score is on top.
        order = np.argsort(np.nan_to_num(values, nan=-np.inf), kind="stable")
        marker |= {"color": values[order], **score_scale(scores, score_name)}
        is_high = values[order] > marker["cmin"] + _HIGH * (marker["cmax"] - marker["cmin"])
        if size < _SEEN and 0 < is_high.sum() <= min(_FEW, len(values) / _FEW):
            outline = {"width": is_high * 1, "color": GREY}
            marker |= {"size": np.where(is_high, _SEEN, size), "line": outline, "opacity": 1}
        template = "Instance %{customdata} at %{x}, %{y}: %{marker.color:.4g}<extra></extra>"
        tiles = {"x": x[order], "y": y[order], "customdata": order, "hovertemplate": template}
        traces = [tiles | {"mode": "markers", "marker": marker}]
        legend = {"showlegend": False}
    if marked is not None:
        ring = {"symbol": "circle-open", "size": size + 16, "color": ACCENT, "line": {"width": 3}}
        place = {"x": x[[marked]], "y": y[[marked]], "mode": "markers", "marker": ring}
        traces.append(place | {"name": "Marked", "showlegend": False, "hoverinfo": "skip"})
    kind = {"type": "scatter" if len(x) <= _MOST_IN_SVG else "scattergl"}
    figure = new_figure([trace | kind for trace in traces], x="x", y="y", height=height, **legend)
    return figure.update_yaxes(autorange="reversed", scaleanchor="x")


def _tile_size(x: np.ndarray, y: np.ndarray, height: int) -> float:
    """Pixels, so that the tiles of a grid about touch."""
    across = max(len(np.unique(x)), len(np.unique(y)))
    is_grid = across < len(x) / 2
    return float(np.clip(0.8 * (height - _MARGINS) / across, 2, 24)) if is_grid else 9
