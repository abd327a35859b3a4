"""AnnData, as an .h5ad file or an object: ``obs`` describes the instances, ``X`` measures them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.errors import DataError, decoding
from milviz.io.formats.frames import columns_of_frame
from milviz.io.formats.refusals import refusal_of
from milviz.io.options import Options, ask
from milviz.io.precision import converting, exact_type, feature_type
from milviz.io.sliced import Sliced
from milviz.io.tables.column import Column, as_text
from milviz.io.tables.table import Table
from milviz.runtime.limits import check_cells
from milviz.runtime.wording import listed

# Among this many genes, distances are mostly noise, and an embedding is the usual choice.
_MANY_GENES = 2000
# UMAP, t-SNE and spatial positions: made for pictures, and not for measuring distances.
_PICTURE_WIDTH = 3
_INDEX = "obs names"
Shapes = Mapping[str, Sequence[int]]


def read_anndata(data: Any, options: Options) -> Table:
    if hasattr(data, "mod"):
        raise refusal_of(".h5mu", "This object")
    matrices = {**({} if data.X is None else {"X": data.X}), **data.obsm}

    def matrix(key: str) -> Any:
        # Slicing brings a matrix that is backed by a file into memory, and the copy keeps the bags
        # from changing when their source does.
        return matrices[key][:].copy()

    def sliced(key: str) -> Any:
        is_by_rows = getattr(matrices[key], "format", "csr") == "csr"
        return matrices[key] if is_by_rows else matrix(key)

    shapes = {key: each.shape for key, each in matrices.items()}
    return _table("AnnData", data.obs, data.var_names, shapes, matrix, sliced, options)


def read_h5ad(reader: Any, name: str, options: Options) -> Table:
    """By AnnData's specification of its files. Only the matrix that is wanted is decoded.

    The anndata package would hold pandas below version 3, follows links to other files, and
    allocates whatever sizes a file declares.
    """
    obs, var = (reader.child(reader.file, key) for key in ("obs", "var"))
    if "_index" not in obs.attrs:
        raise DataError(f"{name} is from before AnnData 0.7. Open it there and write it again.")
    nodes = {"X": reader.child(reader.file, "X")} if "X" in reader.file else {}
    if "obsm" in reader.file:
        obsm = reader.child(reader.file, "obsm")
        nodes |= {key: reader.child(obsm, key) for key in obsm}

    def matrix(key: str) -> Any:
        node = nodes[key]
        if "column-order" in node.attrs:
            return _frame(reader, node)
        parts = reader.value(node, ())
        if not isinstance(parts, dict):
            return parts
        return _sparse(parts, as_text(node.attrs["encoding-type"]), tuple(node.attrs["shape"]))

    def sliced(key: str) -> Any:
        node = nodes[key]
        if reader.stored and as_text(node.attrs.get("encoding-type", "")) == "csr_matrix":
            return _sliced_rows(reader, node, name)
        return reader.sliced(node) if reader.stored and hasattr(node, "shape") else matrix(key)

    cells, genes = _frame(reader, obs), _column(reader, var, as_text(var.attrs["_index"]))
    shapes = {key: _shape(node, len(cells)) for key, node in nodes.items()}
    return _table(name, cells, genes, shapes, matrix, sliced, options)


def _frame(reader: Any, node: Any) -> Any:
    import pandas as pd

    index = _column(reader, node, as_text(node.attrs["_index"]))
    return pd.DataFrame({title: _column(reader, node, title) for title in _titles(node)}, index)


def _titles(frame: Any) -> list[str]:
    return [as_text(title) for title in np.ravel(frame.attrs["column-order"]).tolist()]


def _shape(node: Any, n_rows: int) -> Sequence[int]:
    if "column-order" in node.attrs:
        return n_rows, len(_titles(node))
    return tuple(node.attrs.get("shape", getattr(node, "shape", None) or ()))


def _column(reader: Any, frame: Any, title: str) -> Any:
    """Plain, categorical or nullable values. A slash in a title has made it a group."""
    import pandas as pd

    node = reduce(reader.child, title.split("/"), frame)
    stored = reader.value(node, ())
    if getattr(stored, "dtype", None) == np.dtypes.StringDType():
        return stored.astype(object)
    if "categories" in node.attrs:  # as AnnData 0.7 wrote them
        node = reader.file[node.attrs["categories"]]
        categories = pd.Index(reader.value(node, ()).tolist())
        return pd.Categorical.from_codes(stored, categories, _is_ordered(node))
    if not isinstance(stored, dict):
        return stored
    if "codes" in stored:
        categories = pd.Index(_column(reader, node, "categories"))
        return pd.Categorical.from_codes(stored["codes"], categories, _is_ordered(node))
    values: Any = pd.array(_column(reader, node, "values"))
    values[stored["mask"]] = None
    return values


def _is_ordered(node: Any) -> bool:
    return bool(node.attrs.get("ordered", False))


def _sliced_rows(reader: Any, node: Any, name: str) -> Sliced:
    """A sparse matrix that is stored row by row, of which only the rows' starts are held."""
    starts = reader.value(reader.child(node, "indptr"), ()).astype(np.int64)
    reads = {key: reader.rows_of(reader.child(node, key)) for key in ("data", "indices")}
    height, width = map(int, node.attrs["shape"])
    if len(starts) != height + 1 or not np.isin(np.diff(starts), range(width + 1)).all():
        raise ValueError("a sparse matrix has its rows out of order")

    def read(rows: Any) -> AnyArray:
        wanted = np.r_[rows]
        ends = starts[wanted[0] : wanted[-1] + 2]
        with decoding(name, "an HDF5 file"):
            parts = {key: each(slice(ends[0], ends[-1])) for key, each in reads.items()}
            run = _sparse(parts | {"indptr": ends - ends[0]}, "csr_matrix", (len(ends) - 1, width))
        return np.asarray(run[wanted - wanted[0]].toarray())

    return Sliced([(height, read)], width, node["data"].dtype)


def _sparse(parts: dict[str, Any], encoding: str, shape: tuple[int, ...]) -> Any:
    import scipy.sparse

    layout = {"csr_matrix": scipy.sparse.csr_array, "csc_matrix": scipy.sparse.csc_array}
    matrix = layout[encoding](
        (
            parts["data"].astype(exact_type([parts["data"].dtype])),
            parts["indices"],
            parts["indptr"],
        ),
        shape=shape,
    )
    # Indices out of range would be written to unchecked.
    matrix.check_format(full_check=True)
    if (np.diff(matrix.indptr) < 0).any():
        raise ValueError("a sparse matrix has its rows out of order")
    return matrix


def _dense(matrix: Any, name: str, options: Options) -> AnyArray:
    if hasattr(matrix, "columns"):
        with decoding(name, "a table of numbers"):
            matrix = matrix.to_numpy(np.float64, na_value=np.nan)
    dtype = feature_type(options.dtype, [matrix.dtype], matrix.shape, name)
    with converting(name):
        if hasattr(matrix, "toarray"):
            return np.asarray(matrix.astype(dtype, copy=False).toarray(order="C"))
        return np.ascontiguousarray(matrix, dtype)


def _table(
    name: str,
    obs: Any,
    genes: Iterable[object],
    shapes: Shapes,
    matrix: Callable[[str], Any],
    sliced: Callable[[str], Any],
    options: Options,
) -> Table:
    """``matrix`` gives one whole, and ``sliced`` with as little of it in memory as can be."""
    shapes = {key: shape for key, shape in shapes.items() if len(shape) == 2 and shape[1]}
    key = _choose(shapes, name, options.embedding)
    n_rows, width = shapes[key]
    is_sliced = options.components and width > _PICTURE_WIDTH
    check_cells(1 if is_sliced else n_rows, width, f"{key} in {name}", options.value_bytes)
    features = sliced(key) if is_sliced else matrix(key)
    numbered = (f"{key} {n + 1}" for n in range(width))
    names = list(map(as_text, genes if key == "X" else getattr(features, "columns", numbered)))
    if len(names) != width:
        raise DataError(f"{name} is damaged: X has {width} columns, and var {len(names)} rows.")
    roles = {"instance_name": Column.of(_INDEX, np.asarray(obs.index))}
    depth = []
    if tuple(shapes.get("spatial", ())) in ((n_rows, 2), (n_rows, 3)) and key != "spatial":
        x, y, *depth = _dense(matrix("spatial"), "spatial", options).T
        if np.isfinite(x + y).all():
            roles |= {"x": Column("spatial x", x), "y": Column("spatial y", y)}
    others = [other for other in shapes if other != key]
    notes = [f"Read {key}, and not {listed(others)}."] if others and not options.embedding else []
    is_sliced = is_sliced and not hasattr(features, "columns")
    features = Sliced.of(features) if is_sliced else _dense(features, key, options)
    columns = columns_of_frame(obs, options)
    columns += [replace(Column("spatial z", z), use="metadata") for z in depth]
    table = Table.of_matrix(name, features, roles, others=columns, matrix_names=names, notes=notes)
    return replace(table, embeddings=[key, *others])


def _choose(shapes: Shapes, name: str, wanted: str | None) -> str:
    if not shapes:
        raise DataError(f"{name} has no features: neither X nor obsm holds a matrix.")
    embeddings = [key for key in shapes if key != "X" and shapes[key][1] > _PICTURE_WIDTH]
    choices = sorted(shapes, key=lambda key: (key not in embeddings, key != "X_pca", key != "X"))
    if wanted:
        if key := next((key for key in (wanted, f"X_{wanted}") if key in shapes), None):
            return key
        why = f"There is no embedding called {wanted}."
    elif len(shapes) == 1:
        return choices[0]
    elif "X" not in shapes:
        why = "There is no X."
    elif shapes["X"][1] >= _MANY_GENES:
        why = f"X has {shapes['X'][1]:,} columns, so an embedding is likely to serve better."
    else:
        return "X"
    sizes = listed((f"{key} ({shapes[key][1]:,} features)" for key in choices), 20)
    raise ask(name, "embedding", f"{why} Which features should be read? Choices: {sizes}.", choices)
