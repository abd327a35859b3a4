"""The app's entry point: ``streamlit run app.py``."""

import streamlit as st
from starlette.middleware import Middleware

from milviz.ui.browser import with_page_additions
from milviz.ui.figures import plotly_route
from milviz.ui.server import lifespan
from milviz.ui.shell import main
from milviz.ui.warmup import with_early_imports

# A plain script would be skipped on a cold deep link, because a pages/ folder stands beside it.
app = st.App(
    main,
    lifespan=lifespan,
    routes=[plotly_route()],
    middleware=[Middleware(with_early_imports), Middleware(with_page_additions)],
)
