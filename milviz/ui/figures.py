"""Put a figure on a page."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from milviz.plots.theme import CONFIG, GREY
from milviz.ui.state import current_caveat


def show_figure(figure: go.Figure, *, key: str | None = None, draggable: bool = False) -> None:
    """Draw a figure, with SVG and PNG buttons in its toolbar. ``key`` names the downloads.

    Leave ``key`` out for a figure that is drawn more than once in a run.
    """
    if caveat := current_caveat():
        # On the figure itself, so that the label travels with a download.
        figure = go.Figure(figure)
        figure.add_annotation(
            text=caveat,
            **{"xref": "paper", "yref": "paper", "x": 1, "y": 0, "showarrow": False},
            font={"size": 11, "color": GREY},
        )
    options = {"filename": key or "milviz", "scale": 2}
    config = {**CONFIG, "toImageButtonOptions": options, "edits": {"annotationPosition": draggable}}
    st.plotly_chart(figure, key=key, config=config)


def add_download_buttons() -> None:
    """Once a run: a script that gives every chart's toolbar its SVG and PNG buttons."""
    _script("figure_downloads")(key="figure_downloads")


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
    _script("chart_events")(key=key, data=data, on_point_change=happened)


def _script(name: str) -> Callable[..., object]:
    source = (Path(__file__).parent / "static" / f"{name}.js").read_text(encoding="utf-8")
    return st.components.v2.component(f"milviz_{name}", js=source)
