"""Make a metadata column the label."""

from typing import Any

import numpy as np

from milviz.arrays import Bools
from milviz.bags import Bags
from milviz.bags.metadata import LABEL, column_keys
from milviz.bags.types import known
from milviz.errors import DataError
from milviz.runtime.wording import listed

FORMER_LABEL, FORMER_EVENT = "former label", "former event"


def has_value(bags: Bags, column: str) -> Bools:
    """Which bags have a value in a metadata column."""
    if column not in bags.metadata:
        names = listed(bags.metadata, 20) or "none"
        raise DataError(f"These bags have no metadata column {column!r}. They have {names}.")
    return known(bags.metadata[column])


def relabel(bags: Bags, column: str) -> Bags:
    """The bags with a metadata column as their label.

    Parameters
    ----------
    bags : Bags
    column : str
        A key of ``bags.metadata``.

    Returns
    -------
    Bags
        Those that have a value in the column. Their former labels, and any instance labels, are
        kept as metadata called "former label".

    Examples
    --------
    >>> bags = Bags(np.zeros((3, 1, 1)), ["a", "b", "a"], metadata={"age": [61, None, 45]})
    >>> by_age = relabel(bags, "age")
    >>> by_age.labels.tolist(), by_age.metadata["former label"].tolist()
    ([61, 45], ['a', 'a'])
    """
    given = has_value(bags, column)
    if not given.any():
        raise DataError(f"No bag has a value for {column}.")
    bags = bags if given.all() else bags[given]
    metadata, of_instances = dict(bags.metadata), dict(bags.instance_metadata)
    labels = metadata.pop(column)
    # A gap among whole numbers made floats of them, and class 2 should not read "2.0".
    if labels.dtype.kind == "f" and not (labels % 1).any() and np.abs(labels).max() < 2**53:
        labels = labels.astype(np.int64)
    types = {place: bags.types[key] for key, place in column_keys(vars(bags)).items()}
    chosen = types.pop(("metadata", column))
    if bags.label_type is not None:
        types.setdefault(("metadata", FORMER_LABEL), bags.label_type)
    types["labels", LABEL] = chosen
    for columns, former in ((metadata, bags.labels), (of_instances, bags.instance_labels)):
        if former is not None:
            columns.setdefault(FORMER_LABEL, former)
    if bags.events is not None:
        metadata.setdefault(FORMER_EVENT, bags.events)
    details: dict[str, Any] = {
        "events": None,
        "labels": labels,
        "metadata": metadata,
        "instance_metadata": of_instances,
    }
    kept = {key: types[place] for key, place in column_keys(details).items() if place in types}
    return bags.replace(**details, instance_labels=None, types=kept, label_name=column)
