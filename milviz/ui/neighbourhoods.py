"""The sidebar's choice to give each instance what lies around it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from milviz.bags.neighbourhoods import (
    MOST_LEVELS,
    MOST_NEAREST,
    NEAREST,
    has_neighbourhoods,
    neighbourhoods,
)
from milviz.inspection.columns import instance_columns
from milviz.ui import controls
from milviz.ui.export import as_python
from milviz.ui.state import Dataset, derived


def with_neighbourhoods(dataset: Dataset) -> Dataset:
    """It comes before the filter, so that the instances that are left out are still neighbours."""
    if (bags := dataset.bags).coordinates is None or has_neighbourhoods(bags):
        return dataset
    columns = dict(zip(bags.instance_metadata, instance_columns(bags).values(), strict=True))
    few = [n for n, each in columns.items() if not each.numeric and len(each.levels) <= MOST_LEVELS]
    titles = {"": "Nothing", "features": "Its neighbours' features"}
    titles |= {f"of_{n}": f"Its neighbours' {t}" for n, t in controls.name_titles(few).items()}
    with st.sidebar.expander("Neighbourhoods", icon=":material/hub:"):
        hint = "The mean of what lies around it. Kinds of instances then become niches."
        if not (around := controls.choice("Add to each instance", "around", titles, help=hint)):
            return dataset
        k = controls.number(
            "Neighbours", "nearest", 1, MOST_NEAREST, NEAREST, widget=st.number_input
        )
        images = {"*": "Guess", "": "Each bag is one image", **controls.name_titles(list(columns))}
        image = controls.choice("Images are told apart by", "image", images)
    of = None if around == "features" else around.removeprefix("of_")
    call = partial(neighbourhoods, bags, k=k, of=of, image=None if image == "*" else image)
    return replace(dataset, bags=derived(call), code=as_python(call, **{dataset.code: bags}))
