"""The Papers page's view of Table 1 of the 2015 paper."""

from typing import Any

import streamlit as st

from milviz.papers import fu2015
from milviz.papers.fu2015 import DATASETS, REPEATS, ROWS, Cell, Measurement, markdown
from milviz.papers.fu2015.runner import PAPER
from milviz.plots.papers.fu2015 import retrieval_table_figure
from milviz.ui import address, controls
from milviz.ui.export import download_table, show_python
from milviz.ui.papers.rerun import rerun_panel
from milviz.ui.text import escape
from milviz.ui.wide import show_wide_figure

_ROWS = {f"{method}_{count}" if count else method: (method, count) for method, count in ROWS}


def table_panel() -> None:
    """The whole table, with the chosen cell under it."""
    cells, source = fu2015.read_results(), ""
    with st.sidebar:
        own = fu2015.user_results()
        if own.exists() and controls.switch("Only my own runs", "own"):
            cells, source = fu2015.read_results(own), "fu2015.user_results()"
        st.caption("The table has its own data sets. Choose a cell:")
        dataset = controls.choice("Column", "set", DATASETS)
        titles = {name: Cell(dataset, *row).row_title for name, row in _ROWS.items()}
        cell = Cell(dataset, *_ROWS[controls.choice("Row", "ranker", titles)])
        usual = len(cells[cell].precisions) if cell in cells else REPEATS
        with st.expander("Settings for a rerun"):
            repeats = controls.number("Repeats", "rounds", 1, REPEATS, usual)
            seed = controls.seed()
    st.markdown(
        "Retrieval on held-out queries: **ours**, then that of Fu et al. 2015; blue where ours is "
        "higher. Click a cell to rerun it."
    )
    show_wide_figure(
        retrieval_table_figure(cells, selected=cell),
        key="retrieval_table",
        on_click=lambda x, y: address.request(
            set=list(DATASETS)[round(x) % len(DATASETS)], ranker=list(_ROWS)[round(y)]
        ),
    )
    _cell_panel(cells.get(cell), cell, repeats, seed)
    st.caption(
        "On MUSK, milviz comes near the paper's optimised figures only with the query bags in "
        "training, and this table holds them out. A star: ours is not from 10 repeats."
    )
    download_table("All cells", "fu2015", lambda: _columns(cells))
    arguments = {**cell.arguments, "repeats": repeats, "random_state": seed}
    written = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    show_python(
        "from milviz.papers import fu2015\n\n"
        f"cells = fu2015.read_results({source})\n"
        f"figure = milviz.plots.retrieval_table_figure(cells, selected=fu2015.{cell!r})\n\n"
        f"bags = milviz.load({dataset!r})\nresult = milviz.evaluate_retrieval(bags, {written})\n"
        "print(result.precision_at_10, result.mean_average_precision)",
        load_data=False,
    )


def _cell_panel(stored: Measurement | None, cell: Cell, repeats: int, seed: int) -> None:
    scores = escape(markdown.summary(stored))
    summary = f"**{cell.row_title} on {DATASETS[cell.dataset]}:** {scores}."
    if stored is not None:
        summary += f" :gray[{escape(f'Seed {stored.seed}, version {stored.version}.')}]"
    pace = stored.seconds / len(stored.precisions) if stored else None
    if found := rerun_panel(PAPER, cell, repeats, seed, summary=summary, seconds_a_repeat=pace):
        st.success(f"Measured here with seed {seed}: {escape(markdown.summary(found))}.")


def _columns(cells: dict[Cell, Measurement]) -> dict[str, list[Any]]:
    ours = (*Cell._fields, "precision_at_10", "mean_average_precision", "seed", "version")
    return {
        **{name: [getattr(found, name) for found in cells.values()] for name in ours},
        "repeats": [len(found.precisions) for found in cells.values()],
        "paper_precision_at_10": [fu2015.printed_scores(cell)[0] for cell in cells],
        "paper_mean_average_precision": [fu2015.printed_scores(cell)[1] for cell in cells],
    }
