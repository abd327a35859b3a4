"""What every result offers: a DataFrame, a text that fits a screen, and HTML for notebooks."""

from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz.runtime.wording import counted, printable, short, without_middle

if TYPE_CHECKING:
    import pandas as pd

_ROWS, _LINE, _CELL, _HTML_COLUMNS, _HTML_CELL = 10, 100, 40, 20, 200


class Tabular:
    """A result that is a table. A subclass writes ``_headline`` and ``_table``.

    To stay a list or a dict, name this base first: ``class Findings(Tabular, list[Finding])``.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # A dataclass writes a repr of all its fields, unless the class has one of its own.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def _headline(self) -> str:
        """What the result is, and its main figure, in a line. Further lines may hold notes."""
        raise NotImplementedError

    def _table(self) -> Mapping[str, Any]:
        """Columns of one length, as arrays or lists, by their names."""
        raise NotImplementedError

    def _glance(self) -> Mapping[str, Any]:
        """The table to print, where a summary says more than the first rows of ``_table``."""
        return self._table()

    def to_frame(self) -> "pd.DataFrame":
        """The result as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(dict(self._table()))

    def __repr__(self) -> str:
        table = self._glance()
        columns = _first_cells(table, _LINE, _CELL)
        widths = [max(map(len, column)) for column in columns]
        shown = int((np.cumsum(np.add(widths, 2)) <= _LINE + 2).sum())
        padded = [[cell.ljust(widths[at]) for cell in columns[at]] for at in range(shown)]
        headline = map(printable, self._headline().split("\n"))
        lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
        return "\n".join(filter(None, [*headline, *lines, _rest(table, shown)]))

    def _repr_html_(self) -> str:
        table = self._glance()
        columns = _first_cells(table, _HTML_COLUMNS, _HTML_CELL)
        rows = "".join(
            "<tr>" + "".join(f"<t{tag}>{escape(cell)}</t{tag}>" for cell in row) + "</tr>"
            for tag, row in zip("h" + "d" * _ROWS, zip(*columns, strict=True), strict=False)
        )
        first, *notes = map(escape, self._headline().split("\n"))
        headline = "<br>".join([f"<b>{first}</b>", *notes])
        # The classes keep a notebook from setting "$5 to $9" as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{headline}</p>'
            f"<table>{rows}</table><p>{_rest(table, len(columns))}</p></div>"
        )


def _first_cells(table: Mapping[str, Any], columns: int, width: int) -> list[list[str]]:
    """The title and the first rows of the first columns."""
    return [
        [without_middle(printable(cell_text(cell)), width) for cell in (name, *values[:_ROWS])]
        for name, values in list(table.items())[:columns]
        if len(values)
    ]


def cell_text(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else short(float(cell), 4) if np.isfinite(cell) else str(cell)
    return "" if cell is None else str(cell)


def _rest(table: Mapping[str, Any], shown: int) -> str:
    rows = max(map(len, table.values()), default=0)
    left = {"more row": rows - _ROWS, "more column": len(table) - shown if rows else 0}
    rest = " and ".join(counted(count, noun) for noun, count in left.items() if count > 0)
    return rest and f"… {rest}"
