"""The tables in a folder of bags: which are logs or splits, and which row is whose."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from milviz.arrays import Ints
from milviz.bags.outputs import names_a_model_output
from milviz.errors import DataError
from milviz.io.files import File
from milviz.io.formats.file_index import FileIndex
from milviz.io.formats.predictions import with_predictions
from milviz.io.formats.splits import under_each_other, with_splits
from milviz.io.options import Options
from milviz.io.tables import names, patterns
from milviz.io.tables.column import Column
from milviz.io.tables.joining import Join, with_rows_agreed
from milviz.io.tables.table import Table
from milviz.runtime.wording import counted, listed, natural_order

_LABELS = re.compile("label|clini|annot|class|target|truth", re.IGNORECASE)
_DESCRIPTIONS = re.compile(f"{_LABELS.pattern}|meta|manifest", re.IGNORECASE)
_PROGRESS = re.compile(
    "processed|already.exists?|tbp|fail.*|done|finished|skipped|error|success|ok|pending",
    re.IGNORECASE,
)
_FRACTION = re.compile(r"(?<![\w.])[0-9]*+\.0*+[1-9][0-9]*+(?:[eE][-+]?[0-9]+)?(?![\w.])")
# A table with more rows for each file, and no sign of labels, describes instances.
_ROWS_A_BAG = 1.5
_MOST_TRIED, _MOST_KEYS = 5, 200
_PROBE = 2**16
TableReader = Callable[[File, Options], Table]


@dataclass(eq=False)
class Listing:
    """A table, its column that names the most files, and each file's row in it, or -1.

    ``owners`` has the file of each row, or -1. It is None if the ids only start the files' names.
    """

    file: File
    table: Table
    key: Column
    rows: Ints
    owners: Ints | None = None

    @classmethod
    def of(cls, file: File, table: Table, index: FileIndex) -> "Listing":
        def promise(column: Column) -> tuple[bool, bool]:
            # Files 0, 1 and 2 are also named, by chance, in row numbers and in labels.
            is_named = names.rank_as("bag", column.name) in (0, 1)
            return not is_named, names.names_row_numbers(column.name)

        def by_name(key: Column) -> Listing:
            owners, rows = index.owners(key, file), np.full(len(index.files), -1)
            rows[owners[owners >= 0]] = np.flatnonzero(owners >= 0)
            return cls(file, table, key, rows, owners)

        keys = sorted(table.columns, key=promise)[:_MOST_KEYS]
        named = list(map(by_name, keys))
        best = max(named, key=len)
        if not len(best):
            ids = (key for key in keys if _may_hold_ids(key))
            wider = [cls(file, table, key, index.started_by(key, key.codes >= 0)) for key in ids]
            return max([best, *filter(Listing._is_no_list_of_classes, wider)], key=len)
        for other in (each for each in named if not patterns.repeats(each.key)):
            if (
                other.key.kind == "text"
                and len(other)
                and not (other.rows >= 0)[best.rows >= 0].any()
            ):
                raise DataError(
                    f"{file.name} has lists of files side by side, in {best.key.name} and "
                    f"{other.key.name}. Put them under each other, or leave one list's files out "
                    "with skip (--skip)."
                )
        return best

    def __len__(self) -> int:
        """The number of its rows that name a file."""
        return len(np.unique(self.rows[self.rows >= 0]))

    def _is_no_list_of_classes(self) -> bool:
        """Classes start names too, as in cat_1.jpg, but nothing in their table repeats."""
        is_one_each = len(self) == (self.rows >= 0).sum()
        has_repeats = any(map(patterns.repeats, self.table.columns))
        return is_one_each or names.names_people(self.key.name) or has_repeats

    @property
    def promises_labels(self) -> bool:
        has_column = any(names.rank_as("label", title) is not None for title in self.table.names)
        return has_column or _is_called(_LABELS, self.file)

    @property
    def is_log(self) -> bool:
        """Whether it only says how far a tool got with each file, as CLAM's process list does."""
        progress = [
            column
            for column in self.table.columns
            if column.kind == "text" and all(map(_PROGRESS.fullmatch, column.distinct))
        ]
        is_all = len(self.table.columns) == 2 or "process" in self.table.names
        has_news = self.promises_labels or any(map(names_a_model_output, self.table.names))
        return bool(progress) and is_all and not has_news


def _may_hold_ids(key: Column) -> bool:
    if names.names_people(key.name):
        return True
    is_id = _names_ids(key.name) or (key.kind == "text" and not patterns.repeats(key))
    return is_id and not names.names_a_label(key.name)


def _names_ids(name: str) -> bool:
    is_id = names.names_an_id(name) or names.names_a_thing(name)
    return is_id and not names.names_row_numbers(name)


def _is_called(words: re.Pattern[str], file: File) -> bool:
    return words.search(file.path.name) is not None


def dialect_of(given: Options) -> Options:
    """The options that hold for every table of a folder."""
    return Options(
        decimal=given.decimal, sheet=given.sheet, encoding=given.encoding, usual=given.usual
    )


def read_listings(
    tables: Sequence[File], index: FileIndex, options: Options, read: TableReader
) -> Iterator[Listing]:
    """The tables that can be read. Only one that is called a table of labels has to be."""
    plain = dialect_of(options)
    for file in tables:
        try:
            # It may hold only words, so it has a header unless its first row names a bag.
            table = read(file, replace(plain, header=True))
            names_a_bag = any(index.find(title) >= 0 for title in table.names)
            if names_a_bag and not any(map(names.names_a_role, table.names)):
                table = read(file, replace(plain, header=False))
        except DataError as error:
            is_needed = _is_called(_DESCRIPTIONS, file) or getattr(error, "option", "") == "sheet"
            if is_needed and file.suffix != ".txt":
                raise
        else:
            yield Listing.of(file, under_each_other(table), index)


def listings_among(tables: list[File], options: Options, read: TableReader) -> list[File]:
    """Where the bags are tables too, the ones that name other files, or describe what those do."""
    index = FileIndex(tables)

    def promise(position: int) -> tuple[bool, bool, int]:
        file = tables[position]
        head = _FRACTION.sub("", file.read()[:_PROBE].decode(errors="ignore"))
        words = set(re.split(r'[\s,;"]+', head))
        named = [word for word in words if index.find(word) not in (-1, position)]
        return not all(map(str.isdigit, named)), _is_called(_DESCRIPTIONS, file), len(named)

    promises = {file: promise(position) for position, file in enumerate(tables)}
    ranked = sorted(tables, key=promises.__getitem__, reverse=True)
    tried = [file for at, file in enumerate(ranked) if at < _MOST_TRIED or promises[file][0]]
    found, others = list[Listing](), list[Listing]()
    for each in read_listings(tried, index, options, read):
        count = len(each) - int(each.rows[tables.index(each.file)] >= 0)
        is_distinct = len(each.key.distinct) == len(each.key) and len(each.table.columns) > 1
        is_likely = promises[each.file][1] or (is_distinct and 2 * count >= len(tables))
        # Numbers in a bag's own file may happen to be the names of others, so one such list is all.
        is_sure = each.key.kind == "text" and 2 * count >= len(each.key)
        (found if count and (is_sure or (is_likely and not found)) else others).append(each)
    join = Join([c for each in found for c in each.table.columns if c is not each.key])
    described = [file for file in tables if promises[file][1]]
    for each in others:
        pair = join.shared(each.table)
        if described == [each.file] or (pair and len(pair[1].distinct) == len(pair[1]) > 1):
            found.append(each)
    return [each.file for each in found]


def join_listings(
    listings: Sequence[Listing], index: FileIndex, ids: Sequence[str], options: Options
) -> tuple[Join, list[File]]:
    """A row for each bag, which starts with its id; and the tables that went into that.

    The files of ``index`` begin with those of the bags.
    """
    pending = [each for each in listings if not each.is_log]
    files = [each.file for each in pending]
    tables = with_splits(files, with_predictions(files, [each.table for each in pending]))
    pending = sorted(
        (replace(each, table=table) for each, table in zip(pending, tables, strict=True)),
        key=lambda each: (not len(each), names.names_people(each.key.name), -len(each)),
    )
    is_named = pending and len(pending[0]) and pending[0].owners is not None
    title = pending[0].key.name if is_named else ""
    is_telling = not (names.names_row_numbers(title) or names.is_only_numbered(title))
    join = Join([Column.of(title if is_telling else "file", ids)], options.label)
    used: list[Listing] = []
    has_favourite = any(_is_called(_LABELS, each.file) for each in pending)
    # A table may share its column only with one that comes after it.
    while added := [
        each
        for each in pending
        if _add(join, each, index, is_alone=len(listings) == 1, has_favourite=has_favourite)
    ]:
        used += added
        pending = [each for each in pending if each not in added]
    for each in [] if any(each.promises_labels for each in used) else pending:
        if each.promises_labels or (not used and _is_called(_DESCRIPTIONS, each.file)):
            raise DataError(
                f"No column of {each.file.name} names the bags' files, which are {listed(ids, 3)}, "
                "or is shared with a table that does."
            )
    return join, [each.file for each in used]


def _add(
    join: Join, listing: Listing, index: FileIndex, *, is_alone: bool, has_favourite: bool
) -> bool:
    """Join a table by a column that it shares, or by the files that it names. False if neither."""
    table, key, owners = listing.table, listing.key, listing.owners
    is_needed = is_alone or listing.promises_labels or _is_called(_DESCRIPTIONS, listing.file)
    if has_favourite and not _is_called(_LABELS, listing.file):
        columns = [each if each is key else replace(each, use="metadata") for each in table.columns]
        table = replace(table, columns=columns)
    pair = join.shared(table)
    # Patient 1 need not be the one on slide 1, so a shared column comes before the files' names.
    if pair and pair[0] is not join.columns[0] and (pair[1] is key or not len(listing)):
        join.add_shared(table, *pair)
        return True
    if not len(listing) or not (is_needed or key.kind == "text" or _names_ids(key.name)):
        return False
    if not is_needed and len(key) > _ROWS_A_BAG * len(key.distinct):
        return False
    table = with_rows_agreed(table, key, key.codes if owners is None else owners, join.label)
    rows = listing.rows[: len(join.columns[0])]
    join.add(table, key, rows)
    is_used = np.isin(key.codes, key.codes[listing.rows[listing.rows >= 0]])
    if owners is None:
        join.notes.append(
            f"Matched {key.name} in {table.name} with the starts of the files' paths."
        )
        _add_patients(join, table, key, rows, key.name)
    else:
        is_used = owners >= 0
        # As in CAMELYON17, the rows that name no file may be the slides' patients.
        patients = index.started_by(key, ~is_used)[: len(rows)] if not is_used.all() else rows[:0]
        if 2 * (patients >= 0).sum() > len(rows):
            is_used |= np.isin(key.codes, key.codes[patients[patients >= 0]])
            _add_patients(join, table, key, patients, "start of the name")
    if absent := {key.cell(row) for row in np.flatnonzero(~is_used).tolist()} - {""}:
        which = listed(sorted(absent, key=natural_order))
        join.notes.append(
            f"{table.name} lists {counted(len(absent), 'bag')} with no file: {which}."
        )
    return True


def _add_patients(join: Join, table: Table, key: Column, rows: Ints, title: str) -> None:
    """Ids that start the names of several files. A file that none starts is its own patient."""
    ids = [key.cell(row) if row >= 0 else join.columns[0].cell(at) for at, row in enumerate(rows)]
    if patterns.repeats(column := Column.of(title, ids)) or names.names_people(key.name):
        join.add(Table(table.name, [column]), None, np.arange(len(rows)))
        join.patients = join.patients or title
