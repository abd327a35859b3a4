"""Table 1 of the 2015 paper: our figure beside the paper's in each cell, coloured by the gap."""

from collections.abc import Mapping

import plotly.graph_objects as go

from milviz.papers.fu2015 import DATASETS, ROWS, Cell, Measurement, printed_scores
from milviz.plots.papers.gap_table import gap_table


def retrieval_table_figure(
    cells: Mapping[Cell, Measurement], *, selected: Cell | None = None, height: int = 450
) -> go.Figure:
    """Columns are the data sets' Prec@10, then their MAP. ``selected`` is outlined in both.

    Parameters
    ----------
    cells : mapping
        From ``fu2015.read_results``.
    selected : Cell, optional
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> from milviz.papers import fu2015
    >>> figure = retrieval_table_figure(fu2015.read_results())
    """
    places = [[(Cell(name, *row), score) for score in (0, 1) for name in DATASETS] for row in ROWS]
    entries = [[_entry(cells, *at) for at in row] for row in places]
    return gap_table(
        [[gap for gap, _ in row] for row in entries],
        [[label for _, label in row] for row in entries],
        rows=[Cell("", *row).row_title for row in ROWS],
        columns=dict.fromkeys(("Prec@10", "MAP"), tuple(DATASETS.values())),
        outlined=[
            (x, y)
            for y, row in enumerate(places)
            for x, (cell, _) in enumerate(row)
            if cell == selected
        ],
        full_colour=0.15,
        text_size=12,
        height=height,
        hovertemplate="milviz − paper: %{z:+.3f}<extra></extra>",
    )


def _entry(cells: Mapping[Cell, Measurement], cell: Cell, score: int) -> tuple[float, str]:
    printed = printed_scores(cell)[score]
    if (found := cells.get(cell)) is None:
        return 0.0, f"<i>not run</i> {printed:.3f}"
    ours = (found.precision_at_10, found.mean_average_precision)[score]
    star = "" if found.follows_paper else "*"
    return ours - printed, f"<b>{ours:.3f}{star}</b>\u2002{printed:.3f}"
