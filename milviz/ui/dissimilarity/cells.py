"""Heatmaps to click in, and the explanation of the clicked cell."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from milviz.arrays import Ints
from milviz.bags import Bags
from milviz.bags.metadata import LABEL
from milviz.dissimilarity.geometry import rank_agreement
from milviz.dissimilarity.ordering import BY_COLUMN, ORDERS, order_bags, readable_pair
from milviz.inspection.columns import bag_columns
from milviz.plots.dissimilarity.heatmap import MOST_BAGS_AS_PIXELS, cursor_shapes, heatmap_figure
from milviz.ui import address, controls
from milviz.ui.cache import remember
from milviz.ui.data.colouring import column_titles
from milviz.ui.dissimilarity.matrix import Matrix
from milviz.ui.dissimilarity.working import show_working
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute

Pair = tuple[int, int]

_MOST_STRIPS = 4


@dataclass(frozen=True)
class Arrangement:
    by: str
    strips: tuple[str, ...]

    def order(self, matrix: Matrix) -> Ints:
        call = partial(order_bags, matrix.values, matrix.unscaled, self.by)
        return compute(call, label="Ordering")


def arrangement_picker(bags: Bags) -> Arrangement:
    """The order of the bags, and the columns to draw along the edges."""
    orders = {by: text for by, text in ORDERS.items() if by != "class" or bags.labels is not None}
    orders |= {BY_COLUMN + name: f"By {name}" for name in bags.metadata}
    by = controls.choice("Order", "order", orders)
    columns = bag_columns(bags)
    strips = [] if bags.labels is None else [LABEL]
    if bags.metadata:
        # The address separates choices by semicolons.
        names = {name.replace(";", "%3B"): name for name in columns}
        titles = dict(zip(names, column_titles(columns).values(), strict=True))
        chosen = controls.choices(
            "Edge strips", "strips", titles, strips, max_selections=_MOST_STRIPS
        )
        strips = [names[each] for each in chosen]
    if by.startswith(BY_COLUMN):
        # An order cannot be read without its strip.
        values = bags.metadata[by.removeprefix(BY_COLUMN)]
        strips += [next(name for name, column in columns.items() if column.values is values)]
    return Arrangement(by, tuple(dict.fromkeys(strips)))


def pair_picker(bags: Bags) -> Pair:
    """Two select boxes: the keyboard's way to a cell."""
    first, second = readable_pair(bags)
    return (
        controls.bag_picker("First bag (row)", "first", bags, first),
        controls.bag_picker("Second bag (column)", "second", bags, second),
    )


def heatmap_view(matrix: Matrix, arrangement: Arrangement, pair: Pair) -> str:
    """Returns the Python for the heatmap."""
    left, right = st.columns([9, 11], gap="medium")
    with left:
        st.markdown("Dark cells are bags that are alike. **Click a cell to see why.**")
        _heatmap(matrix, arrangement.order(matrix), arrangement, pair, height=490)
    with right:
        show_working(matrix, pair)
    return _python([matrix], arrangement, pair)


def side_by_side_view(one: Matrix, other: Matrix, arrangement: Arrangement, pair: Pair) -> str:
    """Returns the Python for both heatmaps."""
    agreement = compute(partial(rank_agreement, one.values, other.values), label="Comparing")
    verdict = "" if math.isnan(agreement) else f" Their rank correlation is **{agreement:.2f}**."
    st.markdown(f"The same bags in the same order, by two measures.{verdict} Click to see why.")
    order = arrangement.order(one)
    for column, matrix in zip(st.columns(2, gap="medium"), (one, other), strict=True):
        with column:
            _heatmap(matrix, order, arrangement, pair, height=480)
            show_working(matrix, pair)
    return (
        f"\nfrom milviz.dissimilarity.geometry import rank_agreement"
        f"{_python([one, other], arrangement, pair)}\nprint(rank_agreement(D, D{other.slot}))"
    )


def _python(matrices: list[Matrix], arrangement: Arrangement, pair: Pair) -> str:
    lines = ["", "from milviz.dissimilarity.ordering import order_bags", ""]
    lines.append(f"order = order_bags(D, bags, {arrangement.by!r})")
    for matrix in matrices:
        slot, title, strips = matrix.slot, matrix.distance.title, list(arrangement.strips)
        arguments = f"D{slot}, bags, order, {title=}, {strips=}"
        lines.append(f"figure{slot} = milviz.plots.heatmap_figure({arguments})")
        lines.append(f"print(D{slot}{list(pair)})")
    return "\n".join(lines)


def _heatmap(
    matrix: Matrix, order: Ints, arrangement: Arrangement, pair: Pair, height: int
) -> None:
    figure = remember(
        heatmap_figure,
        matrix.values,
        matrix.unscaled,
        order,
        title=matrix.distance.title,
        strips=arrangement.strips,
        height=height,
    )
    row, column = np.argsort(order)[list(pair)].tolist()

    def select(x: float, y: float) -> None:
        second, first = order[np.clip([round(x), round(y)], 0, len(order) - 1)]
        address.request(first=first, second=second)

    cursor = cursor_shapes(len(order), row, column)
    show_figure(figure, key=f"heatmap{matrix.slot}", shapes=cursor, on_click=select)
    if len(order) > MOST_BAGS_AS_PIXELS:
        st.caption("Each pixel is the mean of a block of cells. A click opens one pair from it.")
