"""What the bags add to columns that are known anyway, such as age and stage."""

from functools import partial
from typing import Any

import streamlit as st

from milviz.bags import Bags
from milviz.evaluation.added_value import AddedValue, added_value
from milviz.plots.classification.added_value import added_value_figure
from milviz.report.ranking import protocol_text
from milviz.ui import controls
from milviz.ui.classify.method_picker import choose_one
from milviz.ui.classify.running import Options, call_lines, estimate, show_script
from milviz.ui.classify.setup import Setup
from milviz.ui.export import download_table
from milviz.ui.figures import show_call
from milviz.ui.jobs import compute
from milviz.ui.runner import Job
from milviz.ui.text import escape

_HEIGHT = 310
# The bags alone, and then for both together on all training bags and on four inner folds.
_FITS = 5


def added_view(setup: Setup, methods: list[str]) -> None:
    method, columns = choose_model(setup, methods)
    if not columns:
        st.info("Choose what is known of a bag anyway, to see whether its instances add to that.")
        return
    added = gain_over(setup, method, columns)
    st.markdown(f"**{escape(added.sentence)}**")
    drawing = show_call(partial(added_value_figure, added), "added_value", _HEIGHT, added=added)
    st.caption(f"All three are tested on the same folds. {escape(protocol_text(added.both))}")
    download_table("Scores and gain (CSV)", "added_value", lambda: dict(added.to_frame()))
    arguments = ["bags", repr(method), repr(columns)]
    lines = call_lines("added = milviz.added_value", arguments, setup.options)
    show_script(setup, [*lines, "print(added)", drawing])


def choose_model(setup: Setup, methods: list[str]) -> tuple[str, list[str]]:
    """One method, and the columns to set it against."""
    left, right = st.columns(2)
    with left:
        method = choose_one(methods, methods[0], "Method")
    if not (names := setup.known_columns):
        return method, []
    with right:
        return method, controls.choices("Columns to add to", "added", names, [])


def gain_over(setup: Setup, method: str, columns: list[str]) -> AddedValue:
    return compute(
        partial(_added, setup.bags, method, columns, setup.options),
        label="Weighing the bags against the columns",
        estimate=lambda: estimate(setup, [method], _FITS * setup.runs[0]),
    )


def _added(
    bags: Bags, method: str, columns: list[str], options: Options, progress: Job, client: Any
) -> AddedValue:
    return added_value(bags, method, columns, **options, progress=progress, client=client)
