"""The kinds of instance that differ between the classes, and what one of them is like."""

import streamlit as st

from milviz.bags import Bags
from milviz.bags.checks import is_text
from milviz.inspection.instances import (
    instance_table,
    kinds_sentence,
    share_sentence,
    traits_sentence,
)
from milviz.inspection.kinds import InstanceKinds
from milviz.plots.all_instances.chosen import thumbnails_figure
from milviz.plots.all_instances.kinds import MOST_ROWS, kind_shares_figure
from milviz.plots.theme import abridged
from milviz.ui import address, controls
from milviz.ui.figures import show_figure
from milviz.ui.instances.atlas import KIND, SCORE, colour_picker, show_map
from milviz.ui.instances.sources import Sources, warn_of_columns
from milviz.ui.instances.telling import open_instance
from milviz.ui.text import escape


def kinds_view(sources: Sources) -> str:
    bags, by = sources.bags, colour_picker(sources, KIND)
    picker, kinds = st.sidebar.container(), sources.kinds
    differing = set(kinds.differing.tolist())
    titles = {k: f"Kind {k}{' (differs)' * (k in differing)}" for k in kinds.ranked.tolist()}
    with picker:
        chosen = controls.choice("Look at", "kind", titles)
    reading = sources.scores.reading if by == SCORE and sources.scores else ""
    st.markdown(f"**{escape(kinds_sentence(kinds, bags))}** {reading}")
    warn_of_columns(sources, "these kinds")

    def choose(row: int) -> None:
        address.request(kind=int(kinds.of_instance[row]))

    left, right = st.columns([11, 10], gap="medium")
    with left:
        python = show_map(sources, by, chosen, choose, "see its kind")
    with right:
        shown = _shares(bags, kinds, chosen)
        _portrait(bags, kinds, chosen)
    shares = f"milviz.plots.kind_shares_figure(bags, kinds, {shown}, chosen={chosen})"
    return f"{python}\nshares = {shares}\nprint(kinds.p)"


def _shares(bags: Bags, kinds: InstanceKinds, chosen: int) -> list[int]:
    shown: list[int] = kinds.ranked[:MOST_ROWS].tolist()
    shown = shown if chosen in shown else [*shown[:-1], chosen]
    figure = kind_shares_figure(bags, kinds, shown, chosen=chosen, height=250)
    show_figure(figure, key="shares", on_click=lambda x, y: address.request(kind=shown[round(y)]))
    return shown


def _portrait(bags: Bags, kinds: InstanceKinds, kind: int) -> None:
    text = f"{share_sentence(kinds, bags, kind)} {traits_sentence(kinds, bags, kind)}"
    hint = (
        "Kinds are clusters of instances, found without the labels. p is how often shuffled labels "
        "make any kind differ this clearly, so it allows for their number. A patient counts once, "
        "and small bags count less."
    )
    st.markdown(f"**Kind {kind}.** {escape(text)}", help=hint)
    rows = kinds.typical[kind]
    if bags.thumbnails is None:
        table = instance_table(bags, kinds, rows=rows)
        columns = {
            title: abridged(values, 40 if title == "name" else 18) if is_text(values) else values
            for title, values in table.items()
            if title != "kind"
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
