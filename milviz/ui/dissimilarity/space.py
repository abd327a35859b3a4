"""The matrix as a space: a map of the bags, what shapes it, and its departures from geometry."""

from dataclasses import astuple
from functools import partial

import streamlit as st

from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.decomposition.projection import MOST_BAGS
from milviz.dissimilarity.geometry import class_separation, classical_mds, geometry
from milviz.errors import DataError
from milviz.inspection.associations import association_sentence, associations, untested_sentence
from milviz.inspection.columns import Variable, bag_columns
from milviz.inspection.permanova import Association
from milviz.plots.dissimilarity.associations import MOST_BARS, associations_figure
from milviz.plots.dissimilarity.bag_map import bag_map_figure
from milviz.plots.dissimilarity.separation import separation_figure
from milviz.plots.theme import with_caveat
from milviz.ui import address
from milviz.ui.cache import key_of, remember
from milviz.ui.data import colouring
from milviz.ui.dissimilarity.matrix import Matrix
from milviz.ui.dissimilarity.selection import MAP, select_from_map, selected_bags, selection_panel
from milviz.ui.export import as_python, download_table
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute
from milviz.ui.text import escape

_MAP_HEIGHT, _HISTOGRAM_HEIGHT = 450, 260
_CHECKS = (
    ("Asymmetry", "How much A to B differs from B to A: |D − Dᵀ| / |D + Dᵀ|."),
    ("Not zero to itself", "The share of bags that are not at zero from themselves."),
    ("Broken triangles", "The share of triples in which a detour is shorter. A metric has none."),
    ("Non-Euclidean", "The share of negative eigenvalues. At 0, points in space fit exactly."),
)


def space_view(matrix: Matrix, bags: Bags, column: Variable | None) -> str:
    """``bags`` are the matrix's before scaling. Returns the Python for what is drawn."""
    heading = st.empty()
    left, right = st.columns([6, 5], gap="medium")
    selected = selected_bags(bags)
    testing = partial(associations, matrix.values, bags, squared=matrix.squared)
    with left:
        _map(matrix, bags, column, selected)
    with right:
        rows = compute(testing, label="Testing the columns")
        heading.markdown(f"**{escape(association_sentence(rows))}**")
        if selected:
            selection_panel(bags, selected)
        else:
            _shares(rows, bags, matrix.distance.caveat)
            _separation(matrix, column)
    with st.expander("How far is this measure from an ordinary distance?"):
        _geometry(matrix, matrix.squared)
    if len(bags) > MOST_BAGS:
        st.caption(f"The map has all bags. The numbers are for a seeded sample of {MOST_BAGS:,}.")
    return f"""
        from milviz.dissimilarity.geometry import classical_mds, geometry

        plane = classical_mds(D, squared={matrix.squared})
        figure = milviz.plots.bag_map_figure(plane, bags{colouring.keyword("colour_by", column)})
        rows = {as_python(testing, D=matrix.values)}
        print(*rows, geometry(D), sep="\\n")
    """


def _map(matrix: Matrix, bags: Bags, column: Variable | None, selected: list[int]) -> None:
    plane = compute(partial(classical_mds, matrix.values, squared=matrix.squared), label="Mapping")
    name = column.name if column else None
    figure = bag_map_figure(plane, bags, colour_by=name, selected=selected, height=_MAP_HEIGHT)
    # The zoom lasts for as long as the map does.
    zoom = {"uirevision": str(hash(key_of(matrix)))}
    figure.update_layout(dragmode="lasso", xaxis=zoom, yaxis=zoom)
    figure = with_caveat(figure, matrix.distance.caveat)
    show_figure(figure, key=MAP, on_click=lambda x, y: select_from_map(bags))
    st.caption(
        f"Each point is a bag{colouring.colour_reading(column)} Close bags are alike. "
        "Click one, or draw around several, to list them."
    )


def _shares(rows: list[Association], bags: Bags, caveat: str) -> None:
    tested = [row for row in rows if not row.untested]

    def colour_by_bar(x: float, y: float) -> None:
        address.request(**{colouring.SETTING: tested[round(y)].name})

    has_choice = len(bag_columns(bags)) > 1
    if tested:
        figure = with_caveat(associations_figure(rows), caveat)
        show_figure(figure, key="associations", on_click=colour_by_bar if has_choice else None)
    reading = "Metadata, such as a site or an age, would get a bar each."
    if has_choice:
        reading = "Each column is tested alone, so shares can overlap. Click a bar to colour by it."
    st.caption(f"{reading} {escape(untested_sentence(rows))}")
    if len(tested) > MOST_BARS:
        fields = ("name", "share", "chance", "p", "bags")
        download_table(
            f"All {len(tested)} columns as CSV",
            "approximate_associations" if caveat else "associations",
            lambda: (
                {field: [getattr(row, field) for row in tested] for field in fields}
                | ({"note": [caveat] * len(tested)} if caveat else {})
            ),
        )


def _separation(matrix: Matrix, column: Variable | None) -> None:
    if column is None or not column.is_label or column.numeric:
        return
    try:
        groups = remember(grouping, matrix.unscaled).groups
        work = partial(class_separation, matrix.values, column.values, groups)
        apart = compute(work, label="Separating")
    except DataError as error:
        st.info(escape(error))
        return
    figure = separation_figure(apart, title=matrix.title, height=_HISTOGRAM_HEIGHT)
    show_figure(figure, key="separation")
    st.caption(
        f"A pair from one class is closer than a pair from two **{apart.closer:.0%}** of the time."
        + " Pairs within one group are left out." * (groups is not None)
    )


def _geometry(matrix: Matrix, squared: bool) -> None:
    def check(root: bool) -> tuple[float, ...]:
        return astuple(compute(partial(geometry, matrix.values, root=root), label="Checking"))

    plain, rooted = check(False), check(True) if squared else None
    for place, column in enumerate(st.columns(len(_CHECKS))):
        label, meaning = _CHECKS[place]
        column.metric(label, _percent(plain[place]), help=meaning)
        if rooted:
            column.caption(f"{_percent(rooted[place])} for the square roots")
    reading = "All four are 0 for ordinary distances between points."
    reading += " These figures are the approximate matrix's." * matrix.distance.approximate
    if squared:
        reading += " These values are squared lengths, so the map follows their square roots."
    st.caption(reading)


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}" if share else "0"
