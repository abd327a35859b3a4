"""Columns that go with both the label and the features: each as a baseline, and held out."""

from functools import partial

import streamlit as st

from milviz.bags.hold_out import folds_from_column
from milviz.classifiers.methods import COLUMN
from milviz.errors import DataError
from milviz.inspection.columns import metadata_columns
from milviz.inspection.confounding import confounders
from milviz.runtime.wording import shortened
from milviz.ui import address
from milviz.ui.classify.running import Results
from milviz.ui.classify.setup import Setup
from milviz.ui.jobs import compute
from milviz.ui.text import escape

_MOST_SHOWN = 2


def suspects(setup: Setup) -> list[str]:
    """The strongest such columns. One that is held out can no longer help a method."""
    bags = setup.bags
    if not bags.metadata:
        return []
    found = compute(partial(confounders, bags), label="Checking the other columns")
    return [name for name in found if name != setup.options.get("hold_out")][:_MOST_SHOWN]


def offer_to_hold_out(setup: Setup, results: Results, columns: list[str]) -> None:
    for place, column in enumerate(columns):
        alone, name = results[f"{COLUMN}{column}"], escape(shortened(column))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"**{name}** goes with both the label and the features, so a method may only be "
                f"recognising it. Alone, it has {alone.target.score_name} "
                f"{alone.target.text(alone.score)}.",
                icon=":material/warning:",
            )
            if _can_hold_out(setup, column):
                st.button(
                    f"Hold out {escape(shortened(column)[:24])}",
                    key=f"hold_out_{place}",
                    type="primary",
                    on_click=address.request,
                    kwargs={"hold_out": column},
                )


def _can_hold_out(setup: Setup, column: str) -> bool:
    try:
        folds_from_column(setup.bags, column, setup.target)
    except DataError:
        return False
    return not metadata_columns(setup.bags)[column].numeric
