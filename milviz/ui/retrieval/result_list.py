"""A ranking as rows of the page, so that each row can hold the buttons that mark it."""

import html
from pathlib import Path

import numpy as np
import streamlit as st

from milviz.bags import Bags
from milviz.evaluation.prototypes import Results
from milviz.plots.data.sentences import are_sentences
from milviz.plots.retrieval.rankings import HIT_LOOKS, bag_strip, ranking_title
from milviz.plots.theme import label_name, short_names, translucent
from milviz.plots.thumbnails import are_pictures
from milviz.ui.retrieval.feedback import mark_buttons

_MOST_MARKED_BELOW = 20
_MOST_CHARACTERS = 300


def result_list(bags: Bags, ranking: Results, k: int, *, key: str, markable: bool) -> None:
    """The first ``k`` of a whole ``ranking``, and under them any others that the user marked."""
    top = ranking.top(k)
    marked = np.flatnonzero(np.isin(ranking.positions, list(ranking.marks)))
    places = [*range(len(top.positions)), *marked[marked >= k][:_MOST_MARKED_BELOW]]
    longest = 12 if bags.thumbnails is not None else 17
    shown = [ranking.query, *ranking.positions[places].tolist()]
    query_name, *names = short_names(bags.ids[shown], longest)
    widest = top.distances[np.isfinite(top.distances)].max(initial=0) or 1
    st.html(Path(__file__).with_suffix(".css"))
    with st.container(gap=None, key=key):
        st.html(f'<div class="milviz-list-title">{ranking_title(top)}</div>')
        st.html(_row(bags, ranking.query, "Query", query_name, None, 0))
        for place, position, name in zip(places, shown[1:], names, strict=True):
            if place >= k and place == places[k]:
                st.html('<div class="milviz-list-note">Marked, and further down</div>')
            hit = None if ranking.hits is None else bool(ranking.hits[place])
            share = min(1, ranking.distances[place] / widest)
            with st.container(horizontal=True, gap="xsmall", wrap=False):
                st.html(_row(bags, position, str(place + 1), name, hit, share), width="stretch")
                if markable:
                    mark_buttons(bags, ranking.query, position, f"Result {place + 1}")


def _row(bags: Bags, position: int, rank: str, name: str, hit: bool | None, share: float) -> str:
    """``share`` is the length of the bar behind the words."""
    sign, colour = HIT_LOOKS[hit]
    dark, light = translucent(colour, 0.36), translucent(colour, 0.1)
    bar = f"background: linear-gradient(to right, {dark} {share:.1%}, {light} 0)"
    whole, detail = str(bags.ids[position]), ""
    if bags.labels is not None:
        brief = label_name(bags, position, 19)
        label = bags.labels[position].item() if bags.events is None else brief
        whole, detail = f"{whole} · {label}", f"<small>{brief}</small>"
    if bags.thumbnails is not None:
        picture = f'<img src="{bag_strip(bags, position)}" alt="Its instances">'
        detail = detail + picture if are_pictures(bags) else picture
    elif bags.instance_names is not None and are_sentences(bags):
        text = " ".join(bags.instance_names[bags.rows(position)][:_MOST_CHARACTERS])
        start = text[:_MOST_CHARACTERS] + "…" * (len(text) > _MOST_CHARACTERS)
        whole, detail = f"{whole}\n{start}", f"{detail}<q>{html.escape(start)}</q>"
    return (
        f'<div class="milviz-result" style="{bar}" title="{html.escape(whole)}">'
        f"<b>{rank}</b><span>{sign} {name}</span>{detail}</div>"
    )
