"""What a variable is, by its name and its shape.

A variable is an array, an object array for a MATLAB cell array, or a dict for a struct or a group.
A matrix that stays on disk is ``Sliced``, and a 3-D array is then a list of them.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.io.sliced import Sliced
from milviz.io.tables.column import as_text
from milviz.runtime.wording import words_of

Variables = Mapping[str, Any]
# The names under which each part is looked for, the likeliest first.
_NAMES = {
    "features": "features feats instances instance data x fea embeddings bags bag",
    "bag": "bagids bagid bagidx bagindex bagnames milbag bags bag ids id names name",
    "sizes": "sizes bagsizes lengths counts",
    "offsets": "offsets bagoffsets indptr",
    "label": "baglabels baglabel labels label y targets target classes class",
    "group": "groups group patients patient patientids patientid caseids caseid",
    "instance_label": "instancelabels instancelabel instlabels instlabel",
    "instance_name": "instancenames instanceids",
    "coordinates": "coords coordinates",
    "feature_names": "featurenames",
}


class Unordered(dict[str, Any]):
    """Variables as they lie in a file that does not say in which order they were written."""


def find(part: str, variables: Variables, fits: Callable[[Any], bool] = lambda _: True) -> Any:
    """The variable that has one of the names for ``part``, and for which ``fits`` is true."""
    plain = {"".join(words_of(key)): value for key, value in variables.items()}
    named = (plain[word] for word in _NAMES[part].split() if word in plain)
    return next((value for value in named if fits(value)), None)


def names_a_detail(key: str) -> bool:
    word = "".join(words_of(key))
    return any(word in _NAMES[part].split() for part in _NAMES if part != "features")


def stand_in(shape: tuple[int, ...], dtype: Any) -> AnyArray:
    """An array's shape and type, without its values or their memory."""
    return np.broadcast_to(np.zeros((), dtype), shape)


def is_matrix(value: Any) -> bool:
    return isinstance(value, Sliced) or (_is_numeric(value) and value.ndim == 2)


def as_vector(value: Any) -> AnyArray | None:
    """A row, a column, or a cell array of single values, as one dimension."""
    if not isinstance(value, np.ndarray) or value.size != max(value.shape, default=1):
        return None
    if value.dtype != object:
        return value.ravel() if value.dtype.kind in "biufUST" else None
    if not all(isinstance(cell, np.ndarray) and cell.size <= 1 for cell in value.flat):
        return None
    cells = [as_text(cell.item()) if cell.size else "" for cell in value.flat]
    return np.array(cells, np.dtypes.StringDType())


def find_vector(part: str, variables: Variables) -> AnyArray | None:
    return as_vector(find(part, variables, lambda value: as_vector(value) is not None))


def features_of(struct: Any) -> AnyArray | None:
    return find("features", struct, is_matrix) if isinstance(struct, dict) else None


def without(variables: Variables, value: Any) -> dict[str, Any]:
    return {key: other for key, other in variables.items() if other is not value}


def from_structs(structs: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    details = {}
    for part in ("bag", "label", "group", "instance_label", "coordinates"):
        values = [find(part, without(struct, features_of(struct))) for struct in structs]
        if all(isinstance(value, np.ndarray) for value in values):
            details[_NAMES[part].split()[0]] = np.fromiter(values, object)
    for key in (key for key in structs[0] if not names_a_detail(key)):
        values = [without(struct, features_of(struct)).get(key) for struct in structs]
        if all(as_vector(value) is not None for value in values):
            details[key] = np.fromiter(values, object)
    return [features_of(struct) for struct in structs], details


def as_collection(value: Any) -> tuple[list[Any], dict[str, Any]] | None:
    """The bags in a 3-D array, a struct array or a cell array, and what stands beside them."""
    if isinstance(value, list) and value:
        return value, {}
    if not isinstance(value, np.ndarray) or not value.size:
        return None
    if value.dtype != object:
        return (list(value), {}) if value.ndim == 3 and value.dtype.kind in "biuf" else None
    if all(features_of(cell) is not None for cell in value.flat):
        return from_structs(list(value.flat))
    if value.ndim > 2:
        return None
    grid = np.atleast_2d(value)
    for lines in sorted((grid.T, grid), key=len):
        holding = [line for line in lines if as_vector(line) is None]
        # Instance labels are the smaller of two, whichever comes first.
        holding.sort(key=lambda line: -sum(np.size(cell) for cell in line))
        if not holding or not all(map(is_matrix, holding[0])) or len(holding) > 2:
            continue
        singles = [vector for line in lines if (vector := as_vector(line)) is not None]
        singles.sort(key=lambda vector: len(set(vector)))
        details = dict(zip(("bag_labels", "bag_ids"), singles, strict=False))
        if len(holding) == 2:
            if not all(as_vector(cell) is not None for cell in holding[1]):
                continue
            details["instance_labels"] = holding[1]
        return list(holding[0]), details
    return None


def end_to_end(value: Any, sizes: list[int]) -> Any:
    """Cells with an entry for each instance of their bag, end to end."""
    if not isinstance(value, np.ndarray) or value.dtype != object or value.size != len(sizes):
        return value
    cells = list(value.flat)
    if not all(map(_is_numeric, cells)):
        return value
    if [cell.size for cell in cells] == sizes:
        return np.concatenate([cell.reshape(-1, 1) for cell in cells])
    for pairs in (cells, [cell.T for cell in cells]):
        if [np.atleast_2d(cell).shape for cell in pairs] == [(size, 2) for size in sizes]:
            return np.vstack(pairs)
    return value


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
