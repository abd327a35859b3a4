"""The matrix of bag dissimilarities, with class strips, at any number of bags."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image
from plotly.colors import sample_colorscale, unlabel_rgb

from milviz.arrays import Floats, Ints
from milviz.bags import Bags
from milviz.bags.indexes import positions_of
from milviz.inspection.columns import find_column
from milviz.plots.dissimilarity.shading import Shading
from milviz.plots.dissimilarity.strips import add_strips, unseen_point
from milviz.plots.theme import ACCENT, CURSOR, LEGEND_ABOVE, SEQUENTIAL, new_figure, short_names
from milviz.plots.thumbnails import data_address

# Beyond the first, cells travel as one palette image, which is a ninth of the size. Beyond the
# second, which is more than a screen has pixels, they are averaged in blocks.
MOST_BAGS_AS_NUMBERS = 500
MOST_BAGS_AS_PIXELS = 2000
_MOST_BAGS_NAMED = 24


def heatmap_figure(
    matrix: Floats,
    bags: Bags,
    order: Ints | Sequence[str] | None = None,
    *,
    title: str = "Dissimilarity",
    strips: Sequence[str] | None = None,
    height: int = 480,
) -> go.Figure:
    """The matrix, with dark for near. Colours span the 2nd to 98th percentile.

    Parameters
    ----------
    matrix : array of shape (bags, bags)
    bags : Bags
    order : array of int or str, optional
        Ids, or positions as from ``order_bags``. Cell (x, y) is ``matrix[order[y], order[x]]``.
    title : str
        The measure's name, for the colour bar.
    strips : sequence of str, optional
        ``"label"`` and metadata columns to draw along the edges. By default, the label.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.Bags([[[0.0]], [[2.0]]], metadata={"site": ["a", "b"]})
    >>> heatmap_figure(milviz.pairwise(bags), bags, strips=["site"]).data[0].z.tolist()
    [[0.0, 4.0], [4.0, 0.0]]
    """
    order = positions_of(bags.ids, slice(None) if order is None else order)
    shading = Shading.of(matrix)
    few, named = len(bags) <= MOST_BAGS_AS_NUMBERS, len(bags) <= _MOST_BAGS_NAMED
    traces = (_numbers if few else _pixels)(matrix, order, shading)
    # Positions are the coordinates, because ids may look like numbers or repeat.
    ids = short_names(bags.ids[order], 12 if named else 40)
    axes: dict[str, Any] = {
        f"{letter}axis": {
            **{"showticklabels": named, "showgrid": False, "ticks": "", "scaleanchor": False},
            **({"dtick": 1, "tickfont": {"size": 11}} if named else {}),
            "hoverformat": "d",
            "labelalias": {
                str(at): name if few else f"{role} {name}" for at, name in enumerate(ids)
            },
            "range": [-0.5, len(bags) - 0.5][::direction],
        }
        for letter, role, direction in (("x", "column", 1), ("y", "row", -1))
    }
    columns = (find_column(bags, name) for name in ([None] if strips is None else strips))
    add_strips(traces, axes, bags, [column for column in columns if column], order)
    return new_figure(
        traces,
        x="" if named else "Second bag",
        y="" if named or "yaxis3" in axes else "First bag",
        height=height,
        coloraxis=shading.axis(title),
        legend=LEGEND_ABOVE | {"font": {"size": 12}},
        margin={"l": 40, "t": 30, "b": 40},
        **axes,
    )


def cursor_shapes(n_bags: int, row: int, column: int) -> list[dict[str, Any]]:
    """A frame on one cell, and lines to it, since a cell may be under a pixel."""
    line = {"color": "white", "width": 1, "dash": "dot"}
    box = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    ring = {"xsizemode": "pixel", "ysizemode": "pixel", "xanchor": column, "yanchor": row}
    ring |= {"x0": -6, "x1": 6, "y0": -6, "y1": 6}
    frame = box if n_bags <= _MOST_BAGS_NAMED else ring
    shapes: list[dict[str, Any]] = [
        # White under the frame shows it on the darkest cells too.
        {"type": "rect", **frame, "line": {"color": "white", "width": 5}},
        {"type": "rect", **frame, "line": {"color": ACCENT, "width": 2.5}},
        {"type": "line", "x0": -0.5, "x1": column - 0.5, "y0": row, "y1": row, "line": line},
        {"type": "line", "x0": column, "x1": column, "y0": -0.5, "y1": row - 0.5, "line": line},
    ]
    return [shape | {"name": CURSOR} for shape in shapes]


def block_means(matrix: Floats, size: int, order: Ints | None = None) -> Floats:
    """Means of ``size`` × ``size`` blocks, with rows and columns first put in ``order``."""
    rows, columns = (np.arange(length) if order is None else order for length in matrix.shape)
    if size == 1:
        return matrix[np.ix_(rows, columns)]
    starts = np.arange(0, len(columns), size)
    sums = [
        np.add.reduceat(matrix[rows[top : top + size]].mean(axis=0)[columns], starts)
        for top in range(0, len(rows), size)
    ]
    return np.asarray(np.array(sums) / np.diff(starts, append=len(columns)))


def _numbers(matrix: Floats, order: Ints, shading: Shading) -> list[Any]:
    cells = block_means(matrix, 1, order)
    if cells.max() < np.finfo(np.float32).max:
        cells = cells.astype(np.float32)
    value, exact = ("customdata", cells) if shading.logarithmic else ("z", None)
    hover = f"%{{y}} to %{{x}}: <b>%{{{value}:.5g}}</b><extra></extra>"
    levels = shading.levels(cells)
    return [go.Heatmap(z=levels, customdata=exact, coloraxis="coloraxis", hovertemplate=hover)]


def _pixels(matrix: Floats, order: Ints, shading: Shading) -> list[Any]:
    size = 1 + (len(matrix) - 1) // MOST_BAGS_AS_PIXELS
    levels, (low, high) = shading.levels(block_means(matrix, size, order)), shading.ends
    shades = ((levels - low) * (255 / (high - low))).clip(0, 255)
    image = Image.fromarray(shades.round().astype(np.uint8))
    palette = sample_colorscale(SEQUENTIAL, 256)
    image.putpalette([round(part) for colour in palette for part in unlabel_rgb(colour)])
    centre = (size - 1) // 2
    return [
        go.Image(
            source=data_address(image),
            **{"x0": centre, "y0": centre, "dx": size, "dy": size},
            # An image's hover template would show positions, which look like ids.
            hoverinfo="x+y",
        ),
        # An image has no colour bar, so an unseen point carries it.
        unseen_point(marker={"color": [low], "coloraxis": "coloraxis"}, showlegend=False),
    ]
