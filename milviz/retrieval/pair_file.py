"""Pairs from a CSV file whose rows are: bag id, bag id, similar."""

import os
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

from milviz.arrays import Bools, Ints
from milviz.bags import Bags
from milviz.bags.indexes import by_positions
from milviz.errors import DataError
from milviz.retrieval.pairs import checked_pairs
from milviz.runtime.wording import counted, listed

Rows = list[tuple[int, list[str]]]
"""Each row's number and cells."""

_NAME = "The pairs file"
_VERDICTS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "y", "similar"), True),
    **dict.fromkeys(("0", "0.0", "-1", "false", "no", "n", "dissimilar"), False),
}


def read_pairs(
    source: str | os.PathLike[str] | bytes,
    bags: Bags,
    *,
    marked: Mapping[Any, bool] | None = None,
) -> tuple[Ints, Bools]:
    """``pairs`` and ``similar`` for ``PrototypeEncoder.fit``, from a file or its contents.

    Parameters
    ----------
    source : path or bytes
        A table whose rows hold two bag ids, and 1 or 0 for similar or not. A header is optional.
    bags : Bags
        The bags that the ids name.
    marked : mapping of (bag, bag) to bool, optional
        Pairs of positions or ids that are known already, which no row may contradict.

    Returns
    -------
    pairs : ndarray of shape (n_pairs, 2)
        The positions of each pair's bags.
    similar : ndarray of shape (n_pairs,)
        Whether each pair is similar.

    Examples
    --------
    >>> bags = Bags([[[0]], [[1]], [[5]]], ids=["a", "b", "c"])
    >>> pairs, similar = read_pairs(b"a,b,yes\\na,c,no", bags)
    >>> pairs.tolist(), similar.tolist()
    ([[0, 1], [0, 2]], [True, False])
    """
    ids = set(bags.ids.tolist())
    rows = _rows(source if isinstance(source, bytes) else Path(source).read_bytes())
    names, similar, places = [], [], []
    for number, cells in _under_header(rows, ids):
        if len(cells) != 3:
            raise DataError(
                f"Row {number} has {counted(len(cells), 'value')}, but needs three: "
                "bag, bag, similar."
            )
        pair, word = [_bag_id(cell, ids) for cell in cells[:2]], _word(cells[2])
        if (verdict := _VERDICTS.get(word)) is None:
            raise DataError(f"Row {number} has similar = {cells[2]!r}. Use 1 or 0, or yes or no.")
        names.append(pair)
        similar.append(verdict)
        places.append(f"Row {number}")
    pairs = checked_pairs(bags, names, similar, places)
    marked = by_positions(bags.ids, marked or {})
    known = {frozenset(pair): verdict for pair, verdict in marked.items()}
    for row, (first, second) in enumerate(pairs.positions.tolist()):
        if known.get(frozenset((first, second)), similar[row]) != similar[row]:
            raise DataError(
                f"{places[row]} contradicts your mark that bags {bags.ids[first]} and "
                f"{bags.ids[second]} are {'dissimilar' if similar[row] else 'similar'}."
            )
    return pairs.positions, pairs.similar


def _under_header(rows: Rows, ids: set[str]) -> Rows:
    """The rows of pairs. A header that names a column "similar" may stand under titles."""
    above = list(takewhile(lambda row: not _could_be_pair(row[1], ids), rows))
    for place, (_, titles) in enumerate(above):
        words = list(map(_word, titles))
        if "similar" in words and sum(map(bool, words)) >= 3:
            columns, body = _columns(words), rows[place + 1 :]
            return [(row, [cells[at] for at in columns if at < len(cells)]) for row, cells in body]
    return rows[1:] if above and len(above[0][1]) == 3 else rows


def _could_be_pair(cells: list[str], ids: set[str]) -> bool:
    """Whether a row names a bag or gives a verdict. The word "similar" alone may be a heading."""
    has_verdict = len(cells) == 3 and _word(cells[2]) in _VERDICTS.keys() - {"similar"}
    return has_verdict or any(_bag_id(cell, ids) in ids for cell in cells)


def _columns(titles: list[str]) -> list[int]:
    """The two bags' columns and the verdict's. One with no title holds row numbers."""
    verdict = titles.index("similar")
    others = [at for at, title in enumerate(titles) if title and at != verdict]
    named = [at for at in others if "bag" in titles[at]]
    for bags in (others, named, [at for at in others if at < verdict]):
        if len(bags) == 2:
            return [*bags, verdict]
    raise DataError(
        f"It is not clear which two of {listed(titles[at] for at in others)} hold the bags. "
        "Call them bag and other bag."
    )


def _word(cell: str) -> str:
    return cell.strip().lower()


def _rows(contents: bytes) -> Rows:
    """The rows that are not blank, numbered as a spreadsheet numbers them."""
    # This brings Arrow, which nothing else in retrieval needs.
    from milviz.io.formats.delimited import rows_of
    from milviz.io.formats.encoding import as_utf8
    from milviz.io.options import Options

    found = rows_of(as_utf8(contents, _NAME, Options())[0], _NAME, ",;\t")
    rows = [(number, cells) for number, cells in enumerate(found, 1) if "".join(cells).strip()]
    for _, cells in rows:
        while len(cells) > 3 and not cells[-1].strip():
            cells.pop()
    return rows


def _bag_id(cell: str, ids: set[str]) -> str:
    from milviz.io.tables.column import as_id, tidy

    # milviz's own downloads put an apostrophe before an id that looks like a formula.
    spellings = (cell, tidy(cell), cell.removeprefix("'"), as_id(tidy(cell)))
    return next((each for each in spellings if each in ids), cell.strip())
