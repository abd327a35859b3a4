"""Columns that go with both the label and the features: each as a baseline, and held out."""

from functools import partial
from typing import Literal

import streamlit as st

from milviz.bags.hold_out import folds_from_column
from milviz.classifiers.methods import COLUMN
from milviz.errors import DataError
from milviz.runtime.wording import shortened
from milviz.ui import address
from milviz.ui.classify.running import Results
from milviz.ui.classify.setup import Setup
from milviz.ui.sites import categories, influential, within_notice
from milviz.ui.text import escape

_MOST_SHOWN = 2


def suspects(setup: Setup) -> list[str]:
    """The strongest such columns. One that is held or taken out can no longer help a method."""
    handled = setup.options.get("hold_out"), setup.options["within"]
    found = (each.name for each in influential(setup.bags) if each.is_confounder)
    return [name for name in found if name not in handled][:_MOST_SHOWN]


def state_protocol(setup: Setup) -> None:
    """What every view's result must be read with."""
    if setup.ignores_groups:
        st.caption(":orange[Groups are ignored, so a group's bags can vouch for each other.]")
    if column := setup.options["within"]:
        with within_notice(setup.bags, column):
            if "hold_out" not in setup.options:
                _hold_out_button(setup, column, "hold_out_within", "tertiary")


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
            _hold_out_button(setup, column, f"hold_out_{place}", "primary")


def _hold_out_button(
    setup: Setup, column: str, key: str, look: Literal["primary", "tertiary"]
) -> None:
    try:
        folds_from_column(setup.bags, column, setup.target)
    except DataError:
        return
    if column in categories(setup.bags):
        label, icon = f"Hold out {escape(shortened(column)[:24])}", ":material/logout:"
        request = partial(address.request, hold_out=column)
        st.button(label, key, type=look, icon=icon, on_click=request)
