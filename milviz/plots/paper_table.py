"""Rows of the 2011 tables: our figure over the paper's in each cell, coloured by the gap."""

from collections.abc import Sequence

import plotly.graph_objects as go

from milviz.classifiers.methods import find_method
from milviz.evaluation.tax2011 import COLUMNS, ROWS, SIVAL, TABLES, printed_cells
from milviz.evaluation.tax2011.markdown import measured_text, printed_text
from milviz.evaluation.tax2011.targets import Cells, gap
from milviz.plots.gap_table import gap_table

# Twelve rows fit a projector's screen; fewer may be taller.
_TABLE_PIXELS, _LEAST_ROW_PIXELS, _MOST_ROW_PIXELS = 400, 33, 52


def paper_table_figure(
    cells: Cells, *, methods: Sequence[str] = ROWS, selected: tuple[str, str] | None = None
) -> go.Figure:
    """A row a method and a column a data set. ``selected`` is a (data set, method) to outline."""
    row_pixels = min(max(_TABLE_PIXELS // len(methods), _LEAST_ROW_PIXELS), _MOST_ROW_PIXELS)
    places = [[(dataset, method) for dataset in COLUMNS] for method in methods]
    return gap_table(
        [[(gap(cells[at]) or 0.0) if at in cells else 0.0 for at in row] for row in places],
        [[_label(cells, *at) for at in row] for row in places],
        rows=[find_method(method).title for method in methods],
        columns={
            f"Table {number}": [COLUMNS[dataset].title for dataset in datasets]
            for number, datasets in TABLES.items()
        },
        outlined=[
            (x, y) for y, row in enumerate(places) for x, at in enumerate(row) if at == selected
        ],
        full_colour=15,
        text_size=13 if row_pixels < 40 else 16,
        height=56 + row_pixels * len(methods),
        customdata=[[_hover(cells, *at) for at in row] for row in places],
        hovertemplate="%{customdata}<extra></extra>",
        showscale=any(at in printed_cells() for row in places for at in row),
    )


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
