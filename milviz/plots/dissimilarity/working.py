"""The 2011 paper's Figure 1 with real numbers: from two bags' instance matrix to one value.

The drawing has its own coordinates, in which the matrix is the unit square and y runs downwards.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import Bools, Floats
from milviz.dissimilarity.reduction import InstanceSteps, ReductionExplanation, Steps
from milviz.dissimilarity.working import (
    Explanation,
    GaussianExplanation,
    InstanceExplanation,
    MatrixExplanation,
)
from milviz.plots.dissimilarity.heatmap import block_means
from milviz.plots.dissimilarity.spread import spread_figure
from milviz.plots.theme import ACCENT, BLUE, GREY, ORANGE, new_figure, short_names
from milviz.runtime.wording import short

Span = tuple[float, float]

_MATRIX = (0.0, 1.0)
_O2_COLUMN, _LAST_COLUMN = (1.2, 1.38), (1.6, 1.94)
_O1_ROW, _O4_ROW = (1.2, 1.36), (0.42, 0.58)
_O3_COLUMN = (1.17, 1.41)
# Dark is near, as in the heatmap of bags. Both ends are light enough for black numbers.
_SHADES = [[0, "#62A5D4"], [1, "#F4F9FD"]]
_MOST_CELLS_A_SIDE = 150
_MOST_MARKS = 2500
# A little inside the cell, or a cell between marked neighbours would look marked too.
_OUTLINE_X, _OUTLINE_Y = 0.08 + 0.84 * np.array([[0, 1, 1, 0, 0, np.nan], [0, 0, 1, 1, 0, np.nan]])


def working_figure(
    explanation: Explanation,
    names: tuple[str, str] = ("A", "B"),
    *,
    steps: int = 5,
    numbered: bool = False,
    height: int = 330,
) -> go.Figure:
    """How one dissimilarity comes about, from the distances between two bags' instances.

    Parameters
    ----------
    explanation : Explanation
        From ``milviz.dissimilarity.explain`` or ``explain_instances``.
    names : pair of str
        What to call the bags.
    steps : int
        For a reduction, below 5 the drawing stops after that operator.
    numbered : bool
        Whether to name each row and column, as A1, A2 and so on. That suits very small bags.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> from milviz.dissimilarity import explain
    >>> working_figure(explain([[0], [1]], [[3]], "hausdorff")).data[0].z.tolist()
    [[9.0], [4.0]]
    """
    if isinstance(explanation, GaussianExplanation):
        return _gaussian_terms(explanation, height)
    if isinstance(explanation, InstanceSteps):
        drawing = _Drawing(np.concatenate([explanation.after_o1, explanation.after_o2]))
        size = f"{len(explanation.first):,} × {len(explanation.second):,}"
        drawing.number(f"{size}<br>distances", _MATRIX, _MATRIX, deciding=False)
    elif isinstance(explanation, InstanceExplanation):
        return spread_figure(explanation, names, height=height)
    elif isinstance(explanation, MatrixExplanation):
        drawing = _Drawing(explanation.distances)
        drawing.cells(explanation.distances, _MATRIX, _MATRIX)
    else:
        return new_figure(height=height, title_text=f"Value: {short(explanation.value, 5)}")
    if isinstance(explanation, Steps):
        _draw_reduction(drawing, explanation, steps)
    else:
        _draw_matching(drawing, explanation)
    if isinstance(explanation, ReductionExplanation):
        _mark_cells(drawing, explanation, steps)
    first, second = short_names(names, 20)
    side_title = {"x": -0.07, "y": 0.5, "text": f"Instances of {first}", "textangle": -90}
    if numbered:
        drawing.number_instances(first, second, len(explanation.first), len(explanation.second))
    else:
        drawing.text(0.5, -0.07, f"Instances of {second}")
    bottom = 1.42 if isinstance(explanation, Steps) else 1.05
    return new_figure(
        drawing.finished(),
        height=height,
        annotations=[] if numbered else [{**side_title, "showarrow": False}],
        shapes=drawing.boxes,
        showlegend=False,
        margin={"l": 0, "r": 0, "t": 4, "b": 0},
        xaxis={"visible": False, "range": [-0.13, 1.97]},
        yaxis={"visible": False, "range": [bottom, -0.14]},
    )


class _Drawing:
    def __init__(self, distances: Floats) -> None:
        self._traces: list[Any] = []
        self._arrows: list[tuple[float, float, int]] = []
        self._texts: list[tuple[float, float, str, str, int]] = []
        self.boxes: list[dict[str, Any]] = []
        self._range = float(distances.min()), float(distances.max()) or 1.0

    def cells(self, values: Floats, x: Span, y: Span) -> None:
        """A grid of shaded cells, with their numbers where there is room for them."""
        size = 1 + (max(values.shape) - 1) // _MOST_CELLS_A_SIDE
        shown = block_means(values, size)
        rows, columns = shown.shape
        roomy = rows <= 12 and columns <= 8
        self._traces.append(
            go.Heatmap(
                z=shown,
                x=np.linspace(*x, columns + 1),
                y=np.linspace(*y, rows + 1),
                **{"zmin": self._range[0], "zmax": self._range[1], "colorscale": _SHADES},
                **{"xgap": int(columns <= 40), "ygap": int(rows <= 40), "showscale": False},
                text=[[short(value) for value in row] for row in shown] if roomy else None,
                texttemplate="%{text}" if roomy else None,
                textfont={"color": "#14212B", "size": 13 if max(rows, columns) <= 6 else 10},
                hovertemplate=f"{'' if size == 1 else 'Block mean '}%{{z:.5g}}<extra></extra>",
            )
        )

    def mark(self, marked: Bools, x: Span, y: Span, colour: str, width: float) -> None:
        """Outline cells. When all or thousands would be, one frame goes around them."""
        if marked.all() or marked.sum() > _MOST_MARKS:
            self._box(x, y, colour, width)
            return
        rows, columns = (each[:, None] for each in np.nonzero(marked))
        xs = x[0] + (columns + _OUTLINE_X) * (x[1] - x[0]) / marked.shape[1]
        ys = y[0] + (rows + _OUTLINE_Y) * (y[1] - y[0]) / marked.shape[0]
        line = {"color": colour, "width": width if max(marked.shape) <= 20 else width / 2}
        self._traces.append(
            go.Scatter(x=xs.ravel(), y=ys.ravel(), mode="lines", line=line, hoverinfo="skip")
        )

    def number(self, text: str, x: Span, y: Span, *, deciding: bool, size: int = 14) -> None:
        self._box(x, y, *((ACCENT, 2.5) if deciding else (GREY, 1)))
        self.text(sum(x) / 2, sum(y) / 2, text, size=size)

    def number_instances(self, first: str, second: str, rows: int, columns: int) -> None:
        for row in range(rows):
            self.text(-0.07, (row + 0.5) / rows, f"<b>{first}{row + 1}</b>", size=14)
        for column in range(columns):
            self.text((column + 0.5) / columns, -0.06, f"<b>{second}{column + 1}</b>", size=14)

    def arrow(self, start: tuple[float, float], end: tuple[float, float], label: str = "") -> None:
        (x0, y0), (x1, y1) = start, end
        across, gap = y0 == y1, 0.02
        dx, dy = (gap, 0) if across else (0, gap)
        self._arrows += [(x0 + dx, y0 + dy, 0), (x1 - dx, y1 - dy, 8), (np.nan, np.nan, 0)]
        if label and across:
            self.text((x0 + x1) / 2, y0 - gap, label.replace(" ", "<br>"), "top center")
        elif label:
            self.text(x0 - gap, (y0 + y1) / 2, label, "middle left")

    def text(
        self, x: float, y: float, text: str, place: str = "middle center", size: int = 12
    ) -> None:
        self._texts.append((x, y, text, place, size))

    def finished(self) -> list[Any]:
        """Arrows and words are two traces, which a browser draws far faster than annotations."""
        traces = list(self._traces)
        if self._arrows:
            x, y, heads = np.transpose(self._arrows)
            head = {"symbol": "arrow", "angleref": "previous", "size": heads, "opacity": 1}
            look = {"marker": {**head, "line": {"width": 0}}, "line": {"color": GREY, "width": 1.5}}
            traces.append(go.Scatter(x=x, y=y, mode="lines+markers", hoverinfo="skip", **look))
        x, y, texts, places, sizes = zip(*self._texts, strict=True)
        words = {"text": texts, "textposition": places, "textfont": {"size": sizes}}
        return [*traces, go.Scatter(x=x, y=y, mode="text", hoverinfo="skip", **words)]

    def _box(self, x: Span, y: Span, colour: str, width: float) -> None:
        corners = {"x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1]}
        self.boxes.append({"type": "rect", **corners, "line": {"color": colour, "width": width}})


def _draw_reduction(drawing: _Drawing, working: Steps, steps: int) -> None:
    labels = [f"<b>O{k}</b> {name}" for k, name in enumerate(working.reduction.operators, start=1)]
    low, right, done = sum(_O1_ROW) / 2, sum(_LAST_COLUMN) / 2, steps >= 5
    if steps >= 1:
        drawing.arrow((0.5, 1), (0.5, _O1_ROW[0]), labels[0])
        drawing.cells(working.after_o1[None, :], _MATRIX, _O1_ROW)
    if steps >= 2:
        drawing.arrow((1, 0.5), (_O2_COLUMN[0], 0.5), labels[1])
        drawing.cells(working.after_o2[:, None], _O2_COLUMN, _MATRIX)
    if steps >= 3:
        drawing.arrow((1, low), (_O3_COLUMN[0], low), labels[2])
        deciding = done and bool(working.o1_weights.any())
        drawing.number(short(working.after_o3, 4), _O3_COLUMN, _O1_ROW, deciding=deciding)
    if steps >= 4:
        drawing.arrow((_O2_COLUMN[1], 0.5), (_LAST_COLUMN[0], 0.5), labels[3])
        deciding = done and bool(working.o2_weights.any())
        drawing.number(short(working.after_o4, 4), _LAST_COLUMN, _O4_ROW, deciding=deciding)
    if done:
        drawing.arrow((_O3_COLUMN[1], low), (_LAST_COLUMN[0], low))
        drawing.arrow((right, _O4_ROW[1]), (right, _O1_ROW[0]), labels[4])
        total = f"<b>{short(working.value, 5)}</b>"
        drawing.number(total, _LAST_COLUMN, _O1_ROW, deciding=True, size=16)
        drawing.mark(working.o1_weights[None, :] > 0, _MATRIX, _O1_ROW, ACCENT, 2.5)
        drawing.mark(working.o2_weights[:, None] > 0, _O2_COLUMN, _MATRIX, ACCENT, 2.5)


def _mark_cells(drawing: _Drawing, working: ReductionExplanation, steps: int) -> None:
    for picked in (working.picked_by_o1, working.picked_by_o2)[:steps]:
        drawing.mark(picked, _MATRIX, _MATRIX, ORANGE, 2)
    if steps >= 5:
        drawing.mark(working.weights > 0, _MATRIX, _MATRIX, ACCENT, 2.5)


def _draw_matching(drawing: _Drawing, working: MatrixExplanation) -> None:
    used = working.weights > 0
    drawing.mark(used, _MATRIX, _MATRIX, ACCENT, 2.5)
    flows, costs = working.weights[used], working.distances[used]
    whole = bool((flows == 1).all())
    largest = np.argsort(-flows * costs, kind="stable")
    terms = [
        short(costs[k]) if whole else f"{flows[k]:.3g} × {short(costs[k])}" for k in largest[:8]
    ]
    if len(largest) > len(terms):
        terms.append(f"{len(largest) - len(terms)} smaller terms")
    heading = "matched distances" if whole else "flow × distance"
    listing = f"<b>{heading}</b><br>" + "<br>+ ".join(terms)
    drawing.arrow((1, 0.925), (1.4, 0.925))
    drawing.text(1.85, 0.8, listing, "top left")
    total = f"= <b>{short(working.value, 5)}</b>"
    drawing.number(total, (1.4, 1.88), (0.85, 1), deciding=True, size=16)


def _gaussian_terms(working: GaussianExplanation, height: int) -> go.Figure:
    bars = go.Bar(
        x=np.arange(1, len(working.gaps) + 1),
        y=working.gaps**2 / working.variances,
        customdata=np.column_stack([np.abs(working.gaps), working.variances]),
        marker_color=BLUE,
        hovertemplate="%{customdata[0]:.3g}² / %{customdata[1]:.3g} = %{y:.4g}<extra></extra>",
    )
    lead = "The bars add up to" if len(working.gaps) else "Neither bag has any spread, which gives"
    return new_figure(
        [bars],
        x="Direction in which the bags spread, widest first",
        y="Gap of means² / variance",
        height=height,
        title={"text": f"{lead} {short(working.value, 5)}", "font": {"size": 15}},
        xaxis_dtick=1 if len(working.gaps) <= 15 else None,
    )
