"""The Papers page's views of the 2011 tables."""

from typing import Any

import streamlit as st

from milviz.classifiers.methods import find_method
from milviz.datasets import DOWNLOADS, is_at_hand
from milviz.papers import tax2011
from milviz.papers.tax2011 import COLUMNS, Measurement, Protocol, markdown, printed_cells
from milviz.papers.tax2011.agreement import Cells, gaps
from milviz.papers.tax2011.runner import PAPER
from milviz.plots.papers.tax2011 import paper_agreement_figure, paper_table_figure
from milviz.ui import address, controls
from milviz.ui.export import download_table, show_python
from milviz.ui.figures import show_figure
from milviz.ui.papers.rerun import rerun_panel
from milviz.ui.text import escape
from milviz.ui.wide import show_wide_figure


def _shown_results() -> tuple[Cells, str]:
    """The results that come with milviz, or the user's own, and the Python that reads them."""
    cells, code = tax2011.read_results(), "tax2011.read_results()"
    if tax2011.user_results().exists():
        own = tax2011.read_results(tax2011.user_results())
        own_code = "tax2011.read_results(tax2011.user_results())"
        with st.sidebar:
            only = controls.switch("Only my own runs", "own", help="Of milviz reproduce")
        # The user's runs also fill SIVAL's column.
        cells, code = (own, own_code) if only else (own | cells, f"{own_code} | {code}")
    return cells, f"from milviz.papers import tax2011\n\ncells = {code}\n"


def block_panel(block: str) -> None:
    """One block of rows on all data sets, with the chosen cell under it."""
    cells, script = _shown_results()
    methods = tax2011.BLOCKS[block]
    with st.sidebar:
        st.caption("The tables have their own data sets. Choose a cell:")
        columns = {name: column.title for name, column in COLUMNS.items()}
        dataset = controls.choice("Column", "column", columns)
        method = controls.choice("Row", "row", {name: find_method(name).title for name in methods})
        stored = cells.get((dataset, method))
        usual = stored.repeats if stored else Protocol().repeats
        with st.expander("Settings for a rerun"):
            repeats = controls.number("Repeats of ten folds", "repeats", 1, 10, usual)
            protocol = Protocol(repeats=repeats, seed=controls.seed())
    printed = any((name, row) in printed_cells() for name in COLUMNS for row in methods)
    reading = "AUC × 100 of methods that the paper does not have, on the same folds."
    if printed:
        reading = "AUC × 100: **ours** above that of Tax et al. 2011, blue where ours is higher."
    st.markdown(f"{reading} Click a cell to rerun it.")
    figure = paper_table_figure(cells, methods=methods, selected=(dataset, method))
    show_wide_figure(
        figure,
        key="paper_table",
        on_click=lambda x, y: address.request(
            column=list(COLUMNS)[round(x)], row=methods[round(y)]
        ),
    )
    _cell_panel(stored, dataset, method, protocol)
    st.caption(
        "A dash: the paper got no figure. A question mark: its figure is doubtful. "
        "A star: ours is not from 5×10 folds on the paper's bags. SIVAL needs your own copy."
    )
    script += f"""figure = milviz.plots.paper_table_figure(
    cells, methods=tax2011.BLOCKS[{block!r}], selected={(dataset, method)!r}
)\n"""
    show_python(script + _cell_script(dataset, method, protocol), load_data=False)


def _cell_panel(stored: Measurement | None, dataset: str, method: str, protocol: Protocol) -> None:
    column = COLUMNS[dataset]
    printed = markdown.printed_text(printed_cells().get((dataset, method)), in_words=True)
    summary = (
        f"**{find_method(method).title} on {column.title}.** Paper: {printed}. "
        f"milviz: {escape(markdown.measured_text(stored))}."
    )
    if stored is not None:
        origin = (
            f"Seed {stored.seed}, {stored.repeats}×{stored.folds} folds, version {stored.version}."
        )
        summary += f" :gray[{escape(origin)}]"
    fetches = column.source in DOWNLOADS and not is_at_hand(str(column.source))
    button = {"label": "Download and rerun"} if fetches else {"disabled": column.source is None}
    found = rerun_panel(
        PAPER,
        (dataset, method),
        protocol.repeats,
        protocol.seed,
        summary=summary,
        seconds_a_repeat=stored.seconds / stored.repeats if stored else None,
        **button,
    )
    if column.source is None:
        st.info(
            "SIVAL does not come with milviz. With your own copy, this fills the cell: "
            f"`milviz reproduce --sival PATH --dataset {dataset} --method {method}`"
        )
    elif found:
        _announce(found, stored)


def _announce(cell: Measurement, stored: Measurement | None) -> None:
    verdict = ""
    if stored is not None:
        difference = round(cell.auc, 1) - round(stored.auc, 1)
        side = f"{abs(difference):.1f} {'above' if difference > 0 else 'below'}"
        verdict = f", {side if difference else 'the same as'} the stored figure"
    st.success(f"Measured here with seed {cell.seed}: **{markdown.measured_text(cell)}**{verdict}.")


def _cell_script(dataset: str, method: str, protocol: Protocol) -> str:
    column = COLUMNS[dataset]
    if column.source is None:
        return ""
    positive = f", positive={column.positive!r}" if column.positive else ""
    return f"""
bags = milviz.load({column.source!r})
result = milviz.evaluate(
    bags, {method!r}{positive}, repeats={protocol.repeats}, random_state={protocol.seed},
    standardize="unbounded",
)
print(100 * result.auc, 100 * result.sd)"""


def agreement_panel() -> None:
    """All cells in one figure, the shortfalls, and ``auto`` against each column's best."""
    cells, script = _shown_results()
    st.sidebar.caption("The tables have their own data sets.")
    st.markdown(
        "Each point is a cell of Tax et al. 2011. Above the line ours is higher; the band is 5 "
        "points either way. " + markdown.agreement_sentence(cells)
    )
    show_figure(paper_agreement_figure(cells), key="paper_agreement")
    if min(gaps(cells).values(), default=0) < 0:
        st.subheader("The cells furthest below the paper")
        st.markdown(markdown.shortfall_table(cells))
    if any((dataset, "auto") in cells for dataset in COLUMNS):
        st.subheader("One recipe against the paper's best cell")
        st.markdown(markdown.against_best_table(cells, "auto"))
    download_table("All cells", "tax2011", lambda: _columns(cells))
    show_python(script + "figure = milviz.plots.paper_agreement_figure(cells)", load_data=False)


def _columns(cells: Cells) -> dict[str, list[Any]]:
    ours = ("dataset", "method", "auc", "sd", "repeats", "folds", "seed", "version", "n_bags")
    printed = [printed_cells().get(place) for place in cells]
    return {
        **{name: [getattr(cell, name) for cell in cells.values()] for name in ours},
        **{
            f"paper_{name}": [getattr(cell, name, None) for cell in printed]
            for name in ("auc", "sd", "doubt")
        },
    }
