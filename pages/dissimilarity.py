"""Dissimilarity: the matrix of any measure, why each cell is what it is, and the space it makes."""

import streamlit as st

from milviz.ui import controls
from milviz.ui.dissimilarity.cells import heatmap_view, order_picker, pair_picker, side_by_side_view
from milviz.ui.dissimilarity.matrix import compute_matrix, take_away
from milviz.ui.dissimilarity.space import space_view
from milviz.ui.measure import distance_picker, measure_picker
from milviz.ui.state import current_data

bags = current_data()
view = controls.view_tabs(
    {"heatmap": "Heatmap", "compare": "Two measures", "space": "Map and geometry"}
)

with st.sidebar:
    measures = {"": measure_picker()}
    if view == "compare":
        measures["2"] = measure_picker("Second measure", "measure2", "hausdorff")
    distance = distance_picker()
    if view != "space":
        order, pair = order_picker(bags), pair_picker(bags)

matrices = [compute_matrix(bags, measure, distance, slot) for slot, measure in measures.items()]
if view == "heatmap":
    heatmap_view(matrices[0], order, pair)
elif view == "compare":
    side_by_side_view(matrices[0], matrices[1], order, pair)
else:
    space_view(matrices[0])
take_away(matrices)
