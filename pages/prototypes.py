"""Prototypes: watch them move until similar bags have similar features."""

import streamlit as st

from milviz.ui import address, controls
from milviz.ui.retrieval import run
from milviz.ui.retrieval.setup import choose_setup
from milviz.ui.state import current_data

bags = current_data()
views = {
    "animation": ("Animation", run.animation_view),
    "before_after": ("Before and after", run.before_after_view),
    "starts": ("Choose the start", run.starts_view),
    "nearest": ("Nearest instances", run.nearest_view),
}
if bags.n_features != 2:
    del views["starts"]
view = controls.view_tabs({name: title for name, (title, _) in views.items()})

if bags.name != "three_class":
    st.sidebar.button(
        "Use the paper's three-class set",
        key="use_three_class",
        help="It has two features, so nothing is lost in the picture.",
        on_click=address.request,
        kwargs={"data": "three_class"},
        width="stretch",
    )
setup = choose_setup(bags)
study = setup.study()
if not study.supervised:
    st.markdown(
        "With no classes to learn from, the prototypes stay at their start. "
        "**Mark or upload pairs on the Retrieve page**, and they will move."
    )
views[view][1](setup, study)
