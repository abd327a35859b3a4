"""The least that a Streamlit page with a control and a Plotly chart can be."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

seed = st.selectbox("Seed", range(9), key="seed")
x, y = np.random.default_rng(seed).normal(size=(2, 100))
st.plotly_chart(go.Figure(go.Scatter(x=x, y=y, mode="markers")))
