"""The column to work within, such as the site. The choice follows the user from page to page."""

from functools import partial

import streamlit as st

from milviz.bags import Bags
from milviz.inspection.columns import metadata_columns
from milviz.inspection.confounding import Influence, influences, possible_sites, usual_within
from milviz.inspection.survey import Survey
from milviz.runtime.wording import shortened
from milviz.ui import address, controls, warmup
from milviz.ui.jobs import compute
from milviz.ui.text import escape


def influential(bags: Bags) -> list[Influence]:
    """The columns that Health warns of, the most harmful first."""
    if not bags.metadata:
        return []
    warmup.wait()
    return compute(partial(_influences, bags), label="Checking the other columns")


def _influences(bags: Bags) -> list[Influence]:
    return influences(Survey(bags))


def categories(bags: Bags) -> list[str]:
    """The metadata columns that divide the bags."""
    columns = metadata_columns(bags).items()
    return [n for n, c in columns if c.type in ("category", "ordered") and len(c.levels) > 1]


def within_picker(bags: Bags, *, suggest: bool = True) -> str | None:
    if not (names := possible_sites(bags)):
        return None
    default = usual_within(bags, influential(bags)) if suggest else ""
    hint = (
        "Takes the column out. The bags of each value, such as each site, get the same mean and "
        "spread, without their labels, and are only compared with each other."
    )
    titles = {"": "Nothing: all bags together", **controls.name_titles(names)}
    with st.sidebar:
        return controls.choice("Work within", "within", titles, default, help=hint) or None


def within_notice(bags: Bags, column: str) -> st.delta_generator.DeltaGenerator:
    """Say that the column is taken out. Returns the row, which has room for another button."""
    name = escape(shortened(column))
    row = st.container(horizontal=True, vertical_alignment="center")
    is_found = any(each.name == column and each.is_confounder for each in influential(bags))
    why = "goes with both the label and the features, so it " * is_found
    row.markdown(f":blue-badge[Within {name}] The column {why}is taken out.", width="content")
    turn_off = partial(address.request, within="")
    row.button("Turn that off", type="tertiary", icon=":material/close:", on_click=turn_off)
    return row
