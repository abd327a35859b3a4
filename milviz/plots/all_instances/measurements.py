"""The effects of the features that differ most, with their intervals."""

import numpy as np
import plotly.graph_objects as go

from milviz.bags import Bags
from milviz.errors import DataError
from milviz.inspection.measurements import FeatureDifferences
from milviz.inspection.shuffles import ROUNDING, SIGNIFICANCE
from milviz.plots.all_instances.kinds import left_out
from milviz.plots.theme import (
    GREY,
    LEGEND_ABOVE,
    LOOKS,
    MARKERS,
    SLATE,
    class_styles,
    in_lines,
    new_figure,
    short_name,
    short_names,
)

EFFECTS_READING = (
    "Each line is the 95% interval of one effect on the patients' means. A filled marker has p "
    "below 0.05, which allows for all rows of the table, and gives small bags less weight."
)
_OF_A_PAIR = "<br>p tests all {} classes, but<br>a line compares only two"
_LINE, _A_LINE, _MARGINS = 34, 17, 110


def feature_differences_figure(
    bags: Bags, differences: FeatureDifferences, most: int = 15, *, height: int | None = None
) -> go.Figure:
    """A row for each of the clearest effects, in SDs of the patients' means, with its interval.

    Parameters
    ----------
    bags : Bags
    differences : FeatureDifferences
        From ``milviz.feature_differences``.
    most : int
        How many rows to draw.
    height : int, optional
        In pixels. By default it grows with the rows.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.load("musk1")
    >>> feature_differences_figure(bags, milviz.feature_differences(bags)).data[0].name
    '1 against 0'
    """
    found = differences
    rows = found.ranked[np.isfinite(found.effect[found.ranked])][:most]
    if not len(rows):
        raise DataError(found.sentence)
    values = found.compared[:, rows]
    spread = np.nanstd(values, axis=0, ddof=1)
    # What rounding leaves of a constant is no effect.
    spread[spread <= ROUNDING * np.nanmax(np.abs(values), axis=0)] = np.inf
    effect, low, high = (each[rows] / spread for each in (found.effect, found.low, found.high))
    contrasts, places = np.array([found.contrast(row) for row in rows]), np.arange(len(rows))
    names, styles, traces = list(dict.fromkeys(contrasts)), class_styles(bags), []
    for at, (name, title) in enumerate(zip(names, short_names(names, 60), strict=True)):
        own = contrasts == name
        colour = styles[found.sides[0, rows[own][0]] % LOOKS].colour if found.classes else SLATE
        shape = MARKERS[at % len(MARKERS)]
        symbols = [shape + "-open" * bool(p >= SIGNIFICANCE) for p in found.p[rows[own]]]
        bars = {"array": (high - effect)[own], "arrayminus": (effect - low)[own], "width": 0}
        traces.append(
            go.Scatter(
                **{"x": effect[own], "y": places[own], "name": title, "mode": "markers"},
                marker={"color": colour, "symbol": symbols, "size": 10},
                error_x={**bars, "color": colour},
                hovertemplate="%{x:.2f} SD",
            )
        )
    titles = found.titles
    named = zip(short_names([titles[row] for row in rows], 48), found.p[rows], strict=True)
    ticks = [in_lines(f"{name}, p\xa0=\xa0{p:.2g}", _LINE) for name, p in named]
    lines = 1 + max(tick.count("<br>") for tick in ticks)
    site = "" if found.within is None else f", within {short_name(found.within)}"
    pairs = _OF_A_PAIR.format(len(found.classes)) * (len(found.classes) > 2)
    return new_figure(
        traces,
        x=f"Effect, in SDs of the patients' means{site}{pairs}{left_out(found, rows)}",
        height=height or round(_A_LINE * ((lines + 0.4) * len(rows) + 2 * bool(pairs))) + _MARGINS,
        showlegend=True,
        legend=LEGEND_ABOVE,
        xaxis={"zeroline": True, "zerolinecolor": GREY, "rangemode": "tozero"},
        yaxis={"tickvals": places, "ticktext": ticks, "range": [len(rows) - 0.5, -0.5]},
    )
