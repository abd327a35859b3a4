"""The tables as Markdown that also lines up in a terminal."""

from collections.abc import Sequence

import numpy as np

from milviz.papers.markdown import table
from milviz.papers.tax2011.agreement import Cells, best_printed, gaps
from milviz.papers.tax2011.cells import (
    COLUMNS,
    ROWS,
    SIVAL,
    TABLES,
    Measurement,
    Printed,
    Protocol,
    printed_cells,
)
from milviz.runtime.wording import counted

LEGEND = (
    "AUC × 100 (SD of the repeats): milviz / the paper. "
    "A dot is a cell that the paper leaves out, a dash one that it could not compute, and ? marks "
    "a doubtful figure. SIVAL needs your own copy."
)


def measured_text(cell: Measurement | None) -> str:
    """A figure with its spread, and with whatever sets it apart from the paper's protocol."""
    if cell is None:
        return "not run"
    remarks = [] if cell.sd is None else [f"{cell.sd:.1f}"]
    if (cell.repeats, cell.folds) != (Protocol().repeats, Protocol().folds):
        remarks.append(f"{cell.repeats}×{cell.folds} folds")
    if cell.n_bags != COLUMNS[cell.dataset].n_bags:
        remarks.append(f"on {cell.n_bags} bags")
    return f"{cell.auc:.1f} ({', '.join(remarks)})"


def printed_text(cell: Printed | None, *, in_words: bool = False) -> str:
    """The paper's figure, with the marks of ``LEGEND`` or else with words."""
    absent, failed, doubt = ("no such cell", "no figure", ", doubtful: {}") if in_words else "·–?"
    if cell is None:
        return absent
    figure = failed if cell.auc is None else f"{cell.auc:.1f} ({cell.sd:.1f})"
    return figure + (doubt.format(cell.doubt) if cell.doubt else "")


def comparison_table(cells: Cells, datasets: Sequence[str], methods: Sequence[str] = ROWS) -> str:
    """Ours beside the paper's, cell by cell."""

    def both(dataset: str, method: str) -> str:
        cell = cells.get((dataset, method))
        ours = "needs copy" if cell is None and dataset == SIVAL else measured_text(cell)
        return f"{ours} / {printed_text(printed_cells().get((dataset, method)))}"

    header = ["method", *(COLUMNS[dataset].title for dataset in datasets)]
    rows = [[f"`{method}`", *(both(dataset, method) for dataset in datasets)] for method in methods]
    return table(header, rows)


def all_tables(cells: Cells, datasets: Sequence[str], methods: Sequence[str]) -> str:
    parts = [
        f"Tax et al. 2011, Table {number}\n\n{comparison_table(cells, shown, methods)}"
        for number, columns in TABLES.items()
        if (shown := [dataset for dataset in columns if dataset in datasets])
    ]
    return "\n\n".join([*parts, LEGEND, ""])


def agreement_sentence(cells: Cells) -> str:
    """Empty if no cell can be compared."""
    if not (points := list(gaps(cells).values())):
        return ""
    low, middle, high = map(_signed, np.quantile(points, [0.1, 0.5, 0.9]))
    return (
        f"Over {counted(len(points), 'cell')}, the median gap from the paper to milviz is {middle} "
        f"AUC points, and the middle 80% of the gaps lie from {low} to {high}."
    )


def shortfall_table(cells: Cells, count: int = 10) -> str:
    """The cells that are furthest below the paper."""
    rows = []
    for (dataset, method), points in list(gaps(cells).items())[:count]:
        ours, printed = cells[dataset, method], printed_cells()[dataset, method]
        if points < 0:
            figures = [measured_text(ours), printed_text(printed), _signed(points)]
            rows.append([f"`{method}`", COLUMNS[dataset].title, *figures])
    return table(["method", "data set", "milviz", "paper", "gap"], rows)


def against_best_table(cells: Cells, method: str) -> str:
    """One method against the best cell of each column that it was measured on."""
    rows = []
    for dataset, column in COLUMNS.items():
        if cell := cells.get((dataset, method)):
            rival, best = best_printed(dataset)
            figures = [measured_text(cell), f"{best:.1f}", f"`{rival}`", _signed(cell.auc - best)]
            rows.append([column.title, *figures])
    return table(["data set", f"`{method}`", "paper's best", "its method", "gap"], rows)


def _signed(points: float) -> str:
    return f"{points:+.1f}".replace("-", "−")
