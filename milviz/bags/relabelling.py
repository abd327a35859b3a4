"""Make a metadata column the label."""

from itertools import compress
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Bools
from milviz.bags import Bags
from milviz.bags.events import FORMER_EVENT, FORMER_LABEL, event_coding, event_column, event_note
from milviz.bags.metadata import LABEL, column_keys
from milviz.bags.types import known, level_text
from milviz.errors import DataError
from milviz.runtime.wording import listed


def has_value(bags: Bags, column: str) -> Bools:
    """Which bags have a value in a metadata column."""
    if not isinstance(column, str):
        raise DataError("Give a column's name. For labels of your own, use bags.replace(labels=).")
    if column not in bags.metadata:
        names = listed(bags.metadata, 20) or "none"
        raise DataError(f"These bags have no metadata column {column!r}. They have {names}.")
    return known(bags.metadata[column])


def relabel(
    bags: Bags, column: str, event: str | None = None, event_value: str | float | None = None
) -> Bags:
    """The bags with a metadata column as their label.

    Parameters
    ----------
    bags : Bags
    column : str
        A key of ``bags.metadata``.
    event, event_value : optional
        As for ``load``. The event column of a time is found in the same way.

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
    types = {place: bags.types[key] for key, place in column_keys(vars(bags)).items()}
    chosen = types.pop(("metadata", column))
    if event is None and chosen == "number":
        others = {name: _levels(each) for name, each in bags.metadata.items() if name != column}
        event = event_column(column, others) if len(_levels(bags.metadata[column])) > 2 else ""
    events, notes = None, bags.notes
    if event:
        given &= has_value(bags, event)
        stated = None if event_value is None else level_text(event_value)
        coding = event_coding(event, _levels(bags.metadata[event]), stated)
        texts = list(map(level_text, bags.metadata[event].tolist()))
        given &= np.isin(texts, list(coding))
        events = np.array([coding[each] for each in compress(texts, given)], dtype=bool)
        groups = None if bags.groups is None else bags.groups[given]
        notes = (*notes, event_note(column, event, coding, events, groups))
    bags = bags if given.all() else bags[given]
    metadata, of_instances = dict(bags.metadata), dict(bags.instance_metadata)
    labels = metadata.pop(column)
    metadata.pop(event or "", None)
    # A gap among whole numbers made floats of them, and class 2 should not read "2.0".
    if labels.dtype.kind == "f" and not (labels % 1).any() and np.abs(labels).max() < 2**53:
        labels = labels.astype(np.int64)
    if bags.label_type is not None:
        types.setdefault(("metadata", FORMER_LABEL), bags.label_type)
    types["labels", LABEL] = chosen
    if bags.events is not None and FORMER_LABEL not in metadata:
        metadata[FORMER_EVENT] = bags.events
    for columns, former in ((metadata, bags.labels), (of_instances, bags.instance_labels)):
        if former is not None:
            columns.setdefault(FORMER_LABEL, former)
    details: dict[str, Any] = {
        "events": events,
        "labels": labels,
        "metadata": metadata,
        "instance_metadata": of_instances,
    }
    kept = {key: types[place] for key, place in column_keys(details).items() if place in types}
    return bags.replace(**details, instance_labels=None, types=kept, label_name=column, notes=notes)


def _levels(values: AnyArray) -> list[str]:
    return list(map(level_text, np.unique(values[known(values)]).tolist()))
