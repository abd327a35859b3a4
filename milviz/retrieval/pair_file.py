"""Pairs from a CSV file whose rows are: bag id, bag id, similar."""

import codecs
import csv
import io
import os
from collections.abc import Mapping
from pathlib import Path

from milviz.arrays import Bools, Ints
from milviz.bags import Bags
from milviz.errors import DataError
from milviz.retrieval.pairs import checked_pairs

_VERDICTS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "y", "similar"), True),
    **dict.fromkeys(("0", "0.0", "-1", "false", "no", "n", "dissimilar"), False),
}


def read_pairs(
    source: str | os.PathLike[str] | bytes,
    bags: Bags,
    *,
    marked: Mapping[tuple[int, int], bool] | None = None,
) -> tuple[Ints, Bools]:
    """``pairs`` and ``similar`` for ``PrototypeEncoder.fit``, from a file or its contents.

    A header is optional. No row may contradict the pairs of positions already ``marked``.
    """
    rows = _rows(source if isinstance(source, bytes) else Path(source).read_bytes())
    ids = set(bags.ids.tolist())
    names, similar, places = [], [], []
    for place, (number, cells) in enumerate(rows):
        if len(cells) != 3:
            raise DataError(
                f"Row {number} has {len(cells)} values, but needs three: bag, bag, similar."
            )
        pair = [_bag_id(cell, ids) for cell in cells[:2]]
        word = cells[2].strip().lower()
        if place == 0 and ids.isdisjoint(pair) and (word == "similar" or word not in _VERDICTS):
            continue
        if (verdict := _VERDICTS.get(word)) is None:
            raise DataError(f"Row {number} has similar = {cells[2]!r}. Use 1 or 0, or yes or no.")
        names.append(pair)
        similar.append(verdict)
        places.append(f"Row {number}")
    pairs = checked_pairs(bags, names, similar, places)
    known = {frozenset(pair): verdict for pair, verdict in (marked or {}).items()}
    for row, (first, second) in enumerate(pairs.positions.tolist()):
        if known.get(frozenset((first, second)), similar[row]) != similar[row]:
            raise DataError(
                f"{places[row]} contradicts your mark that bags {bags.ids[first]} and "
                f"{bags.ids[second]} are {'dissimilar' if similar[row] else 'similar'}."
            )
    return pairs.positions, pairs.similar


def _rows(contents: bytes) -> list[tuple[int, list[str]]]:
    """The lines that are not blank, numbered as an editor or a spreadsheet numbers them."""
    wide = contents.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = contents.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = contents.decode("cp1252", errors="replace")
    if "\0" in text:
        raise DataError("The pairs file is not text. Save it as CSV.")
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error as error:
        raise DataError(f"Row {reader.line_num} cannot be read as CSV: {error}.") from None


def _bag_id(cell: str, ids: set[str]) -> str:
    # milviz's own downloads put an apostrophe before an id that looks like a formula.
    spellings = (cell, cell.strip(), cell.removeprefix("'"))
    return next((each for each in spellings if each in ids), cell.strip())
