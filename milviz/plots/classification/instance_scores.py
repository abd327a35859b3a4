"""Which of a bag's instances mattered to a classifier."""

import numpy as np
import plotly.graph_objects as go

from milviz.bags import Bags
from milviz.bags.indexes import position_of
from milviz.errors import DataError
from milviz.evaluation.mistakes import positive_instances
from milviz.evaluation.result import Evaluation
from milviz.inspection.instances import instance_titles, most_telling
from milviz.plots.theme import (
    GREEN,
    GREY,
    LEGEND_ABOVE,
    SKY,
    new_figure,
    range_of_scores,
    short_names,
)
from milviz.plots.thumbnails import thumbnail_strip

MOST_BARS = 15


def instance_scores_figure(
    bags: Bags, result: Evaluation, position: int | str, *, height: int = 440
) -> go.Figure:
    """A bag's highest out-of-fold instance scores, under their thumbnails if there are any.

    Parameters
    ----------
    bags : Bags
        The bags that were evaluated.
    result : Evaluation
        Of a method that scores instances. With all classes, the scores are for the class that the
        bag was given.
    position : int or str
        Which of ``bags`` to show.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_concept(random_state=0)
    >>> result = milviz.evaluate(bags, milviz.classifiers.SimpleMIL(), repeats=1)
    >>> figure = instance_scores_figure(bags, result, 39)
    """
    position = position_of(bags.ids, position)
    result = result.for_bag(position)
    if result.instance_scores is None:
        raise DataError(f"{result.title} scores whole bags, not instances.")
    start = bags.rows(position).start
    top = most_telling(result.instance_scores[bags.rows(position)], MOST_BARS)
    order = top.rows
    rows, places = start + order, np.arange(len(order))
    scores = result.instance_scores[rows]
    names = instance_titles(bags, rows)
    truth = positive_instances(bags, result)
    kinds = (
        [("Instances", SKY, np.ones(len(rows), dtype=bool))]
        if truth is None
        else [("Labelled positive", GREEN, truth[rows]), ("Not positive", GREY, ~truth[rows])]
    )
    # All bags share the axis, so that the bars of a bag in which nothing scores high stay short.
    low, high = range_of_scores(result.instance_scores)
    floor = scores.min(initial=low) - 0.05 * (high - low)
    title = f"{bags.sizes[position]:,} instances, the highest first"
    if top.tied:
        title = (
            f"{len(order)} of {bags.sizes[position]:,} instances; {top.tied:,} tie with the last"
        )
    elif len(order) < bags.sizes[position]:
        title = f"Top {len(order)} of {title}"
    figure = new_figure(
        [
            go.Bar(
                x=places[members],
                y=scores[members] - floor,
                base=floor,
                customdata=scores[members],
                name=name,
                marker_color=colour,
                hovertemplate="%{customdata:.3g}",
            )
            for name, colour, members in kinds
        ],
        x=title,
        y=f"{result.origin.capitalize()} instance score",
        height=height,
        xaxis={
            "tickvals": places,
            "ticktext": short_names(names, 16),
            "range": [-0.6, max(len(order), 5) - 0.4],
        },
        yaxis_range=[floor, scores.max(initial=high)],
        barmode="overlay",
        showlegend=truth is not None,
        legend=LEGEND_ABOVE,
    )
    if bags.thumbnails is not None:
        figure.update_layout(
            yaxis_domain=[0, 0.8],
            images=[
                {
                    "source": thumbnail_strip(thumbnail[None]),
                    **{"xref": "x", "x": place, "sizex": 0.85, "xanchor": "center"},
                    **{"yref": "paper", "y": 0.9, "sizey": 0.18, "yanchor": "middle"},
                }
                for place, thumbnail in enumerate(bags.thumbnails[rows])
            ],
        )
    return figure
