"""Joining tables on a column that they share, as a slide table and a clinical table do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from milviz.arrays import Ints
from milviz.errors import DataError
from milviz.io.options import ColumnKey
from milviz.io.tables import names, patterns
from milviz.io.tables.column import Column, as_id
from milviz.io.tables.table import Table
from milviz.runtime.limits import check_cells
from milviz.runtime.wording import counted, listed, words_of

# Fewer words that two columns share may be classes. Ids stand before the features.
_FEW_IDS, _LEADING = 2, 20


class Join:
    """Columns of one length, to which tables add theirs. One of them may name the ``patients``."""

    def __init__(self, columns: Sequence[Column], label: ColumnKey | None = None) -> None:
        self.columns, self.label = list(columns), label
        self.notes: list[str] = []
        self.patients = ""
        self._origins: dict[Column, tuple[str, str]] = {}

    def shared(self, table: Table) -> tuple[Column, Column] | None:
        """A column here and one of ``table`` that hold the same ids, once each in the table."""
        pairs = [
            (ours, theirs)
            for theirs in table.columns
            for ours in self._like(theirs)
            if _could_be_key(theirs) and (_rows_in(theirs, ours) >= 0).any()
        ]
        pairs = pairs or self._alike_in_values(table.columns[0]) or self._only_in_common(table)
        return max(pairs, key=lambda pair: len(pair[0].distinct), default=None)

    def _alike_in_values(self, theirs: Column) -> list[tuple[Column, Column]]:
        """Under any name, text is an id if it is in each row once and names most of ours."""
        if theirs.kind != "text" or not _could_be_key(theirs) or len(theirs) <= _FEW_IDS:
            return []
        texts = (ours for ours in self.columns[:_LEADING] if ours.kind == "text")
        return [(ours, theirs) for ours in texts if (_rows_in(theirs, ours)[:-1] >= 0).mean() > 0.5]

    def _only_in_common(self, table: Table) -> list[tuple[Column, Column]]:
        """Whole numbers that lead a table, once each, are ids if no other column is shared."""
        theirs, *others = table.columns
        is_key = theirs.is_whole and len(theirs.distinct) == len(theirs) > _FEW_IDS
        if not is_key or names.names_row_numbers(theirs.name) or any(map(self._like, others)):
            return []
        found = self._like(theirs)
        return [(ours, theirs) for ours in found if (_rows_in(theirs, ours)[:-1] >= 0).mean() > 0.5]

    def add_shared(self, table: Table, ours: Column, theirs: Column) -> None:
        table = with_rows_agreed(table, theirs, theirs.codes, self.label)
        rows = _rows_in(theirs, ours)
        if lacking := [ours.distinct[at] for at in np.flatnonzero(rows[:-1] < 0)]:
            what = counted(len(lacking), "value")
            self.notes.append(
                f"{table.name} has no row for {what} of {ours.name}: {listed(lacking)}."
            )
        self.add(table, theirs, rows[ours.codes])
        if names.names_people(ours.name):
            self.patients = ours.name
        self.notes.append(f"Joined {table.name} on {theirs.name}.")

    def add(self, table: Table, key: Column | None, rows: Ints) -> None:
        """Add the columns beside ``key``. ``rows`` holds the table's row for each here, or -1."""
        check_cells(len(rows), len(table.columns), table.name)
        self.notes += table.notes
        columns = [each for each in table.columns if each is not key]
        if not table.has_header and sum(each.use != "metadata" for each in columns) == 1:
            columns[0] = replace(columns[0], name="label")
        for column in columns:
            if not names.names_row_numbers(column.name):
                use = column.use if column.use == "metadata" else "annotation"
                joined = column.recoded(np.append(column.codes, -1)[rows])
                self._merge(replace(joined, use=use), table.name)

    def _like(self, column: Column) -> list[Column]:
        words = words_of(column.name)
        if same := [each for each in self.columns if words_of(each.name) == words]:
            return same
        people = [each for each in self.columns if names.names_people(each.name)]
        return people if names.names_people(column.name) else []

    def _merge(self, new: Column, source: str) -> None:
        """Columns of one name are one if they agree, as those of train.csv and test.csv do."""
        words, is_disputed = words_of(new.name), False
        for at, old in enumerate(self.columns):
            title, origin = self._origins.get(old, (old.name, ""))
            if words_of(title) != words:
                continue
            ours, theirs = old.words, new.words
            if ((ours == theirs) | (ours == "") | (theirs == "")).all():
                cells = Column.of(title, np.where(ours == "", theirs, ours)).cells
                use = new.use if old.use == "metadata" else old.use
                self._put(at, replace(old, cells=cells, use=use), title, origin)
                return
            is_disputed = True
            if origin:
                self._put(at, replace(old, name=f"{title} ({origin})"), title, origin)
        named = replace(new, name=f"{new.name} ({source})") if is_disputed else new
        self._put(len(self.columns), named, new.name, source)

    def _put(self, at: int, column: Column, title: str, origin: str) -> None:
        self.columns[at : at + 1] = [column]
        self._origins[column] = title, origin


def joined_to_instances(
    table: Table, others: Sequence[Table], label: ColumnKey | None
) -> Table | None:
    """``table`` with the columns of ``others``, which describe its bags. None unless all do."""
    join, pending = Join(table.columns, label), list(others)
    while pending:
        for other in pending:
            pair = join.shared(other)
            # A table with many rows for each id is another set of instances.
            if pair and patterns.repeats(pair[0]) and _describes(other, pair[1]):
                break
        else:
            return None
        join.add_shared(other, *pair)
        pending.remove(other)
    return replace(table, columns=join.columns, notes=[*table.notes, *join.notes])


def _describes(table: Table, key: Column) -> bool:
    """Whether it has about one row for each id, or else no measurements that differ within one."""
    measured = (each for each in table.columns if each.kind == "numbers" and not each.is_whole)
    is_short = len(key) < 1.5 * len(key.distinct)
    has_words = any(each.kind == "text" for each in table.columns if each is not key)
    return is_short or (has_words and all(patterns.determines(key, each) for each in measured))


def _could_be_key(column: Column) -> bool:
    name = column.name
    if names.rank_as("label", name) is not None or names.names_row_numbers(name):
        return False
    is_id = column.kind == "text" or names.names_an_id(name) or names.names_a_thing(name)
    is_unique = len(column.distinct) == (column.codes >= 0).sum()
    return is_id and (is_unique or names.names_people(name))


def _rows_in(key: Column, ids: Column) -> Ints:
    """For each distinct id, and then for an empty cell, the row of ``key`` that has it, or -1."""
    rows = IdIndex()
    for code, row in zip(*np.unique(key.codes, return_index=True), strict=True):
        if code >= 0:
            rows.add(key.distinct[code], int(row))
    return np.array([*map(rows.find, ids.distinct), -1])


class IdIndex:
    """Finds ids, also after a spreadsheet has made 101.0 of 101, or 7 of 007.

    Letter case counts only where it tells two ids apart.
    """

    def __init__(self) -> None:
        self._exact: dict[str, int] = {}
        self._plain: dict[str, int] = {}

    def add(self, name: str, position: int) -> None:
        for index, key in ((self._exact, name), (self._plain, _plain(name))):
            # A name that fits two is of no use.
            index[key] = position if index.get(key, position) == position else -1

    def find(self, name: str) -> int:
        return self._exact.get(name, self._plain.get(_plain(name), -1))


def _plain(name: str) -> str:
    name = as_id(name).casefold()
    return name.lstrip("0") or "0" if name.isdigit() else name


def with_rows_agreed(table: Table, key: Column, owners: Ints, label: ColumnKey | None) -> Table:
    """The table with one value for each owner, other than -1, or none where its rows differ.

    A patient may have a row for each treatment. Two labels for one bag are a fault.
    """
    rows = np.flatnonzero(owners >= 0)
    if len(np.unique(owners[rows])) == len(rows):
        return table
    columns, disputed = [], []
    for column in table.columns:
        if column is not key and not names.names_row_numbers(column.name):
            lowest, highest = patterns.range_in_bags(
                column.codes[rows], owners[rows], owners.max() + 1
            )
            if (differs := rows[(lowest != highest)[owners[rows]]]).size:
                twice = differs[owners[differs] == owners[differs[0]]]
                is_named = label is None and names.rank_as("label", column.name) in (0, 1)
                if is_named or column.name == label:
                    raise DataError(
                        f"{table.name} has {key.cell(twice[0])} twice, with different values of "
                        f"{column.name}: at {listed(map(table.place, twice.tolist()))}."
                    )
                disputed.append(f"{column.name} (as for {key.cell(twice[0])})")
            codes = np.append(np.where(lowest == highest, highest, -1), -1)[owners]
            column = column.recoded(codes)
        columns.append(column)
    note = (
        f"Where the rows of one {key.name} in {table.name} differ, left {listed(disputed)} empty."
    )
    return replace(table, columns=columns, notes=[*table.notes, *([note] if disputed else [])])
