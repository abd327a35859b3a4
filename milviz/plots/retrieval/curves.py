"""Retrieval methods compared on held-out queries: precision by rank, and by recall."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from milviz.plots.theme import (
    ACCENT,
    BLUE,
    GREEN,
    GREY,
    LEGEND_ABOVE,
    ORANGE,
    PALETTE,
    PINK,
    SKY,
    themed,
)
from milviz.retrieval.methods import TITLES
from milviz.retrieval.scores import RECALLS, RetrievalResult

_COLOURS = dict(zip(TITLES, (ORANGE, PINK, SKY, BLUE, ACCENT, PALETTE[7]), strict=True))
_DASHES = dict(zip(TITLES, ("dash", "dashdot", "dot", "solid", "solid", "dash"), strict=True))


def method_line(method: str) -> dict[str, Any]:
    """A method looks the same in every figure."""
    width = 3.5 if method in ("optimized", "linked") else 2
    colour, dash = _COLOURS.get(method, GREEN), _DASHES.get(method, "longdash")
    return {"color": colour, "dash": dash, "width": width}


def retrieval_curves_figure(results: Sequence[RetrievalResult], *, height: int = 440) -> go.Figure:
    """Means over queries and repeats. The legend has each method's Prec@10 and MAP.

    Parameters
    ----------
    results : sequence of RetrievalResult
        From ``evaluate_retrieval``.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> figure = retrieval_curves_figure([milviz.evaluate_retrieval(bags, "min_dist", repeats=1)])
    """
    figure = make_subplots(1, 2, horizontal_spacing=0.1)
    for result in sorted(results, key=lambda each: -each.mean_average_precision):
        scores = f"Prec@10 {result.precision_at_10:.3f}, MAP {result.mean_average_precision:.3f}"
        scores += f" (chance {result.chance_average_precision:.2f})"
        look = {
            "name": f"<b>{result.title}</b><br>{scores}",
            "legendgroup": result.method,
            "mode": "lines",
            "line": method_line(result.method),
            "hovertemplate": f"{result.title}: %{{y:.3f}} at %{{x}}<extra></extra>",
        }
        by_rank = result.precision_by_rank.mean(axis=0)
        by_recall = result.precision_by_recall.mean(axis=0)
        figure.add_trace(go.Scatter(x=np.arange(len(by_rank)) + 1, y=by_rank, **look), 1, 1)
        figure.add_trace(go.Scatter(x=RECALLS, y=by_recall, showlegend=False, **look), 1, 2)
    _chance_line(figure, results, 1)
    figure.update_xaxes(title_text="K, the number of results", col=1)
    figure.update_xaxes(title_text="Recall", col=2)
    figure.update_yaxes(title_text="Precision at K", range=[0, 1.02], col=1)
    figure.update_yaxes(title_text="Precision (interpolated)", range=[0, 1.02], col=2)
    return themed(figure, height=height, legend={"font": {"size": 13}, "y": 0.95})


def _chance_line(figure: go.Figure, results: Sequence[RetrievalResult], column: int) -> None:
    """The methods' mean chance level: of precision on the left, and of MAP on the right."""
    if not results:
        return
    level = float(np.mean([result.chance[:, column - 1].mean() for result in results]))
    words = {"text": f"by chance, about {level:.2f}", "font_color": GREY}
    line = {"color": GREY, "dash": "dot", "width": 1}
    figure.add_hline(
        level, 1, column, line=line, annotation=words, annotation_position="bottom left"
    )


_SCORES = {"precision_at_10": "Precision at 10", "mean_average_precision": "MAP"}


def prototype_sweep_figure(results: Sequence[RetrievalResult], *, height: int = 440) -> go.Figure:
    """A line for each method, with the SD of the repeats where there are several.

    Parameters
    ----------
    results : sequence of RetrievalResult
        From ``evaluate_retrieval``.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> results = [milviz.evaluate_retrieval(bags, "random", m, repeats=1) for m in (2, 4)]
    >>> figure = prototype_sweep_figure(results)
    """
    figure = make_subplots(1, 2, horizontal_spacing=0.1)
    for column, (score, title) in enumerate(_SCORES.items(), start=1):
        for method in dict.fromkeys(result.method for result in results):
            own = [result for result in results if result.method == method]
            spreads = np.nan_to_num([getattr(result, f"{score}_sd") for result in own]).tolist()
            line = go.Scatter(
                x=[result.n_prototypes for result in own],
                y=[getattr(result, score) for result in own],
                error_y={"array": spreads, "visible": any(spreads), "thickness": 1},
                name=own[0].title,
                legendgroup=method,
                showlegend=column == 1,
                mode="lines+markers",
                line=method_line(method),
                hovertemplate="%{y:.3f} with %{x}",
            )
            figure.add_trace(line, 1, column)
        _chance_line(figure, results, column)
        figure.update_yaxes(title_text=title, range=[0, 1.02], col=column)
    counts = sorted({result.n_prototypes or 0 for result in results})
    figure.update_xaxes(title_text="Number of prototypes", type="log", tickvals=counts)
    return themed(figure, height=height, legend=LEGEND_ABOVE)
