"""How chosen features are spread in each class."""

from functools import partial

import streamlit as st

from milviz.bags import Bags
from milviz.plots.data.features import features_figure, telling_features
from milviz.plots.theme import listed_styles
from milviz.ui import controls
from milviz.ui.cache import remember
from milviz.ui.data.colouring import colour_picker, spoken
from milviz.ui.export import as_python
from milviz.ui.figures import show_figure

_MOST_FEATURES_DRAWN = 12


def features_panel(bags: Bags) -> str:
    column = colour_picker(bags)
    by = column.name if column else None
    telling = remember(telling_features, bags, by=by)
    with st.sidebar:
        chosen = controls.choices(
            "Features",
            "features",
            dict(enumerate(bags.feature_names.tolist())),
            telling,
            max_selections=_MOST_FEATURES_DRAWN,
        )
    chosen = chosen or telling
    call = partial(features_figure, bags, chosen, by=by)
    show_figure(remember(call), key="feature_distributions")
    reading = "Each panel shows how the instances are spread over one feature."
    if column and len(listed_styles(bags, column)) > 1:
        part = "quarter of the bags, by" if column.numeric else "value of"
        reading += f" There is an outline for each {part} {spoken(column)}."
    if column and chosen == telling and bags.n_features > len(telling):
        reading += f" These are the features whose bag means go most with {spoken(column)}."
    st.caption(reading)
    return f"figure = {as_python(call)}"
