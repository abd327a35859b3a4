"""Data: what the set looks like, whether it is healthy, and a door for the user's own."""

import streamlit as st

from milviz.ui import controls
from milviz.ui.export import show_python
from milviz.ui.overview import overview_panel
from milviz.ui.state import current_dataset
from milviz.ui.text import escape

dataset = current_dataset()
bags = dataset.bags

credit = f" :gray[Source: {escape(dataset.credit)}.]" if dataset.credit else ""
st.markdown(f"**{escape(dataset.title)}.** {escape(dataset.description)}{credit}")
view = controls.view_tabs({"overview": "Overview"})

if view == "overview":
    overview_panel(bags)

show_python("""
    from milviz.datasets.overview import overview

    print(overview(bags))
    figure = milviz.plots.instances_figure(bags)
""")
