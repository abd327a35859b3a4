"""A schema's features as columns of numbers: a category gives several, and a date its day."""

import numpy as np

from milviz.bags.types import ColumnType, as_type
from milviz.io.schema import Schema
from milviz.io.tables.column import Column
from milviz.io.tables.metadata import coded, decoded, missing_words
from milviz.io.tables.table import Table
from milviz.runtime.limits import check_cells, check_columns
from milviz.runtime.wording import listed


def feature_columns(table: Table, schema: Schema, notes: list[str]) -> dict[Column, str]:
    """Each feature that is not in the matrix, with the name of the column that it comes from."""
    columns = dict(zip(table.names, table.columns, strict=True))
    found: dict[Column, str] = {}
    for name in schema.features:
        column = columns[name]
        if name in schema.levels:
            check_columns(len(found) + len(schema.levels[name]), table.name)
            check_cells(len(column), len(found) + len(schema.levels[name]), table.name)
            # A cell that was given no phenotype is still a cell.
            gap = -1 if schema.metadata.get(name) == "phenotype" else np.nan
            found |= dict.fromkeys(_indicators(column, list(schema.levels[name]), gap, notes), name)
        else:
            found[_days(column) if schema.types.get(name) == "date" else column] = name
    return found


def _indicators(column: Column, levels: list[str], gap: float, notes: list[str]) -> list[Column]:
    """A 0/1 feature for each level. Any other value is 0 in all of them. No value is ``gap``."""
    places = {level.casefold(): at for at, level in enumerate(levels)}
    places |= {level: at for at, level in enumerate(levels)}
    found = np.array(
        [places.get(word, places.get(word.casefold(), -1)) for word in column.distinct]
    )
    is_gap = missing_words(column) & (found < 0)
    if unseen := np.array(column.distinct, dtype=object)[(found < 0) & ~is_gap].tolist():
        notes.append(
            f"The first file has no {listed(unseen)} in {column.name}, so such rows have 0 in all "
            "of its features."
        )
    codes = np.append(np.where(is_gap, gap, found), gap)[column.codes]
    return [
        Column(f"{column.name}={level}", np.where(np.isnan(codes), np.nan, codes == at))
        for at, level in enumerate(levels)
    ]


def _days(column: Column) -> Column:
    cells = decoded(column, True, coded(column, True))
    dates, date = as_type(column.name, cells, ColumnType("date"))
    return Column(f"{column.name} (days since 1970)", date.numbers(dates))
