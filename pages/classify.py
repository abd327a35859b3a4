"""Classify: cross-validate methods on the same folds, look into their mistakes, and predict."""

import streamlit as st

from milviz.ui import controls
from milviz.ui.classify.comparison import comparison_view
from milviz.ui.classify.grid import grid_view
from milviz.ui.classify.method_picker import choose_methods
from milviz.ui.classify.one_bag import bag_view
from milviz.ui.classify.predict import predict_view
from milviz.ui.classify.running import warn_of_shortcuts
from milviz.ui.classify.setup import choose_setup
from milviz.ui.classify.threshold import threshold_view
from milviz.ui.state import current_data

OTHER_VIEWS = {"bag": "Open a bag", "grid": "Measures × classifiers", "predict": "Predict new bags"}

setup = choose_setup(current_data())
view = controls.view_tabs(setup.views.tabs | OTHER_VIEWS)
warn_of_shortcuts(setup)

if view == "grid":
    grid_view(setup)
elif not (methods := choose_methods(setup)):
    st.info("Choose at least one method.")
elif view == "threshold":
    threshold_view(setup, methods)
elif view == "bag":
    bag_view(setup, methods)
elif view == "predict":
    predict_view(setup, methods)
else:
    comparison_view(setup, methods, view)
