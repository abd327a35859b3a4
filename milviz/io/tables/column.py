"""A column, which can be read as numbers or as text until its role is known."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags.checks import text_array
from milviz.errors import DataError
from milviz.io.options import ask
from milviz.io.tables.numbers import (
    BLANKS,
    chunks_of,
    dictionary_encoded,
    parse_numbers,
    plain_numbers,
)
from milviz.runtime.limits import check_decoded

_WHOLE_AS_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,14})[.,]0*|-?[0-9][.,][0-9]{6,}[eE]\+[01][0-9]")
# As the TCGA and GDC portals write it. Unlike NA, none of these is ever an id or a class.
_NOT_GIVEN = frozenset(
    {"'--", "[not available]", "[not applicable]", "[not evaluated]", "[not reported]"}
    | {"[unknown]", "[discrepancy]", "[pending]"}
)
_PROBE = 200
_BLOCK_CELLS = 2**19
JOINT = " / "


@dataclass(frozen=True, eq=False)
class Column:
    """``cells`` is a NumPy array of numbers or an Arrow array of text.

    ``use`` is what the format knows. A "feature" is one whatever it looks like. An "annotation"
    is none, but may have a role, such as the label. "metadata" gets a role only by its name,
    and a "spare" one is dropped unless the user names it.
    ``declared`` is the type that the file or the user gives it, which no guess overrules.
    If it ``is_literal``, the file lists its values, so that even NA is one.
    """

    name: str
    cells: Any
    use: Literal["unknown", "feature", "annotation", "metadata", "spare"] = "unknown"
    decimal: str | None = "."
    decimal_is_firm: bool = False
    declared: str | None = None
    is_literal: bool = False

    @classmethod
    def of(cls, name: str, values: AnyArray | Sequence[str], **details: Any) -> "Column":
        """A column of an array of any type, or of a list of text."""
        if isinstance(values, np.ndarray):
            if values.dtype.kind in "biuf":
                return cls(name, values, **details)
            values = [as_text(value) for value in values.tolist()]
        return cls(name, pa.array(values, pa.large_string()), **details)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def dtype(self) -> Any:
        """The type of its numbers in the file. Those of text need float64."""
        return self.cells.dtype if isinstance(self.cells, np.ndarray) else np.dtype(np.float64)

    def take(self, rows: Ints) -> "Column":
        if not isinstance(self.cells, np.ndarray):
            lengths = np.asarray(pc.binary_length(self.cells), dtype=np.int64)
            check_decoded(int(lengths[rows].sum()), self.name)
        return replace(self, cells=self.cells.take(rows))

    def cell(self, row: int) -> str:
        value = self.cells[row]
        return as_text(value.item() if isinstance(value, np.generic) else value.as_py()).strip()

    @cached_property
    def numbers(self) -> Floats:
        """The cells' values, with NaN where a cell is not a number."""
        if isinstance(self.cells, np.ndarray):
            return self.numbers_in(slice(None))
        values, doubtful = parse_numbers(self.cells, self.decimal, self.decimal_is_firm)
        if doubtful is not None:
            doubt = (
                f"The comma of {self.cell(doubtful)} in {self.name} may mark decimals or thousands."
            )
            question = ask(self.name, "decimal", f"{doubt} Which is the decimal mark?", [",", "."])
            question.answers = {"Comma": {"decimal": ","}, "Point": {"decimal": "."}}
            raise question
        return values

    def numbers_in(self, rows: slice) -> Floats:
        """Part of ``numbers``, if possible without making and keeping all of them."""
        if "numbers" in vars(self):
            return self.numbers[rows]
        if isinstance(self.cells, np.ndarray):
            with np.errstate(all="ignore"):
                return self.cells[rows].astype(np.float64, copy=False)
        values = plain_numbers(self.cells[rows], self.decimal)
        return self.numbers[rows] if values is None else values

    @property
    def codes(self) -> Ints:
        """Each cell's position in ``distinct``, or -1 for an empty one."""
        return self._coded[0]

    @property
    def distinct(self) -> list[str]:
        """The different cells, as text, in the order in which they first occur."""
        return self._coded[1]

    @cached_property
    def _coded(self) -> tuple[Ints, list[str]]:
        cells = self.cells
        if isinstance(cells, np.ndarray):
            cells = self.numbers if cells.dtype.kind == "f" else cells
            cells = pa.array(cells.astype(cells.dtype.newbyteorder("="), copy=False))
        encoded = dictionary_encoded(cells)
        texts = [tidy(as_text(value)) for value in encoded.dictionary.to_pylist()]
        texts = ["" if text.casefold() in _NOT_GIVEN else text for text in texts]
        # A matrix of floats that was saved as text has ids such as 1.000000e+00.
        others = (text for text in texts if text and not text.isdigit())
        if all(map(_WHOLE_AS_FLOAT.fullmatch, others)):
            texts = list(map(as_id, texts))
        positions: dict[str, int] = {}
        recoded = [positions.setdefault(text, len(positions)) if text else -1 for text in texts]
        return np.array(recoded, dtype=np.int64)[np.asarray(encoded.indices)], list(positions)

    @cached_property
    def kind(self) -> Literal["numbers", "text", "empty"]:
        """What the first cells all are, or else what most of the filled ones are."""
        if self.declared == "number":
            return "numbers"
        if self.declared is not None:
            return "text" if self.distinct else "empty"
        if np.isfinite(self.numbers_in(slice(_PROBE))).all():
            return "numbers"
        n_numbers = np.count_nonzero(np.isfinite(self.numbers))
        if 2 * n_numbers > len(self):
            return "numbers"
        is_filled = np.array([text.casefold() not in BLANKS for text in self.distinct] + [False])
        n_filled = int(is_filled[self.codes].sum())
        return "empty" if n_filled == 0 else "numbers" if 2 * n_numbers >= n_filled else "text"

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds numbers, and all of them are whole."""
        return self.kind == "numbers" and not any(
            _has_fractions(self.numbers_in(rows)) for rows in (slice(_PROBE), slice(None))
        )

    @property
    def is_discrete(self) -> bool:
        return self.kind == "text" or self.is_whole

    @cached_property
    def is_binary(self) -> bool:
        """Whether its values are 0 and 1, or -1 and 1."""
        if not self.is_whole:
            return False
        values = self.numbers[np.isfinite(self.numbers)]
        others = values[values != 1]
        return 0 < len(others) < len(values) and bool((others == 0).all() or (others == -1).all())

    @property
    def words(self) -> AnyArray:
        """Each row's text. As objects, since an array of text gives all the room of the longest."""
        return np.array([*self.distinct, ""], dtype=object)[self.codes]

    def recoded(self, codes: Ints) -> "Column":
        """A column like this one, whose cells are the text for ``codes``."""
        return replace(self, cells=Column.of(self.name, ["", *self.distinct]).take(codes + 1).cells)

    def texts(self, codes: Ints) -> AnyArray:
        """The text for ``codes``."""
        return text_array(self.distinct, codes)


def as_id(text: str) -> str:
    """101 for the 101.0 that a spreadsheet made of it. Any other text stays."""
    is_float = not text.isdigit() and _WHOLE_AS_FLOAT.fullmatch(text)
    return as_text(float(text.replace(",", "."))) if is_float else text


def parse_together(columns: Sequence[Column]) -> None:
    """Fill the ``numbers`` of one table's columns. In a wide one, each call to Arrow counts."""
    texts = [column for column in columns if not isinstance(column.cells, np.ndarray)]
    texts = [column for column in texts if "numbers" not in vars(column)]
    step = max(1, _BLOCK_CELLS // max(1, len(columns[0]))) if texts else 1
    for block in (texts[start : start + step] for start in range(0, len(texts), step)):
        chunks = [chunk for each in block for chunk in chunks_of(each.cells)]
        if len({chunk.type for chunk in chunks}) > 1:
            continue
        first = block[0]
        values, doubtful = parse_numbers(
            pa.concat_arrays(chunks), first.decimal, first.decimal_is_firm
        )
        if doubtful is None:
            for column, numbers in zip(block, values.reshape(len(block), -1), strict=True):
                vars(column)["numbers"] = numbers


def combined(parts: Sequence[Column]) -> Column:
    """One id from several, such as "P1 / 2". It is empty where a part is."""
    codes = np.column_stack([part.codes for part in parts])
    rows, owners = np.unique(codes, axis=0, return_inverse=True)
    ids = [
        JOINT.join(part.distinct[at] for part, at in zip(parts, row, strict=True))
        if row.min() >= 0
        else ""
        for row in rows
    ]
    name = JOINT.join(part.name for part in parts)
    if len(set(ids) - {""}) < sum(map(bool, ids)):
        raise DataError(f'Two bags would get the same id from {name}, as these hold " / ".')
    return Column.of(name, ids, use="annotation").take(owners.ravel())


def _has_fractions(values: Floats) -> bool:
    return bool((np.floor(values) < values).any())


def tidy(text: str) -> str:
    """Text without stray spaces, and with each accented letter spelled one way."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").strip("\ufeff\u200b").strip()


def as_text(value: object) -> str:
    """A value as a person would write it in a cell: 7, not 7.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float):
        if value != value:
            return ""
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(float(value))
    return "" if value is None else str(value)
