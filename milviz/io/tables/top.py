"""How a grid of text begins: comments, titles, the header, and the first row of data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest

from milviz.io.tables.column import tidy
from milviz.io.tables.names import names_a_role
from milviz.io.tables.numbers import BLANKS, is_number

HEAD_ROWS, _HEAD_CELLS = 80, 2**20
_SAMPLE_ROWS, _SAMPLE_COLUMNS = 12, 2000
Row = Sequence[str]


@dataclass(frozen=True)
class Top:
    """How a grid begins: the ``header`` if any, the ``titles``, and where the data ``start``."""

    start: int
    header: list[str] | None
    titles: list[str]
    width: int


def head_of(rows: Iterator[Row], most: int = HEAD_ROWS) -> Iterator[Row]:
    """The first rows: fewer of them if they are very wide."""
    n_cells = 0
    for count, row in enumerate(islice(rows, most), 1):
        yield row
        n_cells += len(row)
        if n_cells > _HEAD_CELLS and count >= _SAMPLE_ROWS:
            return


def read_top(head: Sequence[Row], has_header: bool | None) -> Top:
    """Find the header and the first row of data among a grid's first rows."""
    rows = {at: cells for at, row in enumerate(head) if (cells := _trimmed(row))}
    # Whole rows that start with #, as cBioPortal writes above its header, are comments too.
    marked = list(takewhile(lambda at: rows[at][0].startswith("#"), rows))
    after = next(islice(rows.values(), len(marked), None), ["0"])
    if len(marked) > 1 and len(after) > 1 and not any(map(is_number, after)):
        rows = {at: cells for at, cells in rows.items() if at > marked[-1]}
    body = [cells for cells in rows.values() if not _is_comment(cells)]
    if not body:
        return Top(len(head), None, [], 0)
    shape = _Shape.of(body[len(body) // 2 :][:_SAMPLE_ROWS])
    start, headings = _scan(rows, shape)

    def merit(at: int) -> tuple[bool, bool, int]:
        return len(headings[at]) >= shape.width - 1, any(map(names_a_role, headings[at])), at

    best = max(headings, key=merit, default=None)
    header = None
    if best is not None and has_header is False:
        start = best
    elif best is not None:
        start, header = best + 1 + _gives_units(rows.get(best + 1, []), shape), headings[best]
    elif has_header and start in rows:
        best, start, header = start, start + 1, rows[start]
    above = (cells for at, cells in rows.items() if at < start and at != best)
    # A comment goes unmentioned, unless it could be a row of data.
    told = (cells for cells in above if not _is_comment(cells) or shape.fits(cells))
    titles = [" ".join(filter(None, cells)) for cells in told]
    return Top(start, header, titles, shape.width)


@dataclass(frozen=True)
class _Shape:
    """What a row of data looks like: its length, its filled cells, and where its numbers are."""

    width: int
    filled: int
    numeric: frozenset[int]

    @classmethod
    def of(cls, sample: list[list[str]]) -> "_Shape":
        # The last row speaks for the data, unless it was cut short.
        widths = Counter(map(len, reversed(sample[:-1] if _is_cut_short(sample) else sample)))
        width = widths.most_common(1)[0][0]
        numeric = frozenset(
            at
            for at, cells in enumerate(islice(zip_longest(*sample, fillvalue=""), _SAMPLE_COLUMNS))
            if 0 < 2 * sum(map(is_number, cells)) >= sum(not _is_blank(cell) for cell in cells)
        )
        filled = min(sum(map(bool, cells)) for cells in sample if len(cells) == width)
        return cls(width, filled, numeric)

    def fits(self, cells: Row) -> bool:
        under = (cell for at, cell in enumerate(cells) if at and at in self.numeric)
        return len(cells) == self.width and all(map(is_number, under))


def _is_cut_short(sample: list[list[str]]) -> bool:
    return len(sample) > 1 and len(sample[-1]) < len(sample[-2]) and any(map(is_number, sample[-2]))


def _scan(rows: dict[int, list[str]], shape: _Shape) -> tuple[int, dict[int, list[str]]]:
    """The first row that is surely data, and the rows before it that could be the header."""
    headings: dict[int, list[str]] = {}
    for at, cells in rows.items():
        if _is_comment(cells):
            # NumPy writes its header as a comment.
            names = _trimmed([cells[0][1:], *cells[1:]] if cells[0][1:] else cells[1:])
            if len(names) == shape.width and any(map(names_a_role, names)) and ":" not in names[0]:
                headings[at] = names
            continue
        under = [cell for column, cell in enumerate(cells) if column in shape.numeric]
        n_numbers = sum(map(is_number, under))
        n_words = sum(not _is_blank(cell) for cell in under) - n_numbers
        is_wide = 2 * sum(map(bool, cells)) > shape.filled and len(cells) >= min(shape.width, 2)
        if is_wide and not headings and _names_numbered_columns(cells, under):
            headings[at] = cells
        elif n_numbers and (headings or (is_wide and n_numbers >= n_words)):
            if (
                headings
                or len(cells) >= shape.width
                or not _has_header_after(at, rows, shape.width)
            ):
                return at, headings
        elif is_wide and not shape.numeric:
            return at + 1, {at: cells}
        elif is_wide and n_words:
            headings[at] = cells
        elif is_wide:
            return at, headings
    return max(rows) + 1, headings


def _gives_units(cells: Row, shape: _Shape) -> bool:
    """Whether a row has words over the numbers, such as "mm", and nothing else."""
    filled = {at: cell for at, cell in enumerate(cells) if not _is_blank(cell)}
    # A dash stands for "no unit", and the row may have nothing else.
    return bool(filled or {"-", "–", "—"} & set(cells)) and all(
        (at in shape.numeric or at >= _SAMPLE_COLUMNS or cell[0] in "([") and not is_number(cell)
        for at, cell in filled.items()
    )


def _has_header_after(position: int, rows: dict[int, list[str]], width: int) -> bool:
    """Whether the next row of full width has no number, so that a short one before is a title."""
    wide = (cells for at, cells in rows.items() if at > position and len(cells) >= width)
    return not any(map(is_number, next(wide, ["0"])))


def _names_numbered_columns(cells: Row, under_numbers: Row) -> bool:
    """Whether it is a header such as pandas writes: "0,1,2,3", or "bag,label,0,1"."""
    numbers = [cell for cell in cells if is_number(cell)]
    words = [cell for cell in cells if cell and not is_number(cell)]
    counts_up = numbers == [str(number) for number in range(len(numbers))]
    if not words:
        return counts_up and len(numbers) >= 3
    # "bag1" and "Patient 7" are data, and names_a_role knows that.
    roles = [word for word in words if names_a_role(word)]
    return bool(numbers and roles) and (
        counts_up or len(roles) > 1 or any(word in under_numbers for word in roles)
    )


def _is_comment(cells: Row) -> bool:
    """Whether it starts with # or %, and not as the id "#7" or the heading "#" does."""
    first = cells[0].lstrip()
    if first[:1] not in ("#", "%") or first == "#N/A":
        return False
    return first[1:2] in (" ", "#", "%") or first == "%" or not any(cells[1:])


def _trimmed(row: Row) -> list[str]:
    cells = [tidy(cell) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_blank(cell: str) -> bool:
    return cell.casefold() in BLANKS
