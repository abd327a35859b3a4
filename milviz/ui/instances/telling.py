"""The instances with the highest scores in the whole data set, and one bag with its scores."""

from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from milviz import plots
from milviz.arrays import Ints
from milviz.bags import Bags
from milviz.inspection.instances import instance_titles, most_telling
from milviz.plots.theme import ACCENT, CURSOR
from milviz.runtime.wording import counted, shortened
from milviz.ui import address, controls
from milviz.ui.export import as_python
from milviz.ui.figures import show_figure
from milviz.ui.instances.atlas import SCORE, colour_picker, show_map
from milviz.ui.instances.sources import Scores, Sources, warn_of_columns
from milviz.ui.text import escape
from milviz.ui.things import can_be_painted, show_painted

_HEIGHT = 420
_ACROSS, _THUMBNAILS, _BARS = 6, 24, 15


def open_instance(bags: Bags, row: int | np.integer) -> None:
    position = int(bags.bag_of_instance[row])
    address.request(view="bag", bag=position, marked=int(row - bags.offsets[position]))


def telling_view(sources: Sources) -> str:
    bags, by = sources.bags, colour_picker(sources, SCORE)
    if (scores := sources.scores) is None:
        return "print(bags)"
    with st.sidebar:
        lowest = controls.switch("Show the lowest instead", "lowest")
    st.markdown(scores.reading)
    warn_of_columns(sources, "these scores")
    left, right = st.columns([11, 10], gap="medium")
    with left:
        python = show_map(sources, by, None, lambda row: open_instance(bags, row), "open its bag")
    with right:
        top = most_telling(-scores.values if lowest else scores.values, _count(bags))
        st.caption(f"{top.reading('lowest' if lowest else 'highest')} Click one to open its bag.")
        python += f"\n{_show_clickable(bags, top.rows, scores)}"
    return python


def bag_view(sources: Sources) -> str:
    bags, picker = sources.bags, st.sidebar.container()
    if (scores := sources.scores) is None:
        return "print(bags)"
    with picker:
        first = int(bags.bag_of_instance[most_telling(scores.values, 1).rows[0]])
        position = controls.bag_picker("Bag", "bag", bags, first)
    label = "" if bags.labels is None else f", with the label {escape(bags.labels[position])}"
    label += " (censored)" * (bags.events is not None and not bags.events[position])
    both = {"scores": scores} | ({"beside": other} if (other := sources.beside()) else {})
    st.markdown(f"**Bag {escape(bags.ids[position])}**{label}. {'' if other else scores.reading}")
    warn_of_columns(sources, "these scores")
    marked = address.read("marked", None, controls.finder(range(bags.sizes[position])))
    if marked is not None:
        [title] = instance_titles(bags, bags.offsets[[position]] + marked)
        st.caption(f"The instance that you clicked, {escape(shortened(title))}, is marked.")
    # One model has its map and its list side by side. Two have a column each.
    columns = st.columns(2, gap="medium") if other or can_be_painted(bags) else [st.container()]
    python = []
    for (variable, each), column in zip(both.items(), columns, strict=False):
        if other:
            column.markdown(each.reading)
        if can_be_painted(bags) and not np.isnan(each.values[bags.rows(position)]).all():
            look = {"score_name": each.name, "marked": marked, "height": _HEIGHT}
            with column:
                key = variable.removeprefix("scores")
                python.append(show_painted(bags, position, each.values, variable, key=key, **look))
        with column if other else columns[-1]:
            python.append(_top_of_bag(bags, position, each, variable, marked))
    return "\n".join(python)


def _top_of_bag(
    bags: Bags, position: int, scores: Scores, variable: str, marked: int | None
) -> str:
    own = bags.rows(position)
    top = most_telling(scores.values[own], _count(bags))
    if not len(rows := top.rows):
        st.info("No instance of this bag has a score.")
        return "print(bags)"
    reading = f"The bag has {counted(int(bags.sizes[position]), 'instance')}. {top.reading()}"
    if marked is not None and marked not in rows:
        rows, reading = np.r_[rows, marked], f"{reading} The marked one follows them."
    st.caption(reading)
    call = _listing(bags, own.start + rows, scores)
    figure = call(height=_HEIGHT)
    for place in np.flatnonzero(rows == marked).tolist():
        _frame(figure, place, is_bar=bags.thumbnails is None)
    show_figure(figure, key="in_bag" if variable == "scores" else f"in_bag_{variable}")
    return f"top = {as_python(call, **{variable: scores.values})}"


def _frame(figure: go.Figure, place: int, *, is_bar: bool) -> None:
    y, x = divmod(place, _ACROSS)
    edges: dict[str, Any] = {"x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.39, "y1": y + 0.58}
    if is_bar:
        edges = {"xref": "paper", "x0": 0, "x1": 1, "y0": place - 0.5, "y1": place + 0.5}
    figure.add_shape(type="rect", name=CURSOR, line={"color": ACCENT, "width": 2}, **edges)


def _count(bags: Bags) -> int:
    return _BARS if bags.thumbnails is None else _THUMBNAILS


def _listing(bags: Bags, rows: Ints, scores: Scores) -> partial[go.Figure]:
    shown = bags, rows.tolist(), scores.values
    if bags.thumbnails is None:
        return partial(plots.instance_bars_figure, *shown, score_name=scores.name)
    return partial(plots.thumbnails_figure, *shown, across=_ACROSS)


def _show_clickable(bags: Bags, rows: Ints, scores: Scores) -> str:
    def clicked(x: float, y: float) -> None:
        open_instance(bags, rows[round(y) if bags.thumbnails is None else round(x + _ACROSS * y)])

    call = _listing(bags, rows, scores)
    show_figure(call(height=_HEIGHT), key="telling", on_click=clicked)
    return f"top = {as_python(call, scores=scores.values)}"
