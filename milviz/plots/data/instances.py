"""Every instance as a point, in its bag's class colour, with one bag picked out."""

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import Floats, Ints
from milviz.bags import Bags
from milviz.bags.indexes import position_of
from milviz.inspection.overview import InstanceMap, instance_map
from milviz.plots.data.points import bag_hover, coloured_points, hover_lines, instance_colouring
from milviz.plots.theme import ACCENT, new_figure, short_name

MOST_POINTS = 8000


def instances_figure(
    bags: Bags,
    plane: InstanceMap | None = None,
    *,
    highlight: int | str | None = None,
    colour_by: str | None = None,
    rows: Ints | None = None,
    height: int = 440,
) -> go.Figure:
    """Instances on their own two features, or on the standardised features' principal components.

    Parameters
    ----------
    bags : Bags
        Of more than 8,000 instances, a seeded sample is drawn.
    plane : InstanceMap, optional
        The result of ``instance_map(bags)``, if it is at hand.
    highlight : int or str, optional
        The position or id of a bag whose instances are ringed.
    colour_by : str, optional
        A metadata column of the bags or of the instances. By default, the label.
    rows : array of int, optional
        The instances to draw, in place of that sample.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> instances_figure(milviz.load("musk1"), highlight=0).layout.xaxis.title.text
    'PC 1 (31% of variance)'
    """
    plane = plane or instance_map(bags)
    # Every k-th instance would be the same member of each bag, if all bags hold k.
    drawn = np.sort(np.random.default_rng(0).permutation(bags.n_instances)[:MOST_POINTS])
    drawn = drawn if rows is None else rows
    column, rows = instance_colouring(bags, colour_by, drawn)
    hover = bag_hover(bags, bags.bag_of_instance[drawn], column)
    if column is not None and rows is drawn:
        hover += np.array([hover_lines([column], row) for row in rows], dtype=object)
    marker = {
        "size": point_size(len(drawn)),
        "opacity": 0.75 if highlight is None else 0.3,
    }
    traces, legend = coloured_points(plane.points[drawn], hover, bags, column, rows, marker)
    if highlight is not None:
        x, y = plane.points[bags.rows(highlight)][:MOST_POINTS].T
        ring = {"symbol": "circle-open-dot", "size": 15, "color": ACCENT, "line": {"width": 2.5}}
        name = f"Bag {short_name(bags.ids[position_of(bags.ids, highlight)])}"
        traces.append(
            go.Scatter(x=x, y=y, name=name, mode="markers", marker=ring, hoverinfo="skip")
        )
    x_title, y_title = (short_name(title, 36) for title in plane.titles)
    figure = new_figure(traces, x=x_title, y=y_title, height=height, **legend)
    wanted = None if highlight is None else plane.points[bags.rows(highlight)]
    frame_the_crowd(figure, plane.points[drawn], wanted)
    return figure


def point_size(count: int) -> int:
    return 12 if count < 100 else 8 if count < 2000 else 5


def frame_the_crowd(figure: go.Figure, points: Floats, wanted: Floats | None = None) -> None:
    """Open on all but the far outliers, which would squash the rest into a corner."""
    low, high = np.percentile(points, [0.2, 99.8], axis=0)
    low, high = low - 0.25 * (high - low), high + 0.25 * (high - low)
    if wanted is not None:
        margin = 0.03 * (high - low)
        low = np.minimum(low, wanted.min(0) - margin)
        high = np.maximum(high, wanted.max(0) + margin)
    if (high > low).all() and (np.ptp(points, axis=0) > 1.5 * (high - low)).any():
        outside = int(((points < low) | (points > high)).any(axis=1).sum())
        figure.update_layout(xaxis_range=[low[0], high[0]], yaxis_range=[low[1], high[1]])
        corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "showarrow": False}
        figure.add_annotation(text=f"{outside} more lie outside: double-click to see all", **corner)
