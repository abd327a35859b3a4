"""Before long work: say what it will cost, and offer ways to make it smaller."""

from collections.abc import Hashable
from typing import Any

import streamlit as st

from milviz.runtime.estimate import Estimate, fits, free_memory
from milviz.runtime.wording import duration, size_in_words
from milviz.ui import address
from milviz.ui.state import current_data

_LONG_SECONDS = 20
_LARGE_BYTES = 2e9


def agree_to(key: Hashable) -> None:
    """For a button that has said what the work with this key will cost."""
    st.session_state.setdefault("_agreed", set()).add(key)


def may_start(key: Hashable, estimate: Estimate, label: str, area: Any) -> bool:
    """Whether the work is small, or the user has agreed to it. If not, ask in ``area``."""
    if key in st.session_state.get("_agreed", ()):
        return True
    possible = fits(estimate.n_bytes)
    if possible and estimate.seconds < _LONG_SECONDS and estimate.n_bytes < _LARGE_BYTES:
        return True
    memory = f"{size_in_words(estimate.n_bytes)} of memory"
    with area.container():
        if possible:
            cost = duration(estimate.seconds) + (f" and {memory}" if estimate.n_bytes else "")
            st.info(f"{label} will take roughly {cost}. Run it, or shrink the data first.")
        else:
            free = size_in_words(free_memory())
            st.warning(f"{label} needs about {memory}, and {free} is free. Shrink the data first.")
        with st.container(horizontal=True):
            if possible:
                st.button("Run it", key="run_it", type="primary", on_click=agree_to, args=(key,))
            _offer_shrinking()
    return False


def _offer_shrinking() -> None:
    bags = current_data()
    size, count = min(50, int(bags.sizes.max()) // 4), min(2000, len(bags) // 4)
    offers = {
        "instances": (f"Sample {size} instances a bag", size, size >= 5),
        "kmeans": (f"Summarise each bag by {size} k-means centres", size, size >= 5),
        "bags": (f"Sample {count:,} bags", count, count >= 20),
    }
    for how, (text, most, worthwhile) in offers.items():
        if worthwhile:
            settings = {"shrink": how, "most": most}
            st.button(text, key=f"shrink_{how}", on_click=address.request, kwargs=settings)
