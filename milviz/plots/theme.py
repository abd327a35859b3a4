"""One look for every figure: class colours and markers, the template, and safe labels.

Backgrounds and text colours are left to the host, so a figure suits light and dark pages alike.
"""

import html
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os.path import commonprefix
from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.colors import get_colorscale

from milviz.arrays import AnyArray, Bools
from milviz.bags import Bags
from milviz.bags.checks import is_text
from milviz.bags.outputs import are_probabilities
from milviz.inspection.columns import Variable, bag_columns, find_column
from milviz.runtime.wording import short, without_middle

# Okabe and Ito's colours, which colour-blind readers can tell apart, then three of Paul Tol's.
# Black and yellow are left out: each vanishes on one of the two backgrounds.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#999933", "#AA4499", "#44AA99"),
)
BLUE, ORANGE, GREEN, PINK, SKY, RED = PALETTE[:6]
ACCENT = "#E0244B"
"""For what a figure points at. No class has it."""
GREY = "#8A8F98"
SLATE, SAND = "#5B7C99", "#CDB083"
"""For bars that stand for no class."""
GRID = "rgba(138, 143, 152, 0.22)"
# Seven markers against nine colours: 63 classes pass before a pair repeats.
MARKERS = ("circle", "triangle-up", "square", "diamond", "triangle-down", "pentagon", "star")
LOOKS = len(PALETTE) * len(MARKERS)
# None of these is a class's colour, so that a site is not taken for a class.
_METADATA_PALETTE = (
    *("#8E6BD8", "#A6B929", "#A9583A", "#22B8C9", "#F28DB2", "#4F7A5B"),
    *("#E8B98A", "#5D6FA3", "#B03A78"),
)
SEQUENTIAL = "Viridis"
"""For what milviz computes: dissimilarities and scores."""
QUANTITIES = ("#6A3FC8", "#B5369A", "#ED7953", "#F0BC2A")
"""The scale of a numeric label or column, from low to high."""
FEW_CLASSES = 5
MOST_LISTED = 30
_MOST_CLASSES_ABOVE = 20
_FEW_VALUES = 10
_STRAY_RATIO = 50
_FOOT, _AT_THE_FOOT = 0.05, 0.9
# In pixels. A figure does not know its width, so it allows for that of half a page.
_NARROW, _SYMBOL, _LETTER, _LEGEND_ROW, _AROUND_A_LEGEND = 400, 45, 6, 20, 120

CURSOR = "cursor"
"""The name of a shape that shows what was clicked. Saved figures leave it out."""
TEXT_PIXELS = 13

_AXIS = {
    "gridcolor": GRID,
    "zeroline": False,
    "tickfont": {"size": TEXT_PIXELS},
    "automargin": True,
    "title": {"standoff": 8, "font": {"size": 14}},
    "ticklabelstandoff": 3,
}
# Room for ordinary ticks and titles. Margins still grow if they must, at the cost of a redraw.
_MARGIN = {"l": 72, "r": 10, "t": 36, "b": 60}
TEMPLATE = {
    "layout": {
        "colorway": PALETTE,
        "title": {"x": 0, "xref": "paper", "font": {"size": 15, "weight": 600}},
        "legend": {"font": {"size": TEXT_PIXELS}},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "coloraxis": {"colorbar": {"outlinewidth": 0}},
        "hovermode": "closest",
    }
}
TOOLBAR_SCRIPT = Path(__file__).with_name("toolbar.js")
LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1.0, "yanchor": "bottom", "maxheight": 0.75}


@dataclass(frozen=True)
class ClassStyle:
    """How one class is drawn, and which bags are in it. ``name`` is already escaped."""

    name: str
    colour: str
    marker: str
    members: Bools


def class_styles(bags: Bags) -> list[ClassStyle]:
    """The bags by their label, as ``column_styles`` divides them."""
    return column_styles(bags, find_column(bags))


def column_styles(bags: Bags, column: Variable | None, longest: int = 24) -> list[ClassStyle]:
    """At most 64 styles, so that a trace for each is quick to draw. Every bag is in just one.

    Each level has its own, until the looks run out: levels that look alike then share one.
    Ordered levels follow a scale, quantities are cut at their quartiles, and gaps are grey.
    """
    if column is None:
        return [ClassStyle("All bags", BLUE, MARKERS[0], np.ones(len(bags), dtype=bool))]
    styles = _quartile_styles(column) if column.numeric else _level_styles(bags, column, longest)
    missing = [] if column.known.all() else [ClassStyle("Missing", GREY, "x", ~column.known)]
    return styles + missing


def listed_styles(bags: Bags, column: Variable | None, longest: int = 24) -> list[ClassStyle]:
    """For figures that give each style a row or an outline: of too many levels, one for all."""
    is_crowded = column is not None and not column.numeric and len(column.levels) > MOST_LISTED
    return column_styles(bags, None if is_crowded else column, longest=longest)


def _level_styles(bags: Bags, column: Variable, longest: int) -> list[ClassStyle]:
    levels, looks = column.levels, np.where(column.known, column.codes % LOOKS, -1)
    palette = PALETTE if column.is_label else _metadata_palette(bags, column)
    # In every figure a class has the look of its place among the sorted classes.
    places = levels.argsort().argsort() if column.is_label else range(len(levels))
    return [
        ClassStyle(
            f"{name} and {more:,} more" if (more := len(levels[at::LOOKS]) - 1) else name,
            palette[places[at] % len(palette)],
            MARKERS[places[at] % len(MARKERS)],
            looks == at,
        )
        for at, name in enumerate(_level_names(column, levels[:LOOKS], longest))
    ]


def _level_names(column: Variable, levels: AnyArray, longest: int) -> list[str]:
    if is_text(levels):
        return short_names(levels, longest)
    if column.is_label:
        return [class_name(each) for each in levels]
    return [column.text(at) for at in np.unique(column.codes, return_index=True)[1][: len(levels)]]


def _metadata_palette(bags: Bags, column: Variable) -> tuple[str, ...]:
    """Each column starts where the one before it ended, so that their strips differ."""
    if column.type == "ordered":
        stops = np.array([[*bytes.fromhex(colour[1:])] for colour in QUANTITIES]).T
        steps = np.linspace(0, len(QUANTITIES) - 1, len(column.levels))
        mixed = np.array([np.interp(steps, range(len(QUANTITIES)), each) for each in stops])
        return tuple(
            f"#{bytes(colour).hex().upper()}" for colour in mixed.T.round().astype(np.uint8)
        )
    start = 0
    for other in bag_columns(bags).values():
        if other.name == column.name:
            break
        start += len(other.levels) if other.type == "category" and not other.is_label else 0
    start %= len(_METADATA_PALETTE)
    return _METADATA_PALETTE[start:] + _METADATA_PALETTE[:start]


def _quartile_styles(column: Variable) -> list[ClassStyle]:
    if not column.known.any():
        return []
    cuts = np.quantile(column.numbers[column.known], [0.25, 0.5, 0.75], method="lower")
    quartile = np.where(column.known, cuts.searchsorted(column.numbers), -1)
    # Enough digits to tell the ends apart, even of years.
    largest, span = np.nanmax(np.abs(column.numbers)), np.ptp(column.numbers[column.known])
    column = replace(column, survival=None)
    styles, digits = [], 3 + max(0, int(np.log10(largest / span))) if span else 5
    for at in np.unique(quartile[column.known]):
        rows = np.flatnonzero(quartile == at)
        ends = rows[column.numbers[rows].argmin()], rows[column.numbers[rows].argmax()]
        name = " to ".join(dict.fromkeys(column.text(end, digits) for end in ends))
        styles.append(ClassStyle(name, QUANTITIES[at], MARKERS[0], quartile == at))
    return styles


def colour_range(values: AnyArray) -> tuple[float, float]:
    """The ends of a colour scale: the 2nd and 98th percentile, so that no stray takes it over."""
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 1.0
    low, high = np.percentile(values, 2, method="higher"), np.percentile(values, 98, method="lower")
    if len(values) < _FEW_VALUES or low == high:
        low, high = values.min(), values.max()
    return float(low), float(high)


def range_of_scores(scores: ArrayLike) -> tuple[float, float]:
    """The ends of the one colour scale for the instance scores of all bags.

    It reaches the highest score, however rare: cut at a percentile, it would paint the top of every
    normal slide like a tumour. Only a lone value that is far beyond all others is left out.
    """
    values = np.asarray(scores, dtype=np.float64)
    values = np.sort(values[np.isfinite(values)])
    if not len(values) or values[0] == values[-1]:
        only = float(values[:1].sum())
        return (0.0, only) if only > 0 else (only, only + 1)
    low, second, high = colour_range(values)[0], float(values[-2]), float(values[-1])
    low = low if low < high else float(values[0])
    is_stray = len(values) >= _FEW_VALUES and 0 < _STRAY_RATIO * (second - low) < high - low
    # Among weights or probabilities, a lone high one is the finding.
    return low, second if is_stray and not are_probabilities(values) else high


def score_scale(scores: ArrayLike, name: str) -> dict[str, Any]:
    """The keywords that give a marker the one colour scale of these scores, with its bar.

    Where most lie at its foot, as attention does, the colours go by the square root. A fifth of the
    highest score is then plain to see.
    """
    values = np.asarray(scores, dtype=np.float64)
    low, high = range_of_scores(values)
    colours: Any = SEQUENTIAL
    if (values < low + _FOOT * (high - low)).sum() > _AT_THE_FOOT * np.isfinite(values).sum():
        steps = get_colorscale(SEQUENTIAL)
        colours = [[place**2, colour] for place, colour in steps]
    bar = bar_beside(short_name(name, 36))
    return {"colorscale": colours, "cmin": low, "cmax": high, "colorbar": bar}


def bar_beside(title: str, thickness: int = 12) -> dict[str, Any]:
    """A colour bar with its title along it. The title must be escaped already."""
    return {"title": {"text": title, "side": "right"}, "thickness": thickness}


def class_name(label: object) -> str:
    """A label as a legend shows it, escaped: a bare number reads better as "Class 1"."""
    return literal(label) if isinstance(label, str) else f"Class {label}"


def label_name(bags: Bags, position: int, most: int = 24) -> str:
    """One bag's class as ``class_name`` gives it, cut so that it still differs, or its number."""
    label = np.asarray(bags.labels)[position].item()
    if bags.events is not None:
        return f"{short(label, 4)} ({'event' if bags.events[position] else 'censored'})"
    if not isinstance(label, str):
        return short(label, 4) if bags.label_type == "number" else class_name(label)
    return short_names(bags.classes, most)[int(bags.classes.searchsorted(label))]


def short_names(names: Iterable[object], most: int = 24) -> list[str]:
    """Users' names for ticks and legends: ``abridged``, and escaped."""
    return [literal(name) for name in abridged(names, most)]


def abridged(names: Iterable[object], most: int = 24) -> list[str]:
    """Names cut to about ``most`` characters, as plain text.

    Long names tend to differ at one end, so the middle goes. Names that differ stay different:
    where two would not, the place at which they part is kept instead.
    """
    whole = [str(name) for name in names]
    alike = defaultdict(list)
    for name in dict.fromkeys(whole):
        alike[without_middle(name, most)].append(name)
    short: dict[str, str] = {}
    for cut, sharing in alike.items():
        shared = commonprefix(sharing)  # noqa: RUF071
        # From the start of the word in which they part, unless that is a long way back.
        parting = max(len(shared) - most // 4, shared.rfind(" ") + 1)
        rests = [f"…{name[parting : parting + most - 2]}…" for name in sharing]
        if len(set(rests)) < len(rests):
            rests = [f"{cut} ({number + 1})" for number in range(len(sharing))]
        short.update(zip(sharing, [cut] if len(sharing) == 1 else rests, strict=True))
    return [short[name] for name in whole]


def in_lines(escaped: str, width: int) -> str:
    """A label that is escaped already, broken into lines of at most so many characters."""
    # Names such as tumor_tissue break between their words too.
    lines = textwrap.wrap(html.unescape(escaped).replace("_", "_\t"), width, expand_tabs=False)
    return "<br>".join(literal(line.replace("_ ", "_")) for line in lines)


def short_name(name: object, most: int = 24) -> str:
    """One name, escaped and cut. For names that stand together, use ``short_names``."""
    return literal(without_middle(str(name), most))


def literal(text: object) -> str:
    """Users' text for a Plotly label, which would otherwise render tags and %{templates}."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity:.3g})"


def new_figure(
    traces: Any = None, *, x: str = "", y: str = "", height: int = 440, **layout: Any
) -> go.Figure:
    """A figure in the theme, with its axis titles. Other keywords go to its layout."""
    # All at once, because ``update_layout`` takes several times as long.
    layout = {"template": TEMPLATE, "height": height, **layout}
    layout["margin"] = _MARGIN | layout.get("margin", {})
    figure = go.Figure(traces, {"xaxis_title_text": x, "yaxis_title_text": y, **layout})
    return _with_room_for_legend(figure)


def themed(figure: go.Figure, *, height: int = 440, **layout: Any) -> go.Figure:
    """Give the theme to a figure made elsewhere, such as by ``make_subplots``."""
    figure.layout.template = TEMPLATE
    figure.update_layout(height=height, margin=_MARGIN)
    return _with_room_for_legend(figure.update_layout(**layout))


def _with_room_for_legend(figure: go.Figure) -> go.Figure:
    """Taller where a long legend would get a scroll bar, which is no use on paper."""
    layout = figure.layout
    if len(figure.data) <= FEW_CLASSES or layout.showlegend is False:
        return figure
    names = [each.name for each in figure.data if each.name and each.showlegend is not False]
    if layout.legend.orientation == "h":
        entry = _SYMBOL + _LETTER * max(map(len, names), default=0)
        rows = math.ceil(len(names) / max(1, _NARROW // entry))
        if (needed := _LEGEND_ROW * rows + round(0.75 * layout.height)) > layout.height:
            # Only a centred legend may use the margins too.
            layout.update(height=needed, legend={"x": 0.5, "xanchor": "center"})
    elif len(names) <= MOST_LISTED + 1:
        layout.height = max(layout.height, _LEGEND_ROW * len(names) + _AROUND_A_LEGEND)
    return figure


def legend_of(styles: list[ClassStyle], title: str = "") -> dict[str, Any]:
    """Above the figure, in rows. Where those would crowd it out, beside it with a scroll bar."""
    legend = {"title": {"text": title}, "itemsizing": "constant", "tracegroupgap": 0}
    if len(styles) > FEW_CLASSES:
        legend["font"] = {"size": 11}
    return legend | (LEGEND_ABOVE if len(styles) <= _MOST_CLASSES_ABOVE else {})


def column_title(column: Variable | None) -> str:
    """What a legend needs to be understood. Classes speak for themselves."""
    if column is None or (column.is_label and not column.numeric):
        return ""
    return short_name(column.title)


def with_caveat(figure: go.Figure, caveat: str) -> go.Figure:
    """A copy with the caveat written on it, so that the words travel with a download."""
    if not caveat:
        return figure
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "showarrow": False}
    look = {"font": {"size": 11, "color": "#20242B"}, "bgcolor": "rgba(255, 236, 190, 0.85)"}
    above = 20 * sum(each.name == "caveat" for each in figure.layout.annotations)
    words = {"text": literal(caveat), "name": "caveat", "yshift": above}
    return go.Figure(figure).add_annotation(**words, **corner, **look)
