"""Bags as the pictures that they are, with a score laid over each patch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.bags.indexes import position_of
from milviz.errors import DataError
from milviz.plots.data.placed_pictures import colour_bar, figure_of_pictures, placed_in_rows
from milviz.plots.theme import ACCENT, label_name, range_of_scores, short_name


def picture_figure(
    bags: Bags,
    position: int | str,
    *,
    scores: ArrayLike | None = None,
    score_name: str = "Score",
    score_range: tuple[float, float] | None = None,
    marked: int | None = None,
    height: int = 440,
) -> go.Figure:
    """One bag as its picture. A low score darkens its patch, and the highest is framed.

    Parameters
    ----------
    bags : Bags
        Bags that have thumbnails. They stand at their coordinates, or without those in rows.
    position : int or str
        Which bag to draw: its position or its id.
    scores : array, optional
        A number for each instance of that bag, or of all the bags.
    score_name : str
        The title of the colour bar.
    score_range : (low, high), optional
        The ends of the colour scale. By default it spans the scores that were given, so with those
        of all the bags, a bag in which nothing scores high stays dark.
    marked : int, optional
        The number in its bag of an instance to put a ring around.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.load("shelves")
    >>> picture_figure(bags, 0, scores=bags.instance_labels).data[0].z.shape
    (4, 4)
    """
    position, each = position_of(bags.ids, position), None if scores is None else [scores]
    look: dict[str, Any] = {"score_name": score_name, "score_range": score_range, "height": height}
    figure = gallery_figure(bags, [position], scores=each, titles=[], **look)
    if marked is not None:
        [picture] = placed_in_rows(bags, [position], has_titles=False)
        figure.add_shape(picture.frame(marked, ACCENT, 4) | {"type": "circle", "name": "Marked"})
    return figure


def gallery_figure(
    bags: Bags,
    positions: Sequence[int | str],
    *,
    scores: Sequence[ArrayLike] | None = None,
    titles: Sequence[str] | None = None,
    colours: Sequence[str] = (),
    framed: Sequence[int] = (),
    across: int | None = None,
    score_name: str = "Score",
    score_range: tuple[float, float] | None = None,
    height: int = 440,
) -> go.Figure:
    """Several bags as pictures, side by side and on one colour scale.

    Parameters
    ----------
    bags : Bags
        Bags that have thumbnails.
    positions : sequence of int or str
        Which bags to draw. One may come several times, with different scores.
    scores : sequence of arrays, optional
        One for each picture, with a number for each instance of that bag, or of all the bags.
    titles : sequence of str, optional
        Plotly text to put above each picture. By default, the bag's id and label.
    colours : sequence of str, optional
        The colour of each picture's frame.
    framed : sequence of int, optional
        An instance to frame in each picture. Without scores, the rest of it is faded.
    across : int, optional
        The pictures in a row. By default, all of them.
    score_name, score_range, height
        As in ``picture_figure``.

    Returns
    -------
    plotly.graph_objects.Figure
        With a heatmap trace for each picture, and then one for the colour bar.

    Examples
    --------
    >>> import milviz
    >>> figure = gallery_figure(milviz.load("shelves"), [0, 100])
    >>> [title.text for title in figure.layout.annotations]
    ['0 · class 1', '100 · class 0']
    """
    places = [position_of(bags.ids, each) for each in positions]
    if titles is None:
        titles = [bag_title(bags, position) for position in places]
    pictures = placed_in_rows(bags, places, across, has_titles=len(titles) > 0)
    shapes = [picture.frame() for picture in pictures]
    shapes += [each.frame(None, colour, 4) for each, colour in zip(pictures, colours, strict=False)]
    shapes += [each.frame(at, ACCENT, 3) for each, at in zip(pictures, framed, strict=False)]
    if scores is None:
        traces = [picture.overlay() for picture in pictures]
        for trace, picture, at in zip(traces, pictures, framed, strict=False):
            trace.update(picture.spotlight(at))
    else:
        pairs = list(zip(places, scores, strict=True))
        values = [scores_in_bag(bags, position, given) for position, given in pairs]
        distinct = {id(each): np.asarray(each) for each in scores}.values()
        low, high = score_range or range_of_scores(np.concatenate(list(distinct)))
        traces = []
        for picture, each in zip(pictures, values, strict=True):
            traces.append(picture.overlay(each, zmin=low, zmax=high))
            highest = np.flatnonzero(each == np.fmax.reduce(each))
            if len(highest) == 1:
                shapes.append(picture.frame(int(highest[0]), ACCENT, 3))
        traces.append(colour_bar(score_name, low, high))
    return figure_of_pictures(pictures, traces, titles, height=height, shapes=shapes)


def example_bags(bags: Bags, count: int) -> list[int]:
    """The positions of ``count`` bags, from each class in turn."""
    labels = np.zeros(len(bags)) if bags.labels is None else bags.labels
    order = np.argsort(labels, kind="stable")
    turns = np.arange(len(order)) - labels[order].searchsorted(labels[order])
    return [int(position) for position in order[np.argsort(turns, kind="stable")[:count]]]


def bag_title(bags: Bags, position: int, most: int = 20) -> str:
    """The bag's id and label, escaped."""
    name = short_name(bags.ids[position], most)
    if bags.labels is None:
        return name
    brief = label_name(bags, position, most)
    brief = brief if bags.labels.dtype.kind == "U" else brief.lower()
    return f"{name} · {brief}"


def scores_in_bag(bags: Bags, position: int | str, scores: ArrayLike) -> Floats:
    """One bag's scores, from its own or from those of all the bags."""
    values, size = np.asarray(scores, dtype=np.float64), bags.sizes[position_of(bags.ids, position)]
    values = values[bags.rows(position)] if values.shape == (bags.n_instances,) else values
    if values.shape != (size,):
        raise DataError(f"There are {values.size} scores for a bag of {size} instances.")
    return values
