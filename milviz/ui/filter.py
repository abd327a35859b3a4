"""The sidebar's filter: the bags and instances that every page shows.

Each condition is one setting, in JSON: a list of the values to keep, or a range.
"""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from milviz.bags import Bags
from milviz.bags.metadata import LABEL
from milviz.bags.selection import AROUND, Condition, described, select
from milviz.bags.types import level_text
from milviz.errors import DataError
from milviz.inspection.columns import Variable, bag_columns, instance_columns
from milviz.runtime.wording import counted, shortened
from milviz.ui import address
from milviz.ui.controls import showing
from milviz.ui.export import as_python
from milviz.ui.jobs import Halt
from milviz.ui.settings import OnData
from milviz.ui.state import Dataset, derived
from milviz.ui.text import escape

_OF_IDS = {"without": "Leave out bags", "ids": "Only some bags"}
_MOST_FEATURES = 200


def filtered(dataset: Dataset) -> Dataset:
    """Draw the filter, and return what it leaves. Halts if that is nothing."""
    bags, conditions = dataset.bags, _conditions()
    with st.sidebar.expander("Filter", icon=":material/filter_alt:"):
        _controls(bags, conditions)
    for earlier in bags.selections:
        lead = "With" if AROUND in earlier else "Saved with a filter:"
        st.sidebar.caption(escape(f"{lead} {described(earlier)}."))
    if not (selection := _selection(conditions)):
        return dataset
    call = partial(select, bags, **selection)
    try:
        left = derived(call)
    except DataError as error:
        st.warning(escape(error))
        st.button("Clear the filter", on_click=lambda: address.request(**dict.fromkeys(conditions)))
        raise Halt from None
    words = described(left.selections[-1])
    st.sidebar.caption(
        f"**{len(left):,} of {counted(len(bags), 'bag')}** and {left.n_instances:,} of "
        f"{counted(bags.n_instances, 'instance')} are left: {escape(words)}."
    )
    return replace(dataset, bags=left, code=as_python(call, **{dataset.code: bags}))


def leave_out(ids: tuple[str, ...]) -> None:
    """A callback that adds these bags to those that the filter leaves out."""
    _set("without", list(dict.fromkeys([*_conditions().get("without", []), *ids])))


def _conditions() -> dict[str, Condition]:
    def parse(name: str, text: str) -> Condition:
        match json.loads(text):
            case list(values):
                return list(map(level_text, values))
            case {"from": low, "to": high} if name not in _OF_IDS:
                return {"from": low, "to": high}
        raise ValueError(text)

    names = dict(address.recall(OnData).filter)
    found = {name: address.read(name, None, partial(parse, name)) for name in names}
    return {name: condition for name, condition in found.items() if condition is not None}


def _selection(conditions: dict[str, Condition]) -> dict[str, Any]:
    """The keywords of ``select``. A condition that is still blank keeps everything."""
    selection: dict[str, Any] = {}
    for name, condition in conditions.items():
        keyword, _, column = name.partition("_")
        given = tuple(condition.values()) if isinstance(condition, dict) else condition
        if any(each is not None for each in given):
            selection[keyword] = selection.get(keyword, {}) | {column: given} if column else given
    return selection


def _columns(bags: Bags) -> dict[str, Variable | None]:
    """By their settings' names. A feature has None."""
    of_instances = dict(zip(bags.instance_metadata, instance_columns(bags).values(), strict=True))
    features = [n for n in bags.feature_names[:_MOST_FEATURES].tolist() if n not in of_instances]
    # A range of censored times would choose patients by how long they were followed.
    of_bags = {
        n: each for n, each in bag_columns(bags).items() if n != LABEL or bags.events is None
    }
    return {
        **{f"where_{name}": each for name, each in of_bags.items()},
        **{f"instances_{name}": each for name, each in of_instances.items()},
        **dict.fromkeys(f"instances_{name}" for name in features),
    }


def _title(name: str) -> str:
    keyword, _, column = name.partition("_")
    return _OF_IDS.get(name) or shortened(column) + " (of instances)" * (keyword == "instances")


def _controls(bags: Bags, conditions: dict[str, Condition]) -> None:
    columns = _columns(bags)

    def blank(name: str) -> Condition:
        column = columns.get(name)
        is_range = name not in _OF_IDS and (column is None or column.type.is_quantity)
        return {"from": None, "to": None} if is_range else []

    def choose(names: list[str]) -> None:
        address.request(**dict.fromkeys(conditions.keys() - set(names)))
        for name in set(names) - conditions.keys():
            _set(name, blank(name))

    offered = list(dict.fromkeys([*_OF_IDS, *columns, *conditions]))
    hooks = showing("filter_by", [*conditions], choose)
    st.multiselect("Filter by", offered, format_func=_title, **hooks)
    for name, condition in conditions.items():
        if isinstance(condition, dict):
            _range(name, condition)
        elif name in _OF_IDS:
            _values(name, condition, bags.ids.tolist())
        elif (column := columns.get(name)) is not None:
            gap = [] if column.known.all() else [""]
            _values(name, condition, [*map(level_text, column.levels.tolist()), *gap])


def _values(name: str, chosen: list[str], levels: list[str]) -> None:
    st.multiselect(
        escape(_title(name)),
        list(dict.fromkeys([*levels, *chosen])),
        format_func=lambda each: each or "(missing)",
        **showing(f"filter_{name}", chosen, partial(_set, name)),
    )


def _range(name: str, ends: dict[str, Any]) -> None:
    def change(end: str, text: str) -> None:
        _set(name, ends | {end: text.strip() or None})

    labels = {"from": f"{escape(_title(name))} from", "to": "up to"}
    for end, place in zip(ends, st.columns(2, vertical_alignment="bottom"), strict=True):
        text = "" if ends[end] is None else level_text(ends[end])
        place.text_input(labels[end], **showing(f"filter_{end}_{name}", text, partial(change, end)))


def _set(name: str, condition: Condition) -> None:
    address.request(**{name: json.dumps(condition, ensure_ascii=False, separators=(",", ":"))})
