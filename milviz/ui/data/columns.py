"""Each column's role and type, and the controls that change them for every page."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from milviz.arrays import AnyArray
from milviz.bags import Bags
from milviz.bags.metadata import LABEL, column_keys
from milviz.bags.types import TYPES, ColumnType, known, level_text
from milviz.io.options import ROLES
from milviz.io.schema import Schema
from milviz.runtime.wording import counted, listed, short, shortened
from milviz.ui import address, controls
from milviz.ui.data import own_files
from milviz.ui.data.opening import Opening
from milviz.ui.settings import UPLOAD, OnData
from milviz.ui.state import Dataset
from milviz.ui.text import escape

# By the reading option that gives a column the role.
_ROLES = {**ROLES, "metadata": "metadata", "keep": "feature", "ignore": "left out"}
_WIDTHS = (3, 2, 2, 5)
_MOST_ROWS, _FEW_FEATURES, _PROBE = 25, 10, 5000


@dataclass(frozen=True)
class _Row:
    name: str
    role: str
    roles: Sequence[str]
    """Those that it can be given."""
    key: str | None = None
    """Its key in ``bags.types``, if it has one."""


def has_problem() -> bool:
    """Whether the last change did not suit the file, whose own view then says why."""
    return table_in_use() is not None and own_files.current().pending is not None


def columns_panel(dataset: Dataset) -> str:
    """Returns the Python for what it shows."""
    bags, is_table = (dataset.as_read or dataset).bags, table_in_use() is not None
    rows = _rows_of_table(bags) if is_table else _rows_of_bags(bags)
    st.caption(
        "A label that is a number is predicted as one, and any other has classes. A change here "
        "holds on every page."
    )
    if len(rows) > _MOST_ROWS:
        names = [row.name for row in rows]
        wanted = st.multiselect(f"Find among all {len(rows):,} columns", names, key="find_columns")
        rows = [row for row in rows if row.name in wanted] or rows[:_MOST_ROWS]
    for title, place in zip(("Column", "Role", "Type", "Values"), st.columns(_WIDTHS), strict=True):
        place.markdown(f"**{title}**")
    for row in rows:
        name, role, its_type, values = st.columns(_WIDTHS, vertical_alignment="center")
        name.markdown(escape(shortened(row.name)))
        with role:
            _role_picker(row, dataset.label_column, is_table)
        if row.key is None:
            continue
        retype = partial(_retype_file if is_table else _retype, row.key)
        with its_type:
            _picker(st.selectbox, f"Type of {row.name}", TYPES, str(bags.types[row.key]), retype)
        with values:
            _values(row.name, bags.types[row.key], bags.columns[row.key], retype)
    features = f"{counted(bags.n_features, 'feature')}: {listed(bags.feature_names, 8)}"
    st.caption(escape(f"Bags are compared by {features}."))
    return "print(dict(bags.types))"


def table_in_use() -> Opening | None:
    """The visitor's file, if the data is a table. That is read anew when a column is changed."""
    if address.recall(OnData).data != UPLOAD:
        return None
    opening = own_files.file_in_use()
    return opening if opening is not None and opening.schema is not None else None


def corrected(dataset: Dataset) -> Dataset:
    """Ready-made bags, with the types and the group that the address gives them."""
    settings = address.recall(OnData)
    made_for, made = st.session_state.pop("_corrected", (None, None))
    if not (settings.types or settings.group) or table_in_use():
        return dataset
    bags, code = dataset.bags, dataset.code
    for name, text in settings.types:
        key = name.removeprefix("type_")
        try:
            types = {key: json.loads(text) if text.startswith("[") else text}
            bags, code = bags.replace(types=types), f"{code}.replace({types=})"
        except ValueError as error:
            address.request_now(**{name: None})
            if key in bags.types:
                address.announce(str(error))
    if group := address.read("group", "", controls.finder(["", *_may_group(bags)])):
        bags = bags.replace(groups=bags.metadata[group])
        code = f"(read := {code}).replace(groups=read.metadata[{group!r}])"
    # The last run's bags have their fingerprint, which takes a pass over all instances.
    if made_for == (dataset.bags.fingerprint, code):
        bags = made
    st.session_state["_corrected"] = (dataset.bags.fingerprint, code), bags
    return replace(dataset, bags=bags, code=code)


def _may_group(bags: Bags) -> list[str]:
    return [name for name, values in bags.metadata.items() if known(values).all()]


def _rows_of_bags(bags: Bags) -> list[_Row]:
    rows, group = [], address.recall(OnData).group
    for key, (kind, name) in column_keys(vars(bags)).items():
        if kind == "labels":
            rows.append(_Row(bags.label_name or LABEL, "label", ["label"], key))
        elif kind == "metadata":
            roles = ["label", *(["group"] if name in _may_group(bags) else []), "metadata"]
            rows.append(_Row(key, "group" if name == group else "metadata", roles, key))
        else:
            rows.append(_Row(key, "metadata", ["metadata"], key))
    return rows


def _rows_of_table(bags: Bags) -> list[_Row]:
    schema = Schema.of(bags.schema or {})
    roles = dict.fromkeys(schema.bag, "bag")
    for role, name in schema.roles.items():
        roles.setdefault(name, role)
    for role, names in (
        ("metadata", schema.metadata),
        ("keep", schema.features),
        ("ignore", schema.dropped),
    ):
        roles |= {name: role for name in names if name not in roles}
    keys = {name: key for key, (kind, name) in column_keys(vars(bags)).items() if kind != "labels"}
    if bags.labels is not None:
        keys[schema.roles["label"]] = LABEL
    return [
        _Row(name, role, ["bag"] if role == "bag" else list(_ROLES), keys.get(name))
        for name, role in roles.items()
    ]


def _role_picker(row: _Row, label_column: str, is_table: bool) -> None:
    role, roles = row.role, row.roles
    # The sidebar's choice of a label stands above the data's own.
    if label_column and row.name == label_column:
        role = "label"
    elif label_column and role == "label":
        role, roles = "metadata", list(dict.fromkeys([*roles, "metadata"]))
    change = partial(_recast_file if is_table else _recast, row, role)
    _picker(st.selectbox, f"Role of {row.name}", roles, role, change, disabled=len(roles) == 1)


def _values(
    name: str, its_type: ColumnType, values: AnyArray, retype: Callable[[Any], None]
) -> None:
    if 0 < len(its_type.order) <= _MOST_ROWS:
        reorder = partial(_reorder, retype, its_type.order)
        _picker(st.multiselect, f"Order of {name}", its_type.order, list(its_type.order), reorder)
        st.caption("From lowest to highest. Take a level out to move it to the end.")
        return
    given = values[known(values)]
    if its_type == "number" and len(given):
        text = f"{short(float(given.min()), 4)} to {short(float(given.max()), 4)}"
    else:
        levels = np.unique(given[:_PROBE])[:_PROBE].tolist()
        more = " …" if len(given) > _PROBE or len(levels) > 4 else ""
        text = ", ".join(shortened(level_text(level)) for level in levels[:4]) + more
    gaps = len(values) - len(given)
    st.caption(escape(f"{text}; {gaps:,} missing" if gaps else text))


def _picker(
    widget: Callable[..., Any],
    label: str,
    options: Sequence[str],
    value: Any,
    change: Callable[[Any], None],
    **extra: Any,
) -> None:
    if widget == st.selectbox:
        extra["format_func"] = lambda each: str(_ROLES.get(each, each)).capitalize()
    hooks = controls.showing(label, value, change)
    widget(escape(label), options, label_visibility="collapsed", **hooks, **extra)


def _reorder(retype: Callable[[Any], None], before: Sequence[str], chosen: list[str]) -> None:
    retype([*chosen, *(level for level in before if level not in chosen)])


def _retype(key: str, chosen: str | list[str]) -> None:
    address.request(**{f"type_{key}": chosen if isinstance(chosen, str) else json.dumps(chosen)})


def _retype_file(key: str, chosen: str | list[str]) -> None:
    if opening := table_in_use():
        own_files.correct("types", {**opening.options.types, key: chosen}, pending=False)


def _recast(row: _Row, before: str, role: str) -> None:
    if before != "metadata":
        address.request(**{before: None})
    if role != "metadata":
        address.request(**{role: None if row.role == "label" else row.name})


def _recast_file(row: _Row, before: str, role: str) -> None:
    if "label" in (before, role):
        address.request(label=None)
    opening = table_in_use()
    if opening is None or role == row.role:
        return
    options, is_pending = opening.options, False
    changes: dict[str, Any] = {
        key: [n for n in getattr(options, key) if n != row.name]
        for key in _ROLES
        if key not in ROLES
    }
    changes |= {row.role: ""} if row.role in ROLES else {}
    changes[role] = row.name if role in ROLES else [*changes[role], row.name]
    for option, value in changes.items():
        own_files.correct(option, value, pending=is_pending)
        is_pending = True
