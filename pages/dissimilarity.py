"""Dissimilarity: the matrix of any measure, why each cell is what it is, and the space it makes."""

import numpy as np
import streamlit as st

from milviz.ui import controls
from milviz.ui.data.colouring import colour_picker
from milviz.ui.dissimilarity.cells import (
    arrangement_picker,
    heatmap_view,
    pair_picker,
    side_by_side_view,
)
from milviz.ui.dissimilarity.matrix import approximation_notice, compute_matrix, take_away
from milviz.ui.dissimilarity.space import space_view
from milviz.ui.measure import distance_picker, measure_picker
from milviz.ui.sites import within_picker
from milviz.ui.state import current_data

bags = current_data()
st.markdown("**How far apart are the bags?** A measure gives each pair of bags one number.")
view = controls.view_tabs(
    {"heatmap": "Heatmap", "compare": "Two measures", "space": "Map and geometry"}
)

top = st.sidebar.container()
within = within_picker(bags) if view == "space" else None
with st.sidebar:
    if view == "space":
        column = colour_picker(bags, default=within)
    else:
        arrangement, pair = arrangement_picker(bags), pair_picker(bags)
    with st.expander("Distance between instances"):
        metric, standardized = distance_picker()
with top:
    chosen = {"": measure_picker(metric=metric)}
    if view == "compare":
        chosen["2"] = measure_picker("Second measure", "measure2", metric=metric)

matrices = [compute_matrix(bags, each, standardized, slot) for slot, each in chosen.items()]
checks = [approximation_notice(matrix) for matrix in matrices]
if view == "heatmap":
    drawing = heatmap_view(matrices[0], arrangement, pair)
elif view == "compare":
    drawing = side_by_side_view(matrices[0], matrices[1], arrangement, pair)
else:
    drawing = space_view(matrices[0], column, within)
order = np.arange(len(bags)) if view == "space" else arrangement.order(matrices[0])
take_away(matrices, order, drawing)
for check in checks:
    check()
