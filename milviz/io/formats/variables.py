"""Bags among named arrays, which is what .mat, .npz and .h5 files hold."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.errors import DataError
from milviz.io.formats.prtools import is_prtools, prtools_variables
from milviz.io.formats.refusals import refusal_of_positions
from milviz.io.formats.shapes import (
    Unordered,
    Variables,
    as_collection,
    as_vector,
    end_to_end,
    features_of,
    find,
    find_vector,
    from_structs,
    is_matrix,
    names_a_detail,
    without,
)
from milviz.io.options import Options, ask
from milviz.io.precision import converting, exact_type
from milviz.io.sliced import Sliced
from milviz.io.tables import patterns
from milviz.io.tables.column import Column, as_text
from milviz.io.tables.table import Table
from milviz.runtime.limits import check_cells, check_columns
from milviz.runtime.wording import listed, natural_order


def table_from_variables(variables: Variables, name: str, options: Options) -> Table:
    if len(variables) == 1 and find("coordinates", variables) is not None:
        raise refusal_of_positions(name)
    if found := _recognise(variables, name, options):
        return found
    structs = {key: value for key, value in variables.items() if isinstance(value, dict)}
    if len(structs) == 1:
        # The labels may stand beside the group that has the bags.
        [inner] = structs.values()
        outer = {k: v for k, v in without(variables, inner).items() if names_a_detail(k)}
        return table_from_variables(type(inner)({**outer, **inner}), name, options)
    matrices = [value for value in variables.values() if is_matrix(value)]
    if len(matrices) == len(variables) == 1:
        return table_of_columns(matrices[0], name)
    held = (f"{key} {getattr(value, 'shape', '(a struct)')}" for key, value in variables.items())
    raise DataError(
        f"{name} holds {listed(held, 12) or 'no arrays'}, and no bags were found in that. "
        "Save features (an instance a row), bag_ids and labels; or one matrix a bag, and labels."
    )


def table_of_columns(matrix: AnyArray, name: str) -> Table:
    """A lone matrix, whose columns include the bag and the label."""
    check_columns(matrix.shape[1], name)
    check_cells(len(matrix), matrix.shape[1], name, matrix.dtype.itemsize)
    return Table(name, [Column("", cells) for cells in matrix.T], has_header=False)


def _recognise(variables: Variables, name: str, options: Options) -> Table | None:
    datasets = [key for key, value in variables.items() if is_prtools(value)]
    if len(datasets) > 1:
        raise DataError(f"{name} holds several data sets: {listed(datasets)}. Save one alone.")
    if datasets:
        return _recognise(prtools_variables(variables[datasets[0]], name), name, options)
    collections = {
        key: bags for key, value in variables.items() if (bags := as_collection(value)) is not None
    }
    if len(collections) > 1:
        named = find("features", collections)
        if named is None:
            raise DataError(f"{name} holds several sets of bags: {listed(collections)}. Save one.")
        collections = {key: bags for key, bags in collections.items() if bags is named}
    if collections:
        [(key, (arrays, details))] = collections.items()
        rest = {other: value for other, value in variables.items() if other != key}
        is_cell = getattr(variables[key], "ndim", 3) < 3
        return _from_list(arrays, {**rest, **details}, name, is_cell=is_cell)
    features = find("features", variables, is_matrix)
    rest = without(variables, find("coordinates", variables))
    matrices = {key: value for key, value in rest.items() if is_matrix(value)}
    if features is None and len(wide := [m for m in matrices.values() if min(m.shape) > 1]) == 1:
        features = wide[0]
    if features is not None:
        rest = without(variables, features)
        if (stacked := _from_stack(features, rest, name, options)) is not None:
            return stacked
    return _from_one_variable_a_bag(variables, name, options)


def _from_one_variable_a_bag(variables: Variables, name: str, options: Options) -> Table | None:
    bags = {key: value for key, value in variables.items() if features_of(value) is not None}
    are_groups = len(bags) > 1
    if not are_groups:
        matrices = (key for key, value in variables.items() if is_matrix(value))
        bags = {key: variables[key] for key in matrices if not names_a_detail(key)}
        # Whatever is called "features" or "X" is not one bag among others.
        if len(bags) < 2 or find("features", bags) is not None:
            return None
    rest = {key: value for key, value in variables.items() if key not in bags}
    sizes = map(len, from_structs(list(bags.values()))[0] if are_groups else bags.values())
    has_lists = _has_list_of(len(bags), rest) or _has_list_of(sum(sizes), rest)
    is_unknown = isinstance(variables, Unordered)
    keys = sorted(bags, key=natural_order) if is_unknown and not has_lists else list(bags)
    ids = _order_of_bags(keys, rest, name, options, is_unknown and has_lists)
    values = [bags[key] for key in ids]
    arrays, details = from_structs(values) if are_groups else (values, {})
    return _from_list(arrays, {**rest, "bag_ids": np.array(ids), **details}, name)


def _order_of_bags(
    keys: list[str], rest: Variables, name: str, options: Options, is_unknown: bool
) -> list[str]:
    """The order in which the lists beside the bags have them."""
    given = find_vector("bag", rest)
    ids = [] if given is None else [as_text(each).strip() for each in given.tolist()]
    if sorted(ids) == sorted(keys):
        return ids
    if set(ids) & set(keys):
        odd = listed(sorted(set(ids) ^ set(keys))) or "an id that is repeated"
        raise DataError(f"{name}: the list of ids and the bags' own names differ in {odd}.")
    if not is_unknown:
        return keys
    # Arrays that lie in the file as bag_0, bag_1 and so on say where each is in a list.
    is_told = _are_positions(keys) and not options.label_order
    return keys if is_told else _chosen_order(keys, name, options)


def _has_list_of(count: int, variables: Variables) -> bool:
    lists = (
        as_vector(value) for value in without(variables, find("feature_names", variables)).values()
    )
    return any(each is not None and len(each) == count for each in lists)


def _are_positions(ids: list[str]) -> bool:
    """Whether they count from 0 or 1, perhaps after a word."""
    word = re.sub("[0-9]+$", "", ids[0])
    numbers = [each.removeprefix(word).lstrip("0") or "0" for each in ids]
    return any(numbers == [str(first + at) for at in range(len(ids))] for first in (0, 1))


def _chosen_order(ids: list[str], name: str, options: Options) -> list[str]:
    """``ids`` are as they lie in the file."""
    orders = {"name": sorted(ids, key=natural_order), "alphabet": sorted(ids), "file": ids}
    if options.label_order:
        return orders[options.label_order]
    distinct = {tuple(order): key for key, order in reversed(orders.items())}
    choices = [key for key in orders if key in distinct.values()]
    shown = " ".join(f"By {key}: {listed(orders[key], 4)}." for key in choices)
    question = f"The file does not say which label is whose. In which order are they? {shown}"
    raise ask(name, "label_order", question, choices, ", or save each label's bag as bag_ids")


def _from_list(arrays: list[Any], rest: Variables, name: str, *, is_cell: bool = False) -> Table:
    ids = find_vector("bag", rest)
    if ids is None or len(ids) != len(arrays) or len(set(ids.tolist())) < len(ids):
        ids = np.arange(1, len(arrays) + 1)
    notes = []
    if len({a.shape[1] for a in arrays}) > 1 and len({len(a) for a in arrays}) == 1:
        arrays = [array.T for array in arrays]
        notes.append("The bags have equally many rows, so each column was read as an instance.")
    titles = [f"bag {as_text(each)}" for each in ids.tolist()]
    matrix = _one_matrix(arrays, titles, name)
    sizes = [len(array) for array in arrays]
    owners = np.repeat(np.arange(len(arrays)), sizes)
    joined = {key: end_to_end(value, sizes) for key, value in rest.items()}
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
    others = _metadata(joined, owners)
    table = Table.of_matrix(name, matrix, roles, others=others, matrix_names=names, notes=notes)
    return table.in_blocks(titles, sizes)


def _one_matrix(arrays: list[Any], titles: list[str], name: str) -> Any:
    shape, dtype = stacked_shape(arrays, titles, name), exact_type(each.dtype for each in arrays)
    if any(isinstance(each, Sliced) for each in arrays):
        return Sliced.stacked(arrays)
    check_cells(*shape, name, dtype.itemsize)
    with converting(name):
        return np.concatenate(arrays, dtype=dtype)


def stacked_shape(arrays: Sequence[AnyArray], titles: Sequence[str], name: str) -> tuple[int, int]:
    """The shape of one matrix of all the bags' rows, if they make one."""
    for title, array in zip(titles, arrays, strict=True):
        if not array.size:
            raise DataError(f"{name}: {title} is empty. Every bag needs at least one instance.")
        if array.shape[1] != arrays[0].shape[1]:
            raise DataError(
                f"{name}: {title} has {array.shape[1]} features, but {titles[0]} has "
                f"{arrays[0].shape[1]}. All bags need the same features."
            )
    return sum(map(len, arrays)), arrays[0].shape[1]


def _from_stack(features: AnyArray, rest: Variables, name: str, options: Options) -> Table | None:
    ids, sizes = find_vector("bag", rest), find_vector("sizes", rest)
    if sizes is None and (offsets := find_vector("offsets", rest)) is not None:
        sizes = np.diff(Column.of("offsets", offsets).numbers)
    elif sizes is None and ids is None and _is_one_slide(rest):
        # One slide, as a pathology tool writes it.
        ids, sizes = np.array([PurePosixPath(name).stem]), np.array([len(features)])
    if sizes is not None and (ids is None or len(ids) == len(sizes)):
        counts = Column.of("sizes", sizes).numbers
        if not (counts >= 1).all() or (counts % 1).any() or counts.sum() not in features.shape:
            raise DataError(f"{name}: the bag sizes do not add up to {len(features)} instances.")
        ids = np.arange(1, len(sizes) + 1) if ids is None else ids
        owners = np.repeat(np.arange(len(sizes)), counts.astype(np.int64))
        bag = Column.of("bag", ids).take(owners)
    elif ids is not None:
        bag = Column.of("bag", ids)
        order, by_name = bag.distinct, sorted(bag.distinct, key=natural_order)
        if len(order) < len(bag) and _has_list_of(len(order), rest):
            # A list for the bags follows numbers that are positions in it, or ids that are sorted.
            is_told = (order == by_name or _are_positions(by_name)) and not options.label_order
            order = by_name if is_told else _chosen_order(order, name, options)
        places = {each: at for at, each in enumerate(order)}
        owners = np.array([*(places[each] for each in bag.distinct), -1])[bag.codes]
    else:
        return None
    if len(features) != len(bag) == features.shape[1]:
        features = features.T
    roles = {"bag": bag, **_roles(rest, owners, name)}
    others, names = _metadata(rest, owners), _feature_names(rest, features)
    return Table.of_matrix(name, features, roles, others=others, matrix_names=names)


def _is_one_slide(rest: Variables) -> bool:
    """Whether the features have their coordinates beside them, and else only lists."""
    places = find("coordinates", rest)
    others = without(rest, places).items()
    return places is not None and all(
        as_vector(value) is not None and not names_a_detail(key) for key, value in others
    )


def _roles(variables: Variables, owners: Ints, name: str) -> dict[str, Column]:
    """The labels and other details, whether they are given for each bag or each instance."""
    roles, n_bags = {}, int(owners.max(initial=-1)) + 1
    for role in ("label", "group", "instance_label", "instance_name"):
        if (values := find_vector(role, variables)) is None:
            continue
        column = Column.of(role.replace("_", " "), values)
        if len(column) not in (n_bags, len(owners)):
            raise DataError(
                f"{name} has {len(column):,} {column.name}s, for {n_bags:,} bags of "
                f"{len(owners):,} instances."
            )
        roles[role] = column if len(column) == len(owners) else column.take(owners)
    places = find("coordinates", variables, is_matrix)
    if places is not None and sorted(places.shape) == sorted((len(owners), 2)):
        places = places if len(places) == len(owners) else places.T
        roles |= {"x": Column("x", places[:, 0]), "y": Column("y", places[:, 1])}
    return roles


def _metadata(variables: Variables, owners: Ints) -> list[Column]:
    """The other lists that have an entry for each bag or each instance."""
    columns = []
    for key, value in variables.items():
        values = None if names_a_detail(key) else as_vector(value)
        if values is not None and len(values) in (len(owners), owners.max(initial=-1) + 1):
            column = Column.of(key, values, use="metadata")
            columns.append(column if len(column) == len(owners) else column.take(owners))
    return columns


def _feature_names(variables: Variables, features: AnyArray) -> list[str] | None:
    names = find_vector("feature_names", variables)
    if names is None or len(names) != features.shape[1]:
        return None
    return [as_text(title).strip() for title in names.tolist()]
