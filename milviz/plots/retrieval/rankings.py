"""One query's results under several rankings, side by side."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from milviz.bags import Bags
from milviz.evaluation.prototypes import Results
from milviz.plots.theme import ACCENT, GREY, SLATE, label_name, short_names, themed, translucent
from milviz.plots.thumbnails import are_pictures, mosaic_of, thumbnail_strip

_ROW_PIXELS, _MOST_THUMBNAILS = 35, 12
HIT_LOOKS = {True: ("✓", SLATE), False: ("✗", ACCENT), None: ("", GREY)}


def rankings_figure(bags: Bags, rankings: Sequence[Results]) -> go.Figure:
    """A panel for each of ``rankings``, with the query on top. Bars are distances from it.

    Parameters
    ----------
    bags : Bags
        The study's bags.
    rankings : sequence of Results
        From ``search``, for one query.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> from milviz.evaluation.prototypes import search, study_prototypes
    >>> study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    >>> lists = [search(study, 0, by=stage) for stage in ("before", "after")]
    >>> figure = rankings_figure(bags, lists)
    """
    figure = make_subplots(
        1, len(rankings), horizontal_spacing=0.03, subplot_titles=list(map(ranking_title, rankings))
    )
    for column, results in enumerate(rankings, start=1):
        _add_panel(figure, column, bags, results)
    rows = len(rankings[0].positions) + 1
    figure.update_yaxes(range=[rows - 0.5, -0.5], showticklabels=False, showgrid=False)
    figure.update_yaxes(showticklabels=True, tickvals=list(range(1, rows)), col=1)
    figure.update_yaxes(title_text="Rank", col=1).update_yaxes(fixedrange=True)
    figure.update_xaxes(title_text="Distance from the query", fixedrange=True)
    themed(figure, height=max(240, 85 + _ROW_PIXELS * rows), showlegend=False, barmode="overlay")
    return figure.update_annotations(font_size=15).update_layout(margin_t=30)


def ranking_title(results: Results) -> str:
    count = "" if results.hits is None else f": {results.hits.sum()} of {len(results.hits)} hits"
    return f"<b>{results.title}</b>{count}"


def _add_panel(figure: go.Figure, column: int, bags: Bags, results: Results) -> None:
    positions = [results.query, *results.positions]
    hits = [None] * len(results.positions) if results.hits is None else results.hits.tolist()
    marks, colours = zip(("Query", GREY), *(HIT_LOOKS[hit] for hit in hits), strict=True)
    names = _names(bags, results)
    ranks, distances = np.arange(len(positions)), np.append(0, results.distances)
    widest = 1.05 * distances[np.isfinite(distances)].max() or 1
    pictured = bags.thumbnails is not None
    rows = go.Bar(
        x=np.full(len(ranks), widest),
        y=ranks,
        orientation="h",
        marker_color=[translucent(colour, 0.1) for colour in colours],
        hovertext=[f"{name}: {far:.4g}" for name, far in zip(names, distances, strict=True)],
        hoverinfo="text",
        width=0.92,
    )
    bars = go.Bar(
        x=distances.clip(max=widest),
        y=ranks,
        orientation="h",
        marker_color=[translucent(colour, 0.32) for colour in colours],
        hoverinfo="skip",
        width=0.92,
    )
    shown = short_names(bags.ids[positions], 6) if pictured else names
    labels = go.Scatter(
        x=np.zeros(len(ranks)),
        y=ranks,
        text=[f" <b>{mark}</b> {name}" for mark, name in zip(marks, shown, strict=True)],
        mode="text",
        textposition="middle right",
        textfont_size=12 if pictured else 14,
        hoverinfo="skip",
    )
    figure.add_traces([rows, bars, labels], 1, column).update_xaxes(range=[0, widest], col=column)
    if pictured:
        for rank, position in enumerate(positions):
            place = {"x": 0.22 * widest, "y": rank, "sizex": 0.78 * widest, "sizey": 0.56}
            place |= {"x": 0.4 * widest, "sizey": 0.9} if are_pictures(bags) else {}
            image = {"source": bag_strip(bags, position), "yanchor": "middle", **place}
            figure.add_layout_image(image, row=1, col=column)


def bag_strip(bags: Bags, position: int) -> str:
    """The bag's picture, or else the first of its thumbnails in a row."""
    if are_pictures(bags):
        return mosaic_of(bags, position).source
    return thumbnail_strip(np.asarray(bags.thumbnails)[bags.rows(position)][:_MOST_THUMBNAILS])


def _names(bags: Bags, results: Results) -> list[str]:
    positions, names = [results.query, *results.positions.tolist()], []
    for position, name in zip(positions, short_names(bags.ids[positions]), strict=True):
        parts = [f"Bag {name}"]
        if bags.labels is not None:
            parts.append(label_name(bags, position, 20))
        if position in results.marks:
            parts.append(f"marked {'Similar' if results.marks[position] else 'Not'}")
        names.append(" · ".join(parts))
    return names
