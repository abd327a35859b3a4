"""The patches or sentences that a measure has matched between two bags."""

import html

import numpy as np
import plotly.graph_objects as go

from milviz.bags import Bags
from milviz.bags.indexes import position_of
from milviz.dissimilarity.working import Explanation, MatrixExplanation
from milviz.plots.data.joined_pictures import Link, joined_pictures_figure
from milviz.plots.theme import ACCENT, ORANGE

_CLOSEST = 3


def matched_links(explanation: Explanation) -> list[Link]:
    """The pair that adds most to the value in red, and then the closest that count, in orange.

    Among those no instance comes twice. A measure that matches no instances has no links.
    """
    if not isinstance(explanation, MatrixExplanation):
        return []
    distances, weights = explanation.distances, explanation.weights
    first, second = np.nonzero(weights > 0)
    if not len(first):
        return []
    parts = (weights * distances)[first, second]
    largest = int(parts.argmax())
    links = [Link(int(first[largest]), int(second[largest]), ACCENT)] if parts[largest] else []
    count = len(links) + _CLOSEST
    for at in np.argsort(distances[first, second], kind="stable").tolist():
        if len(links) == count:
            break
        if all(link.first != first[at] and link.second != second[at] for link in links):
            links.append(Link(int(first[at]), int(second[at]), ORANGE))
    return links


def matched_pictures_figure(
    explanation: Explanation, bags: Bags, pair: tuple[int | str, int | str], *, height: int = 300
) -> go.Figure:
    """Two bags as pictures. Red joins the patches that add most, and orange the closest matches.

    Parameters
    ----------
    explanation : Explanation
        From ``milviz.dissimilarity.explain``, for the two bags.
    bags : Bags
        Bags that have thumbnails.
    pair : (int, int) or (str, str)
        The positions or ids of the two.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.load("shelves")
    >>> why = milviz.dissimilarity.explain(bags[0], bags[1], "hausdorff")
    >>> [trace.type for trace in matched_pictures_figure(why, bags, (0, 1)).data]
    ['heatmap', 'heatmap', 'scatter']
    """
    first, second = (position_of(bags.ids, each) for each in pair)
    return joined_pictures_figure(bags, (first, second), matched_links(explanation), height=height)


def matched_sentences_html(links: list[Link], bags: Bags, pair: tuple[int, int]) -> str:
    """Each link's two sentences, one above the other, beside a bar of its colour."""
    first, second = (np.asarray(bags.instance_names)[bags.rows(position)] for position in pair)
    return "".join(
        f'<p style="border-left: 4px solid {link.colour}; padding-left: 0.6em; margin: 0 0 0.6em">'
        f"{html.escape(first[link.first])}<br>{html.escape(second[link.second])}</p>"
        for link in links
    )
