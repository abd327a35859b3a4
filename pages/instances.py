"""Instances: which kinds of instance set the classes apart, and which single ones tell most."""

import streamlit as st

from milviz.ui import controls
from milviz.ui.instances.kinds import kinds_view
from milviz.ui.instances.measurements import measurements_view
from milviz.ui.instances.sources import Sources, take_away
from milviz.ui.instances.telling import bag_view, telling_view
from milviz.ui.sites import within_picker
from milviz.ui.state import current_data

VIEWS = {
    "kinds": ("Kinds", kinds_view),
    "measurements": ("Measurements", measurements_view),
    "telling": ("Most telling", telling_view),
    "bag": ("One bag", bag_view),
}

st.markdown("**What is different about these bags?** Look for the instances that carry the label.")
view = controls.view_tabs({name: title for name, (title, _) in VIEWS.items()})
sources = Sources(current_data(), within_picker(current_data()))
take_away(sources, VIEWS[view][1](sources))
