"""Every bag as one point, placed by classical multidimensional scaling."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from milviz.bags import Bags
from milviz.bags.indexes import position_of
from milviz.dissimilarity.geometry import BagMap
from milviz.inspection.columns import find_column
from milviz.plots.data.points import bag_hover, coloured_points
from milviz.plots.theme import ACCENT, new_figure


def bag_map_figure(
    bag_map: BagMap,
    bags: Bags,
    *,
    colour_by: str | None = None,
    selected: Sequence[int | str] = (),
    height: int = 440,
) -> go.Figure:
    """A point for each bag. Hovering shows its id, label and metadata.

    Parameters
    ----------
    bag_map : BagMap
        From ``classical_mds``.
    bags : Bags
    colour_by : str, optional
        A metadata column. By default, the label. Quantities get a colour scale.
    selected : sequence of int or str
        The positions or ids of bags to ring.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> from milviz.dissimilarity.geometry import classical_mds
    >>> bags = milviz.Bags([[[0.0]], [[1.0]], [[5.0]]], metadata={"site": ["a", "a", "b"]})
    >>> plane = classical_mds(milviz.pairwise(bags), squared=True)
    >>> [site.name for site in bag_map_figure(plane, bags, colour_by="site").data]
    ['a', 'b']
    """
    column, everyone = find_column(bags, colour_by), np.arange(len(bags))
    size = 10 if len(bags) <= 300 else 6
    hover, marker = bag_hover(bags, everyone, column), {"size": size, "opacity": 0.8}
    traces, legend = coloured_points(bag_map.points, hover, bags, column, everyone, marker)
    if len(selected):
        across, up = bag_map.points[[position_of(bags.ids, each) for each in selected]].T
        ring = {"symbol": "circle-open", "size": size + 6, "color": ACCENT, "line": {"width": 1.5}}
        look = {"mode": "markers", "marker": ring, "hoverinfo": "skip", "showlegend": False}
        traces.append({"type": "scatter", "x": across, "y": up, **look})
    x, y = (f"Map axis {axis + 1} ({share:.0%})" for axis, share in enumerate(bag_map.shares))
    return new_figure(traces, x=x, y=y, height=height, yaxis_scaleanchor="x", **legend)
