"""A figure as a file for print. The button in ``toolbar.js`` does the same in the browser."""

import os
import re
from pathlib import Path
from textwrap import wrap
from typing import Any

import plotly.graph_objects as go

from milviz.errors import DataError
from milviz.plots.theme import CURSOR, TEXT_PIXELS
from milviz.runtime.storage import atomic_write

_MM = {"mm": 1.0, "cm": 10.0, "in": 25.4}
_LENGTH = re.compile(r"(\d*\.?\d+) *(mm|cm|in|)(?:ch|ches)?")
_SHORTEST, _LONGEST = 30, 1200
_POINTS_AN_INCH, _CSS_PIXELS_AN_INCH = 72, 96
# In pixels.
_NARROW, _MARGINS, _LINE, _TITLE_LETTER = 600, 80, 19, 8
# Beside long names of rows, a narrow figure's axis has room for so many.
_AXIS_LETTERS = 26
_PAPER = {
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "font": {"color": "black", "family": "Arial, Helvetica, sans-serif"},
    "updatemenus": [],
    "sliders": [],
}


def save_figure(
    figure: go.Figure,
    path: str | os.PathLike[str],
    width: float | str = 170,
    height: float | str | None = None,
    *,
    points: float = 8,
) -> None:
    """Write a figure as a vector file, on white, laid out anew for its size on paper.

    It needs ``pip install "milviz[figures]"``, and Chrome or Chromium. It uses no network.

    Parameters
    ----------
    figure : plotly Figure
    path : str or path
        Ends in .svg or .pdf. A heatmap's cells and photographs stay pictures within it.
    width, height : float or str
        Millimetres, or text such as "85 mm", "12 cm" or "3.5 in". By default the height gives the
        figure as many lines of text as it has on screen. A narrow figure has its legend below.
    points : float, default 8
        The size of ticks and legends on paper, whatever the width.
    """
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("svg", "pdf"):
        raise DataError(f"{Path(path).name} must end in .svg or .pdf.")
    if not 4 <= points <= 40:
        raise DataError(f"points is {points}, but must be from 4 to 40.")
    pixel = points / TEXT_PIXELS / _POINTS_AN_INCH * _MM["in"]
    across = _millimetres("width", width)
    figure = _fitted(figure, across / pixel)
    down = pixel * figure.layout.height if height is None else _millimetres("height", height)
    size = {"width": round(across / pixel), "height": round(down / pixel)}
    scale = across / _MM["in"] * _CSS_PIXELS_AN_INCH / size["width"]
    content = _rendered(_for_print(figure), {"format": kind, "scale": scale, **size})
    if kind == "svg":
        in_mm = f'width="{across:g}mm" height="{across * size["height"] / size["width"]:g}mm"'
        content = re.sub(rb'width="[^"]*" height="[^"]*"', in_mm.encode(), content, count=1)
    with atomic_write(path) as file:
        file.write(content)


def _millimetres(name: str, length: float | str) -> float:
    found = _LENGTH.fullmatch(str(length).strip().lower())
    value = float(found[1]) * _MM[found[2] or "mm"] if found else 0
    if not _SHORTEST <= value <= _LONGEST:
        raise DataError(
            f"{name} is {length!r}, but must be from {_SHORTEST} to {_LONGEST:,} mm. A bare number "
            'is in millimetres. For other units, write "3.5 in" or "12 cm".'
        )
    return value


def _fitted(figure: go.Figure, width: float) -> go.Figure:
    """A copy for so many pixels: long titles in lines, and in a narrow one the legend below."""
    figure = go.Figure(figure)
    layout = figure.layout
    layout.height = layout.height or 440
    if more := _break_lines(layout.title, max(1, int(width - _MARGINS) // _TITLE_LETTER)):
        layout.title.update(y=1, yanchor="top", pad_t=_LINE)
        layout.update(height=layout.height + more, margin_t=(layout.margin.t or 100) + more)
    if width < _NARROW:
        added = [_break_lines(axis.title, _AXIS_LETTERS) for axis in figure.select_xaxes()]
        layout.height += max(added, default=0)
        if layout.showlegend and layout.legend.y is None:
            layout.legend.update(x=1, xanchor="right", y=0, yref="container", maxheight=0.75)
            layout.height += _LINE * sum(each.showlegend is not False for each in figure.data)
    return figure


def _break_lines(title: Any, letters: int) -> int:
    """Wrap a title in place, and return the pixels by which it grew."""
    lines = (title.text or "").split("<br>")
    parts = [part for line in lines for part in wrap(line, letters, break_long_words=False) or [""]]
    title.text = "<br>".join(parts)
    return _LINE * (len(parts) - len(lines))


def _for_print(figure: go.Figure) -> dict[str, Any]:
    plain = figure.to_dict()
    shapes = [each for each in plain["layout"].get("shapes", []) if each.get("name") != CURSOR]
    # WebGL would draw the points as one picture.
    traces = [each | {"type": each["type"].removesuffix("gl")} for each in plain["data"]]
    return {"data": traces, "layout": plain["layout"] | _PAPER | {"shapes": shapes}}


def _rendered(figure: dict[str, Any], options: dict[str, Any]) -> bytes:
    try:
        import kaleido
        from choreographer.browsers.chromium import Chromium
    except ImportError:
        raise DataError('Saving figures needs an extra: pip install "milviz[figures]"') from None

    class Offline(Chromium):
        def get_cli(self) -> list[str]:
            return [
                *super().get_cli(),
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND",
            ]

    if Chromium.find_browser(skip_local=False) is None:
        raise DataError(
            "Saving figures needs Chrome or Chromium. Install one, or set BROWSER_PATH."
        )
    # MathJax would be fetched from the web, and would read $ in users' names as a formula.
    browser = {"mathjax": False, "browser_cls": Offline, "timeout": None}
    return bytes(kaleido.calc_fig_sync(figure, options, kopts=browser))
