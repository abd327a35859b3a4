"""The scores of the columns, the bags and both, and the gain that the bags bring."""

from typing import Any

import plotly.graph_objects as go

from milviz.evaluation.added_value import AddedValue
from milviz.plots.classification.sides import heading
from milviz.plots.theme import BLUE, GREEN, GREY, SKY, new_figure, short_name


def added_value_figure(added: AddedValue, *, height: int = 440) -> go.Figure:
    """The three scores beside chance, and below them the gain beside zero, with 95% intervals.

    Parameters
    ----------
    added : AddedValue
        From ``added_value``.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_survival(random_state=0)
    >>> figure = added_value_figure(milviz.added_value(bags, "summary_ridge", ["age"], repeats=1))
    """
    target, (low, high) = added.both.target, added.interval

    def row(name: str, middle: float, ends: tuple[float, float], text: str, colour: str) -> Any:
        return {
            "x": [target.scale * each for each in (ends[0], middle, ends[1])],
            "y": [name] * 3,
            "mode": "lines+markers+text",
            "line": {"color": colour, "width": 3},
            "marker": {"color": colour, "size": [0, 13, 0], "opacity": 1},
            "text": ["", text, ""],
            "textposition": "top center",
            "hoverinfo": "skip",
            "cliponaxis": False,
        }

    traces = [
        row(short_name(each.title, 32), each.score, each.interval, each.score_text, colour)
        for each, colour in zip(added.results.values(), (GREY, SKY, BLUE), strict=True)
    ]
    text = "{} ({} to {})".format(*map(target.text, (added.gain, low, high)))
    gain = row("Gain from the bags", added.gain, added.interval, text, GREEN)
    rows = {"showgrid": False, "automargin": True, "fixedrange": True}
    figure = new_figure(
        [*traces, gain | {"xaxis": "x2", "yaxis": "y2"}],
        x=f"{target.heading} (dashed: chance)",
        height=height,
        title=heading(added.both),
        showlegend=False,
        yaxis={**rows, "domain": [0.48, 1], "range": [2.4, -0.9]},
        yaxis2={**rows, "domain": [0, 0.18], "range": [0.4, -0.9]},
        xaxis2={"anchor": "y2", "title": "Both together, less the columns alone (dashed: no gain)"},
    )
    for axis, at in (("", target.scale * target.chance), ("2", 0)):
        place = {"xref": f"x{axis}", "x0": at, "x1": at, "yref": f"y{axis} domain"}
        figure.add_shape(type="line", **place, y0=0, y1=1, line={"color": GREY, "dash": "dash"})
    return figure
