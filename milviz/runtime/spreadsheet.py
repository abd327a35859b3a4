"""CSV that a spreadsheet opens as it was meant."""

import codecs
import csv
import io
import re
from collections.abc import Iterable
from itertools import chain
from numbers import Real
from typing import IO, Any

import numpy as np

from milviz.arrays import AnyArray

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_BLOCK_CELLS = 2**18


def csv_bytes(columns: Iterable[tuple[str, Any]]) -> bytes:
    """UTF-8 CSV from ``(heading, values)`` pairs. Numbers keep all their digits."""
    write_csv(file := io.BytesIO(), columns)
    return file.getvalue()


def write_csv(file: IO[bytes], columns: Iterable[tuple[str, Any]]) -> None:
    """``csv_bytes`` into a file, a few rows at a time."""
    headings, arrays = [], []
    for heading, values in columns:
        headings.append(_as_cell(heading))
        # Left to itself, NumPy would give every text in a list the room of the longest.
        arrays.append(np.asarray(values, dtype=None if hasattr(values, "dtype") else object))
    texts = chain(headings, *(each for each in arrays if not _holds_numbers(each)))
    # The byte-order mark tells Excel that this is UTF-8; plain ASCII needs none.
    if not all(str(text).isascii() for text in texts):
        file.write(codecs.BOM_UTF8)
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    writer.writerow(headings)
    step = 1 + _BLOCK_CELLS // max(1, len(arrays))
    for start in range(0, max(map(len, arrays), default=0), step):
        parts = (each[start : start + step] for each in arrays)
        cells = [each.tolist() if _holds_numbers(each) else map(_as_cell, each) for each in parts]
        writer.writerows(zip(*cells, strict=True))


def _holds_numbers(array: AnyArray) -> bool:
    return array.dtype.kind in "biuf"


def _as_cell(value: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running users' text as a formula."""
    text = "" if value is None else str(value)
    is_formula = _FORMULA.match(text) and not (isinstance(value, Real) or _NUMBER.fullmatch(text))
    return f"'{text}" if is_formula else text
