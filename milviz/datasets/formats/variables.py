"""Bags among named arrays, which is what .mat, .npz and .h5 files hold.

A variable is an array, an object array for a MATLAB cell array, or a dict for a struct or a group.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.datasets.formats.prtools import is_prtools, prtools_variables
from milviz.datasets.limits import check_cells
from milviz.datasets.tables import patterns
from milviz.datasets.tables.column import Column, as_text
from milviz.datasets.tables.names import words_of
from milviz.datasets.tables.table import Table, rows_within
from milviz.datasets.wording import listed
from milviz.errors import DataError

Variables = Mapping[str, Any]

# The names under which each part is looked for, the likeliest first.
_NAMES = {
    "features": "features feats instances instance data x fea embeddings bags bag",
    "bag": "bagids bagid bagidx bagindex bagnames milbag bags bag ids id names name",
    "sizes": "sizes bagsizes lengths counts",
    "label": "baglabels baglabel labels label y targets target classes class",
    "group": "groups group patients patient patientids patientid caseids caseid",
    "instance_label": "instancelabels instancelabel instlabels instlabel",
    "instance_name": "instancenames instanceids",
    "coordinates": "coords coordinates",
    "feature_names": "featurenames",
}


def table_from_variables(variables: Variables, name: str) -> Table:
    if found := _recognise(variables, name):
        return found
    structs = {key: value for key, value in variables.items() if isinstance(value, dict)}
    if len(structs) == 1:
        return table_from_variables(*structs.values(), name)
    matrices = [value for value in variables.values() if _is_matrix(value)]
    if len(matrices) == len(variables) == 1:
        return table_of_columns(matrices[0], name)
    held = (f"{key} {getattr(value, 'shape', '(a struct)')}" for key, value in variables.items())
    raise DataError(
        f"{name} holds {listed(held, 12) or 'no arrays'}, and no bags were found in that. "
        "Save features (an instance a row), bag_ids and labels; or one matrix a bag, and labels."
    )


def table_of_columns(matrix: AnyArray, name: str) -> Table:
    """A lone matrix, whose columns include the bag and the label."""
    check_cells(*matrix.shape, name)  # type: ignore[call-arg]
    return Table(name, [Column("", cells) for cells in matrix.T], has_header=False)


def _recognise(variables: Variables, name: str) -> Table | None:
    datasets = [key for key, value in variables.items() if is_prtools(value)]
    if len(datasets) > 1:
        raise DataError(f"{name} holds several data sets: {listed(datasets)}. Save one alone.")
    if datasets:
        return _recognise(prtools_variables(variables[datasets[0]], name), name)
    collections = {
        key: bags for key, value in variables.items() if (bags := _as_collection(value)) is not None
    }
    if len(collections) > 1:
        named = find("features", collections, lambda _: True)
        if named is None:
            raise DataError(f"{name} holds several sets of bags: {listed(collections)}. Save one.")
        collections = {key: bags for key, bags in collections.items() if bags is named}
    if collections:
        [(key, (arrays, details))] = collections.items()
        rest = {other: value for other, value in variables.items() if other != key}
        return _from_list(arrays, {**rest, **details}, name, is_cell=variables[key].ndim < 3)
    features = find("features", variables, _is_matrix)
    matrices = {key: value for key, value in variables.items() if _is_matrix(value)}
    if features is None and len(wide := [m for m in matrices.values() if min(m.shape) > 1]) == 1:
        features = wide[0]
    if features is not None:
        rest = {key: value for key, value in variables.items() if value is not features}
        if (stacked := _from_stack(features, rest, name)) is not None:
            return stacked
    groups = {key: value for key, value in variables.items() if _features_of(value) is not None}
    if len(groups) > 1:
        arrays, details = _from_structs(list(groups.values()))
        return _from_list(arrays, {**variables, "bag_ids": np.array(list(groups)), **details}, name)
    known = {word for part in _NAMES if part != "features" for word in _NAMES[part].split()}
    bags = {key: value for key, value in matrices.items() if "".join(words_of(key)) not in known}
    if len(bags) > 1:
        rest = {key: value for key, value in variables.items() if key not in bags}
        return _from_list(list(bags.values()), {**rest, "bag_ids": np.array(list(bags))}, name)
    return None


def find(part: str, variables: Variables, fits: Any) -> Any:
    """The variable that has one of the names for ``part``, and for which ``fits`` is true."""
    plain = {"".join(words_of(key)): value for key, value in variables.items()}
    named = (plain[word] for word in _NAMES[part].split() if word in plain)
    return next((value for value in named if fits(value)), None)


def _is_matrix(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "biuf"


def _as_vector(value: Any) -> AnyArray | None:
    """A row, a column, or a cell array of single values, as one dimension."""
    if not isinstance(value, np.ndarray) or value.size != max(value.shape, default=1):
        return None
    if value.dtype != object:
        return value.ravel() if value.dtype.kind in "biufUS" else None
    if not all(isinstance(cell, np.ndarray) and cell.size <= 1 for cell in value.flat):
        return None
    cells = [as_text(cell.item()) if cell.size else "" for cell in value.flat]
    return np.array(cells, dtype=str)


def _vector(part: str, variables: Variables) -> AnyArray | None:
    return _as_vector(find(part, variables, lambda value: _as_vector(value) is not None))


def _cells(values: Sequence[Any]) -> AnyArray:
    cells = np.empty(len(values), dtype=object)
    for position, value in enumerate(values):
        cells[position] = value
    return cells


def _features_of(struct: Any) -> AnyArray | None:
    return find("features", struct, _is_matrix) if isinstance(struct, dict) else None


def _from_structs(structs: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    details = {}
    for part in ("bag", "label", "group", "instance_label", "coordinates"):
        values = [
            find(part, struct, lambda value, struct=struct: value is not _features_of(struct))
            for struct in structs
        ]
        if all(isinstance(value, np.ndarray) for value in values):
            details[_NAMES[part].split()[0]] = _cells(values)
    return [_features_of(struct) for struct in structs], details


def _as_collection(value: Any) -> tuple[list[Any], dict[str, Any]] | None:
    """The bags in a 3-D array, a struct array or a cell array, and what stands beside them."""
    if not isinstance(value, np.ndarray) or not value.size:
        return None
    if value.dtype != object:
        return (list(value), {}) if value.ndim == 3 and value.dtype.kind in "biuf" else None
    if all(_features_of(cell) is not None for cell in value.flat):
        return _from_structs(list(value.flat))
    if value.ndim > 2:
        return None
    grid = np.atleast_2d(value)
    for lines in sorted((grid.T, grid), key=len):
        holding = [line for line in lines if _as_vector(line) is None]
        if not holding or not all(map(_is_matrix, holding[0])) or len(holding) > 2:
            continue
        if all(min(bag.shape) <= 1 for bag in holding[0]) and len({b.size for b in holding[0]}) > 1:
            if len({bag.shape[1] for bag in holding[0]}) > 1:
                continue
        singles = [vector for line in lines if (vector := _as_vector(line)) is not None]
        singles.sort(key=lambda vector: len(set(vector)))
        details = dict(zip(("bag_labels", "bag_ids"), singles, strict=False))
        if len(holding) == 2:
            if not all(_as_vector(cell) is not None for cell in holding[1]):
                continue
            details["instance_labels"] = holding[1]
        return list(holding[0]), details
    return None


def _from_list(arrays: list[Any], rest: Variables, name: str, *, is_cell: bool = False) -> Table:
    ids = _vector("bag", rest)
    if ids is None or len(ids) != len(arrays) or len(set(ids.tolist())) < len(ids):
        ids = np.arange(1, len(arrays) + 1)
    notes = []
    if len({a.shape[1] for a in arrays}) > 1 and len({len(a) for a in arrays}) == 1:
        arrays = [array.T for array in arrays]
        notes.append("The bags have equally many rows, so each column was read as an instance.")
    titles = [f"bag {as_text(each)}" for each in ids.tolist()]
    matrix = stack(arrays, titles, name)
    sizes = [len(array) for array in arrays]
    owners = np.repeat(np.arange(len(arrays)), sizes)
    joined = {key: _joined(value, sizes) for key, value in rest.items()}
    roles = {"bag": Column.of("bag", ids).take(owners), **_roles(joined, owners, name)}
    if is_cell and "label" in roles and matrix.shape[1] > 1:
        # By a common convention, the last column of each bag labels its instances.
        last, label = Column("the last column", matrix[:, -1]), roles["label"]
        if patterns.explains_labels(last, roles["bag"], label):
            roles["instance_label"], matrix = last, matrix[:, :-1]
            notes.append("The last column of each bag was read as instance labels.")
        elif np.array_equal(last.numbers, label.numbers):
            matrix = matrix[:, :-1]
            notes.append("Left out the last column of each bag: a copy of the label.")
    names = _feature_names(rest, matrix)
    place = rows_within(titles, sizes)
    return Table.of_matrix(name, matrix, roles, matrix_names=names, place=place, notes=notes)


def stack(arrays: Sequence[AnyArray], titles: Sequence[str], name: str) -> AnyArray:
    """One matrix of all the bags' rows."""
    for title, array in zip(titles, arrays, strict=True):
        if not array.size:
            raise DataError(f"{name}: {title} is empty. Every bag needs at least one instance.")
        if array.shape[1] != arrays[0].shape[1]:
            raise DataError(
                f"{name}: {title} has {array.shape[1]} features, but {titles[0]} has "
                f"{arrays[0].shape[1]}. All bags need the same features."
            )
    check_cells(sum(map(len, arrays)), arrays[0].shape[1], name)
    with np.errstate(all="ignore"):
        return np.concatenate(arrays, dtype=np.float64)


def _joined(value: Any, sizes: list[int]) -> Any:
    """Cells with an entry for each instance of their bag, end to end."""
    if not isinstance(value, np.ndarray) or value.dtype != object or value.size != len(sizes):
        return value
    cells = list(value.flat)
    for width in (1, 2):
        if all(
            _is_numeric(cell) and cell.size == width * size
            for cell, size in zip(cells, sizes, strict=True)
        ):
            return np.concatenate([cell.reshape(-1, width) for cell in cells])
    return value


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def _from_stack(features: AnyArray, rest: Variables, name: str) -> Table | None:
    ids, sizes = _vector("bag", rest), _vector("sizes", rest)
    if sizes is not None and (ids is None or len(ids) == len(sizes)):
        counts = Column.of("sizes", sizes).numbers
        if not (counts >= 1).all() or (counts % 1).any() or counts.sum() not in features.shape:
            raise DataError(f"{name}: the bag sizes do not add up to {len(features)} instances.")
        ids = np.arange(1, len(sizes) + 1) if ids is None else ids
        owners = np.repeat(np.arange(len(sizes)), counts.astype(np.int64))
        bag = Column.of("bag", ids).take(owners)
    elif ids is not None:
        bag = Column.of("bag", ids)
        # Entries for bags follow the order of their numbers, or else of their first rows.
        is_numbered = np.isfinite(bag.numbers).all()
        owners = np.unique(bag.numbers, return_inverse=True)[1] if is_numbered else bag.codes
    else:
        return None
    if len(features) != len(bag) == features.shape[1]:
        features = features.T
    check_cells(len(features), features.shape[1], name)
    roles = {"bag": bag, **_roles(rest, owners, name)}
    return Table.of_matrix(name, features, roles, matrix_names=_feature_names(rest, features))


def _roles(variables: Variables, owners: Ints, name: str) -> dict[str, Column]:
    """The labels and other details, whether they are given for each bag or each instance."""
    roles, n_bags = {}, int(owners.max(initial=-1)) + 1
    for role in ("label", "group", "instance_label", "instance_name"):
        if (values := _vector(role, variables)) is None:
            continue
        column = Column.of(role.replace("_", " "), values)
        if len(column) not in (n_bags, len(owners)):
            raise DataError(
                f"{name} has {len(column):,} {column.name}s, for {n_bags:,} bags of "
                f"{len(owners):,} instances."
            )
        roles[role] = column if len(column) == len(owners) else column.take(owners)
    places = find("coordinates", variables, _is_matrix)
    if places is not None and places.shape == (len(owners), 2):
        roles |= {"x": Column("x", places[:, 0]), "y": Column("y", places[:, 1])}
    return roles


def _feature_names(variables: Variables, features: AnyArray) -> list[str] | None:
    names = _vector("feature_names", variables)
    if names is None or len(names) != features.shape[1]:
        return None
    return [as_text(title).strip() for title in names.tolist()]


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts bag2 before bag10."""
    parts = re.split("([0-9]+)", name)
    return [(len(part.lstrip("0")) if at % 2 else 0, part) for at, part in enumerate(parts)]
