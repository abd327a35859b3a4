"""Keep only some bags, or some instances, by their metadata or their ids."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Bools
from milviz.bags import Bags
from milviz.bags.metadata import LABEL, column_keys
from milviz.bags.types import ColumnType, as_type, known, level_text
from milviz.errors import DataError
from milviz.runtime.wording import counted, listed, shortened

Condition = list[str] | dict[str, Any]
"""As plain data: the values to keep, or a range with the keys "from" and "to"."""
Columns = dict[str, tuple[AnyArray, ColumnType]]
AROUND = "neighbourhoods"
"""The key of a step of neighbourhoods. It is among ``Bags.selections``, as its place matters."""


def select(
    bags: Bags,
    where: Mapping[str, Any] | None = None,
    *,
    instances: Mapping[str, Any] | None = None,
    ids: Iterable[Any] | None = None,
    without: Iterable[Any] = (),
) -> Bags:
    """The bags, and their instances, that meet every condition.

    Parameters
    ----------
    bags : Bags
    where : mapping, optional
        For metadata columns, or "label": a value, a list of values, or a tuple ``(low, high)``.
        A range includes both ends, and ``None`` leaves one open. It suits numbers, dates and
        ordered columns. A missing value meets no condition, unless the list has ``None``.
    instances : mapping, optional
        The same, for the instances' metadata or features. A bag with no instance left is dropped.
    ids, without : iterable, optional
        The only bags to keep, and bags to leave out. A group's name stands for all its bags.

    Returns
    -------
    Bags
        Their last note says what is left, and their ``selections`` record the conditions.

    Examples
    --------
    >>> bags = Bags(np.zeros((3, 2, 1)), ids=["a", "b", "c"], metadata={"age": [45, 61, 70]})
    >>> chosen = select(bags, {"age": (50, None)}, without=["c"])
    >>> chosen.notes[-1]
    'Selected 1 of 3 bags, and 2 of 6 instances: age from 50; without c.'
    """
    selection: dict[str, Any] = {
        "where": {name: _plain(name, each) for name, each in (where or {}).items()},
        "instances": {name: _plain(name, each) for name, each in (instances or {}).items()},
        "ids": None if ids is None else _texts(ids),
        "without": _texts(without),
    }
    kept = meeting(bags, selection["where"]) & ~_named(bags, selection["without"])
    if ids is not None:
        kept &= _named(bags, selection["ids"])
    if not (words := described(selection)):
        return bags
    rows = kept[bags.bag_of_instance] & _meeting_instances(bags, selection["instances"])
    if not rows.any():
        raise DataError(f"Nothing is left by this selection: {words}.")
    left = np.bincount(bags.bag_of_instance[rows], minlength=len(bags)) > 0
    chosen = bags.view(left)
    if not (rows := rows[left[bags.bag_of_instance]]).all():
        chosen = chosen.keep_instances(rows)
    note = (
        f"Selected {len(chosen):,} of {counted(len(bags), 'bag')}, and {chosen.n_instances:,} of "
        f"{counted(bags.n_instances, 'instance')}: {words}."
    )
    if (emptied := kept & ~left).any():
        note += f" No instance was left in {listed(bags.ids[emptied])}."
    return chosen.replace(notes=(*bags.notes, note), selections=(*bags.selections, selection))


def described(selection: Mapping[str, Any]) -> str:
    """One of ``Bags.selections`` in words."""
    if (step := selection.get(AROUND)) is not None:
        what = f"the {'mix of' if step['levels'] else 'mean'} {listed(step['of']) or 'features'}"
        words = f"{what} among each instance's {step['k']} nearest"
        words += f" others with the same {listed(step['images'])}" if step["images"] else " others"
        return words + (f", with {step['z']} as a third coordinate" if step["z"] else "")
    parts = [_words(*each) for each in selection.get("where", {}).items()]
    parts += [f"instances with {_words(*each)}" for each in selection.get("instances", {}).items()]
    if selection.get("ids") is not None:
        parts.append(f"only {listed(selection['ids']) or 'no bag'}")
    if selection.get("without"):
        parts.append(f"without {listed(selection['without'])}")
    return "; ".join(parts)


def bag_columns(bags: Bags) -> Columns:
    """What ``where`` can name, with each column's type."""
    found = typed_columns(bags, ("labels", "metadata"))
    if bags.labels is not None and bags.label_name:
        found.setdefault(bags.label_name, found[LABEL])
    return found


def meeting(bags: Bags, where: Mapping[str, Condition], *, strict: bool = True) -> Bools:
    """Which bags meet all the conditions. If ``strict``, a value that none has is refused."""
    return _all_met(bag_columns(bags), where, len(bags), "bags", strict)


def _meeting_instances(bags: Bags, conditions: Mapping[str, Condition]) -> Bools:
    columns = typed_columns(bags, ("instance_metadata",))
    for at, name in enumerate(bags.feature_names.tolist()):
        if name in conditions and name not in columns:
            values = bags.instances[:, at]
            values = (
                values if bags.imputed is None else np.where(bags.imputed[:, at], np.nan, values)
            )
            columns[name] = values, ColumnType("number")
    return _all_met(columns, conditions, bags.n_instances, "instances", strict=True)


def typed_columns(bags: Bags, kinds: tuple[str, ...]) -> Columns:
    keys, columns = column_keys(vars(bags)), bags.columns
    return {
        key if kind != "instance_metadata" else name: (columns[key], bags.types[key])
        for key, (kind, name) in keys.items()
        if kind in kinds
    }


def _all_met(
    columns: Columns, conditions: Mapping[str, Condition], count: int, unit: str, strict: bool
) -> Bools:
    met = np.ones(count, dtype=bool)
    for name, condition in conditions.items():
        if name not in columns:
            raise DataError(
                f"The {unit} have no column {shortened(name)} to select by. "
                f"They have {listed(columns, 20) or 'none'}."
            )
        if isinstance(condition, dict):
            met &= _in_range(name, *columns[name], condition)
        else:
            met &= _among(name, columns[name][0], condition, strict)
    return met


def _among(name: str, values: AnyArray, wanted: list[str], strict: bool) -> Bools:
    levels, codes = np.unique(values, return_inverse=True)
    texts = np.where(known(levels), [level_text(each) for each in levels.tolist()], "")
    if strict and (absent := [each for each in wanted if each and each not in texts]):
        raise DataError(f"{shortened(name)} is never {listed(absent)}. It is {listed(texts, 12)}.")
    return np.asarray(np.isin(texts, wanted)[codes])


def _in_range(name: str, values: AnyArray, kind: ColumnType, ends: Mapping[str, Any]) -> Bools:
    if not (kind.is_quantity or kind.order):
        if values.dtype.kind not in "biuf":
            raise DataError(f"{shortened(name)} has no order, so list the values to keep.")
        kind = ColumnType("number")
    numbers, met = kind.numbers(values), known(values)
    if kind == "date" and len(str(ends["to"])) <= len("2000-01-01"):
        # A day without a time includes all its hours.
        numbers = np.floor(numbers)
    for key, sign in (("from", 1), ("to", -1)):
        if ends[key] is not None:
            [end] = kind.numbers(as_type(name, np.array([level_text(ends[key])]), kind)[0])
            met = met & (sign * numbers >= sign * end)
    return met


def _named(bags: Bags, names: list[str]) -> Bools:
    groups = bags.ids if bags.groups is None else np.array(_texts(bags.groups))
    if absent := sorted(set(names) - {*bags.ids, *groups}):
        raise DataError(f"There is no bag or group called {listed(absent)}.")
    return np.isin(bags.ids, names) | np.isin(groups, list(set(names) - set(bags.ids)))


def _plain(name: str, condition: Any) -> Condition:
    if isinstance(condition, dict) and condition.keys() == {"from", "to"}:
        condition = condition["from"], condition["to"]
    if not isinstance(condition, tuple):
        return _texts(condition)
    if len(condition) != 2:
        raise DataError(f"A range of {name} is (low, high). To keep some values, give a list.")
    low, high = (None if end is None else level_text(end) for end in condition)
    return {"from": low, "to": high}


def _texts(values: Any) -> list[str]:
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return ["" if each is None else level_text(each) for each in ([values] if is_one else values)]


def _words(name: str, condition: Condition) -> str:
    if isinstance(condition, list):
        return f"{shortened(name)} {listed(each or 'missing' for each in condition)}"
    ends = {"from": condition["from"], "up to": condition["to"]}
    return " ".join(
        [shortened(name), *(f"{w} {end}" for w, end in ends.items() if end is not None)]
    )
