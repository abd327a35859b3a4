"""The least that a Streamlit page with a control and a Plotly chart can be."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

on = st.toggle("Standardise features", True)
x, y = np.random.default_rng(int(on)).normal(size=(2, 100))
st.plotly_chart(go.Figure(go.Scatter(x=x, y=y, mode="markers")))
