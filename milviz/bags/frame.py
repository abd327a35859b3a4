"""Bags as one table, with a row for each instance."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.bags.checks import is_text, spread
from milviz.bags.metadata import column_keys
from milviz.bags.types import ColumnType, known

if TYPE_CHECKING:
    import pandas as pd

    from milviz.bags.core import Bags

READING = "milviz"
"""In a DataFrame's ``attrs``: what each column is, so that ``load`` need not guess."""


def frame_of(bags: "Bags") -> "pd.DataFrame":
    import pandas as pd

    columns: dict[str, Any] = {}
    features, owners = bags.feature_names.tolist(), bags.bag_of_instance

    def add(title: str, values: Any) -> str:
        while title in columns or title in features:
            title += "_"
        columns[title] = values
        return title

    roles: dict[str, str | None] = {"label": None}
    for role, values in (("bag", bags.ids), ("group", bags.groups)):
        roles[role] = None if values is None else add(role, spread(values, owners))
    types, typed_columns = {}, bags.columns
    for key, (kind, _) in column_keys(vars(bags)).items():
        values = _as_pandas(typed_columns[key], bags.types[key])
        title = bags.label_name or key if kind == "labels" else key
        title = add(title, values if kind == "instance_metadata" else values[owners])
        types[title] = bags.types[key]
        if kind == "labels":
            roles["label"] = title
            events = bags.events
            roles["event"] = None if events is None else add(f"{title} event", events[owners])
    x, y = (None, None) if bags.coordinates is None else bags.coordinates.T
    of_instances = {"instance_name": bags.instance_names, "instance_label": bags.instance_labels}
    for role, values in (of_instances | {"x": x, "y": y}).items():
        roles[role] = None if values is None else add(role, values)
    cells = (
        bags.instances if bags.imputed is None else np.where(bags.imputed, np.nan, bags.instances)
    )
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


def overview(bags: "Bags") -> dict[str, list[str]]:
    """A row for the label and each metadata column, with its role and its type."""
    roles = {
        "labels": "label" if bags.events is None else "time to an event",
        "metadata": "bag metadata",
        "instance_metadata": "instance metadata",
    }
    keys = column_keys(vars(bags))
    return {
        "column": [
            bags.label_name or k if kind == "labels" else k for k, (kind, _) in keys.items()
        ],
        "role": [roles[kind] for kind, _ in keys.values()],
        "type": [bags.types[key].described for key in keys],
    }
