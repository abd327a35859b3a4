"""The app's entry point: ``streamlit run app.py``."""

import streamlit as st
from starlette.middleware import Middleware

from milviz.ui.browser import with_page_additions
from milviz.ui.figures import plotly_route
from milviz.ui.server import lifespan
from milviz.ui.shell import main

# A plain script would be skipped on a cold deep link, because a pages/ folder stands beside it.
app = st.App(
    main, lifespan=lifespan, routes=[plotly_route()], middleware=[Middleware(with_page_additions)]
)
