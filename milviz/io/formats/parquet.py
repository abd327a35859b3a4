"""A Parquet data set, whose rows are spread over the files of a folder."""

import re
from collections.abc import Sequence

import pyarrow as pa

from milviz.errors import DataError, decoding
from milviz.io.files import File
from milviz.io.formats.frames import decoded_parquet, read_arrow
from milviz.io.formats.paths import split_in, split_of
from milviz.io.options import Options
from milviz.io.tables.table import Table
from milviz.runtime.limits import Budget
from milviz.runtime.wording import natural_order

# In a folder key=value or data.parquet, or named as Spark, Dask, Arrow and Hugging Face do.
_PART = re.compile(
    r"[^/]=[^/]*/|\.parquet/|/(part[-.][0-9]|[0-9a-f]{32}-[0-9])[^/]*$|-[0-9]+-of-[0-9]+[^/]*$"
)


def parts_of_data_set(files: Sequence[File], name: str) -> list[File]:
    """The files that are one table together, and not a bag each."""
    parts = (f for f in files if f.suffix == ".parquet" and _PART.search(f"/{name}/{f.path}"))
    return sorted(parts, key=lambda file: natural_order(file.name))


def read_data_set(parts: Sequence[File], name: str, options: Options) -> Table:
    """A folder such as label=1 is a column, which the files in it leave out."""
    import pyarrow.dataset as ds

    keys = dict.fromkeys(key for file in parts for key in re.findall("([^/=]+)=[^/]*/", file.name))
    partitioning = ds.HivePartitioning(pa.schema([(key, pa.string()) for key in keys]))
    tables, budget = [], Budget(name, options.value_bytes)
    for file in parts:
        with decoding(file.name, "a Parquet file"):
            table = decoded_parquet(file.read(), file.name, options)
            values = ds.get_partition_keys(partitioning.parse(f"/{file.path}"))
        for key in (key for key in keys if key not in table.column_names):
            cells = pa.repeat(pa.scalar(values.get(key), pa.string()), len(table))
            table = table.append_column(key, cells.dictionary_encode())
        split = split_in(file.path.name) or split_of(file)
        if split and "split" not in table.column_names:
            table = table.append_column("split", pa.repeat(split, len(table)))
        budget.spend(table.nbytes)
        tables.append(table)
    try:
        return read_arrow(pa.concat_tables(tables, promote_options="permissive"), name, options)
    except pa.ArrowException as error:
        raise DataError(f"The Parquet files of {name} do not make one table: {error}.") from None
