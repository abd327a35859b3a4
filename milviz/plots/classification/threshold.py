"""Out-of-fold scores with a threshold between two sides, and the confusion matrix."""

import numpy as np
import plotly.graph_objects as go

from milviz.errors import DataError
from milviz.evaluation.mistakes import confusion_cells
from milviz.evaluation.result import Evaluation
from milviz.plots.classification.sides import CELL_FONT, LABELLED_CELLS, heading, side_styles
from milviz.plots.theme import LEGEND_ABOVE, RED, in_lines, new_figure

_BINS = 30
_FENCE = 3.0


def scores_figure(
    result: Evaluation, *, threshold: float | None = None, height: int = 440
) -> go.Figure:
    """Histograms of each bag's mean score. The outermost bars also hold any far outliers.

    Parameters
    ----------
    result : Evaluation
        From ``evaluate``.
    threshold : float, optional
        A bag with a higher score is called positive. By default 0, or 0.5 for given probabilities.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_concept(random_state=0)
    >>> figure = scores_figure(milviz.evaluate(bags, "lda_mean", repeats=1))
    """
    if result.positive is None:
        raise DataError("A threshold needs two sides: evaluate one class against the rest.")
    scores, positive = result.mean_scores[result.tested], result.is_positive[result.tested]
    sides = (positive, ~positive)
    quartiles = np.array([np.quantile(scores[side], [0.25, 0.75]) for side in sides])
    reach = _FENCE * np.ptp(quartiles) or np.inf
    low = max(scores.min(), quartiles.min() - reach)
    high = min(scores.max(), quartiles.max() + reach)
    edges = np.histogram_bin_edges([low, high], _BINS)
    bars = []
    for side, (name, colour), pattern in zip(sides, side_styles(result), ("", "/"), strict=True):
        # Bins hold their right edge, so that a score on the threshold is drawn to its left.
        counts = np.bincount(edges[1:-1].searchsorted(scores[side]), minlength=_BINS)
        bars.append(
            go.Bar(
                x=(edges[:-1] + edges[1:]) / 2,
                y=counts / side.sum(),
                customdata=counts,
                name=name,
                marker={
                    "color": colour,
                    "opacity": 0.7,
                    "pattern": {"shape": pattern, "solidity": 0.7},
                },
                hovertemplate="%{customdata} bags",
            )
        )
    figure = new_figure(
        bars,
        x=f"{result.origin.capitalize()} score (right of the line: positive)",
        y="Share of the class's bags",
        height=height,
        title={**heading(result), "y": 0.98, "yanchor": "top"},
        margin={"t": 66},
        barmode="overlay",
        bargap=0.05,
        yaxis_tickformat=".0%",
        legend=LEGEND_ABOVE,
    )
    threshold = result.target.threshold if threshold is None else threshold
    line_at = float(np.clip(threshold, edges[0], edges[-1]))
    return figure.add_vline(line_at, line={"color": RED, "width": 2.5})


_CELLS = (("found", "missed"), ("false alarms", "rightly rejected"))
_MOST_IN_LINES, _MOST_NUMBERED, _MOST_NAMED = 3, 12, 30
_LETTERS_ACROSS = 30


def confusion_figure(
    result: Evaluation, *, threshold: float | None = None, height: int = 440
) -> go.Figure:
    """Each bag counted once, by its mean out-of-fold score. Colour is the share of the row.

    With all classes, rows and columns are in the order of ``result.classes``. With two sides, the
    positive one comes first.

    Parameters
    ----------
    result : Evaluation
        From ``evaluate``.
    threshold : float, optional
        With two sides, as for ``scores_figure``.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_concept(random_state=0)
    >>> figure = confusion_figure(milviz.evaluate(bags, "lda_mean", repeats=1))
    """
    if not len(result.classes):
        raise DataError("A confusion matrix needs classes. For numbers there is observed_figure.")
    size = len(result.classes)
    is_roomy = size <= _MOST_IN_LINES
    names, hovered = (
        [n for n, _ in side_styles(result, most)] for most in (24 if is_roomy else 14, 40)
    )
    names = [in_lines(name, _LETTERS_ACROSS // size) for name in names] if is_roomy else names
    cells = confusion_cells(result, threshold)[result.tested]
    counts = np.bincount(cells @ [size, 1], minlength=size**2).reshape(size, size)
    look = {**LABELLED_CELLS, "textfont": {**CELL_FONT, "size": 16 if size < 7 else 11}}
    if size == len(_CELLS):
        look["text"] = [
            [f"<b>{counts[i, j]:,}</b><br>{_CELLS[i][j]}" for j in (0, 1)] for i in (0, 1)
        ]
    elif size <= _MOST_NUMBERED:
        look["text"] = [[f"<b>{count:,}</b>" for count in row] for row in counts]
    else:
        look = {"colorscale": look["colorscale"]}
    axis: dict[str, object] = {"showgrid": False, "showticklabels": size <= _MOST_NAMED}
    hover = "%{z:.0%} of this true class<extra></extra>"
    if size <= _MOST_NAMED:
        axis |= {"tickvals": np.arange(size), "ticktext": names}
        axis["tickfont"] = {"size": 13 if size < 7 else 10}
        look["hovertext"] = [
            [
                f"{count:,} of {true}<br>called {name}"
                for name, count in zip(hovered, row, strict=True)
            ]
            for true, row in zip(hovered, counts, strict=True)
        ]
        hover = f"%{{hovertext}}<br>{hover}"
    shares = (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    return new_figure(
        go.Heatmap(z=shares, zmin=0, zmax=1, showscale=False, hovertemplate=hover, **look),
        x="Called",
        y="True class",
        height=height,
        xaxis={**axis, "tickangle": 0 if is_roomy else -90, "ticklabeloverflow": "allow"},
        yaxis={**axis, "autorange": "reversed"},
    )
