"""Classify: cross-validate methods on the same folds, look into their mistakes, and predict."""

import streamlit as st

from milviz.ui import controls
from milviz.ui.classify.added import added_view
from milviz.ui.classify.comparison import comparison_view
from milviz.ui.classify.confounding import state_protocol
from milviz.ui.classify.grid import grid_view
from milviz.ui.classify.method_picker import choose_methods
from milviz.ui.classify.one_bag import bag_view
from milviz.ui.classify.predict import predict_view
from milviz.ui.classify.saving import save_view
from milviz.ui.classify.setup import choose_setup
from milviz.ui.classify.threshold import threshold_view
from milviz.ui.state import current_data

setup = choose_setup(current_data())
tabs = setup.views.tabs | {"bag": "Open a bag", "grid": "Measures × classifiers"}
if setup.known_columns:
    tabs["added"] = "Added value"
view = controls.view_tabs(tabs | {"predict": "Predict new bags", "save": "Save"})
state_protocol(setup)
to_train = view in ("added", "save", "predict")

if view == "grid":
    grid_view(setup)
elif not (methods := choose_methods(setup, to_train=to_train)):
    st.info(f"Choose at least one method{' that milviz can train' * to_train}.")
elif view == "threshold":
    threshold_view(setup, methods)
elif view == "bag":
    bag_view(setup, methods)
elif view == "added":
    added_view(setup, methods)
elif view == "save":
    save_view(setup, methods)
elif view == "predict":
    predict_view(setup, methods)
else:
    comparison_view(setup, methods, view)
