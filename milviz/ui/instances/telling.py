"""The instances with the highest scores in the whole data set, and one bag with its scores."""

from functools import partial

import numpy as np
import streamlit as st

from milviz import plots
from milviz.arrays import Ints
from milviz.bags import Bags
from milviz.inspection.instances import most_telling
from milviz.runtime.wording import counted
from milviz.ui import address, controls
from milviz.ui.export import as_python
from milviz.ui.figures import show_call, show_figure
from milviz.ui.instances.atlas import SCORE, colour_picker, show_map
from milviz.ui.instances.sources import Scores, Sources, warn_of_columns
from milviz.ui.text import escape
from milviz.ui.things import are_things, show_thing

_HEIGHT = 420
_ACROSS, _THUMBNAILS, _BARS = 6, 24, 15


def open_instance(bags: Bags, row: int | np.integer) -> None:
    address.request(view="bag", bag=int(bags.bag_of_instance[row]))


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
        python += f"\n{_show_instances(bags, top.rows, scores, 'telling')}"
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
    st.markdown(f"**Bag {escape(bags.ids[position])}**{label}. {scores.reading}")
    warn_of_columns(sources, "these scores")
    own = bags.rows(position)
    top = most_telling(scores.values[own], _count(bags))
    if not len(top.rows):
        st.info("No instance of this bag has a score.")
        return "print(bags)"
    python, listing = "", st.container()
    if are_things(bags) or bags.coordinates is not None:
        left, listing = st.columns([11, 10], gap="medium")
        with left:
            python = _where_they_lie(bags, position, scores)
    with listing:
        st.caption(f"The bag has {counted(int(bags.sizes[position]), 'instance')}. {top.reading()}")
        python += f"\n{_show_instances(bags, own.start + top.rows, scores, None)}"
    return python


def _count(bags: Bags) -> int:
    return _BARS if bags.thumbnails is None else _THUMBNAILS


def _where_they_lie(bags: Bags, position: int, scores: Scores) -> str:
    if are_things(bags):
        return show_thing(bags, position, scores.values, "scores", score_name=scores.name)
    call = partial(
        plots.coordinates_figure, bags, position, scores=scores.values, score_name=scores.name
    )
    python = show_call(call, "coordinates", _HEIGHT, scores=scores.values)
    st.caption("Each square is an instance, at its coordinates. All bags have one colour scale.")
    return python


def _show_instances(bags: Bags, rows: Ints, scores: Scores, clickable_key: str | None) -> str:
    shown = bags, rows.tolist(), scores.values
    if bags.thumbnails is None:
        call = partial(plots.instance_bars_figure, *shown, score_name=scores.name)
    else:
        call = partial(plots.thumbnails_figure, *shown, across=_ACROSS)

    def clicked(x: float, y: float) -> None:
        open_instance(bags, rows[round(y) if bags.thumbnails is None else round(x + _ACROSS * y)])

    figure = call(height=_HEIGHT)
    show_figure(figure, key=clickable_key or "in_bag", on_click=clicked if clickable_key else None)
    return f"top = {as_python(call, scores=scores.values)}"
