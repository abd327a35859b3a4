"""How some features are distributed over the instances of each class."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.inspection.columns import find_column
from milviz.inspection.separation import variance_explained
from milviz.plots.theme import (
    FEW_CLASSES,
    column_title,
    in_lines,
    legend_of,
    listed_styles,
    short_names,
    themed,
    translucent,
)

_ACROSS, _LINE = 3, 48
_MOST_BINS = 30
_MOST_INSTANCES = 200_000
_DASHES = ("solid", "dash", "dot", "dashdot")


def telling_features(bags: Bags, count: int = 6, by: str | None = None) -> list[int]:
    """The positions of the features whose bag means go most with the label, or a column."""
    return [int(at) for at in np.argsort(-variance_explained(bags, by), kind="stable")[:count]]


def features_figure(
    bags: Bags,
    features: Sequence[int] | None = None,
    *,
    by: str | None = None,
    row_height: int = 210,
) -> go.Figure:
    """A histogram of the instances for each class and each of some features.

    Parameters
    ----------
    bags : Bags
        Of more than 200,000 instances, an even sample is counted.
    features : sequence of int, optional
        Their positions. By default, the six whose bag means differ most between the classes.
    by : str, optional
        A metadata column to divide the bags by. By default, the label. Quantities are cut at their
        quartiles, and more than 30 classes get one outline for all.
    row_height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> [outline.name for outline in features_figure(milviz.load("musk1"), [35]).data]
    ['Class 0', 'Class 1']
    """
    features = telling_features(bags, by=by) if features is None else features
    across = min(_ACROSS, len(features))
    down = -(-len(features) // across)
    figure = make_subplots(down, across, vertical_spacing=0.52 / down, horizontal_spacing=0.09)
    sample = slice(None, None, 1 + (bags.n_instances - 1) // _MOST_INSTANCES)
    column = find_column(bags, by)
    styles = listed_styles(bags, column)
    names = short_names(bags.feature_names[list(features)])
    titles = [in_lines(name, _LINE // across) for name in names]
    traces = []
    for place, feature in enumerate(features):
        axis = str(place + 1) if place else ""
        values = bags.instances[sample, feature]
        edges = _edges(values)
        for number, style in enumerate(styles):
            counts = np.histogram(values[style.members[bags.bag_of_instance[sample]]], edges)[0]
            dash = _DASHES[number % len(_DASHES)]
            trace = go.Scatter(
                x=np.r_[edges[0], edges],
                y=np.r_[0, counts / max(1, counts.sum()), 0],
                mode="lines",
                line={"color": style.colour, "shape": "hv", "width": 2, "dash": dash},
                fill="tozeroy" if len(styles) <= FEW_CLASSES else None,
                fillcolor=translucent(style.colour, 0.18),
                name=style.name,
                legendgroup=str(number),
                showlegend=place == 0,
                hovertemplate="%{y:.1%} from %{x:.4g}",
                xaxis=f"x{axis}",
                yaxis=f"y{axis}",
            )
            traces.append(trace)
        figure.layout[f"xaxis{axis}"].title = titles[place]
    figure.add_traces(traces)
    figure.update_yaxes(tickformat=".0%", rangemode="tozero")
    figure.update_yaxes(title_text="Instances", col=1)
    legend = legend_of(styles, column_title(column) if len(styles) > 1 else "")
    legend["itemsizing"] = "trace"
    return themed(figure, height=max(2, down) * row_height, legend=legend)


def _edges(values: Floats) -> Floats:
    low, high = values.min(), values.max()
    if high - low <= _MOST_BINS and abs(high) < 2**40 and not (values % 1).any():
        return np.arange(low - 0.5, high + 1)
    margin = max(abs(high), 1) * 1e-3 if high - low <= 1e-12 * abs(high) else 0
    bins = int(np.clip(np.sqrt(len(values)), 5, _MOST_BINS))
    return np.linspace(low - margin, high + margin, bins + 1)
