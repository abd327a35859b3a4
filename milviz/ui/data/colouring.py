"""The choice of the column that colours a figure. It follows the user from view to view."""

import streamlit as st

from milviz.bags import Bags
from milviz.bags.metadata import LABEL
from milviz.inspection.columns import Variable, bag_columns, instance_columns
from milviz.plots.data.points import has_too_many_levels
from milviz.ui import controls
from milviz.ui.text import escape

SETTING = "colour_by"


def colour_picker(
    bags: Bags, *, of_instances: bool = False, default: str | None = None
) -> Variable | None:
    """The label or a metadata column. With only the label, there is nothing to ask."""
    columns = colour_columns(bags, of_instances=of_instances)
    if not columns or (list(columns) == [LABEL] and bags.labels is not None):
        return columns.get(LABEL)
    default = default if default in columns else None
    with st.sidebar:
        return columns[controls.choice("Colour by", SETTING, column_titles(columns), default)]


def colour_columns(bags: Bags, *, of_instances: bool) -> dict[str, Variable]:
    """All but free text, in which every value would have a colour of its own."""
    columns = bag_columns(bags) | (instance_columns(bags) if of_instances else {})
    return {name: each for name, each in columns.items() if each.is_label or each.type != "text"}


def column_titles(columns: dict[str, Variable]) -> dict[str, str]:
    return {name: "The label" if column.is_label else name for name, column in columns.items()}


def spoken(column: Variable) -> str:
    """The column's name in a sentence of Markdown."""
    if column.survival is not None:
        return "observed risk, which is high for an early event and low for a long time without one"
    return "the label" if column.is_label else escape(column.name)


def colour_reading(column: Variable | None) -> str:
    """To end a sentence such as "Each point is a bag"."""
    if column is None:
        return "."
    if has_too_many_levels(column):
        return (
            f", coloured by {spoken(column)}. Its {len(column.levels):,} values share the colours, "
            "so hover to tell them apart."
        )
    return f", coloured by {spoken(column)}."
