"""From a label in each row to a label for each bag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.bags.checks import text_array
from milviz.bags.types import level_text
from milviz.errors import DataError
from milviz.io.tables.column import Column
from milviz.io.tables.metadata import holds_numbers, missing_words
from milviz.io.tables.numbers import BLANKS
from milviz.runtime.wording import listed


class NoSuchBags(DataError):
    """``labelled`` asks for the bags with a label, or those without, and there are none."""


@dataclass(frozen=True)
class Classes:
    """A column of labels as sorted ``values``, and each row's position in them, or -1."""

    values: AnyArray
    codes: Ints
    notes: list[str]

    @property
    def texts(self) -> list[str]:
        return list(map(level_text, self.values.tolist()))

    @property
    def is_binary(self) -> bool:
        return self.values.tolist() in ([0, 1], [-1, 1])


def usual_spellings(column: Column, known: Sequence[str] = ()) -> list[str]:
    """Each distinct word as it is ``known``, or else as most rows have it: Leeds for "leeds."."""

    def plain(word: str) -> str:
        return word.casefold().rstrip(".,;") or word

    counts = np.bincount(column.codes + 1, minlength=len(column.distinct) + 1)[1:]
    ranked = [*known, *(column.distinct[at] for at in np.argsort(-counts, kind="stable"))]
    usual = {plain(word): word for word in reversed(ranked)}
    if len(usual) == 1 and len(known) != 1:
        # The spelling is all that tells them apart, as with the genotypes AA, Aa and aa.
        return column.distinct
    return [usual[plain(word)] for word in column.distinct]


def classes_of(column: Column, spellings: Sequence[str] = ()) -> Classes:
    """Numbers, whole if they all are, or else words. Those of an earlier file are ``spellings``."""
    words = column.distinct
    numbers = Column.of(column.name, words, decimal=column.decimal or ".").numbers
    is_blank = np.array([word.casefold() in BLANKS for word in words], dtype=bool)
    is_blank &= not column.is_literal
    are_numbers = np.isfinite(numbers[~is_blank]).all() and not (len(words) > 1 and is_blank.all())
    notes = []
    if not spellings and (are_numbers or holds_numbers(column)):
        is_blank = ~np.isfinite(numbers)
        is_whole = (numbers[~is_blank] % 1 == 0).all() and (abs(numbers[~is_blank]) < 2**53).all()
        labels = np.where(is_blank, 0, numbers).astype(np.int64 if is_whole else np.float64)
    else:
        is_blank = missing_words(column)
        labels = text_array(usual_spellings(column, spellings), np.arange(len(words)))
        if changed := [f'"{a}" as "{b}"' for a, b in zip(words, labels, strict=True) if a != b]:
            notes.append(f"Labels that are spelt almost alike are one: read {listed(changed)}.")
    values, positions = np.unique(labels[~is_blank], return_inverse=True)
    recoded = np.full(len(words) + 1, -1)
    recoded[np.flatnonzero(~is_blank)] = positions
    return Classes(values, recoded[column.codes], notes)
