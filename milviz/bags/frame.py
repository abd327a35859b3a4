"""Bags as one table, with a row for each instance."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags.checks import is_text, spread
from milviz.bags.metadata import column_keys, columns_of
from milviz.bags.types import ColumnType, known

if TYPE_CHECKING:
    import pandas as pd

READING = "milviz"
"""In a DataFrame's ``attrs``: what each column is, so that ``load`` need not guess."""


def frame_of(details: Mapping[str, Any], instances: Floats, owners: Ints) -> "pd.DataFrame":
    """From the attributes of ``Bags``, their instances, and the position of each one's bag."""
    import pandas as pd

    columns: dict[str, Any] = {}
    features, imputed = details["feature_names"].tolist(), details["imputed"]

    def add(title: str, values: Any) -> str:
        while title in columns or title in features:
            title += "_"
        columns[title] = values
        return title

    roles: dict[str, str | None] = {"label": None}
    for role, values in (("bag", details["ids"]), ("group", details["groups"])):
        roles[role] = None if values is None else add(role, spread(values, owners))
    types, typed_columns = {}, columns_of(details)
    for key, (kind, _) in column_keys(details).items():
        values = _as_pandas(typed_columns[key], details["types"][key])
        title = details["label_name"] or key if kind == "labels" else key
        title = add(title, values if kind == "instance_metadata" else values[owners])
        types[title] = details["types"][key]
        if kind == "labels":
            roles["label"] = title
            events = details["events"]
            roles["event"] = None if events is None else add(f"{title} event", events[owners])
    x, y = (None, None) if details["coordinates"] is None else details["coordinates"].T
    of_instances = {role: details[f"{role}s"] for role in ("instance_name", "instance_label")}
    for role, values in (of_instances | {"x": x, "y": y}).items():
        roles[role] = None if values is None else add(role, values)
    cells = instances if imputed is None else np.where(imputed, np.nan, instances)
    frame = pd.concat([pd.DataFrame(columns), pd.DataFrame(cells, columns=features)], axis=1)
    # As one text, since pandas copies attrs deeply in every step.
    frame.attrs[READING] = json.dumps({"roles": roles, "features": features, "types": types})
    return frame


def _as_pandas(values: AnyArray, its_type: ColumnType) -> Any:
    import pandas as pd

    if its_type == "date":
        return values.astype("datetime64[us]")
    if its_type in ("number", "text"):
        return np.where(known(values), values, np.array(None)) if is_text(values) else values
    if its_type.order and is_text(values):
        ranks = np.nan_to_num(its_type.numbers(values), nan=-1).astype(int)
        return pd.Categorical.from_codes(ranks, pd.Index(its_type.order), ordered=True)
    levels = its_type.levels(values)
    codes = pd.Index(levels).get_indexer(pd.Index(values))
    return pd.Categorical.from_codes(codes, pd.Index(levels), ordered=its_type == "ordered")


def overview(details: Mapping[str, Any]) -> dict[str, list[str]]:
    """A row for the label and each metadata column, with its role and its type."""
    roles = {
        "labels": "label" if details["events"] is None else "time to an event",
        "metadata": "bag metadata",
        "instance_metadata": "instance metadata",
    }
    keys = column_keys(details)
    return {
        "column": [
            details["label_name"] or k if kind == "labels" else k for k, (kind, _) in keys.items()
        ],
        "role": [roles[kind] for kind, _ in keys.values()],
        "type": [details["types"][key].described for key in keys],
    }
