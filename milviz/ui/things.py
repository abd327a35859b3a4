"""Show instances as the things that they are: the patches of a picture, sentences, or tiles."""

from functools import partial
from typing import Any

import streamlit as st
from numpy.typing import ArrayLike

from milviz.bags import Bags
from milviz.io.schema import Schema
from milviz.plots.data.coordinates import coordinates_figure
from milviz.plots.data.pictures import picture_figure
from milviz.plots.data.sentences import MOST_SENTENCES, are_sentences, sentences_html
from milviz.plots.thumbnails import are_pictures
from milviz.ui.figures import show_call, show_figure


def are_things(bags: Bags) -> bool:
    """Whether ``show_thing`` can show these bags."""
    return are_pictures(bags) or are_sentences(bags)


def can_be_painted(bags: Bags) -> bool:
    return are_things(bags) or bags.coordinates is not None


def show_painted(
    bags: Bags, position: int, scores: ArrayLike, scores_code: str, *, key: str = "", **look: Any
) -> str:
    """``show_thing``, or else the instances at their coordinates. ``key`` tells two apart."""
    if are_things(bags):
        return show_thing(bags, position, scores, scores_code, key=key, **look)
    height = look.pop("height")
    call = partial(coordinates_figure, bags, position, scores=scores, **look)
    python = show_call(call, f"coordinates{key}", height, **{scores_code: scores})
    st.caption("Each square is an instance, at its coordinates. All bags have one colour scale.")
    return python


def show_thing(
    bags: Bags,
    position: int,
    scores: ArrayLike | None = None,
    scores_code: str = "",
    *,
    score_name: str = "Score",
    marked: int | None = None,
    height: int = 400,
    key: str = "",
) -> str:
    """One bag as its picture or its text, with a line on how to read it. Returns its Python.

    ``scores`` are those of the bag or of all the bags, and ``scores_code`` is their Python.
    """
    arguments = f"bags, {position}" + ("" if scores is None else f", scores={scores_code}")
    arguments += "" if marked is None else f", marked={marked}"
    look: dict[str, Any] = {"scores": scores, "marked": marked}
    if bags.thumbnails is not None:
        figure = picture_figure(bags, position, **look, score_name=score_name, height=height)
        show_figure(figure, key=f"picture{key}")
        reading = " The lower its value, the darker its veil. A frame marks the one highest."
        if "pretrained" in Schema.of(bags.schema or {}).options:
            reading += " The network saw the whole picture, so a value may be due to another place."
        st.caption(f"Each patch is an instance.{reading * (scores is not None)}")
        return f"figure = milviz.plots.picture_figure({arguments})"
    show_text(sentences_html(bags, position, **look), f"sentences{key}", height)
    reading = " The higher its value, the stronger its shade. A line marks the one highest."
    cut = f" {MOST_SENTENCES} of them are shown." * bool(bags.sizes[position] > MOST_SENTENCES)
    st.caption(f"Each sentence is an instance.{reading * (scores is not None)}{cut}")
    return f"html = milviz.plots.sentences_html({arguments})"


def show_text(markup: str, key: str, height: int) -> None:
    """HTML that is escaped already. It scrolls if it is taller than ``height``."""
    style = f"max-height: {height}px; overflow-y: auto; overflow-wrap: anywhere; line-height: 1.7"
    with st.container(border=True, key=key):
        st.html(f'<div style="{style}">{markup}</div>')
