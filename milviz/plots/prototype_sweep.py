"""Held-out scores against the number of prototypes."""

from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from milviz.evaluation.retrieval_scores import RetrievalResult
from milviz.plots.retrieval_curves import method_line
from milviz.plots.theme import LEGEND_ABOVE, themed

_SCORES = {"precision_at_10": "Precision at 10", "mean_average_precision": "MAP"}


def prototype_sweep_figure(results: Sequence[RetrievalResult], *, height: int = 440) -> go.Figure:
    """A line for each method, with the SD of the repeats where there are several."""
    figure = make_subplots(1, 2, horizontal_spacing=0.1)
    for column, (score, title) in enumerate(_SCORES.items(), start=1):
        for method in dict.fromkeys(result.method for result in results):
            own = [result for result in results if result.method == method]
            spreads = [getattr(result, f"{score}_sd") for result in own]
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
        figure.update_yaxes(title_text=title, range=[0, 1.02], col=column)
    counts = sorted({result.n_prototypes or 0 for result in results})
    figure.update_xaxes(title_text="Number of prototypes", type="log", tickvals=counts)
    return themed(figure, height=height, legend=LEGEND_ABOVE)
