"""The working behind the clicked cell. It is exact, even where the matrix is not."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from milviz.bags import Bags
from milviz.dissimilarity import MEASURES, METRICS, explain, explain_instances
from milviz.dissimilarity.reduction import Steps
from milviz.dissimilarity.working import Explanation, InstanceExplanation, MatrixExplanation
from milviz.errors import DataError
from milviz.plots.all_instances.chosen import thumbnails_figure
from milviz.plots.dissimilarity.bag_pair import bag_pair_figure
from milviz.plots.dissimilarity.spread import spread_figure
from milviz.plots.dissimilarity.working import working_figure
from milviz.plots.theme import GREY, abridged, class_styles
from milviz.runtime.estimate import Estimate
from milviz.runtime.wording import counted, short
from milviz.ui.dissimilarity.matched import show_matched
from milviz.ui.dissimilarity.matrix import Matrix
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute
from milviz.ui.text import escape

_LONGEST_ID = 14
# A matrix of more distances than this is speckle.
_MOST_CELLS = 10_000
_HEIGHT = 245


def show_working(matrix: Matrix, pair: tuple[int, int]) -> None:
    bags = matrix.bags
    ids = bags.ids[list(pair)].tolist()
    row, column = abridged(ids, _LONGEST_ID)
    names = f"bag {row}", f"bag {column}"
    try:
        why = _explained(matrix, pair)
    except DataError as error:
        st.info(escape(error))
        return
    cell = escape(short(matrix.values[pair], 5))
    value = f"**{cell}**"
    if matrix.distance.approximate:
        value = f"exactly **{escape(short(why.value, 5))}** (the cell has {cell})"
    st.markdown(
        f"{escape(matrix.distance.exact.title)}, {' to '.join(map(escape, names))}: {value}",
        help=escape(" to ".join(ids)) if max(map(len, ids)) > _LONGEST_ID else None,
    )
    styles = class_styles(bags)
    first, second = (next(style for style in styles if style.members[k]) for k in pair)
    if second is first:
        # Another class's colour would say that the bag is of that class.
        second = replace(second, colour=GREY)
    named = MEASURES.get(matrix.distance.exact.name)
    # Someone who has chosen the operators wants to see each at work, whatever the bags' size.
    is_custom = named is None and isinstance(why, Steps)
    if isinstance(why, InstanceExplanation) and not is_custom:
        figure = spread_figure(
            why, names, colours=(first.colour, second.colour), height=_HEIGHT - 30
        )
    else:
        figure = working_figure(why, names, height=_HEIGHT)
    show_figure(figure, key=f"working{matrix.slot}")
    if basis := _reading(why, matrix):
        st.caption(basis)
    reading = ""
    if isinstance(why, InstanceExplanation) and bags.thumbnails is not None:
        _deciding_thumbnails(why, bags, pair, names, matrix.slot)
    elif not show_matched(why, bags, pair, matrix.slot):
        drawing = bag_pair_figure(
            why, names, styles=(first, second), feature_names=bags.feature_names, height=225
        )
        show_figure(drawing, key=f"bag_pair{matrix.slot}")
        reading = "Red marks what decides the value."
        if bags.n_features > 2:
            reading += " The bags are drawn on their principal components, which shorten distances."
    st.caption(f"{named.description} {reading}" if named else reading)
    if named:
        st.latex(named.formula)


def _explain(matrix: Matrix, pair: tuple[int, int]) -> Explanation:
    first, second = (matrix.bags[position] for position in pair)
    work = explain if len(first) * len(second) <= _MOST_CELLS else explain_instances
    return work(first, second, matrix.distance.exact.fit(matrix.bags))


def _explained(matrix: Matrix, pair: tuple[int, int]) -> Explanation:
    bags, measure = matrix.bags, matrix.distance.exact.measure
    n, m = bags.sizes[list(pair)].astype(float)
    return compute(
        partial(_explain, matrix, pair),
        label="Working this pair",
        estimate=lambda: Estimate(
            float(measure.pair_seconds(n, m, bags.n_features)), measure.pair_bytes(int(n), int(m))
        ),
    )


def _reading(why: Explanation, matrix: Matrix) -> str:
    metric = METRICS[str(matrix.distance.metric)].partition(" (")[0]
    metric = metric.replace("Squared", "squared").replace("Cos", "cos")
    distances = f"{metric} distances between {'standardised ' * matrix.standardized}instances"
    if isinstance(why, MatrixExplanation):
        return f"Cells: {distances}. Dark is near."
    if isinstance(why, InstanceExplanation):
        reading, count = f"It rests on {distances}.", sum(map(len, why.deciding()))
        if not count:
            return reading
        parts = "parts give" if count > 1 else "part gives"
        deciding = f"{counted(count, 'instance')} with the largest {parts}"
        return f"{reading} The {deciding} {why.deciding_share():.0%} of the value."
    scaled = "The features are standardised, and the value is a squared length."
    return scaled * matrix.standardized


def _deciding_thumbnails(
    why: InstanceExplanation, bags: Bags, pair: tuple[int, int], names: tuple[str, str], slot: str
) -> None:
    rows = np.concatenate(
        [bags.offsets[at] + own for at, own in zip(pair, why.deciding(), strict=True)]
    )
    if len(rows):
        show_figure(thumbnails_figure(bags, rows, across=10, height=75), key=f"deciding{slot}")
        counts = zip(why.deciding(), map(escape, names), strict=True)
        parts = (f"{len(own)} of {name}" for own, name in counts if len(own))
        st.caption(f"Those are {', and then '.join(parts)}.")
