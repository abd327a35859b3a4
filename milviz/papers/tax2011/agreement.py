"""How near the measured cells come to the printed ones."""

from collections.abc import Mapping

from milviz.papers.tax2011.cells import Measurement, Place, printed_cells

Cells = Mapping[Place, Measurement]


def gap(cell: Measurement) -> float | None:
    """Ours less the paper's, or None where it has no figure, or a doubtful one."""
    printed = printed_cells().get((cell.dataset, cell.method))
    return None if printed is None or printed.trusted is None else cell.auc - printed.trusted


def gaps(cells: Cells) -> dict[Place, float]:
    """The gap of each cell that can be compared, from the lowest to the highest."""
    found = [(points, place) for place, cell in cells.items() if (points := gap(cell)) is not None]
    return {place: points for points, place in sorted(found)}


def best_printed(dataset: str) -> tuple[str, float]:
    """The method and figure of the paper's best cell in a column, doubtful ones aside."""
    trusted = {
        method: cell.trusted
        for (name, method), cell in printed_cells().items()
        if name == dataset and cell.trusted is not None
    }
    return max(trusted.items(), key=lambda item: item[1])
