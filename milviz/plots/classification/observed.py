"""A numeric label: what was predicted for each bag against what was observed."""

import numpy as np
import plotly.graph_objects as go

from milviz.bags.indexes import positions_of
from milviz.bags.targets import Survival
from milviz.errors import DataError
from milviz.evaluation.result import Evaluation
from milviz.plots.classification.sides import heading
from milviz.plots.theme import ACCENT, BLUE, GREY, LEGEND_ABOVE, new_figure, short_names

_MOST_IN_SVG = 3000


def observed_figure(
    result: Evaluation, *, highlight: int | str | None = None, height: int = 440
) -> go.Figure:
    """Each tested bag's mean out-of-fold prediction against its label, beside the labels' mean.

    Parameters
    ----------
    result : Evaluation
        Of a regression.
    highlight : int or str, optional
        The position or id of a bag to mark.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_dose(random_state=0)
    >>> figure = observed_figure(milviz.evaluate(bags, "summary_ridge", repeats=1))
    """
    if len(result.classes) or isinstance(result.target, Survival):
        raise DataError("Predicted against observed needs a numeric label.")
    labels, predictions = result.target.y, result.predictions
    observed = labels[result.tested]
    ends = [observed.min(), observed.max()]
    guide = {"x": ends, "mode": "lines", "hoverinfo": "skip"}
    traces = [
        {**guide, "y": ends, "name": "Exactly right", "line": {"color": GREY}},
        {
            **guide,
            "y": [observed.mean()] * 2,
            "name": "Always the mean",
            "line": {"color": GREY, "dash": "dash"},
        },
        {
            "type": "scatter" if len(observed) <= _MOST_IN_SVG else "scattergl",
            "x": observed,
            "y": predictions[result.tested],
            "mode": "markers",
            "marker": {"color": BLUE, "size": 7, "opacity": 0.7},
            "text": short_names(result.ids[result.tested], 40),
            "hovertemplate": "%{text}<br>observed %{x:.4g}, predicted %{y:.4g}<extra></extra>",
            "showlegend": False,
        },
    ]
    if highlight is not None:
        ring = {"symbol": "circle-open", "color": ACCENT, "size": 16, "line": {"width": 3}}
        marked = positions_of(result.ids, [highlight])
        at = {"x": labels[marked], "y": predictions[marked], "hoverinfo": "skip"}
        traces.append({**at, "mode": "markers", "marker": ring, "name": "This bag"})
    return new_figure(
        traces,
        x="Observed",
        y="Predicted",
        height=height,
        title={**heading(result, of_method=True), "y": 0.98, "yanchor": "top"},
        margin={"t": 58},
        legend=LEGEND_ABOVE,
    )


def nearest_point(result: Evaluation, observed: float, predicted: float) -> int:
    """The position of the bag that ``observed_figure`` draws nearest to a place."""
    gaps = np.hypot(result.target.y - observed, result.predictions - predicted)
    return int(np.nanargmin(gaps))
