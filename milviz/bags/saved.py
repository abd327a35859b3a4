"""The details of ``Bags`` as named arrays, which a file can hold without pickle.

Version 2 added metadata. Version 3 added types, the label's name, the schema, source rows,
imputed cells, events and selections.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.bags.checks import text_array
from milviz.bags.metadata import KINDS

FORMAT_KIND = "bags"
FORMAT_VERSION = 3
_AS_JSON = ("types", "schema", "selections")
_TEXTS = "_texts"


def flattened(details: Mapping[str, Any]) -> dict[str, Any]:
    """``details`` as a file holds them. Columns are numbered, since a name may be any text."""
    flat = {key: value for key, value in details.items() if key not in (*KINDS, "_places")}
    flat["types"] = {name: each.plain for name, each in details["types"].items()}
    flat |= {key: json.dumps(flat[key]) if flat[key] else None for key in _AS_JSON}
    for kind in KINDS:
        if columns := details[kind]:
            flat[f"{kind}_names"] = list(columns)
            flat |= {f"{kind}_{at}": column for at, column in enumerate(columns.values())}
    for key, column in list(flat.items()):
        if getattr(column, "dtype", None) == np.object_:
            texts, flat[key] = np.unique(column, return_inverse=True)
            flat[key + _TEXTS] = json.dumps(texts.tolist())
    return flat


def nested(arrays: Mapping[str, AnyArray]) -> dict[str, Any]:
    """The inverse of ``flattened``, for every version."""
    details: dict[str, Any] = dict(arrays)
    for key, array in arrays.items():
        if key in _AS_JSON:
            details[key] = json.loads(str(array))
        elif key + _TEXTS in arrays:
            details[key] = text_array(json.loads(str(details.pop(key + _TEXTS))), array)
    for kind in KINDS:
        names = details.pop(f"{kind}_names", ())
        details[kind] = {name: details.pop(f"{kind}_{at}") for at, name in enumerate(names)}
    return details
