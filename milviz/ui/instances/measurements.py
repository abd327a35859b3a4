"""The features that differ between the classes, over all instances or among each type."""

from functools import partial

import streamlit as st

from milviz.inspection.differences import Differences
from milviz.inspection.measurements import feature_differences
from milviz.inspection.own_types import type_columns
from milviz.plots.all_instances.measurements import EFFECTS_READING, feature_differences_figure
from milviz.ui import controls
from milviz.ui.cache import remember
from milviz.ui.export import as_python, download_table
from milviz.ui.figures import show_figure
from milviz.ui.instances.sources import Sources, warn_of_columns
from milviz.ui.jobs import compute
from milviz.ui.text import escape


def measurements_view(sources: Sources) -> str:
    own = remember(type_columns, sources.bags)
    titles = {"": "All instances", **controls.name_titles(own)}
    with st.sidebar:
        hint = "With a column of types, each type is tested apart."
        among = controls.choice("Among", "among", titles, help=hint) if own else ""
    call = partial(feature_differences, sources.bags, among=among or None, within=sources.within)
    found = compute(call, label="Comparing the features")
    st.markdown(f"**{escape(found.sentence)}**")
    warn_of_columns(sources, "these differences")
    python = f"differences = {as_python(call)}\nprint(differences.to_frame())"
    if not found.untested:
        show_figure(feature_differences_figure(sources.bags, found), key="measurements")
        st.caption(EFFECTS_READING)
        python += "\nfigure = milviz.plots.feature_differences_figure(bags, differences)"
    show_table(found, "measurements")
    return python


def show_table(found: Differences, name: str) -> None:
    table = found.ranked_table()
    digits = st.column_config.NumberColumn(format="%.3g")
    formats = {title: digits for title, values in table.items() if values.dtype.kind == "f"}
    st.dataframe(table, hide_index=True, column_config=formats)
    download_table("This table (CSV)", name, found.ranked_table)
