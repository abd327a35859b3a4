"""Put a figure on a page.

``st.plotly_chart`` builds a changed chart anew, several times over, and reports no clicks on
heatmaps. The component in ``static/chart.js`` updates the chart in place, and reports them.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from milviz.plots.theme import TOOLBAR_SCRIPT, with_caveat
from milviz.ui.browser import PLOTLY_ADDRESS
from milviz.ui.export import as_python
from milviz.ui.state import current_caveat


def show_figure(
    figure: go.Figure,
    *,
    key: str | None = None,
    grows: bool = True,
    height: int | None = None,
    shapes: Sequence[dict[str, Any]] = (),
    on_click: Callable[[float, float], None] | None = None,
    on_drag: Callable[[int, float, float], None] | None = None,
) -> None:
    """Draw a figure, with SVG and PNG buttons in its toolbar. ``key`` names the downloads.

    Leave ``key`` out for a figure that is drawn more than once in a run. One that ``grows`` is
    taller in a larger window. ``shapes`` are laid over it, which is quicker than a marked copy.
    Before the next run, ``on_click`` gets the x and y of a clicked point, and ``on_drag`` the
    number and the new place of a dragged annotation.
    """
    # A drag that changes nothing must redraw too, to put the annotation back.
    drags: Counter[str | None] = st.session_state.setdefault("_drags", Counter())

    def clicked() -> None:
        if on_click and (at := st.session_state[str(key)].get("clicked")):
            on_click(float(at["x"]), float(at["y"]))

    def dragged() -> None:
        if on_drag and (at := st.session_state[str(key)].get("dragged")):
            drags[key] += 1
            on_drag(int(at["index"]), float(at["x"]), float(at["y"]))

    plain = with_caveat(figure, current_caveat()).to_dict()
    if shapes:
        plain["layout"]["shapes"] = [*plain["layout"].get("shapes", ()), *shapes]
    data = {
        "figure": to_json_plotly(plain),
        "name": key or "milviz",
        "height": height or figure.layout.height,
        "grows": grows,
        "clickable": on_click is not None,
        "drags": drags[key],
        "draggable": on_drag is not None,
    }
    chart = st.components.v2.component("milviz_chart", js=_script(), isolate_styles=False)
    chart(key=key, data=data, on_clicked_change=clicked, on_dragged_change=dragged)


def show_call(call: partial[go.Figure], key: str, height: int, **variables: object) -> str:
    """Draw the figure that ``call`` makes, and return the line of Python that makes it too."""
    show_figure(call(height=height), key=key)
    return f"figure = {as_python(call, **variables)}"


def plotly_route() -> Route:
    """Serves the plotly.js that comes with the Python package, under any base path."""

    def send(request: Request) -> FileResponse:
        script = files("plotly") / "package_data" / "plotly.min.js"
        # Like Streamlit's own scripts it goes uncompressed, since compressing stalls the server.
        headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
        return FileResponse(str(script), headers=headers)

    return Route(f"/{{base:path}}{PLOTLY_ADDRESS}", send)


@cache
def _script() -> str:
    parts = TOOLBAR_SCRIPT, Path(__file__).parent / "static" / "chart.js"
    return "\n".join(part.read_text(encoding="utf-8") for part in parts)
