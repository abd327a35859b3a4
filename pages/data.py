"""Data: what the set looks like, whether it is healthy, and a door for the user's own."""

import streamlit as st

from milviz.ui import controls
from milviz.ui.data import upload
from milviz.ui.data.columns import columns_panel, has_problem
from milviz.ui.data.features import features_panel
from milviz.ui.data.health import health_panel, notes_panel
from milviz.ui.data.instances import instances_panel
from milviz.ui.data.overview import overview_panel
from milviz.ui.export import show_python
from milviz.ui.state import current_dataset
from milviz.ui.text import escape

dataset = current_dataset()
bags = dataset.bags

credit = f" :gray[Source: {escape(dataset.credit)}.]" if dataset.credit else ""
st.markdown(f"**{escape(dataset.title)}.** {escape(dataset.description)}{credit}")
view = controls.view_tabs(
    {
        "overview": "Overview",
        "columns": "Columns",
        "health": "Health",
        "features": "Features",
        "instances": "Instances",
        upload.VIEW: "Your file",
        "report": "Report",
    }
)

# The Python for what the view shows.
python = "print(bags)"
if view == "overview":
    python = overview_panel(bags)
elif view == "columns" and has_problem():
    view = upload.VIEW
elif view == "columns":
    python = columns_panel(dataset)
elif view == "health":
    python = health_panel(bags)
elif view == "features":
    python = features_panel(bags)
elif view == "instances":
    with st.sidebar:
        position = controls.bag_picker("Bag", "bag", bags)
    python = instances_panel(bags, position)
elif view == "report":
    # Imported here, because the report needs the libraries that this page opens without.
    from milviz.ui.data.report import report_panel

    python = report_panel(bags)

if view == upload.VIEW:
    upload.upload_panel()
else:
    notes_panel(bags)
    with st.sidebar:
        upload.drop_zone()

show_python(python)
