"""Each patient's share of the kinds that differ most."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import Ints
from milviz.bags import Bags
from milviz.inspection.differences import Differences
from milviz.inspection.kinds import InstanceKinds
from milviz.plots.data.points import bag_hover
from milviz.plots.theme import (
    ACCENT,
    abridged,
    column_title,
    legend_of,
    listed_styles,
    new_figure,
    short_name,
    translucent,
)

SHARES_READING = (
    "Each dot is a patient, or a bag where none are named. A box holds the middle half, and its "
    "dashed line is the mean. p is how often shuffled labels make any kind differ this clearly, so "
    "it allows for their number. Shares add up to 100%, so one that grows makes others shrink."
)
_FEWEST_ROWS, _MOST_ROWS = 4, 12
_LETTERS_A_LINE, _MANY_DOTS = 30, 150
# Pixels: of one box, of the least that a row's name needs, of a row's ticks, and of the margins.
_BOX, _NAME, _TICKS, _MARGINS = 16, 56, 28, 96
_BAND = {
    **{"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line_width": 0},
    "fillcolor": translucent(ACCENT, 0.08),
}


def usual_rows(kinds: InstanceKinds) -> list[int]:
    return list(kinds.ranked[: np.clip(len(kinds.differing), _FEWEST_ROWS, _MOST_ROWS)].tolist())


def left_out(found: Differences, rows: Sequence[int] | Ints) -> str:
    """A line for an axis title, so that a saved figure does not pass for all the findings."""
    more = len(np.setdiff1d(found.differing, rows))
    return f"<br>Not drawn: {more:,} more with p below 0.05" * bool(more)


def kind_shares_figure(
    bags: Bags,
    kinds: InstanceKinds,
    shown: Sequence[int] | None = None,
    *,
    chosen: int | None = None,
    height: int | None = None,
) -> go.Figure:
    """A row for each kind, on its own scale, with a box for each class and a dot for each patient.

    Parameters
    ----------
    bags : Bags
        A numeric label is cut at its quartiles.
    kinds : InstanceKinds
        From ``milviz.instance_kinds``.
    shown : sequence of int, optional
        The kinds' positions in the table. By default those that differ most: from 4 to 12.
    chosen : int, optional
        The kind whose row is shaded.
    height : int, optional
        In pixels. By default it grows with the rows and the classes.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.load("musk1")
    >>> [box.name for box in kind_shares_figure(bags, milviz.instance_kinds(bags), [0]).data]
    ['Class 0 (n = 45)', 'Class 1 (n = 47)']
    """
    rows = usual_rows(kinds) if shown is None else list(shown)
    is_dot = np.isfinite(kinds.compared[:, 0])
    styles = [each for each in listed_styles(bags, kinds.label) if (each.members & is_dot).any()]
    dots = [np.flatnonzero(style.members & is_dot) for style in styles]
    hovers, size = [bag_hover(bags, own) for own in dots], 3 if is_dot.sum() > _MANY_DOTS else 5
    titles, pixels = kinds.titles, max(_NAME, _BOX * len(styles)) + _TICKS
    names = abridged([titles[kind] for kind in rows], 2 * _LETTERS_A_LINE)
    whole, traces, bands, axes = pixels * len(rows) - _TICKS, [], [], dict[str, Any]()
    for place, kind in enumerate(rows):
        number, top = str(place + 1) if place else "", whole - place * pixels
        traces += [
            go.Box(
                x=kinds.compared[own, kind],
                y=np.full(len(own), place + 0.9 * ((at + 0.5) / len(styles) - 0.5)),
                name=f"{style.name} (n = {len(own):,})",
                **{"xaxis": f"x{number}", "yaxis": f"y{number}", "orientation": "h"},
                **{"legendgroup": str(at), "showlegend": not place, "width": 0.75 / len(styles)},
                **{"boxpoints": "all", "pointpos": 0, "jitter": 0.8, "boxmean": True},
                **{"hoveron": "points", "text": hover, "hovertemplate": "%{text}<br>%{x:.2%}"},
                marker={
                    "color": translucent(style.colour, 0.6),
                    "symbol": style.marker,
                    "size": size,
                },
                line={"color": style.colour, "width": 1.2},
                fillcolor=translucent(style.colour, 0.15),
            )
            for at, (style, own, hover) in enumerate(zip(styles, dots, hovers, strict=True))
        ]
        lines = wrap(names[place], _LETTERS_A_LINE) if kinds.by else titles[kind].split(", ", 1)
        name = "<br>".join(short_name(line, _LETTERS_A_LINE) for line in lines)
        test = "" if kinds.untested else f"<br>p = {kinds.p[kind]:.2g}"
        axes[f"xaxis{number}"] = {"anchor": f"y{number}", "tickformat": ".1~%", "tickfont_size": 11}
        axes[f"yaxis{number}"] = {
            **{"anchor": f"x{number}", "domain": [(top - pixels + _TICKS) / whole, top / whole]},
            **{"tickvals": [place], "ticktext": [f"<b>{name}</b>{test}"], "tickfont_size": 12},
            **{"range": [place + 0.5, place - 0.5], "fixedrange": True, "showgrid": False},
        }
        if kind == chosen:
            bands.append({**_BAND, "yref": f"y{number}", "y0": place - 0.5, "y1": place + 0.5})
    site = "" if kinds.within is None else f", with {short_name(kinds.within)} taken out"
    axes[f"xaxis{number}"]["title_text"] = f"Share of a bag{site}{left_out(kinds, rows)}"
    legend = legend_of(styles, column_title(kinds.label))
    return new_figure(
        traces, height=height or whole + _MARGINS, shapes=bands, showlegend=True, legend=legend
    ).update_layout(axes)
