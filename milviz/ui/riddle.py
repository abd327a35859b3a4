"""The landing page's riddle. It is played in the browser, while the server loads its libraries."""

import json
from dataclasses import asdict
from pathlib import Path

import streamlit as st

from milviz.lessons.riddle import riddle
from milviz.plots.theme import ACCENT, BLUE, ORANGE
from milviz.ui.cache import remember

_STATIC = Path(__file__).parent / "static"


def _as_text() -> str:
    return json.dumps(asdict(riddle()))


def show_riddle() -> None:
    js, css = ((_STATIC / f"riddle.{kind}").read_text(encoding="utf-8") for kind in ("js", "css"))
    css += f".riddle {{ --class0: {BLUE}; --class1: {ORANGE}; --accent: {ACCENT}; }}"
    component = st.components.v2.component("milviz_riddle", js=js, css=css)
    # As text, because Streamlit imports pandas to find out whether a list is a table.
    text = remember(_as_text)
    component(key="riddle", data={"riddle": text})
