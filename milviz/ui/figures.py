"""Put a figure on a page."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from milviz.plots.theme import DOWNLOADS_SCRIPT, chart_config, with_caveat
from milviz.ui.state import current_caveat

_EVENTS_SCRIPT = Path(__file__).parent / "static" / "chart_events.js"


def show_figure(figure: go.Figure, *, key: str | None = None, draggable: bool = False) -> None:
    """Draw a figure, with SVG and PNG buttons in its toolbar. ``key`` names the downloads.

    Leave ``key`` out for a figure that is drawn more than once in a run.
    """
    config = {**chart_config(key or "milviz"), "edits": {"annotationPosition": draggable}}
    st.plotly_chart(with_caveat(figure, current_caveat()), key=key, config=config)


def add_download_buttons() -> None:
    """Once a run: a script that gives every chart's toolbar its SVG and PNG buttons."""
    _script(DOWNLOADS_SCRIPT)(key="figure_downloads")


def on_cell_click(chart_key: str, respond: Callable[[float, float], None]) -> None:
    """Call ``respond(x, y)`` before the next run when the user clicks in a chart.

    Streamlit's own selection reports no clicks on heatmaps and images.
    """
    _listen(chart_key, "plotly_click", lambda at: respond(float(at["x"]), float(at["y"])))


def on_drag(chart_key: str, respond: Callable[[int, float, float], None]) -> None:
    """Call ``respond(index, x, y)`` when the user drops an annotation of a draggable figure."""
    _listen(
        chart_key,
        "plotly_relayout",
        lambda at: respond(int(at["index"]), float(at["x"]), float(at["y"])),
    )


def _listen(chart_key: str, event: str, respond: Callable[[dict[str, Any]], None]) -> None:
    key = f"{chart_key}_click"

    def happened() -> None:
        if point := st.session_state[key].get("point"):
            respond(point)

    data = {"chart": chart_key, "event": event}
    _script(_EVENTS_SCRIPT)(key=key, data=data, on_point_change=happened)


def _script(path: Path) -> Callable[..., object]:
    return st.components.v2.component(f"milviz_{path.stem}", js=path.read_text(encoding="utf-8"))
