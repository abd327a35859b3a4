"""The drawing board. It keeps the drawing in the browser, so that no point waits for the server."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from uuid import uuid4

import streamlit as st

from milviz.datasets.drawn import BOARD, MOST_BAGS, MOST_POINTS
from milviz.plots.theme import ACCENT, BLUE, ORANGE

# A component is drawn once in a run, and the board must not wait for a verdict. So this second one,
# which shows nothing, passes the verdict on.
_MESSENGER = """export default ({ data }) => {
  window.milvizVerdict = data;
  dispatchEvent(new Event("milviz-verdict"));
};"""


def show_board(
    drawing: str, *, start: str, judge: str, key: str, on_change: Callable[[str], None]
) -> None:
    """Before the next run, ``on_change`` gets the changed drawing. ``start`` is for Start again."""
    received: dict[str, int] = st.session_state.setdefault("_edits", {})
    # After a long outage the browser sends its last edit again, to a server that has forgotten it.
    session = st.session_state.setdefault("_board_session", uuid4().hex)

    def changed() -> None:
        if (edit := st.session_state[key].get("edit")) and edit.get("session") == session:
            received[key] = int(edit["number"])
            on_change(str(edit["drawing"]))

    data = {"drawing": drawing, "start": start, "judge": judge, "edits": received.get(key, 0)}
    data |= {"session": session, "side": BOARD, "mostBags": MOST_BAGS, "mostPoints": MOST_POINTS}
    data["sheet"] = key
    colours = f".board {{ --class0: {BLUE}; --class1: {ORANGE}; --accent: {ACCENT}; }}"
    board = st.components.v2.component(
        "milviz_board", html=_file("html"), css=_file("css") + colours, js=_file("js")
    )
    board(key=key, data=data, on_edit_change=changed)


def mark_board(drawing: str, judge: str, wrong: list[int], surface: str | None) -> None:
    """Mark the ``wrong`` bags and lay a picture under the points, while the board still agrees."""
    data = {"drawing": drawing, "judge": judge, "wrong": wrong, "surface": surface}
    st.components.v2.component("milviz_verdict", js=_MESSENGER)(key="verdict", data=data)


@cache
def _file(suffix: str) -> str:
    return Path(__file__).with_suffix(f".{suffix}").read_text(encoding="utf-8")
