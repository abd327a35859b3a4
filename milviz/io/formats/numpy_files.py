"""NumPy's .npz and .npy files, among them those that ``Bags`` and ``Analysis`` save."""

import io

from milviz.bags import FORMAT_KIND, FORMAT_VERSION, Bags
from milviz.errors import decoding
from milviz.io.formats.variables import table_from_variables
from milviz.io.options import Options
from milviz.io.tables.column import Column
from milviz.io.tables.table import Table
from milviz.runtime.storage import (
    ANALYSIS_KIND,
    ANALYSIS_VERSION,
    KIND_KEY,
    read_npy,
    read_npz,
    without_marks,
)


def read_archive(content: bytes, name: str, options: Options) -> Table | Bags:
    arrays = read_npz(io.BytesIO(content), name, options.value_bytes)
    with decoding(name, "an .npz file of bags"):
        if str(arrays.get(KIND_KEY)) == ANALYSIS_KIND:
            del arrays["settings"]
            return Bags.of_contents(without_marks(arrays, name, ANALYSIS_KIND, ANALYSIS_VERSION))
        if KIND_KEY in arrays:
            return Bags.of_contents(without_marks(arrays, name, FORMAT_KIND, FORMAT_VERSION))
        return table_from_variables(arrays, name, options)


def read_array(content: bytes, name: str, options: Options) -> Table:
    array = read_npy(io.BytesIO(content), len(content), name, options.value_bytes)
    if array.dtype.names and array.ndim == 1:
        with decoding(name, "a table"):
            fields = [key for key in array.dtype.names if array[key].ndim == 1]
            if len(fields) == len(array.dtype.names):
                return Table(name, [Column.of(key, array[key]) for key in fields])
    return table_from_variables({"an array": array}, name, options)
