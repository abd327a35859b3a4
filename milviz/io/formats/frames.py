"""Tables whose columns have types: Parquet files and pandas DataFrames."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from milviz.arrays import AnyArray
from milviz.bags.frame import READING
from milviz.bags.types import ColumnType
from milviz.errors import DataError, decoding
from milviz.io.options import Options
from milviz.io.tables.column import Column, as_text, tidy
from milviz.io.tables.table import Table
from milviz.runtime.limits import Budget, check_cells, check_columns, check_decoded

if TYPE_CHECKING:
    import pandas as pd


def read_parquet(content: bytes, name: str, options: Options) -> Table:
    with decoding(name, "a Parquet file"):
        return read_arrow(decoded_parquet(content, name, options), name, options)


def decoded_parquet(content: bytes, name: str, options: Options) -> pa.Table:
    """The file's columns, of which the categorical ones alone are dictionaries."""
    import pyarrow.parquet

    metadata = pyarrow.parquet.read_metadata(pa.BufferReader(content))
    check_columns(metadata.num_columns, name)
    check_cells(metadata.num_rows, metadata.num_columns, name, options.value_bytes)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    check_decoded(sum(group.total_byte_size for group in groups), name)
    # A cell may hold a whole vector, of values that compress to nearly nothing.
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    budget = Budget(name, options.value_bytes)
    for chunk in chunks:
        budget.spend_values(chunk.num_values, 4 if chunk.physical_type == "FLOAT" else 8)
    # Text stays encoded until it has been measured: one long value may fill every row.
    file = pyarrow.parquet.ParquetFile(
        pa.BufferReader(content),
        read_dictionary=[metadata.schema.column(at).path for at in range(metadata.num_columns)],
    )
    arrays, schema = file.read(use_threads=False), metadata.schema.to_arrow_schema()
    arrays.validate(full=True)
    # Arrow gives categories of numbers back as plain numbers, but pandas has left a word.
    is_ordered = {
        column["field_name"]: column["metadata"]["ordered"]
        for column in (schema.pandas_metadata or {}).get("columns", ())
        if column["pandas_type"] == "categorical"
    }
    columns = []
    for field, array in zip(schema, arrays.columns, strict=True):
        if pa.types.is_dictionary(field.type):
            columns.append(array.cast(field.type))
        elif field.name in is_ordered:
            levels = pc.drop_null(pc.unique(plain := _decoded(array, name))).sort()
            codes = pc.index_in(plain, levels).combine_chunks()
            columns.append(
                pa.DictionaryArray.from_arrays(codes, levels, ordered=is_ordered[field.name])
            )
        else:
            columns.append(_decoded(array, name))
    return pa.table(columns, arrays.column_names)


def read_arrow(arrays: pa.Table, name: str, options: Options) -> Table:
    """A dictionary column is a category, and a date is a date."""
    return _table(name, arrays.column_names, arrays.columns, options)


def read_frame(frame: "pd.DataFrame", options: Options) -> Table:
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    table = _table("DataFrame", *_titles_and_arrays(frame), options)
    if READING in frame.attrs:
        return _as_exported(table, **json.loads(frame.attrs[READING]))
    return table


def _as_exported(
    table: Table, roles: dict[str, str | None], features: list[str], types: dict[str, str]
) -> Table:
    """What ``Bags.to_frame`` made, in so far as its columns are still there."""
    measured, columns = set(features), []
    for column in table.columns:
        if column.name in measured and not column.declared:
            columns.append(replace(column, use="feature"))
        elif column.name in types:
            fits = isinstance(column.cells, np.ndarray) or types[column.name] != "number"
            declared = column.declared or (types[column.name] if fits else None)
            columns.append(replace(column, use="annotation", declared=declared))
        else:
            columns.append(column)
    places: dict[str | None, int | None] = {None: None}
    places |= {name: at for at, name in enumerate(table.names)}
    chosen = {role: places[title] for role, title in roles.items() if title in places}
    return replace(table, columns=columns, declared=chosen, declares_features=True)


def columns_of_frame(frame: "pd.DataFrame", options: Options) -> list[Column]:
    pairs = zip(*_titles_and_arrays(frame), strict=True)
    return [c for title, array in pairs for c in _columns(tidy(title), array, "obs", options)]


def _titles_and_arrays(frame: "pd.DataFrame") -> tuple[list[str], list[Any]]:
    titles = [
        " ".join(filter(None, map(str, key))) if isinstance(key, tuple) else str(key)
        for key in frame.columns
    ]
    check_columns(len(titles), "DataFrame")
    return titles, [pa.chunked_array(_from_pandas(series)) for _, series in frame.items()]


def _from_pandas(values: Any) -> Any:
    if hasattr(values.dtype, "categories"):
        codes, levels = values.cat.codes.to_numpy(), _from_pandas(values.cat.categories)
        levels = pa.chunked_array(levels).combine_chunks()
        return pa.DictionaryArray.from_arrays(codes, levels, codes < 0, values.cat.ordered)
    with suppress(pa.ArrowException, TypeError, ValueError, OverflowError):
        array = pa.array(values, from_pandas=True)
        if not getattr(array.type, "extension_name", "").startswith("pandas."):
            return array
    # Numbers and text in one column, or the intervals of pd.cut.
    cells = ["" if gap else as_text(v) for v, gap in zip(values, values.isna(), strict=True)]
    return pa.array(cells, pa.large_string())


def _table(name: str, titles: list[str], arrays: list[Any], options: Options) -> Table:
    has_header = titles != [str(position) for position in range(len(titles))]
    columns: list[Column] = []
    for title, array in zip(titles, arrays, strict=True):
        columns += _columns(tidy(title) if has_header else "", array, name, options)
    return Table(name, columns, has_header=has_header)


def _columns(title: str, array: Any, name: str, options: Options) -> list[Column]:
    types, declared = pa.types, _declared_type(array)
    if isinstance(array.type, pa.BaseExtensionType):
        array = pa.chunked_array([each.storage for each in array.chunks], array.type.storage_type)
    kind = (array := _decoded(array, name)).type
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return _vector_columns(title, array, name)
    if types.is_floating(kind) or types.is_decimal(kind):
        return [Column(title, _floats(array), declared=declared)]
    if (types.is_integer(kind) or types.is_boolean(kind)) and not array.null_count:
        return [Column(title, np.asarray(array), declared=declared)]
    try:
        text = pc.fill_null(pc.cast(array, pa.large_string()), "")
    except pa.ArrowException:
        text = pa.array([as_text(value) for value in array.to_pylist()], pa.large_string())
    column = Column(title, text, decimal=options.decimal, declared=declared)
    return [replace(column, decimal_is_firm=options.decimal is not None)]


def _declared_type(array: Any) -> ColumnType | None:
    kind = array.type
    if not pa.types.is_dictionary(kind):
        is_date = pa.types.is_date(kind) or pa.types.is_timestamp(kind)
        return ColumnType("date") if is_date else None
    if not kind.ordered:
        return ColumnType("category")
    levels = (tidy(as_text(each)) for part in array.chunks for each in part.dictionary.to_pylist())
    return ColumnType("ordered", dict.fromkeys(levels))


def _decoded(array: Any, name: str) -> Any:
    if not pa.types.is_dictionary(array.type):
        return array
    kind, types = array.type.value_type, pa.types
    if types.is_string(kind) or types.is_large_string(kind) or types.is_binary(kind):
        lengths = (pc.binary_length(c.dictionary).take(c.indices) for c in array.chunks)
        check_decoded(sum(pc.sum(each).as_py() or 0 for each in lengths), name)
    return pc.cast(array, kind)


def _floats(array: Any) -> AnyArray:
    is_single = array.type in (pa.float16(), pa.float32())
    return np.asarray(pc.cast(array, pa.float32() if is_single else pa.float64(), safe=False))


def _vector_columns(title: str, array: Any, name: str) -> list[Column]:
    """A column with a vector in each cell, as embeddings are often kept."""
    values = pc.list_flatten(array)
    if not (pa.types.is_floating(values.type) or pa.types.is_integer(values.type)):
        return [Column.of(title, [as_text(cell) for cell in array.to_pylist()], use="annotation")]
    lengths = np.asarray(pc.fill_null(pc.list_value_length(array), 0))
    if (uneven := lengths != lengths[:1]).any():
        raise DataError(
            f"{name}: {title} has {lengths[uneven.argmax()]} values in row {uneven.argmax() + 1}, "
            f"but {lengths[0]} in row 1."
        )
    check_columns(int(lengths.max(initial=0)), name)
    matrix = _floats(values).reshape(len(array), -1)
    if title.lower() in ("coords", "coordinates") and matrix.shape[1] == 2:
        return [Column("coord x", matrix[:, 0]), Column("coord y", matrix[:, 1])]
    return [Column(f"{title} {at + 1}", cells, "feature") for at, cells in enumerate(matrix.T)]
