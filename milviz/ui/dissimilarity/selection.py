"""The bags that the user has picked on the map: their list, and the way to one of them."""

import streamlit as st

from milviz.bags import Bags
from milviz.bags.checks import is_text
from milviz.inspection.columns import bag_columns
from milviz.plots.theme import abridged
from milviz.runtime.wording import counted
from milviz.ui import address, controls
from milviz.ui.export import download_table
from milviz.ui.navigation import open_page

MAP = "bag_map"


def selected_bags(bags: Bags) -> list[int]:
    """The address has them as the bits of one hexadecimal number."""
    bits = address.read("selected", 0, lambda text: int(text or "0", 16))
    return [position for position in range(len(bags)) if bits >> position & 1]


def select_from_map(bags: Bags, key: str) -> None:
    """The map's callback. Its click holds the positions of all the points that were picked."""
    picked = set(st.session_state[key]["clicked"].get("picked", ()))
    bits = sum(1 << position for position in range(len(bags)) if position in picked)
    address.request(selected=f"{bits:x}" if bits else None)


def selection_panel(bags: Bags, positions: list[int]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{counted(len(positions), 'bag')} selected**")
        st.button("Clear", key="clear_selection", on_click=lambda: address.request(selected=None))
    columns = {each.title: each.values[positions] for each in bag_columns(bags).values()}
    table = {"bag id": bags.ids[positions], **columns, "bag size": bags.sizes[positions]}
    shown = {
        name: abridged(values, 18) if is_text(values) else values for name, values in table.items()
    }
    st.dataframe(shown, height=min(250, 35 * len(positions) + 38), hide_index=True)
    titles = dict(enumerate(abridged(controls.bag_titles(bags).values(), 48)))
    position = st.selectbox("Bag to open", positions, format_func=titles.__getitem__, key="to_open")
    with st.container(horizontal=True):
        if st.button("Open its instances", key="open_bag", type="primary"):
            open_page("data", view="instances", bag=position)
        download_table("List as CSV", "selected_bags", lambda: table)
