"""Points that stand for bags or instances, coloured by the label or by a metadata column."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.outputs import names_a_model_output
from milviz.inspection.columns import Variable, bag_columns, find_column, instance_columns
from milviz.plots.theme import (
    LEGEND_ABOVE,
    LOOKS,
    QUANTITIES,
    bar_beside,
    colour_range,
    column_styles,
    column_title,
    legend_of,
    range_of_scores,
    short_name,
)

_MOST_HOVERED_COLUMNS = 8
_LONGEST_HOVERED = 60
_LAYERS, _POINTS_A_LAYER = 32, 75


def coloured_points(
    points: Floats,
    hover: AnyArray,
    bags: Bags,
    column: Variable | None,
    rows: Ints,
    marker: dict[str, Any],
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Scatter traces, and the layout of their legend. Point i has the column's value ``rows[i]``.

    Classes are drawn in thin alternating layers, or the last would cover the others.
    """

    def trace(chosen: Ints, look: dict[str, Any], **more: Any) -> dict[str, Any]:
        return {
            **{"type": "scatter", "mode": "markers", "marker": look | marker},
            **{"x": points[chosen, 0], "y": points[chosen, 1], "text": hover[chosen]},
            "customdata": rows[chosen],
            "hovertemplate": "%{text}<extra></extra>",
            **more,
        }

    shuffled = np.random.default_rng(0).permutation(len(points))
    styles, scale = column_styles(bags, column), []
    if column is not None and column.numeric:
        # Of the styles, only that of missing values is needed beside a scale.
        styles = [] if column.known.all() else styles[-1:]
        known = shuffled[column.known[rows[shuffled]]]
        is_score = names_a_model_output(column.name)
        low, high = (range_of_scores if is_score else colour_range)(column.numbers)
        bar = bar_beside(column_title(column))
        if column.type == "date":
            ticks = np.linspace(low, high, 3)
            bar |= {"tickvals": ticks, "ticktext": list(map(column.number_text, ticks))}
        look = {"colorscale": QUANTITIES, "cmin": low, "cmax": high, "colorbar": bar}
        scale = [trace(known, look | {"color": column.numbers[rows[known]]}, showlegend=False)]
    depth = max(1, min(_LAYERS, len(points) // _POINTS_A_LAYER) // max(1, len(styles)))
    layers = np.array_split(shuffled, depth if len(styles) > 1 else 1)
    traces, named = [], set()
    for layer in layers:
        for number, style in enumerate(styles):
            if len(chosen := np.sort(layer[style.members[rows[layer]]])):
                legend = {"name": style.name, "legendgroup": str(number), "legendrank": number + 1}
                is_listed = number not in named and not has_too_many_levels(column)
                look = {"color": style.colour, "symbol": style.marker}
                traces.append(trace(chosen, look, showlegend=is_listed, **legend))
                named.add(number)
    legend = LEGEND_ABOVE if scale else legend_of(styles, column_title(column))
    return traces + scale, {"showlegend": True, "legend": legend}


def has_too_many_levels(column: Variable | None) -> bool:
    """Whether looks repeat, so that a legend could not tell the levels apart."""
    return column is not None and not column.numeric and len(column.levels) > LOOKS


def instance_colouring(bags: Bags, name: str | None, rows: Ints) -> tuple[Variable | None, Ints]:
    """A column of the instances or of their bags, and where the instances ``rows`` are in it."""
    if name is not None and name in (own := instance_columns(bags)):
        return own[name], rows
    return find_column(bags, name), bags.bag_of_instance[rows]


def bag_hover(bags: Bags, positions: Ints, first: Variable | None = None) -> AnyArray:
    """Each bag's id, label and metadata, with the column that is drawn among them."""
    columns = bag_columns(bags)
    columns = {first.name: first, **columns} if first and first.name in columns else columns
    shown = list(columns.values())[:_MOST_HOVERED_COLUMNS]
    distinct, where = np.unique(positions, return_inverse=True)
    texts = [
        f"<b>Bag {short_name(bags.ids[at], _LONGEST_HOVERED)}</b>{hover_lines(shown, at)}"
        for at in distinct
    ]
    return np.array(texts, dtype=object)[where]


def hover_lines(columns: Iterable[Variable], row: int | np.integer) -> str:
    return "".join(
        f"<br>{short_name(column.name)}: {short_name(column.text(row), _LONGEST_HOVERED)}"
        for column in columns
    )
