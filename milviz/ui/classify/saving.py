"""The analysis on the page, as a file and as a paragraph."""

from functools import partial

import streamlit as st

from milviz.analysis.description import methods_paragraph
from milviz.analysis.value import Analysis
from milviz.report import report_html
from milviz.report.cost import estimate_report
from milviz.runtime.storage import ANALYSIS_SUFFIX
from milviz.ui import controls
from milviz.ui.classify.added import choose_model, gain_over
from milviz.ui.classify.running import call_lines, cross_validate, show_script
from milviz.ui.classify.setup import Setup
from milviz.ui.data.report import offer_report
from milviz.ui.export import download_saved
from milviz.ui.state import current_caveat

_FILE = f"analysis{ANALYSIS_SUFFIX}"


def save_view(setup: Setup, methods: list[str]) -> None:
    method, columns = choose_model(setup, methods)
    analysis = Analysis(setup.bags, method, **setup.options, columns=tuple(columns))
    with st.container(horizontal=True, vertical_alignment="center"):
        download_saved("Download the analysis", _FILE, analysis.save)
        st.markdown(
            "**The file holds the training data**: features, labels, ids and metadata. Share it as "
            "you would share them. Opened on the Data page, it is ready to predict new bags."
        )
    # The other views' results, which ``describe`` would compute again.
    result = cross_validate(setup, [method])[method]
    added = gain_over(setup, method, columns) if columns else None
    paragraph = methods_paragraph(setup.bags, result, analysis.random_state, added)
    caveat = f"{current_caveat()}. " if current_caveat() else ""
    st.caption("A methods paragraph for a paper. Its top right corner has a button to copy it.")
    st.code(caveat + paragraph, language=None, wrap_lines=True)
    if controls.switch("Make the offline report of this analysis", "report"):
        measure = setup.distance_for(method).sized_for(setup.bags).name
        cost = partial(estimate_report, setup.bags, measure, setup.runs[0])
        offer_report(partial(report_html, analysis, measure), cost)
    options = setup.options | {"columns": columns or None}
    lines = call_lines("analysis = milviz.Analysis", ["bags", repr(method)], options)
    show_script(setup, [*lines, "print(analysis.describe())", f"analysis.save({_FILE!r})"])
