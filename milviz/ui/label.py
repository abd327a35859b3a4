"""The sidebar's choice of a metadata column as the label, and for a time, of its events."""

from dataclasses import replace
from functools import partial

import streamlit as st

from milviz.bags import Bags
from milviz.bags.events import EventDoubt
from milviz.bags.relabelling import relabel
from milviz.bags.types import level_text
from milviz.errors import DataError
from milviz.inspection.columns import metadata_columns
from milviz.runtime.wording import counted
from milviz.ui import address, controls
from milviz.ui.export import as_python
from milviz.ui.jobs import Halt
from milviz.ui.state import Dataset, derived
from milviz.ui.text import escape

_MOST_OUTCOMES = 4


def relabelled(dataset: Dataset) -> Dataset:
    """Halts on a question, where the column is a time whose events could be read in two ways."""
    if not (bags := dataset.bags).metadata:
        return dataset
    own = "None" if bags.labels is None else "The data's own"
    titles = {"": own, **controls.name_titles(list(bags.metadata))}
    with st.sidebar:
        column = controls.choice("Label", "label", titles)
    if not column:
        return dataset
    outcomes = _outcomes(bags, column)
    event = address.read("event", None, controls.finder(["", *outcomes]))
    levels = [level for name, each in outcomes.items() if event in (None, name) for level in each]
    value = address.read("event_value", None, controls.finder(["", *levels])) or None
    call = partial(relabel, bags, column, event=event, event_value=value)
    try:
        made = derived(call)
    except EventDoubt as doubt:
        st.warning(escape(doubt.question))
        row = st.container(horizontal=True)
        for title, answer in doubt.answers.items():
            row.button(escape(title), on_click=address.request, kwargs=answer)
        raise Halt from None
    except DataError as error:
        if not (event or value):
            raise
        address.announce(str(error))
        address.request_now(event_value=None)
        address.request_now(event=None)
        st.rerun()
    found = next((name for name in outcomes if name not in made.metadata), "")
    with st.sidebar:
        if outcomes:
            _event_pickers(made, outcomes, found)
        if lacking := len(bags) - len(made):
            st.caption(f"{counted(lacking, 'bag')} with no value, left for Classify to predict.")
    code = as_python(call, **{dataset.code: bags})
    chosen = replace(dataset, label_column=column, label_events=(found, value), as_read=dataset)
    return replace(chosen, bags=made, code=code)


def _outcomes(bags: Bags, label: str) -> dict[str, list[str]]:
    """The columns that could say whether the label's time ended in an event, with their values."""
    columns = metadata_columns(bags)
    if columns.pop(label).type != "number":
        return {}
    few = {n: each.levels for n, each in columns.items() if len(each.levels) <= _MOST_OUTCOMES}
    return {name: list(map(level_text, levels.tolist())) for name, levels in few.items()}


def _event_pickers(made: Bags, outcomes: dict[str, list[str]], found: str) -> None:
    titles = {"": "None: not censored", **controls.name_titles(list(outcomes))}
    if controls.choice("Event column", "event", titles, found) and made.events is not None:
        values = {"": "As it says", **{each: each for each in outcomes[found]}}
        controls.choice("An event is", "event_value", values)
        st.caption(escape(made.notes[-1]))
