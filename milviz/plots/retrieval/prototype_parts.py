"""What the pictures of prototypes share: the points behind them, their marks and their limits."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.labels import positive_class
from milviz.decomposition.projection import Projection
from milviz.evaluation.prototypes import Study
from milviz.plots.theme import (
    ACCENT,
    FEW_CLASSES,
    GREY,
    class_styles,
    literal,
    short_names,
    translucent,
)

# A browser repaints all of a figure's points for each frame, so large sets are sampled.
_MOST_INSTANCES, _MOST_BAGS = 1200, 400
FEW_PROTOTYPES = 12
_LETTERS_IN_A_ROW = 36
# How many widths of the data a prototype may stray before the picture stops following it.
_FURTHEST_OF_FEW, _FURTHEST_OF_MANY = 1.5, 0.3
_MOST_SQUEEZE = 4

LEGEND_ON_TOP = {
    **{"orientation": "h", "traceorder": "normal", "font": {"size": 13}},
    **{"x": 0, "y": 1, "yref": "container", "yanchor": "top"},
}
"""Above the panels' titles."""


def instance_traces(study: Study) -> list[go.Scatter]:
    """The instances in the study's plane. Any that the data labels negative are grey dots."""
    bags = study.bags
    rows = _sample(bags.n_instances, _MOST_INSTANCES)
    size, negative = 6 if len(rows) > 100 else 9, negative_instances(bags)[rows]

    def trace(name: str, chosen: Ints) -> go.Scatter:
        points, owners = study.plane(bags.instances[chosen]), bags.bag_of_instance[chosen]
        return _points(study, name, points, owners, size, 0.8 if negative.any() else 0.5)

    traces = [trace("Instances", rows[~negative])] if not negative.all() else []
    if negative.any():
        dots = {"color": GREY, "symbol": "circle", "size": size - 2, "opacity": 0.55}
        traces.insert(0, trace("Negative", rows[negative]).update(marker=dots, showlegend=True))
    return traces


def negative_instances(bags: Bags) -> Bools:
    """None are known to be, unless the instances have labels of two values."""
    labels = bags.instance_labels
    if labels is None or len(np.unique(labels)) != 2:
        return np.zeros(bags.n_instances, np.bool_)
    return np.asarray(labels != positive_class(labels))


def bag_trace(study: Study, points: Floats) -> go.Scatter:
    """``points`` has a row for each bag."""
    drawn = _sample(len(points), _MOST_BAGS)
    return _points(study, "Bags", points[drawn], drawn, 7, 0.75)


def bag_positions(points: Floats) -> dict[str, Any]:
    """The coordinates alone of ``bag_trace``, for a frame."""
    return coordinates(points[_sample(len(points), _MOST_BAGS)])


def class_keys(study: Study) -> list[go.Scatter]:
    """The legend's entries for the classes, if they are few. Hovering tells many apart."""
    styles = class_styles(study.bags)
    return [
        go.Scatter(
            x=[None],
            y=[None],
            name=style.name,
            mode="markers",
            marker={"color": style.colour, "symbol": style.marker, "size": 8},
        )
        for style in (styles if len(styles) <= FEW_CLASSES else [])
    ]


def top_margin(study: Study) -> int:
    """Room for the legend, which long class names spread over rows of four entries."""
    names = [key.name for key in class_keys(study)]
    return 62 + 20 * (0 if len("".join(names)) <= _LETTERS_IN_A_ROW else (len(names) + 3) // 4)


def _points(
    study: Study, name: str, points: Floats, owners: Ints, size: int, opacity: float
) -> go.Scatter:
    """All classes in one trace, in shuffled order: with a trace each, the last hides the rest."""
    styles = class_styles(study.bags)
    looks = [styles[at] for at in np.argmax([each.members[owners] for each in styles], axis=0)]
    ids = study.bags.ids[owners]
    colours, symbols = [look.colour for look in looks], [look.marker for look in looks]
    return go.Scatter(
        **coordinates(points),
        text=[f"{literal(bag)}<br>{look.name}" for bag, look in zip(ids, looks, strict=True)],
        name=name,
        showlegend=False,
        mode="markers",
        marker={"color": colours, "symbol": symbols, "size": size, "opacity": opacity},
        hovertemplate="Bag %{text}<extra></extra>",
    )


def path_traces(path: Floats, jumps: Bools) -> list[go.Scatter]:
    """Trails, relocations, × at the start and + at the end of a (steps, prototypes, 2) path.

    ``jumps`` marks the steps that were reached by a relocation.
    """
    few = path.shape[1] <= FEW_PROTOTYPES
    trail: dict[str, Any] = {
        "color": translucent(ACCENT, 0.8 if few else 0.35),
        "width": 2 if few else 1,
    }
    trail["simplify"] = not few
    names = [f"Prototype {number + 1}" for number in range(path.shape[1])]

    def marks(points: Floats, name: str, symbol: str, colour: str, size: int) -> go.Scatter:
        marker = {"symbol": symbol, "color": colour, "size": size if few else size / 2}
        outline = {"line": {"color": "white", "width": 1 if few else 0.5}}
        return go.Scatter(
            **coordinates(points),
            name=name,
            text=names,
            hoverinfo="text",
            mode="markers",
            marker=marker | outline,
        )

    trails, leaps = trail_positions(path, jumps)
    quiet = {"mode": "lines", "hoverinfo": "skip", "showlegend": False}
    return [
        go.Scatter(**trails, name="Trail", line=trail, **quiet),
        go.Scatter(**leaps, name="Jump", line=trail | {"dash": "dot"}, **quiet),
        marks(path[0], "Start", "x", "#6B7078", 13),
        marks(path[-1], "Prototype", "cross", ACCENT, 17),
    ]


def trail_positions(path: Floats, jumps: Bools) -> list[dict[str, Any]]:
    """The coordinates of the steps that were walked, and of those that were jumped."""
    cuts = np.flatnonzero(jumps)
    leaps = [path[cut - 1 : cut + 1] for cut in cuts]
    return [coordinates(separate_lines(parts)) for parts in (np.split(path, cuts), leaps)]


def separate_lines(parts: list[Floats]) -> Floats:
    """Points that draw a line for each column of each (points, lines, 2) part."""
    ended = [np.concatenate([part, np.full_like(part[:1], np.nan)]) for part in parts]
    return np.concatenate([np.empty((0, 2)), *(p.swapaxes(0, 1).reshape(-1, 2) for p in ended)])


def coordinates(points: AnyArray) -> dict[str, Any]:
    # Single precision halves an animation's size, but would blur data that lies far from zero.
    exact = points.size > 0 and np.nanmax(np.abs(points)) > 1e3
    x, y = points.astype(np.float64 if exact else np.float32).T
    return {"x": x, "y": y}


def plane_limits(study: Study, path: Floats) -> Floats:
    """[[left, right], [bottom, top]] around the instances and, within reason, the prototypes."""
    points = study.plane(study.bags.instances)
    # In a projection, a few outliers must not squeeze all else into a corner.
    outliers = 0.002 if study.bags.n_features > 2 else 0
    data = limits(np.quantile(points, [outliers, 1 - outliers], axis=0, method="nearest"))
    few = path.shape[1] <= FEW_PROTOTYPES
    reach = (_FURTHEST_OF_FEW if few else _FURTHEST_OF_MANY) * np.diff(data)[:, 0]
    followed = path.reshape(-1, 2).clip(data[:, 0] - reach, data[:, 1] + reach)
    return limits(np.vstack([data.T, followed]), margin=0.02)


def plane_aspect(study: Study) -> float:
    """How many units across are drawn as long as one unit up.

    It is 1, unless two features are in such different units that one would be squeezed flat. Their
    standard deviations are then drawn equally long, as the encoder sees them.
    """
    if study.bags.n_features > 2:
        return 1.0
    scale = study.encoder.scaling_.scale
    ratio = float(scale[0] / scale[1] if len(scale) == 2 else scale[0])
    return 1.0 if 1 / _MOST_SQUEEZE <= ratio <= _MOST_SQUEEZE else ratio


def keep_proportions(figure: go.Figure, *aspects: float) -> None:
    """Tie each of the first panels' axes together, so that near on the screen means near."""
    for number, aspect in zip(("", "2", "3"), aspects, strict=False):
        figure.layout[f"yaxis{number}"].update(scaleanchor=f"x{number}", scaleratio=aspect)


def limits(points: Floats, margin: float = 0.05) -> Floats:
    low, high = points.reshape(-1, 2).min(axis=0), points.reshape(-1, 2).max(axis=0)
    pad = np.where(high > low, margin * (high - low), 1.0)
    return np.column_stack([low - pad, high + pad])


def plane_titles(plane: Projection) -> list[str]:
    return short_names(plane.titles, 30)


def frame_axes(figure: go.Figure) -> go.Figure:
    """A thin box around each panel, so that neighbouring ones read apart."""
    box = {"showline": True, "mirror": True, "linecolor": translucent(GREY, 0.45)}
    text = {"tickfont": {"size": 12}, "title": {"font": {"size": 13}, "standoff": 4}}
    figure.update_annotations({"font_size": 14, "yshift": 6}, {"yref": "paper"})
    return figure.update_xaxes(**box, **text).update_yaxes(**box, **text)


def _sample(count: int, most: int) -> Ints:
    return np.random.RandomState(0).permutation(count)[:most]
