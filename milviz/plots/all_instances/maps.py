"""The map of all instances, coloured by kind or by score. A million are thinned to thousands."""

import colorsys
from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.rows import sampled_rows
from milviz.inspection.instances import checked_scores, most_telling, thinned
from milviz.inspection.kinds import InstanceKinds
from milviz.inspection.overview import InstanceMap, instance_map
from milviz.plots.data.instances import MOST_POINTS, frame_the_crowd, point_size
from milviz.plots.data.points import bag_hover
from milviz.plots.theme import (
    ACCENT,
    LEGEND_ABOVE,
    new_figure,
    score_scale,
    short_name,
    short_names,
)

ALWAYS_DRAWN = 500
_MOST_NUMBERED = 8
# As shares of the width and the height of a map.
_A_LETTER = (0.022, 0.06)


def kinds_map_figure(
    bags: Bags,
    kinds: InstanceKinds,
    plane: InstanceMap | None = None,
    *,
    chosen: int | None = None,
    height: int = 440,
) -> go.Figure:
    """Instances in the colour of their kind. Those that differ most are named where there is room.

    Parameters
    ----------
    bags : Bags
    kinds : InstanceKinds
        From ``milviz.instance_kinds``.
    plane : InstanceMap, optional
        The result of ``instance_map(bags)``, if it is at hand.
    chosen : int, optional
        A kind to draw in red, on top.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.load("musk1")
    >>> kinds_map_figure(bags, milviz.instance_kinds(bags), chosen=2).data[1].name
    '2: high f161, low f156'
    """
    plane = plane or instance_map(bags)
    drawn = thinned(plane.points, MOST_POINTS)
    size, titles = point_size(len(drawn)), np.array(short_names(kinds.titles, 60))

    def trace(rows: Ints, marker: dict[str, Any], **more: Any) -> go.Scatter:
        return _points(
            bags, plane, rows, titles[kinds.of_instance[rows]], "%{customdata}", marker, **more
        )

    rest = drawn[kinds.of_instance[drawn] != chosen]
    colours = [_colour(kind) for kind in range(len(kinds) + 1)]
    look = {"color": kinds.of_instance[rest], "colorscale": colours, "cmin": 0, "cmax": len(kinds)}
    traces = [trace(rest, {**look, "size": size, "opacity": 0.6}, showlegend=False)]
    if chosen is not None:
        members = np.flatnonzero(kinds.of_instance == chosen)
        members = members[sampled_rows(len(members), ALWAYS_DRAWN)]
        traces.append(trace(members, {"color": ACCENT, "size": size + 1}, name=str(titles[chosen])))
    label = {
        "showarrow": False,
        "bgcolor": "rgba(255, 255, 255, 0.85)",
        "font": {"color": "#14212B"},
    }
    keys = short_names(range(len(kinds)) if kinds.by is None else kinds.names, 12)
    placed: dict[str, Floats] = {}
    for kind in kinds.differing[:_MOST_NUMBERED]:
        letters = 1 + max(len(key) for key in [keys[kind], *placed])
        room = np.ptp(plane.points[drawn], axis=0) * _A_LETTER * [letters, 1]
        centre = np.median(plane.points[kinds.of_instance == kind], axis=0)
        if all((abs(centre - other) > room).any() for other in placed.values()):
            placed[keys[kind]] = centre
    numbers = [{"x": x, "y": y, "text": f"<b>{key}</b>", **label} for key, (x, y) in placed.items()]
    layout = {"annotations": numbers, "showlegend": True, "legend": LEGEND_ABOVE}
    return _map(traces, plane, drawn, height=height, **layout)


def scores_map_figure(
    bags: Bags,
    scores: Floats,
    plane: InstanceMap | None = None,
    *,
    score_name: str = "Score",
    height: int = 440,
) -> go.Figure:
    """Instances in the colour of their score. The highest and lowest are always drawn, on top.

    Parameters
    ----------
    bags, plane, height
        As for ``kinds_map_figure``.
    scores : array of shape (n_instances,)
        Instances whose score is NaN are left out.
    score_name : str
        The title of the colour bar.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> bags = Bags([[[0, 0], [1, 2]], [[3, 1]]])
    >>> scores_map_figure(bags, np.array([0.1, 9.0, 0.2])).data[0].customdata[-1].item()
    9.0
    """
    scores, plane = checked_scores(bags, scores), plane or instance_map(bags)
    crowd = thinned(plane.points, MOST_POINTS)
    ends = [most_telling(sign * scores, ALWAYS_DRAWN).rows for sign in (1, -1)]
    rows = np.unique(np.concatenate([crowd[np.isfinite(scores[crowd])], *ends]))
    rows = rows[np.argsort(np.abs(scores[rows] - np.median(scores[rows])), kind="stable")]
    look = {
        "color": scores[rows],
        "size": point_size(len(crowd)),
        **score_scale(scores, score_name),
    }
    trace = _points(bags, plane, rows, scores[rows], "Score %{customdata:.3g}", look)
    return _map([trace], plane, crowd, height=height)


def _points(
    bags: Bags,
    plane: InstanceMap,
    rows: Ints,
    values: AnyArray,
    line: str,
    marker: dict[str, Any],
    **more: Any,
) -> go.Scatter:
    x, y = plane.points[rows].T
    hover = {"text": bag_hover(bags, bags.bag_of_instance[rows]), "customdata": values}
    template = f"%{{text}}<br>{line}<extra></extra>"
    return go.Scatter(
        x=x, y=y, mode="markers", marker=marker, hovertemplate=template, **hover, **more
    )


def _map(traces: list[go.Scatter], plane: InstanceMap, drawn: Ints, **layout: Any) -> go.Figure:
    x, y = (short_name(title, 36) for title in plane.titles)
    figure = new_figure(traces, x=x, y=y, **layout)
    frame_the_crowd(figure, plane.points[drawn])
    return figure


def _colour(kind: int) -> str:
    """Golden-ratio steps keep hues apart. Reds are left for the chosen kind."""
    hue = 0.09 + 0.76 * (kind * 0.618034 % 1)
    channels = colorsys.hls_to_rgb(hue, 0.42 + 0.1 * (kind % 3), 0.5)
    return f"#{bytes(round(255 * each) for each in channels).hex()}"
