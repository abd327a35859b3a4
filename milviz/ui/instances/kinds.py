"""The kinds of instance that differ between the classes, and what one of them is like."""

import streamlit as st

from milviz.bags import Bags
from milviz.bags.checks import is_text
from milviz.inspection.instances import (
    instance_table,
    share_sentence,
    stability_sentence,
    traits_sentence,
)
from milviz.inspection.kinds import InstanceKinds
from milviz.plots.all_instances.chosen import thumbnails_figure
from milviz.plots.all_instances.kinds import SHARES_READING, kind_shares_figure, usual_rows
from milviz.plots.theme import abridged
from milviz.ui import address, controls
from milviz.ui.figures import show_figure
from milviz.ui.instances.atlas import KIND, SCORE, colour_picker, show_map
from milviz.ui.instances.measurements import show_table
from milviz.ui.instances.sources import Sources, warn_of_columns
from milviz.ui.instances.telling import open_instance
from milviz.ui.text import escape


def kinds_view(sources: Sources) -> str:
    bags, kinds = sources.bags, sources.kinds
    differing, names = set(kinds.differing.tolist()), kinds.titles
    titles = {k: f"{names[k]}{' (differs)' * (k in differing)}" for k in kinds.ranked.tolist()}
    with st.sidebar:
        chosen = controls.choice("Look at", "kind", titles)
    by, shown = colour_picker(sources, KIND), usual_rows(kinds)
    shown = shown if chosen in shown else [*shown[:-1], chosen]
    reading = sources.scores.reading if by == SCORE and sources.scores else ""
    st.markdown(f"**{escape(kinds.sentence)}** {stability_sentence(kinds, shown)} {reading}")
    warn_of_columns(sources, "these kinds")

    def choose(row: int) -> None:
        address.request(kind=int(kinds.of_instance[row]))

    left, right = st.columns([11, 10], gap="medium")
    with right:
        python = show_map(sources, by, chosen, choose, "see its kind")
        _portrait(bags, kinds, chosen)
    with left:
        show_figure(
            kind_shares_figure(bags, kinds, shown, chosen=chosen),
            key="shares",
            on_click=lambda x, y: address.request(kind=shown[round(y)]),
        )
        st.caption(SHARES_READING)
    show_table(kinds, "kinds")
    shares = f"milviz.plots.kind_shares_figure(bags, kinds, {shown}, chosen={chosen})"
    return f"{python}\nshares = {shares}\nprint(kinds.to_frame())"


def _portrait(bags: Bags, kinds: InstanceKinds, kind: int) -> None:
    sentences = share_sentence(kinds, kind), traits_sentence(kinds, bags, kind)
    text = " ".join([*sentences, stability_sentence(kinds, [kind])])
    hint = None if kinds.by else "Kinds are clusters of instances, found without the labels."
    st.markdown(f"**{escape(kinds.titles[kind])}.** {escape(text)}", help=hint)
    rows = kinds.typical[kind]
    if bags.thumbnails is None:
        table = instance_table(bags, kinds, rows=rows)
        columns = {
            title: abridged(values, 40 if title == "name" else 18) if is_text(values) else values
            for title, values in table.items()
            if title not in ("kind", "kind's name")
        }
        st.dataframe(columns, height=min(143, 35 * len(rows) + 38), hide_index=True)
        st.caption("Its most typical members.")
        return
    show_figure(
        thumbnails_figure(bags, rows, across=8, height=80),
        key="typical",
        on_click=lambda x, y: open_instance(bags, rows[round(x)]),
    )
    st.caption("Its most typical members. Click one to open its bag.")
