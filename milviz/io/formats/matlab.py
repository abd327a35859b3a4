"""MATLAB files up to version 7, through SciPy."""

import io
import warnings
from typing import Any

import numpy as np

from milviz.errors import DataError, decoding
from milviz.io.formats.matlab_check import check_elements
from milviz.io.formats.shapes import Variables, names_a_detail
from milviz.io.formats.variables import table_from_variables
from milviz.io.options import Options, Question
from milviz.io.tables.column import as_text
from milviz.io.tables.table import Table
from milviz.runtime.limits import Budget
from milviz.runtime.wording import listed


def read_matlab(content: bytes, name: str, options: Options) -> Table:
    from scipy.io import loadmat
    from scipy.io.matlab import MatlabOpaque

    with decoding(name, "a MATLAB file"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="scipy")
        check_elements(content, name, options.value_bytes)
        held = loadmat(io.BytesIO(content))
        budget = Budget(name)
        variables = {
            key: _plain(value, budget)
            for key, value in held.items()
            if not key.startswith("__") and not isinstance(value, MatlabOpaque)
        }
        # SciPy keeps only the last of a file's objects, and its name is in its first field.
        opaque = [value for value in held.values() if isinstance(value, MatlabOpaque)]
        objects = [as_text(value[0][0]) for value in opaque]
        if "__function_workspace__" in held:
            objects = objects or ["a part"]
        return table_despite_objects(variables, objects, name, options)


def table_despite_objects(
    variables: Variables, objects: list[str], name: str, options: Options
) -> Table:
    """``objects`` names the variables that only MATLAB can read. The bags may not need them."""
    if not objects:
        return table_from_variables(variables, name, options)
    try:
        if not any(map(names_a_detail, objects)):
            table = table_from_variables(variables, name, options)
            return table.noting(f"Passed over {listed(objects)}, which only MATLAB can read.")
    except Question:
        raise
    except DataError:
        pass
    raise DataError(
        f"{name} holds {listed(objects)} as a MATLAB object (a classdef, table, categorical or "
        "string), which only MATLAB can read. In MATLAB, export plain arrays: save('bags.mat', "
        "'features', 'bag_ids', 'labels', '-v7'), where features has an instance a row."
    )


def _plain(value: Any, budget: Budget) -> Any:
    """Sparse matrices as dense ones, and structs and old-style objects as dicts."""
    if hasattr(value, "toarray"):
        budget.spend(8 * int(value.shape[0]) * int(value.shape[1]))
        # Indices out of range would be written to unchecked.
        value = value.tocsc()
        value.check_format(full_check=True)
        if (np.diff(value.indptr) < 0).any():
            raise ValueError("a sparse matrix has its columns out of order")
        return value.toarray()
    if not isinstance(value, np.ndarray) or not value.dtype.hasobject:
        return value
    if fields := value.dtype.names:
        cells = [{key: _plain(each[key], budget) for key in fields} for each in value.flat]
    else:
        cells = [_plain(each, budget) for each in value.flat]
    is_struct = fields and len(cells) == 1
    return cells[0] if is_struct else np.fromiter(cells, object).reshape(value.shape)
