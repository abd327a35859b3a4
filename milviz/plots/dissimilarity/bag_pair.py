"""Two bags in a plane, with the links, flows or ellipses that their dissimilarity rests on."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags.rows import sampled_rows
from milviz.decomposition.projection import Projection
from milviz.dissimilarity.reduction import ReductionExplanation
from milviz.dissimilarity.working import (
    Explanation,
    GaussianExplanation,
    InstanceExplanation,
    MatrixExplanation,
)
from milviz.plots.theme import (
    ACCENT,
    BLUE,
    GREEN,
    ORANGE,
    ClassStyle,
    new_figure,
    short_name,
    short_names,
    translucent,
)

_MOST_LINKS, _MOST_POINTS = 2500, 2000
_FLOW_WIDTHS = 5


def bag_pair_figure(
    explanation: Explanation,
    names: tuple[str, str] = ("A", "B"),
    *,
    styles: tuple[ClassStyle, ClassStyle] | None = None,
    feature_names: Sequence[str] | AnyArray | None = None,
    steps: int = 5,
    height: int = 330,
) -> go.Figure:
    """Two bags, the first with solid markers and the second with hollow ones.

    Parameters
    ----------
    explanation : Explanation
        From ``milviz.dissimilarity.explain``.
    names : pair of str
        For the legend.
    styles : pair of ClassStyle, optional
        The colours and markers of the bags' classes.
    feature_names : sequence of str, optional
        Axis titles for up to two features. More are drawn on their principal components.
    steps : int
        For a reduction, below 5 only the links that O1 and O2 have picked by then are drawn.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> from milviz.dissimilarity import explain
    >>> why = explain([[0, 0], [1, 0]], [[0, 2]], "hausdorff")
    >>> [trace.name for trace in bag_pair_figure(why).data]
    ['Picked', 'Deciding', 'A', 'B']
    """
    plane = Projection.fit(np.vstack([explanation.first, explanation.second]), feature_names)
    first, second = plane(explanation.first), plane(explanation.second)
    looks = [(BLUE, "circle"), (GREEN, "square")]
    if styles is not None:
        looks = [(style.colour, style.marker) for style in styles]
    traces = list(_links(explanation, first, second, steps))
    for points, name, (colour, marker), fill in zip(
        (first, second), short_names(names, 20), looks, ("", "-open"), strict=True
    ):
        if isinstance(explanation, GaussianExplanation):
            traces.append(_ellipse(points, colour))
        size = 12 if len(points) <= 50 else 6 if len(points) <= 300 else 4
        drawn = sampled_rows(len(points), _MOST_POINTS)
        look = {"color": colour, "symbol": marker + fill, "size": size}
        traces.append(
            go.Scatter(
                x=points[drawn, 0],
                y=points[drawn, 1],
                customdata=drawn,
                name=name,
                mode="markers",
                marker={**look, "line": {"width": size / 5 if fill else 0}},
                hovertemplate="Instance %{customdata}",
            )
        )
    if isinstance(explanation, InstanceExplanation):
        of_first, of_second = explanation.deciding()
        xs, ys = np.vstack([first[of_first], second[of_second]]).T
        ring = {"symbol": "circle-open", "size": 14, "color": ACCENT, "line": {"width": 2.5}}
        traces.append(
            go.Scatter(x=xs, y=ys, name="Deciding", mode="markers", marker=ring, hoverinfo="skip")
        )
    x, y = (short_name(title.replace(" of variance", "")) for title in plane.titles)
    # One scale on both axes, or lengths would mislead.
    return new_figure(
        traces, x=x, y=y, height=height, margin={"t": 10, "r": 125}, yaxis_scaleanchor="x"
    )


def _links(explanation: Explanation, first: Floats, second: Floats, steps: int) -> Iterator[Any]:
    if isinstance(explanation, GaussianExplanation):
        means = first.mean(axis=0, keepdims=True), second.mean(axis=0, keepdims=True)
        yield _lines(np.ones((1, 1), dtype=bool), *means, ACCENT, 3, "Gap of means")
    elif isinstance(explanation, ReductionExplanation):
        deciding = (explanation.weights > 0) & (steps >= 5)
        picked = explanation.picked_by_o1 & (steps >= 1) | explanation.picked_by_o2 & (steps >= 2)
        picked &= ~deciding
        if picked.any():
            yield _lines(picked, first, second, ORANGE, 1.5, "Picked")
        yield _lines(deciding, first, second, ACCENT, 2.5, "Deciding")
    elif isinstance(explanation, MatrixExplanation):
        weights = explanation.weights
        levels = np.ceil(weights / weights.max() * _FLOW_WIDTHS - 1e-9).astype(int)
        name = "Match" if weights.max() == 1 else "Flow"
        for level in np.unique(levels[levels > 0]):
            shown = name if level == _FLOW_WIDTHS else ""
            yield _lines(levels == level, first, second, ACCENT, 0.8 * level, shown)


def _lines(
    linked: Bools, first: Floats, second: Floats, colour: str, width: float, name: str
) -> go.Scatter:
    rows, columns = np.nonzero(linked)
    step = 1 + len(rows) // _MOST_LINKS
    starts, ends = first[rows[::step]], second[columns[::step]]
    x, y = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2).T
    crowded = len(rows) > 40
    line = {"color": translucent(colour, 0.3 if crowded else 0.8), "width": width / (1 + crowded)}
    return go.Scatter(
        x=x, y=y, mode="lines", line=line, name=name, showlegend=bool(name), hoverinfo="skip"
    )


def _ellipse(points: Floats, colour: str) -> go.Scatter:
    """Two standard deviations around the mean."""
    covariance = np.cov(points.T) if len(points) > 1 else np.zeros((2, 2))
    variances, directions = np.linalg.eigh(covariance)
    angles = np.linspace(0, 2 * np.pi, 61)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    x, y = (points.mean(axis=0) + 2 * circle * np.sqrt(variances.clip(min=0)) @ directions.T).T
    return go.Scatter(
        **{"x": x, "y": y, "mode": "lines", "fill": "toself", "showlegend": False},
        line={"color": colour, "width": 1.5},
        fillcolor=translucent(colour, 0.12),
        hoverinfo="skip",
    )
