"""The Data page's first view: Table 1's figures, the instances, and the bag sizes."""

from functools import partial

import numpy as np
import streamlit as st

from milviz.bags import Bags
from milviz.inspection.columns import bag_columns
from milviz.inspection.overview import instance_map, overview
from milviz.plots.data.bag_sizes import bag_sizes_figure
from milviz.plots.data.instances import MOST_POINTS, instances_figure
from milviz.plots.data.pictures import example_bags, gallery_figure
from milviz.plots.thumbnails import are_pictures
from milviz.ui import address, controls
from milviz.ui.cache import remember
from milviz.ui.data.colouring import colour_picker, colour_reading
from milviz.ui.export import as_python
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute
from milviz.ui.text import escape

_NO_BAG = -1
_HEIGHT, _PICTURES = 400, 4
_MOST_CLASSES_COUNTED = 5


def overview_panel(bags: Bags) -> str:
    column = colour_picker(bags, of_instances=True)
    with st.sidebar:
        titles = {_NO_BAG: "None", **controls.bag_titles(bags)}
        highlight = controls.choice("Highlight a bag", "highlight", titles)
        has_classes = len(bags.classes) > 1 and bags.label_type != "number"
        positive = controls.positive_picker(bags) if has_classes else None
    _table_one(bags, positive)

    plane = compute(partial(instance_map, bags), label="Mapping")
    name, chosen = column.name if column else None, None if highlight == _NO_BAG else highlight
    # A column of the instances cannot divide bags.
    of_bags = column if name in bag_columns(bags) else None
    call = partial(instances_figure, bags, highlight=chosen, colour_by=name)

    def choose(x: float, y: float) -> None:
        address.request(highlight=bags.bag_of_instance[plane.nearest(x, y)])

    left, right = st.columns([5, 3])
    with left:
        show_figure(call(plane, height=_HEIGHT), key="instances", on_click=choose)
    with right:
        if are_pictures(bags):
            # All pictures are cut into about as many patches, so their sizes would say nothing.
            shown = [chosen] if chosen is not None else example_bags(bags, _PICTURES)
            gallery = partial(gallery_figure, bags, shown, across=min(2, len(shown)))
            show_figure(gallery(height=_HEIGHT), key="pictures")
            beside = f"pictures = {as_python(gallery)}"
        else:
            sizes = partial(bag_sizes_figure, bags, by=name if of_bags else None)
            show_figure(remember(sizes, height=_HEIGHT), key="bag_sizes")
            beside = f"sizes = {as_python(sizes)}"
    reading = f"Each point is an instance{colour_reading(column)} Click one to see its whole bag."
    if bags.n_features > 2:
        reading += " The axes are principal components of the standardised features."
    if bags.n_instances > MOST_POINTS:
        reading += f" A sample of {MOST_POINTS:,} is drawn."
    st.caption(reading)
    return f"""
        from milviz.inspection.overview import overview

        print(overview(bags, positive={positive!r}))
        figure = {as_python(call)}
        {beside}
    """


def _table_one(bags: Bags, positive: object) -> None:
    facts = overview(bags, positive)
    if bags.labels is None:
        labels = {"Labels": "none"}
    elif bags.events is not None:
        labels = {"Events + censored": f"{bags.events.sum():,} + {(~bags.events).sum():,}"}
    elif bags.label_type == "number":
        labels = {"Label": f"{bags.labels.min():.4g} to {bags.labels.max():.4g}"}
    elif len(bags.classes) == 2:
        labels = {"Positive + negative": f"{facts.positive_bags:,} + {facts.negative_bags:,}"}
    elif len(bags.classes) <= _MOST_CLASSES_COUNTED:
        counts = np.unique(bags.labels, return_counts=True)[1]
        title = f"Bags in {len(counts)} classes" if len(counts) > 1 else "Bags in the one class"
        labels = {title: " + ".join(f"{count:,}" for count in counts)}
    else:
        labels = {"Classes": f"{len(bags.classes):,}"}
    hint = None
    if positive is not None:
        hint = (
            f"The positive class, {escape(positive)}, has {facts.positive_bags:,} bags, against "
            f"{facts.negative_bags:,} others."
        )
    figures = {
        "Bags": f"{facts.bags:,}",
        **labels,
        "Instances": f"{facts.instances:,}",
        "Features": f"{facts.features:,}",
        "Instances per bag: min, median, max": (
            f"{facts.smallest_bag}, {facts.median_bag:.10g}, {facts.largest_bag}"
        ),
    }
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for label, value in figures.items():
            st.metric(label, value, width="content", help=hint if label in labels else None)
