"""The chosen cell of either paper, and the button that measures it again."""

from functools import partial
from typing import Any
from uuid import uuid4

import streamlit as st

from milviz.papers.resume import Paper
from milviz.papers.store import Key
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import counted, duration
from milviz.ui.jobs import compute


def rerun_panel(
    paper: Paper,
    cell: Key,
    repeats: int,
    seed: int,
    *,
    summary: str,
    seconds_a_repeat: float | None,
    **button: Any,
) -> Any:
    """The new measurement, or None until the user asks for one."""
    if seconds_a_repeat is not None:
        cost = duration(repeats * seconds_a_repeat)
        summary += f" :gray[Rerunning {counted(repeats, 'repeat')} takes {cost} on one core.]"
    words, action = st.columns([4, 1], vertical_alignment="center")
    words.markdown(summary)
    button = {"label": "Rerun this cell", "type": "primary", "width": "stretch", **button}
    if action.button(key="rerun", **button):
        # Each click is a job of its own, which neither the cache nor an earlier Stop can answer.
        st.session_state["_rerun"] = (cell, repeats, seed), uuid4()
    asked, click = st.session_state.get("_rerun", (None, None))
    if asked != (cell, repeats, seed):
        return None
    return compute(partial(_measure, paper, cell, repeats, seed), label="Measuring", key=click)


def _measure(
    paper: Paper, cell: Key, repeats: int, seed: int, progress: Progress, client: Any
) -> Any:
    return next(paper.start([cell], repeats, seed, lambda _: progress, client=client))
