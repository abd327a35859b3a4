"""Strips along a heatmap's top and left edges, one for the label or each metadata column."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import AnyArray, Ints
from milviz.bags import Bags
from milviz.inspection.columns import Variable
from milviz.plots.theme import (
    FEW_CLASSES,
    MOST_LISTED,
    QUANTITIES,
    ClassStyle,
    colour_range,
    column_styles,
    short_name,
    short_names,
)

_WIDTH, _GAP = 0.03, 0.008
_LONGEST_NAME = 16


def add_strips(
    traces: list[Any], axes: dict[str, Any], bags: Bags, columns: list[Variable], order: Ints
) -> None:
    """Add to a heatmap's traces and axes. The first column's strips are the outermost."""
    if not columns:
        return
    # A lone strip of classes needs no name.
    named = len(columns) > 1 or columns[0].numeric or not columns[0].is_label
    for place, column in enumerate(columns):
        styles = column_styles(bags, column, longest=_LONGEST_NAME)
        if column.numeric:
            values, (low, high) = column.numbers[order], colour_range(column.numbers)
            look = {"colorscale": QUANTITIES, "zmin": low, "zmax": high}
        else:
            values = np.argmax([style.members[order] for style in styles], axis=0)
            bands = [
                [(k + edge) / len(styles), s.colour]
                for k, s in enumerate(styles)
                for edge in (0, 1)
            ]
            look = {"colorscale": bands, "zmin": -0.5, "zmax": len(styles) - 0.5}
        texts = np.array([short_name(column.text(at), 60) for at in order])
        look |= {"showscale": False, "xgap": 0, "ygap": 0}
        look["hovertemplate"] = f"{short_name(column.name)}: %{{text}}<extra></extra>"
        traces += [
            go.Heatmap(z=values[None], text=texts[None], y0=place, yaxis="y2", **look),
            go.Heatmap(z=values[:, None], text=texts[:, None], x0=place, xaxis="x2", **look),
        ]
        if column.numeric or len(styles) <= FEW_CLASSES:
            traces += _legend(column, styles, named)
        elif len(styles) <= MOST_LISTED and (np.diff(values) >= 0).all():
            _name_runs(traces[-1], axes, styles, values)
    room, extent = _WIDTH * (1.4 if named else 1) * len(columns), [-0.5, len(columns) - 0.5]
    bare = {"fixedrange": True, "showgrid": False, "ticks": "", "showticklabels": False}
    names = short_names((column.title for column in columns), 10)
    ticks = {"tickvals": list(range(len(columns))), "ticktext": names, "tickfont": {"size": 11}}
    axes["xaxis2"] = {**bare, "domain": [0, room], "range": extent}
    axes["yaxis2"] = {**bare, **ticks, "domain": [1 - room, 1], "range": extent[::-1]}
    axes["yaxis2"] |= {"showticklabels": named, "anchor": "x"}
    axes["xaxis"] |= {"domain": [room + _GAP, 1]}
    for name in {"yaxis", "yaxis3"} & axes.keys():
        axes[name] |= {"domain": [0, 1 - room - _GAP], "anchor": "x2"}


def unseen_point(**look: Any) -> go.Scatter:
    """It carries a legend entry or a colour bar."""
    return go.Scatter(x=[None], y=[None], mode="markers", hoverinfo="skip", **look)


def _legend(column: Variable, styles: list[ClassStyle], named: bool) -> list[go.Scatter]:
    title = short_name(column.title, 13)
    prefix = f"{title}: " if named and not column.is_label else ""
    entries = [(prefix + style.name, style.colour) for style in styles]
    if column.numeric:
        low, high = colour_range(column.numbers)
        entries = [
            (f"{title} ≤ {column.number_text(low)}", QUANTITIES[0]),
            (f"{title} ≥ {column.number_text(high)}", QUANTITIES[-1]),
        ]
    return [
        unseen_point(
            name=name, showlegend=True, marker={"color": colour, "symbol": "square", "size": 12}
        )
        for name, colour in entries
    ]


def _name_runs(
    strip: go.Heatmap, axes: dict[str, Any], styles: list[ClassStyle], codes: AnyArray
) -> None:
    """Names beside a sorted strip. On the bags' axis they would replace some bags' ids."""
    if axes["yaxis"]["showticklabels"] or "yaxis3" in axes:
        return
    middles = [np.flatnonzero(codes == code).mean() for code in range(len(styles))]
    ticks = {"tickvals": middles, "ticktext": [style.name for style in styles], "ticks": ""}
    axes["yaxis3"] = {**ticks, "tickfont": {"size": 11}, "matches": "y", "showgrid": False}
    axes["yaxis3"] |= {"range": axes["yaxis"]["range"], "overlaying": "y"}
    strip.yaxis = "y3"
