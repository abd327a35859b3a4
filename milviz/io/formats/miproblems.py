"""A folder of the MIProblems collection: data.csv, with an instance a column, bagids and labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from milviz.arrays import AnyArray
from milviz.errors import DataError
from milviz.io.files import File
from milviz.io.formats.delimited import read_delimited
from milviz.io.formats.encoding import read_text
from milviz.io.formats.refusals import refusal_of_several
from milviz.io.formats.variables import table_from_variables
from milviz.io.options import Options
from milviz.io.tables.column import parse_together
from milviz.io.tables.table import Table


def is_miproblems(files: Sequence[File]) -> bool:
    return {"data", "bagids"} <= {file.path.stem.lower() for file in files}


def read_miproblems(files: Sequence[File], name: str, options: Options) -> Table:
    folders = {str(file.path.parent) for file in files if file.path.stem.lower() == "bagids"}
    if len(folders) > 1:
        raise refusal_of_several(name, sorted(folders))
    parts = {file.path.stem.lower(): file for file in files if str(file.path.parent) in folders}
    if "data" not in parts:
        raise DataError(f"{name} has no data.csv beside its bagids.csv.")
    variables: dict[str, AnyArray] = {
        key: _vector(parts[key], options) for key in ("bagids", "labels") if key in parts
    }
    data = _read(parts["data"], options)
    parse_together(data.columns)
    variables["data"] = np.array([column.numbers for column in data.columns])
    return table_from_variables(variables, name, options)


def _read(file: File, options: Options) -> Table:
    return read_text(read_delimited, file.read(), file.name, replace(options, header=False))


def _vector(file: File, options: Options) -> AnyArray:
    """The cells of a file that has one column or one row."""
    table = _read(file, options)
    if min(table.n_rows, len(table.columns)) > 1:
        raise DataError(f"{file.name} must have one column, but has {len(table.columns)}.")
    cells = np.concatenate([column.texts(column.codes) for column in table.columns])
    return cells[1:] if cells[0].lower().replace("_", "").startswith(("bagid", "label")) else cells
