"""One bag's instances, as a table, and as a picture, a text or a map."""

from typing import Any

import numpy as np
import streamlit as st

from milviz.arrays import AnyArray
from milviz.bags import Bags
from milviz.inspection.columns import bag_columns, instance_columns
from milviz.plots.data.coordinates import coordinates_figure
from milviz.plots.thumbnails import thumbnail_strip
from milviz.runtime.wording import counted
from milviz.ui import controls
from milviz.ui.export import download_table
from milviz.ui.figures import show_figure
from milviz.ui.text import escape
from milviz.ui.things import are_things, show_thing

_MOST_ROWS, _MOST_COLUMNS = 2000, 300
_HEIGHT = 400
_MOST_DETAILS = 12
_PLAIN, _BY_LABEL = -1, -2


def instances_panel(bags: Bags, position: int) -> str:
    """A table of one bag's instances, beside their picture, their text or a map of them."""
    rows, python = bags.rows(position), f"print(bags[{position}])"
    details = [
        f"{escape(name)}: {escape(column.text(position))}"
        for name, column in bag_columns(bags).items()
    ]
    st.markdown(" · ".join([f"**Bag {escape(bags.ids[position])}**", *details[:_MOST_DETAILS]]))
    if bags.coordinates is None and not are_things(bags):
        _instance_table(bags, rows)
        return python
    left, right = st.columns(2)
    with left:
        show = _thing if are_things(bags) else _instance_map
        python += f"\n{show(bags, position)}"
    with right:
        _instance_table(bags, rows)
    return python


def _thing(bags: Bags, position: int) -> str:
    """Any number that the instances have can be laid over them."""
    titles: dict[int | str, str] = {_PLAIN: "Nothing"}
    if _has_numbered_labels(bags):
        titles[_BY_LABEL] = "Instance label"
    columns = bags.instance_metadata.items()
    titles |= {f"column:{name}": name for name, each in columns if each.dtype.kind in "biuf"}
    titles |= dict(enumerate(bags.feature_names.tolist()))
    with st.sidebar:
        by = controls.choice("Shade by", "shade", titles)
    if by == _PLAIN:
        return show_thing(bags, position, height=_HEIGHT)
    if isinstance(by, str):
        scores, code = bags.instance_metadata[titles[by]], f"bags.instance_metadata[{titles[by]!r}]"
    elif by == _BY_LABEL:
        scores, code = np.asarray(bags.instance_labels), "bags.instance_labels"
    else:
        scores, code = bags.instances[:, by], f"bags.instances[:, {by}]"
    return show_thing(bags, position, scores, code, score_name=titles[by], height=_HEIGHT)


def _has_numbered_labels(bags: Bags) -> bool:
    return bags.instance_labels is not None and bags.instance_labels.dtype.kind in "biuf"


def _instance_map(bags: Bags, position: int) -> str:
    titles: dict[int | str, str] = {_PLAIN: "The bag's label"}
    titles |= {f"column:{name}": name for name in instance_columns(bags)}
    titles |= dict(enumerate(bags.feature_names.tolist()))
    if _has_numbered_labels(bags):
        titles = {_BY_LABEL: "Instance label", **titles}
    with st.sidebar:
        default = _BY_LABEL if _BY_LABEL in titles else 0
        by = controls.choice("Colour by", "colour", titles, default)
    look: dict[str, Any] = {}
    python, reading = "", "Each square is an instance, at its coordinates."
    if isinstance(by, str):
        look, python = {"colour_by": titles[by]}, f", colour_by={titles[by]!r}"
    elif by == _BY_LABEL:
        look, python = {"scores": bags.instance_labels}, ", scores=bags.instance_labels"
    elif by != _PLAIN:
        look, python = {"scores": bags.instances[:, by]}, f", scores=bags.instances[:, {by}]"
        reading += " All bags have the same colour scale."
    figure = coordinates_figure(bags, position, score_name=titles[by], height=_HEIGHT, **look)
    show_figure(figure, key="coordinates")
    st.caption(reading)
    return f"figure = milviz.plots.coordinates_figure(bags, {position}{python})"


def _instance_table(bags: Bags, rows: slice) -> None:
    columns = _columns(bags, rows)
    size = rows.stop - rows.start
    shown: dict[str, Any] = {
        title: values[:_MOST_ROWS] for title, values in list(columns.items())[:_MOST_COLUMNS]
    }
    settings = {}
    if bags.thumbnails is not None:
        shown = {
            " ": [thumbnail_strip(image[None]) for image in bags.thumbnails[rows][:_MOST_ROWS]],
            **shown,
        }
        settings[" "] = st.column_config.ImageColumn(width=50)
    height = min(_HEIGHT, 35 * (size + 1) + 3)
    st.dataframe(shown, column_config=settings, height=height, hide_index=False)
    if size > _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        st.caption(
            f"At most {_MOST_ROWS:,} rows and {_MOST_COLUMNS} columns are shown. "
            "The download has them all."
        )
    download_table(f"Download {counted(size, 'instance')}", "instances", lambda: columns)


def _columns(bags: Bags, rows: slice) -> dict[str, AnyArray]:
    places = (None, None) if bags.coordinates is None else bags.coordinates.T
    details = {
        "instance": bags.instance_names,
        "source row": bags.source_rows,
        "instance label": bags.instance_labels,
        "coord x": places[0],
        "coord y": places[1],
    }
    for name, values in bags.instance_metadata.items():
        details[name if name not in details else f"{name} (metadata)"] = values
    columns = {title: values[rows] for title, values in details.items() if values is not None}
    for number, title in enumerate(bags.feature_names.tolist()):
        unique = title if title not in columns else f"{title} (feature {number + 1})"
        columns[unique] = bags.instances[rows, number]
    return columns
