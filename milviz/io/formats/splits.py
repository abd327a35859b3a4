"""Tables that list the bags of each split, side by side or a table each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from milviz.io.files import File
from milviz.io.formats.paths import SPLITS, split_in
from milviz.io.tables import names
from milviz.io.tables.column import Column
from milviz.io.tables.table import Table
from milviz.runtime.wording import words_of


def under_each_other(table: Table) -> Table:
    """Lists that stand side by side, such as train_path, train_label, test_path and test_label.

    CLAM's columns train, val and test hold ids, or True and False beside a column of ids.
    """
    lists: dict[str, dict[str, Column]] = {}
    for column in table.columns:
        words = (word for word in words_of(column.name) if word not in SPLITS)
        lists.setdefault(split_in(column.name), {})["_".join(words) or "file"] = column
    rest = list(lists.pop("", {}).values())
    titles = list(dict.fromkeys(title for parts in lists.values() for title in parts))
    if (
        len(lists) < 2
        or len(rest) > 1
        or not any(len(each) == len(titles) for each in lists.values())
    ):
        return table
    rows: list[list[str]] = []
    for split, parts in lists.items():
        if rest and titles == ["file"] and np.isin(parts["file"].numbers, (0, 1)).all():
            rows += [
                [rest[0].cell(row), split]
                for row in np.flatnonzero(parts["file"].numbers == 1).tolist()
            ]
        elif rest and not names.names_row_numbers(rest[0].name):
            return table
        else:
            for row in range(table.n_rows):
                cells = [parts[title].cell(row) if title in parts else "" for title in titles]
                rows += [[*cells, split]] if any(cells) else []
    columns = [
        Column.of(title, [row[at] for row in rows]) for at, title in enumerate([*titles, "split"])
    ]
    return (
        Table(table.name, [*columns[:-1], replace(columns[-1], use="metadata")]) if rows else table
    )


def with_splits(files: Sequence[File], tables: Sequence[Table]) -> list[Table]:
    """Tables such as train.csv and test.csv, each with its split as a column."""
    splits = [split_in(file.name) for file in files]
    if len(set(splits) - {""}) < 2:
        return list(tables)
    return list(map(_with_split, tables, splits))


def _with_split(table: Table, split: str) -> Table:
    if not split or "split" in map(str.lower, table.names):
        return table
    column = Column.of("split", [split] * table.n_rows, use="metadata")
    return replace(table, columns=[*table.columns, column])
