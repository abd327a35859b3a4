"""Rows of the 2011 tables: our figure over the paper's in each cell, coloured by the gap."""

from collections.abc import Sequence

import plotly.graph_objects as go

from milviz.classifiers.methods import find_method
from milviz.evaluation.tax2011 import COLUMNS, ROWS, SIVAL, TABLES, printed_cells
from milviz.evaluation.tax2011.markdown import measured_text, printed_text
from milviz.evaluation.tax2011.targets import Cells, gap
from milviz.plots.theme import BLUE, GREY, RED, new_figure, translucent

_FULL_COLOUR = 15
# Twelve rows fit a projector's screen; fewer may be taller.
_TABLE_PIXELS, _LEAST_ROW_PIXELS, _MOST_ROW_PIXELS = 400, 33, 52
_SCALE = [(0, translucent(RED, 0.5)), (0.5, translucent(GREY, 0.08)), (1, translucent(BLUE, 0.4))]


def paper_table_figure(
    cells: Cells, *, methods: Sequence[str] = ROWS, selected: tuple[str, str] | None = None
) -> go.Figure:
    """A row a method and a column a data set. ``selected`` is a (data set, method) to outline."""
    row_pixels = min(max(_TABLE_PIXELS // len(methods), _LEAST_ROW_PIXELS), _MOST_ROW_PIXELS)
    places = [[(dataset, method) for dataset in COLUMNS] for method in methods]
    heatmap = go.Heatmap(
        z=[[(gap(cells[at]) or 0.0) if at in cells else 0.0 for at in row] for row in places],
        customdata=[[_hover(cells, *at) for at in row] for row in places],
        hovertemplate="%{customdata}<extra></extra>",
        colorscale=_SCALE,
        zmin=-_FULL_COLOUR,
        zmax=_FULL_COLOUR,
        showscale=any(at in printed_cells() for row in places for at in row),
        xgap=2,
        ygap=2,
        colorbar={"title": {"text": "milviz − paper", "side": "right"}, "thickness": 10},
    )
    # A trace of its own, because a heatmap picks its text's colour as if cells were opaque.
    figures = go.Scatter(
        x=[column for row in places for column in range(len(row))],
        y=[number for number, row in enumerate(places) for _ in row],
        text=[_label(cells, *at) for row in places for at in row],
        mode="text",
        textfont={"size": 13 if row_pixels < 40 else 16},
        hoverinfo="skip",
    )
    figure = new_figure([heatmap, figures], height=56 + row_pixels * len(methods))
    fixed = {"showgrid": False, "fixedrange": True, "ticks": "", "tickfont": {"size": 12}}
    figure.update_xaxes(
        tickvals=list(range(len(COLUMNS))),
        ticktext=[column.title for column in COLUMNS.values()],
        range=[-0.5, len(COLUMNS) - 0.5],
        side="top",
        tickangle=0,
        **fixed,
    )
    figure.update_yaxes(
        tickvals=list(range(len(methods))),
        ticktext=[find_method(method).title for method in methods],
        range=[len(methods) - 0.5, -0.5],
        **fixed,
    )
    for number, datasets in TABLES.items():
        middle = list(COLUMNS).index(datasets[0]) + (len(datasets) - 1) / 2
        figure.add_annotation(
            text=f"<b>Table {number}</b>", x=middle, y=1, yref="paper", yshift=40, showarrow=False
        )
        if number != min(TABLES):
            figure.add_vline(middle - len(datasets) / 2, line={"color": GREY, "width": 1.5})
    if selected is not None and selected[1] in methods:
        x, y = list(COLUMNS).index(selected[0]), list(methods).index(selected[1])
        figure.add_shape(
            type="rect", x0=x - 0.5, x1=x + 0.5, y0=y - 0.5, y1=y + 0.5, line={"color": RED}
        )
    return figure.update_layout(margin={"t": 48, "b": 4}, showlegend=False)


def _label(cells: Cells, dataset: str, method: str) -> str:
    cell, printed = cells.get((dataset, method)), printed_cells().get((dataset, method))
    if cell is None:
        words = "your copy" if dataset == SIVAL else "not run"
        ours = f'<span style="font-size: 11px"><i>{words}</i></span>'
    else:
        ours = f"<b>{cell.auc:.1f}{'' if cell.follows_paper else '*'}</b>"
    if printed is None:
        return ours
    theirs = "–" if printed.auc is None else f"{printed.auc:.1f}"
    return f"{ours}<br>{theirs}{'?' if printed.doubt else ''}"


def _hover(cells: Cells, dataset: str, method: str) -> str:
    return (
        f"<b>{find_method(method).title}</b> on {COLUMNS[dataset].title}<br>"
        f"milviz: {measured_text(cells.get((dataset, method)))}<br>"
        f"paper: {printed_text(printed_cells().get((dataset, method)), in_words=True)}"
    )
