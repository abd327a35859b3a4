"""Kaplan–Meier curves of the bags that a method put at high and at low risk."""

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import Floats
from milviz.evaluation.result import Evaluation
from milviz.evaluation.risk_groups import risk_groups
from milviz.plots.classification.sides import heading
from milviz.plots.theme import BLUE, LEGEND_ABOVE, RED, new_figure, short_name, translucent

_COLOURS = {"Low risk": BLUE, "High risk": RED}
_MOST_TICKS, _ROW = 6, 22


def survival_figure(result: Evaluation, *, height: int = 440) -> go.Figure:
    """Kaplan–Meier curves of out-of-fold risk groups, with 95% bands and the numbers at risk.

    A tick on a curve is a censored time. The groups and the p are those of ``risk_groups``.

    Parameters
    ----------
    result : Evaluation
        Of bags with ``events``.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_survival(random_state=0)
    >>> figure = survival_figure(milviz.evaluate(bags, "summary_ridge", repeats=1))
    """
    groups = risk_groups(result)
    last = float(groups.times.max())
    ticks, traces = _round_times(last), []
    for name, members in groups.sides.items():
        (times, shares, low, high), colour = groups.curve(members), _COLOURS[name]
        censored = np.unique(groups.times[members & ~groups.events])
        step = {"x": times, "mode": "lines", "legendgroup": name}
        silent = {"showlegend": False, "hoverinfo": "skip", "legendgroup": name}
        edge = {**step, **silent, "line": {"shape": "hv", "width": 0}}
        tick = {"symbol": "line-ns-open", "color": colour, "size": 8}
        at_risk = {"text": groups.at_risk(members, ticks), "textfont": {"color": colour}}
        traces += [
            {**edge, "y": low},
            {**edge, "y": high, "fill": "tonexty", "fillcolor": translucent(colour, 0.15)},
            {
                **step,
                "y": shares,
                "line": {"shape": "hv", "color": colour, "width": 2.5},
                "name": f"{name} ({groups.events[members].sum():,} events in {members.sum():,})",
                "hovertemplate": "%{y:.0%} at %{x:.4g}<extra></extra>",
            },
            {
                **silent,
                "x": censored,
                "y": shares[times.searchsorted(censored, "right") - 1],
                "mode": "markers",
                "marker": tick,
            },
            {
                **silent,
                **at_risk,
                "x": ticks,
                "y": [name] * len(ticks),
                "mode": "text",
                "yaxis": "y2",
            },
        ]
    column = short_name(getattr(result.target, "time_name", ""), 40)
    table = min(0.3, 2 * _ROW / max(height - 120, 1))
    title = {**heading(result, of_method=True), "y": 0.98, "yanchor": "top"}
    above_table = {"xref": "paper", "yref": "paper", "x": 0, "y": table, "yanchor": "bottom"}
    return new_figure(
        traces,
        x=column if "time" in column.lower() else f"Time ({column})" if column else "Time",
        y="Without an event",
        height=height,
        title=title | {"text": f"{title['text']} · {groups.p_text}"},
        margin={"t": 58},
        legend=LEGEND_ABOVE,
        xaxis={"anchor": "y2", "tickvals": ticks, "range": [-0.04 * last, 1.04 * last]},
        yaxis={"domain": [table + 0.12, 1], "range": [0, 1.02], "tickformat": ".0%", "dtick": 0.25},
        yaxis2={"domain": [0, table], "range": [1.5, -0.5], "showgrid": False, "fixedrange": True},
        annotations=[{**above_table, "text": "Number at risk", "showarrow": False}],
    )


def _round_times(last: float) -> Floats:
    steps = 10 ** np.floor(np.log10(last / _MOST_TICKS)) * np.array([1, 2, 5, 10])
    step = steps[last / steps <= _MOST_TICKS][0]
    return np.asarray(np.arange(last // step + 1) * step)
