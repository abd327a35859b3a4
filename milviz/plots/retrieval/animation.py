"""The optimisation as three linked, moving views: prototypes, bag features and cost."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from milviz.arrays import Floats
from milviz.evaluation.prototypes import Trace
from milviz.plots.retrieval import prototype_parts as parts
from milviz.plots.retrieval.halos import halo_positions, halo_traces
from milviz.plots.retrieval.player import player_layout
from milviz.plots.theme import ACCENT, GREY, PALETTE, themed, translucent

_ARROW_COLOUR, _MAP_COLOUR = PALETTE[7], PALETTE[8]
_LONGEST_ARROW, _ARROW_HEAD = 0.2, 0.025


def animation_figure(trace: Trace, *, arrows: bool = True, height: int = 500) -> go.Figure:
    """Prototypes, bag features and cost as they move. It opens on the finished run.

    Bag features are drawn in the principal plane of their final values, and an arrow's length is
    the cube root of the gradient's. It shows at most 1,200 instances, 400 bags and 80 frames.

    Parameters
    ----------
    trace : Trace
        From ``trace_study``.
    arrows : bool, default True
        Whether to show where the gradient pulls each prototype.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> from milviz.evaluation.prototypes import study_prototypes, trace_study
    >>> study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    >>> figure = animation_figure(trace_study(study))
    """
    study = trace.study
    titles = ("Prototypes over the instances", "Bag features (PCA)", "Cost")
    figure = make_subplots(
        1,
        3,
        column_widths=[0.39, 0.33, 0.28],
        horizontal_spacing=0.085,
        subplot_titles=titles,
        specs=[[{}, {}, {"secondary_y": True, "r": -0.06}]],
    )
    view = parts.plane_limits(study, trace.positions)
    halos = halo_traces(study, trace.positions[-1])
    # While frames glide, Plotly would draw a legend's key that has no position in the corner.
    x, y = view[:, 1] + 100 * np.diff(view)[:, 0]
    keys = [key.update(x=[x], y=[y]) for key in parts.class_keys(study)]
    figure.add_traces([*halos, *keys, *parts.instance_traces(study)], 1, 1)
    _add_whole_curves(figure, trace)
    moving = [*range(len(halos)), *_add_moving_traces(figure, trace, arrows)]
    frames = [
        {"name": str(step), "traces": moving, "data": _frame(trace, number, view)}
        for number, step in enumerate(trace.steps)
    ]
    for index, last in zip(moving, _frame(trace, len(frames) - 1, view), strict=True):
        figure.data[index].update({key: last[key] for key in last if key != "type"})
    _set_axes(figure, trace, view)
    themed(figure, height=height, legend=parts.LEGEND_ON_TOP, modebar_remove=["zoom", "pan"])
    margin = {"t": parts.top_margin(study), "b": 104 if len(frames) > 1 else 50, "l": 48, "r": 48}
    figure.update_layout(margin=margin, dragmode=False)
    if len(frames) > 1:
        figure.update(frames=frames, layout=player_layout(frames, glide=_few(trace)))
    return figure


def _few(trace: Trace) -> bool:
    return bool(trace.positions.shape[1] <= parts.FEW_PROTOTYPES)


def _add_whole_curves(figure: go.Figure, trace: Trace) -> None:
    """The curves to their end, faintly, and the relocations on them."""
    encoder = trace.study.encoder
    faint = {"mode": "lines", "showlegend": False, "hovertemplate": "Step %{x}: %{y:.4g}"}
    line = {"color": translucent(GREY, 0.5), "width": 1}
    figure.add_trace(go.Scatter(y=encoder.costs_, name="Cost", line=line, **faint), 1, 3)
    if trace.held_out_map is not None:
        curve = go.Scatter(x=trace.steps, y=trace.held_out_map, name="MAP", line=line, **faint)
        figure.add_trace(curve, 1, 3, secondary_y=True)
    if len(steps := encoder.relocations_):
        ring = {"symbol": "diamond-open", "size": 13, "color": ACCENT, "line": {"width": 2}}
        marks = {"name": "Relocation", "mode": "markers", "marker": ring}
        figure.add_trace(go.Scatter(x=steps, y=encoder.costs_[steps], **marks), 1, 3)


def _add_moving_traces(figure: go.Figure, trace: Trace, arrows: bool) -> list[int]:
    """Add what ``_frame`` fills after the halos, in its order, and return the traces' numbers."""
    first = len(figure.data)
    figure.add_trace(parts.bag_trace(trace.study, trace.features[-1]), 1, 2)
    width = 2.5 if _few(trace) else 1
    pulls = go.Scatter(
        name="Gradient",
        mode="lines",
        line={"color": _ARROW_COLOUR, "width": width, "simplify": False},
        hoverinfo="skip",
        visible=arrows or "legendonly",
    )
    figure.add_traces([pulls, *parts.path_traces(trace.positions[:1], np.zeros(1, bool))], 1, 1)
    curves = [("Training cost", ACCENT, "solid"), ("Held-out MAP", _MAP_COLOUR, "dash")]
    for place, (name, colour, dash) in enumerate(curves[: 1 + (trace.held_out_map is not None)]):
        line = {"color": colour, "width": 2.5, "dash": dash, "simplify": False}
        curve = go.Scatter(name=name, mode="lines", line=line, hoverinfo="skip", showlegend=False)
        tip = go.Scatter(
            name=f"{name} now",
            mode="markers+text",
            marker={"color": colour, "size": 9},
            textfont={"color": colour, "size": 14},
            cliponaxis=False,
            showlegend=False,
            hoverinfo="skip",
        )
        figure.add_traces([curve, tip], 1, 3, [bool(place)] * 2)
    return list(range(first, len(figure.data)))


def _frame(trace: Trace, number: int, view: Floats) -> list[dict[str, Any]]:
    encoder = trace.study.encoder
    # A line can glide only if it keeps its number of points, so those yet to come wait at its tip.
    so_far = np.arange(len(trace.steps) if _few(trace) else number + 1).clip(max=number)
    steps, path = trace.steps[so_far], trace.positions[so_far]
    jumps = np.isin(trace.steps[: len(so_far)], encoder.relocations_)
    data = [
        *halo_positions(trace.study, trace.positions[number]),
        parts.bag_positions(trace.features[number]),
        parts.coordinates(_arrows(trace, number, view)),
        *parts.trail_positions(path, jumps),
        parts.coordinates(path[0]),
        parts.coordinates(path[-1]),
    ]
    costs = encoder.costs_[steps]
    curves = [(costs, f"{costs[-1]:.{0 if costs[-1] >= 100 else 1}f}")]
    if (scores := trace.held_out_map) is not None:
        curves.append((scores[so_far], f"{scores[number]:.2f}"))
    side = "top left" if 2 * steps[-1] > trace.steps[-1] else "top right"
    for y, text in curves:
        tip = {"x": steps[-1:], "y": y[-1:], "text": [f"<b>{text}</b>"], "textposition": side}
        data += [{"x": steps, "y": y}, tip]
    return [{"type": "scatter", **each} for each in data]


def _arrows(trace: Trace, number: int, view: Floats) -> Floats:
    """Lines for one frame's arrows, worked out in a unit square so that their heads look even."""
    units = np.array([1, 1 / parts.plane_aspect(trace.study)])
    span = (np.diff(view)[:, 0] / units).max() * units
    pulls = trace.pulls / span
    strengths = np.linalg.norm(pulls, axis=2, keepdims=True)
    along = pulls[number] / np.where(strengths[number] > 0, strengths[number], 1)
    across = along[:, ::-1] * [-0.5, 0.5]
    # The gradient shrinks a thousandfold in a run. A cube root keeps the late arrows visible.
    lengths = _LONGEST_ARROW * np.cbrt(strengths[number] / (strengths.max() or 1))
    tip, head = lengths * along, np.minimum(_ARROW_HEAD, lengths / 3)
    outline = [0 * tip, tip, tip - head * (along + across), tip, tip - head * (along - across)]
    return parts.separate_lines([trace.positions[number] + np.array(outline) * span])


def _set_axes(figure: go.Figure, trace: Trace, view: Floats) -> None:
    """Fixed ranges, so that nothing but the data moves."""
    panels = [
        (view, parts.plane_titles(trace.study.plane)),
        (parts.limits(trace.features), ("PC 1 of the final features", "PC 2")),
    ]
    for column, (ranges, (x_title, y_title)) in enumerate(panels, start=1):
        figure.update_xaxes(range=ranges[0].tolist(), title_text=x_title, col=column)
        figure.update_yaxes(range=ranges[1].tolist(), title_text=y_title, col=column)
    parts.keep_proportions(figure, parts.plane_aspect(trace.study), 1)
    last, highest = max(int(trace.steps[-1]), 1), trace.study.encoder.costs_[0] or 1
    figure.update_xaxes(range=[-0.03 * last, 1.03 * last], title_text="Step", col=3)
    figure.update_layout(
        yaxis3={"range": [-0.03 * highest, 1.1 * highest], "title_text": "Training cost"},
        yaxis4={"range": [-0.03, 1.1], "title_text": "Held-out MAP", "showgrid": False},
        yaxis4_tickvals=[0, 0.25, 0.5, 0.75, 1],
        yaxis3_title_font_color=ACCENT,
        yaxis4_title_font_color=_MAP_COLOUR,
    )
    parts.frame_axes(figure)
