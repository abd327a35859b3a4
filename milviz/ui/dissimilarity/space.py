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
from milviz.ui.dissimilarity.matrix import Matrix, matrix_within
from milviz.ui.dissimilarity.selection import MAP, select_from_map, selected_bags, selection_panel
from milviz.ui.export import download_table
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute
from milviz.ui.sites import within_notice
from milviz.ui.text import escape

_MAP_HEIGHT, _HALF_HEIGHT, _HISTOGRAM_HEIGHT = 450, 330, 260
_IMPORTS = """
        from milviz.dissimilarity.geometry import classical_mds, geometry
"""
_CHECKS = (
    ("Asymmetry", "How much A to B differs from B to A: |D − Dᵀ| / |D + Dᵀ|."),
    ("Not zero to itself", "The share of bags that are not at zero from themselves."),
    ("Broken triangles", "The share of triples in which a detour is shorter. A metric has none."),
    ("Non-Euclidean", "The share of negative eigenvalues. At 0, points in space fit exactly."),
)


def space_view(matrix: Matrix, column: Variable | None, within: str | None) -> str:
    """Returns the Python for what is drawn."""
    bags = matrix.unscaled
    if within:
        return _before_and_after(matrix, bags, column, within)
    heading, selected = st.empty(), selected_bags(bags)
    left, right = st.columns([6, 5], gap="medium")
    with left:
        _map(matrix, bags, column, MAP, _MAP_HEIGHT)
        _explain_map(column)
    with right:
        rows = _tested(matrix, bags)
        heading.markdown(f"**{escape(association_sentence(rows))}**")
        if selected:
            selection_panel(bags, selected)
        else:
            _shares(rows, bags, matrix.distance.caveat, "associations")
            _separation(matrix, column)
    _footnotes(matrix)
    return _IMPORTS + _python(matrix, column, "")


def _before_and_after(matrix: Matrix, bags: Bags, column: Variable | None, within: str) -> str:
    within_notice(bags, within)
    halves = ("Before", matrix, None), ("After", matrix_within(matrix, within), within)
    for (title, each, sites), place in zip(halves, st.columns(2, gap="medium"), strict=True):
        suffix = "_after" if sites else ""
        with place:
            _map(each, bags, column, MAP + suffix, _HALF_HEIGHT, title)
            rows = _tested(each, bags, sites)
            st.markdown(f"**{escape(association_sentence(rows))}**")
            _shares(rows, bags, matrix.distance.caveat, f"associations{suffix}")
    _explain_map(column)
    if selected := selected_bags(bags):
        selection_panel(bags, selected)
    _footnotes(matrix)
    after = f"""
        adjusted = milviz.bags.sites.without_sites(bags, {within!r})
        D_after = milviz.pairwise(adjusted, {matrix.distance.keywords})"""
    before = _IMPORTS + _python(matrix, column, "")
    return before + after + _python(matrix, column, "_after", within)


def _tested(matrix: Matrix, bags: Bags, within: str | None = None) -> list[Association]:
    squared = matrix.distance.squared
    testing = partial(associations, matrix.values, bags, squared=squared, within=within)
    return compute(testing, label="Testing the columns")


def _python(matrix: Matrix, column: Variable | None, suffix: str, within: str | None = None) -> str:
    given = f"D{suffix}"
    colour = "" if column is None or column.is_label else f", colour_by={column.name!r}"
    squared, sites = f"squared={matrix.distance.squared}", f", within={within!r}" * bool(within)
    return f"""
        plane = classical_mds({given}, {squared})
        figure{suffix} = milviz.plots.bag_map_figure(plane, bags{colour})
        rows{suffix} = milviz.associations({given}, bags, {squared}{sites})
        print(*rows{suffix}, geometry({given}), sep="\\n")
    """


def _footnotes(matrix: Matrix) -> None:
    with st.expander("How far is this measure from an ordinary distance?"):
        _geometry(matrix)
    if len(matrix.bags) > MOST_BAGS:
        st.caption(f"The map has all bags. The numbers are for a seeded sample of {MOST_BAGS:,}.")


def _map(
    matrix: Matrix, bags: Bags, column: Variable | None, key: str, height: int, title: str = ""
) -> None:
    mapping = partial(classical_mds, matrix.values, squared=matrix.distance.squared)
    plane, name = compute(mapping, label="Mapping"), column.name if column else None
    figure = bag_map_figure(
        plane, bags, colour_by=name, selected=selected_bags(bags), height=height
    )
    # The zoom lasts for as long as the map does.
    zoom = {"uirevision": str(hash(key_of(matrix)))}
    figure.update_layout(dragmode="lasso", xaxis=zoom, yaxis=zoom)
    if title:
        figure.update_layout(title={"text": title, "y": 0.98, "yanchor": "top"}, margin_t=58)
    figure = with_caveat(figure, matrix.distance.caveat)
    show_figure(figure, key=key, on_click=lambda x, y: select_from_map(bags, key))


def _explain_map(column: Variable | None) -> None:
    st.caption(
        f"Each point is a bag{colouring.colour_reading(column)} Close bags are alike. "
        "Click one, or draw around several, to list them."
    )


def _shares(rows: list[Association], bags: Bags, caveat: str, key: str) -> None:
    tested = [row for row in rows if not row.untested]

    def colour_by_bar(x: float, y: float) -> None:
        address.request(**{colouring.SETTING: tested[round(y)].name})

    has_choice = len(bag_columns(bags)) > 1
    if tested:
        figure = with_caveat(associations_figure(rows), caveat)
        show_figure(figure, key=key, on_click=colour_by_bar if has_choice else None)
    reading = "Metadata, such as a site or an age, would get a bar each."
    if has_choice:
        reading = "Each column is tested alone, so shares can overlap. Click a bar to colour by it."
    st.caption(f"{reading} {escape(untested_sentence(rows))}")
    if len(tested) > MOST_BARS:
        fields = ("name", "share", "chance", "p", "bags")
        download_table(
            f"All {len(tested)} columns as CSV",
            f"approximate_{key}" if caveat else key,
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
    figure = separation_figure(apart, title=matrix.distance.title, height=_HISTOGRAM_HEIGHT)
    show_figure(figure, key="separation")
    st.caption(
        f"A pair from one class is closer than a pair from two **{apart.closer:.0%}** of the time."
        + " Pairs within one group are left out." * (groups is not None)
    )


def _geometry(matrix: Matrix) -> None:
    def check(root: bool) -> tuple[float, ...]:
        return astuple(compute(partial(geometry, matrix.values, root=root), label="Checking"))

    plain, rooted = check(False), check(True) if matrix.distance.squared else None
    for place, column in enumerate(st.columns(len(_CHECKS))):
        label, meaning = _CHECKS[place]
        column.metric(label, _percent(plain[place]), help=meaning)
        if rooted:
            column.caption(f"{_percent(rooted[place])} for the square roots")
    reading = "All four are 0 for ordinary distances between points."
    reading += " These figures are the approximate matrix's." * matrix.distance.approximate
    if rooted:
        reading += " These values are squared lengths, so the map follows their square roots."
    st.caption(reading)


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}" if share else "0"
