"""One measure's matrix on the current data, and the ways to take it away."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from textwrap import dedent
from typing import Any

import numpy as np
import streamlit as st

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.scaling import standardize
from milviz.bags.sites import without_sites
from milviz.dissimilarity import Distance, estimate_pairwise, pairwise
from milviz.dissimilarity.agreement import cells_to_check, exact_agreement
from milviz.dissimilarity.files import matrix_arrays, matrix_columns
from milviz.runtime.estimate import Estimate, fits
from milviz.runtime.parallel import Progress
from milviz.runtime.spreadsheet import csv_bytes
from milviz.runtime.wording import duration
from milviz.ui import address, warmup
from milviz.ui.cache import key_of, remember
from milviz.ui.export import download_arrays, download_file, show_python
from milviz.ui.jobs import compute
from milviz.ui.state import derived
from milviz.ui.text import escape
from milviz.ui.workload import agree_to

# A CSV of more would be hundreds of megabytes of text.
_MOST_BAGS_AS_CSV = 3000


@dataclass(frozen=True)
class Matrix:
    values: Floats
    bags: Bags = field(compare=False)
    """As they were compared, which is after any scaling."""
    distance: Distance
    standardized: bool
    slot: str = field(compare=False)
    """Which of the page's matrices this is. It names the widgets that belong to it."""
    unscaled: Bags


def _scaled(bags: Bags, standardized: bool) -> Bags:
    """The bags as they are compared, scaled on all of them: for looking, not for evaluating."""
    if not standardized:
        return bags
    # Large ones are scaled as they are read. In the cache they would count as a second copy.
    return standardize(bags) if bags.is_large else remember(standardize, bags)


def _values(
    bags: Bags, distance: Distance, standardized: bool, progress: Progress, client: Any
) -> Floats:
    return pairwise(_scaled(bags, standardized), None, distance, client=client, progress=progress)


def _agreement(matrix: Matrix, progress: Progress) -> tuple[float, int]:
    return exact_agreement(matrix.values, matrix.bags, matrix.distance, progress)


def compute_matrix(bags: Bags, exact: Distance, standardized: bool, slot: str) -> Matrix:
    """Exact, unless the bags are large and the user has not asked for it."""
    scaled, distance = _scaled(bags, standardized), exact.sized_for(bags)
    if distance.approximate and address.settings().text(f"exact{slot}") == exact.name:
        distance, back = exact, {f"exact{slot}": None}
        st.sidebar.button(
            "Back to the approximation", f"approximate{slot}", on_click=address.request, kwargs=back
        )
    if distance.approximate:
        warmup.wait()
    values = compute(
        partial(_values, bags, distance, standardized),
        label=distance.title,
        estimate=lambda: estimate_pairwise(scaled, distance),
    )
    return Matrix(values, scaled, distance, standardized, slot, bags)


def matrix_within(matrix: Matrix, column: str) -> Matrix:
    """The same measure, once the column is taken out of the bags."""
    bags, distance = derived(partial(without_sites, matrix.bags, column)), matrix.distance
    values = compute(
        partial(pairwise, bags, None, distance),
        label=distance.title,
        estimate=lambda: estimate_pairwise(bags, distance),
    )
    return Matrix(values, bags, distance, False, matrix.slot, bags)


def approximation_notice(matrix: Matrix) -> Callable[[], None]:
    """Say if the matrix is approximate. Call the result last: it adds how good that is."""
    if not matrix.distance.approximate:
        return lambda: None
    bags, exact = matrix.bags, matrix.distance.exact
    badge = f":orange-badge[{escape(matrix.distance.title)}]"

    def make_exact() -> None:
        agree_to(key_of(partial(_values, matrix.unscaled, exact, matrix.standardized)))
        address.request(**{f"exact{matrix.slot}": exact.name})

    cost = estimate_pairwise(bags, exact)
    with st.container(horizontal=True, vertical_alignment="center"):
        text = st.empty()
        text.markdown(f"{badge} Checking it against exact pairs…")
        label = f"Make it exact (about {duration(cost.seconds)})"
        st.button(
            label, f"make_exact{matrix.slot}", on_click=make_exact, disabled=not fits(cost.n_bytes)
        )

    def add_agreement() -> None:
        share = 2 * cells_to_check(bags, matrix.distance) / len(bags) ** 2
        correlation, pairs = compute(
            partial(_agreement, matrix),
            label="Checking the approximation",
            estimate=lambda: Estimate(share * cost.seconds),
        )
        found = "Too few pairs differ to check it."
        if not math.isnan(correlation):
            found = f"Its rank correlation with {pairs} exact pairs is **{correlation:.2f}**."
        text.markdown(f"{badge} {found}")

    return add_agreement


def take_away(matrices: list[Matrix], order: Ints, drawing: str) -> None:
    """Files have the bags in the ``order`` on screen. ``drawing`` is the view's Python."""
    with st.container(horizontal=True):
        for matrix in matrices:
            _downloads(matrix, order, matrix.distance.title if len(matrices) > 1 else "Matrix")
    lines = ["bags = milviz.standardize(bags)"] if matrices[0].standardized else []
    lines += [f"D{m.slot} = milviz.pairwise(bags, {m.distance.keywords})" for m in matrices]
    show_python("\n".join([*lines, dedent(drawing)]))


def _downloads(matrix: Matrix, order: Ints, label: str) -> None:
    name = matrix.distance.name.replace(",", "_") + matrix.slot

    def contents() -> tuple[Floats, AnyArray, Distance]:
        return matrix.values[np.ix_(order, order)], matrix.bags.ids[order], matrix.distance

    if len(matrix.bags) <= _MOST_BAGS_AS_CSV:
        download_file(
            f"{label} as CSV", f"{name}.csv", lambda: csv_bytes(matrix_columns(*contents()))
        )
    download_arrays(f"{label} as NPZ", name, lambda: matrix_arrays(*contents()))
